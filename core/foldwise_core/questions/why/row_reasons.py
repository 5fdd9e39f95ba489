"""A row's reasons in words."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd

from foldwise_core.data.profile import format_cells
from foldwise_core.data.table import Column
from foldwise_core.format_values import format_amount
from foldwise_core.questions.why.effects import word_presence
from foldwise_core.results import Predictions
from foldwise_core.scoring.format_scores import format_percent
from foldwise_core.scoring.groups.grouping import group_briefly
from foldwise_core.study.study import Study
from foldwise_core.tasks import Task
from foldwise_core.wording import join_words, quote

_NEGLIGIBLE = 1e-3  # of a row's largest contribution; anything less is no reason


def format_contribution(value: float, is_probability: bool) -> str:
    """'+12 points' of probability, or '-1500' in the target's units."""
    sign, size = "-" if value < 0 else "+", abs(value)
    if not is_probability:
        return f"{sign}{format_amount(size, 3)}"
    if size < 0.00005:
        return f"{sign}0.00 points"
    points = format_amount(100 * size, 2) if size >= 0.001 else f"{100 * size:.2f}"
    return f"{sign}{points} {'point' if points == '1' else 'points'}"


def describe_cells(column: Column, rows: np.ndarray, words: Sequence[str] = ()) -> list[str]:
    """'tenure is 2'. A text is told by its `words`, joined by spaces, where it has any."""
    if column.kind == "number":
        codes, numbers = pd.factorize(column.values.to_numpy()[rows])
        cells = np.array([*map(format_amount, numbers), ""], dtype=object)[codes].tolist()
    else:
        cells = format_cells(column, rows)
    if column.kind == "text":
        cells = [quote(cell, 40) if cell else "" for cell in cells]
    said = [f"{column.name} is {cell or 'missing'}" for cell in cells]
    for place, its in enumerate(words):
        if its:
            said[place] = f"{column.name} has {join_words(map(quote, its.split()))}"
    return said


def reason_columns(
    study: Study, rows: np.ndarray, reasons: pd.DataFrame, count: int
) -> dict[str, np.ndarray]:
    """'reason 1'... for these rows of the study's table. A column that adds nothing is no reason.

    `reasons` has row (among `rows`), place, source, words and note.
    """
    texts = np.full((count, len(rows)), "", dtype=object)
    for source, mine in reasons.groupby("source"):
        places = mine["row"].to_numpy()
        cells = describe_cells(
            study.table[study.inputs[source]], rows[places], mine["words"].tolist()
        )
        notes = mine["note"].tolist()
        texts[mine["place"], places] = [f"{c} ({n})" for c, n in zip(cells, notes, strict=True)]
    return {f"reason {place + 1}": line for place, line in enumerate(texts)}


def with_notes(study: Study, reasons: pd.DataFrame) -> pd.DataFrame:
    """The contributions that are not nothing, each with its amount in words."""
    sizes = reasons["contribution"].abs()
    reasons = reasons[sizes > _NEGLIGIBLE * sizes.groupby(reasons["row"]).transform("max")]
    rate = study.task.has_classes
    notes = [format_contribution(value, rate) for value in reasons["contribution"].tolist()]
    if not reasons["exact"].all():
        notes = [f"about {note}" for note in notes]
    if rate and (len(study.classes) > 2 or study.task == Task.MULTILABEL):
        names = np.array(study.classes, dtype=object)[reasons["output"]]
        notes = [f"{note} for {name}" for note, name in zip(notes, names, strict=True)]
    others = reasons["others"].tolist()
    return reasons.assign(
        note=[f"{n}, with {o}" if o else n for n, o in zip(notes, others, strict=True)]
    )


def cluster_evidence(
    columns: Sequence[Column], known: Predictions, rows: np.ndarray, clusters: np.ndarray
) -> pd.DataFrame:
    """For each row and column, how much commoner its value is in its cluster than elsewhere.

    row, source, contribution (the difference of the two shares), words and note.
    """
    assert known.predicted is not None
    member, size = known.predicted + 1, max(known.predicted.max(), clusters.max()) + 2
    pieces = []
    for source, column in enumerate(columns):
        if column.kind == "text":
            inside, outside, words = _word_shares(column, known, rows, clusters)
        else:
            split = group_briefly(column, np.r_[known.row, rows])
            theirs, band = np.split(split.codes, [len(known)])
            counts = np.bincount(member * len(split) + theirs, minlength=size * len(split))
            counts = counts.reshape(size, len(split))
            mine, total = counts[clusters + 1, band], counts.sum(axis=1)[clusters + 1]
            inside = mine / np.maximum(total, 1)
            outside = (counts.sum(axis=0)[band] - mine) / np.maximum(len(known) - total, 1)
            words = [""] * len(rows)
        notes = [
            f"like {format_percent(here)} of its cluster, and {format_percent(there)} of the rest"
            for here, there in zip(inside.tolist(), outside.tolist(), strict=True)
        ]
        found = {"contribution": inside - outside, "words": words, "note": notes}
        pieces.append(pd.DataFrame({"row": np.arange(len(rows)), "source": source} | found))
    return pd.concat(pieces, ignore_index=True)


def _word_shares(
    column: Column, known: Predictions, rows: np.ndarray, clusters: np.ndarray
) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """Each text's word that is most typical of its cluster, and how common it is in and outside."""
    present, words = word_presence(column, np.r_[known.row, rows])
    theirs, mine = present.tocsr()[: len(known)], present.tocsr()[len(known) :]
    inside, outside = np.zeros(len(rows)), np.zeros(len(rows))
    named = np.full(len(rows), "", dtype=object)
    for cluster in np.unique(clusters) if words else ():
        member, asked = known.predicted == cluster, np.flatnonzero(clusters == cluster)
        here, there = (theirs.T @ side / max(side.sum(), 1) for side in (member, ~member))
        gaps = mine[asked].multiply(np.maximum(here - there, 0)).tocsr()
        has = gaps.max(axis=1).toarray().ravel() > 0
        best = np.asarray(gaps.argmax(axis=1)).ravel()[has]
        inside[asked[has]], outside[asked[has]] = here[best], there[best]
        named[asked[has]] = np.array(words, dtype=object)[best]
    return inside, outside, named.tolist()
