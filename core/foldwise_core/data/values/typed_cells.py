"""Stored numbers and times, as the program that stored them shows them."""

from __future__ import annotations

from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from foldwise_core.data.values.cells import TextCells, strings

Cells: TypeAlias = pa.Array | pa.ChunkedArray

# Follows a stored number with three decimals: 1.234 could pass for a thousand, 1.2340e0 cannot.
POINT_SUFFIX = "0e0"


def without_point_suffix(texts: Cells) -> Cells:
    """The texts, with each stored number as its file shows it."""
    if not pc.any(pc.ends_with(texts, POINT_SUFFIX)).as_py():
        return texts
    return pc.replace_substring_regex(texts, rf"^(-?\d+\.\d{{3}}){POINT_SUFFIX}$", r"\1")


def to_float64(cells: Cells) -> np.ndarray:
    """Widen floats by their shortest decimal form, so that a four-byte 5.7 is 5.7."""
    wide = np.array(pc.cast(cells, pa.float64()))
    if cells.type == pa.float64():
        return wide
    # Arrow writes two-byte floats with all their binary digits.
    texts = pa.array(np.asarray(cells).astype(str)) if cells.type == pa.float16() else cells
    shortest = np.asarray(pc.cast(pc.cast(texts, pa.string()), pa.float64()))
    return np.where(wide == np.rint(wide), wide, shortest)  # a long whole number keeps its digits


def to_clock_times(cells: Cells) -> tuple[pd.Series, pd.Series | None]:
    """Dates or times on the clock of their own zone; and as text, if that is off UTC."""
    utc = pd.Series(np.array(pc.cast(cells, pa.timestamp("us"), safe=False)))
    if not getattr(cells.type, "tz", None):
        return utc, None
    # Through pandas, as Arrow has no time zone database on Windows.
    zone = pa.array([], cells.type).to_pandas().dt.tz
    local = utc.dt.tz_localize("UTC").dt.tz_convert(zone).dt.tz_localize(None)
    codes, minutes = pd.factorize((local - utc).dt.total_seconds() // 60)
    if not np.any(minutes):
        return local, None
    offsets = strings(
        f"{'-' if m < 0 else '+'}{abs(m) // 60:02.0f}:{abs(m) % 60:02.0f}" for m in minutes
    )
    clock = pc.replace_substring(pc.cast(pa.array(local), pa.string()), ".000000", "")
    written = pc.binary_join_element_wise(clock, offsets.take(pa.array(codes, mask=codes < 0)), "")
    return local, TextCells.of(written).series()
