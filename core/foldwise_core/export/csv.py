"""Tables as CSV files and as text to paste. Nothing in either can run as a formula."""

from __future__ import annotations

import codecs
from collections import deque
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from foldwise_core.export.atomic_write import staging_folder
from foldwise_core.thread_limits import ARRAY_THREADS

_FORMULA = r"^(\s*[=+\-@]|[\t\r])"
# A signed number as any country writes it. With no operator or name, it can work nothing out.
_GAP = r"\p{Zs}*"
_DIGITS = r"(\d+([.,'’]\d+|\p{Zs}\d{3})*[.,]?|[.,]\d+)([eE][+-]?\d+)?"
_NUMBER = rf"^{_GAP}[+-]{_GAP}(\p{{Sc}}{_GAP})?{_DIGITS}{_GAP}[%\p{{Sc}}]?{_GAP}$"


def write_csv(frame: pd.DataFrame, path: Path | str) -> None:
    """The file is replaced whole or not at all."""
    path = Path(path)
    with staging_folder(path.parent) as new:
        write_pieces([frame], new / path.name)


def write_pieces(frames: Iterable[pd.DataFrame], path: Path) -> None:
    """Write frames with the same columns under one header, holding a few at a time."""
    # Turning numbers into text is the slow part, and Arrow does it without the GIL.
    waiting: deque[Future[pa.Buffer]] = deque()
    with path.open("wb") as file, ThreadPoolExecutor(ARRAY_THREADS) as pool:
        file.write(codecs.BOM_UTF8)
        for index, frame in enumerate(frames):
            waiting.append(pool.submit(_csv_bytes, frame, header=index == 0))
            if len(waiting) > ARRAY_THREADS:
                file.write(waiting.popleft().result())
        file.writelines(piece.result() for piece in waiting)


def _csv_bytes(frame: pd.DataFrame, header: bool) -> pa.Buffer:
    sink = pa.BufferOutputStream()
    options = pyarrow.csv.WriteOptions(include_header=header, batch_size=4096)
    pyarrow.csv.write_csv(_guarded_table(frame), sink, options)
    return sink.getvalue()


def to_clipboard_text(frame: pd.DataFrame) -> str:
    """Tab-separated text, as a spreadsheet takes it from the clipboard."""
    table = _guarded_table(frame)
    texts = pd.DataFrame(
        {n: column.cast(pa.string()).to_pandas() for n, column in enumerate(table)}
    )
    return texts.to_csv(sep="\t", index=False, header=table.column_names, lineterminator="\n")


def _guarded_table(frame: pd.DataFrame) -> pa.Table:
    names = _guarded(pa.array(map(str, frame.columns), pa.string())).to_pylist()
    return pa.Table.from_arrays([_cells(column) for _, column in frame.items()], names)


def _cells(column: pd.Series) -> pa.Array:
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes = column.cat.codes.to_numpy()
        names, indices = column.cat.categories, pa.array(codes, mask=codes < 0)
        if names.dtype == "str" and len(names) > len(codes):  # a few rows of many IDs
            return _guarded(pa.array(names, pa.string()).take(indices))
        return _cells(pd.Series(names)).take(indices)
    if column.dtype.kind == "M":
        return _dates(column)
    if column.dtype.kind == "f":
        values = column.to_numpy(dtype=float, na_value=np.nan)
        if (np.abs(values) >= 1e10).any() and not np.nan_to_num(values % 1, nan=0).any():
            # Long IDs are whole numbers, which Arrow would write with an exponent.
            return pa.array([None if v != v else f"{v:.0f}" for v in values.tolist()], pa.string())
        return pa.array(values, from_pandas=True)
    if column.dtype.kind in "iub":
        return pa.array(column)
    return _guarded(pa.array(column.astype("str"), pa.string()))


def _dates(column: pd.Series) -> pa.Array:
    days = (column.dt.normalize() == column) | column.isna()
    return pa.array(column.dt.date if days.all() else column.astype("str"), from_pandas=True)


def _guarded(texts: pa.Array) -> pa.Array:
    risky = pc.match_substring_regex(texts, _FORMULA)
    if not pc.any(risky).as_py():
        return texts
    risky = pc.and_not(risky, pc.match_substring_regex(texts, _NUMBER))
    return pc.if_else(risky, pc.binary_join_element_wise("'", texts, ""), texts)
