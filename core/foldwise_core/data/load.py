"""Open a file as a table."""

from __future__ import annotations

from pathlib import Path

import pandas as pd
import pyarrow as pa

from foldwise_core.data.assemble import Contents, assemble
from foldwise_core.data.infer import RawColumn
from foldwise_core.data.table import ImportOptions, Table


def load(path, options=ImportOptions(), progress=None, stop=None) -> Table:
    frame = pd.read_csv(path, dtype=str, keep_default_na=False, sep=None, engine="python")
    return table_from_frame(frame, Path(path).name)


def table_from_frame(frame: pd.DataFrame, name: str) -> Table:
    """Kinds are inferred as they are for a file."""
    columns = [RawColumn(str(title), _arrow(values)) for title, values in frame.items()]
    return assemble(name, Contents(columns), ImportOptions(), lambda share: None)


def _arrow(values: pd.Series) -> pa.Array:
    try:
        return pa.array(values, from_pandas=True)
    except (pa.ArrowInvalid, pa.ArrowTypeError):  # a column of mixed types
        return pa.array(values.astype("str"), from_pandas=True)
