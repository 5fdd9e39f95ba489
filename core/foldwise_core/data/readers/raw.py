"""What a reader returns: named columns whose kinds are yet to be inferred."""

from __future__ import annotations

from dataclasses import dataclass, field

import pandas as pd
import pyarrow as pa

from foldwise_core.data.table import ImportOptions
from foldwise_core.findings import Finding
from foldwise_core.recipe import Kind


@dataclass(frozen=True, eq=False)
class RawColumn:
    """One column as read: text, or values of any Arrow type."""

    name: str
    cells: pa.Array | pa.ChunkedArray
    kind: Kind | None = None  # where the file declares it

    @staticmethod
    def of(name: str, values: pd.Series, kind: Kind | None = None) -> RawColumn:
        """Convert a pandas Series. A period is the date on which it starts."""
        if isinstance(values.dtype, pd.PeriodDtype):
            values = values.dt.start_time
        elif values.dtype == object and any(getattr(value, "tzinfo", None) for value in values):
            values = values.astype("str")  # Arrow would put them all in the first one's zone
        try:
            return RawColumn(name, pa.array(values, from_pandas=True), kind)
        except (pa.ArrowInvalid, pa.ArrowTypeError):  # a column of mixed types
            return RawColumn(name, pa.array(values.astype("str"), from_pandas=True), kind)


@dataclass(frozen=True, eq=False)
class RawTable:
    """The columns that a reader found, with what the file declares about them."""

    columns: list[RawColumn]  # emptied by `assemble`, so that text is freed as it is read
    options: ImportOptions = field(default_factory=ImportOptions)
    sheets: tuple[str, ...] = ()
    targets: tuple[str, ...] = ()
    ignored: tuple[str, ...] = ()
    findings: tuple[Finding, ...] = ()
