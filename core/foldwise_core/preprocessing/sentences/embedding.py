"""The embeddings of text columns. Each distinct text is encoded once."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from foldwise_core.data.table import Column
from foldwise_core.errors import Cancelled, UserError
from foldwise_core.preprocessing.sentences.cache import VectorCache, text_digest
from foldwise_core.preprocessing.sentences.store import open_model
from foldwise_core.recipe import TextModel

MOST_TEXTS = 200_000  # rows times text columns; each takes about 3 kB in every worker
USUAL_WIDTH = 384
_BATCH = 32

OnEncoded = Callable[[int, int], object]  # the texts done, and those to do


def check_text_count(rows: int, columns: int) -> None:
    if rows * columns > MOST_TEXTS:
        raise UserError(
            f"At most {MOST_TEXTS:,} texts can be read by their meaning, and there are "
            f"{rows * columns:,}. Use fewer rows, or read text by its words alone."
        )


def embed_columns(
    columns: Sequence[Column],
    rows: np.ndarray,
    model: TextModel,
    stopped: Callable[[], bool],
    report: OnEncoded | None = None,
) -> list[np.ndarray]:
    """For each column, a line for each dimension. A missing text is all zeros."""
    check_text_count(len(rows), len(columns))
    encoder, folder = open_model(model)
    cells = [column.values.iloc[rows].cat.remove_unused_categories().array for column in columns]
    digests = {text: text_digest(text) for each in cells for text in each.categories.tolist()}
    cache = VectorCache(folder)
    known = cache.find(set(digests.values()))
    new = [text for text, digest in digests.items() if digest not in known]
    made: dict[bytes, np.ndarray] = {}
    try:
        for start in range(0, len(new), _BATCH):
            if stopped():
                raise Cancelled
            if report:
                report(start, len(new))
            batch = new[start : start + _BATCH]
            made.update(zip(map(digests.__getitem__, batch), encoder.encode(batch), strict=True))
    finally:
        cache.add(made)  # after Stop, the next run goes on from here
    known |= made
    missing = np.zeros(encoder.width, np.float16)
    return [
        np.array([*(known[digests[text]] for text in each.categories), missing])[each.codes].T
        for each in cells
    ]
