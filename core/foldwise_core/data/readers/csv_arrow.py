"""The quick split, for delimited text in which each line is one row and all are equally long."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
import pyarrow as pa
from pyarrow import csv

from foldwise_core.data.parse_numbers import MISSING
from foldwise_core.data.readers.dialect import Dialect


def split(
    lines: bytes | memoryview,
    dialect: Dialect,
    types: Mapping[int, pa.DataType] | None = None,
    threads: bool = False,
) -> pa.Table:
    """Whole lines of UTF-8. Columns are text unless `types` says otherwise; text is never null.

    Raises ValueError for uneven lines, a cell of the wrong type, or a separator outside ASCII.
    """
    text = np.frombuffer(lines, np.uint8)
    by_name = {str(at): (types or {}).get(at, pa.string()) for at in range(dialect.width)}
    table = csv.read_csv(
        pa.BufferReader(lines),
        csv.ReadOptions(
            column_names=list(by_name),
            use_threads=threads,
            block_size=None if threads else len(lines) + 1,
        ),
        csv.ParseOptions(
            delimiter=dialect.separator, quote_char=dialect.quote, ignore_empty_lines=False
        ),
        csv.ConvertOptions(
            column_types=by_name, null_values=MISSING, check_utf8=bool(text.max(initial=0) > 127)
        ),
    )
    if len(table) != np.count_nonzero(text[:-1] == ord("\n")) + 1:
        raise ValueError("a row takes several lines")
    return table
