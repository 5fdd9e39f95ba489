"""A file's contents, with a kind settled for every column."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from foldwise_core.data.column_names import tidy_name
from foldwise_core.data.source_file import SourceFile
from foldwise_core.errors import UserError
from foldwise_core.findings import Finding
from foldwise_core.recipe import Kind
from foldwise_core.wording import quote, suggest_name

BEFORE_CORRECTION = " before correction"  # ends the name of a saved table's column of old labels


@dataclass(frozen=True)
class ImportOptions:
    """How to read a file. None means work it out from the file."""

    sheet: str | None = None
    header_row: int | None = None  # counted from 1 in the file; 0 means no header
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    day_first: bool | None = None
    header_rows: int | None = None  # how many rows the header takes, from `header_row` on
    keep_totals: bool = False  # totals and other summary rows count as data


@dataclass(frozen=True, eq=False)
class Column:
    """One column. `values` has a plain range index, and NaN or NaT where a cell is missing.

    Numbers are float64, dates datetime64[us], and every other kind a categorical of strings;
    an ID column that holds numbers may stay float64.
    """

    name: str
    kind: Kind
    values: pd.Series
    # The cells as written (a categorical of strings), kept only where reading them lost something
    # that a change of kind must bring back.
    written: pd.Series | None = None

    def at(self, rows: np.ndarray) -> Column:
        """These rows alone, with only the categories that occur in them."""

        def kept(values: pd.Series) -> pd.Series:
            part = values.iloc[rows].reset_index(drop=True)
            return part.cat.remove_unused_categories() if part.dtype == "category" else part

        written = None if self.written is None else kept(self.written)
        return Column(self.name, self.kind, kept(self.values), written)


@dataclass(frozen=True, eq=False)
class Table:
    """Named columns of equal length, with how they were read and what was noticed."""

    name: str
    columns: tuple[Column, ...]
    options: ImportOptions = ImportOptions()  # as they were used; None where they do not apply
    sheets: tuple[str, ...] = ()
    targets: tuple[str, ...] = ()  # declared by the file
    ignored: tuple[str, ...] = ()  # declared by the file
    findings: tuple[Finding, ...] = ()  # every conversion and assumption
    asked: ImportOptions = ImportOptions()  # only what the user chose; reading again starts here
    files: tuple[SourceFile, ...] = ()  # that it was read from
    times_in_utc: bool = False  # else a time with a zone is on the clock that its file shows

    def __len__(self) -> int:
        return len(self.columns[0].values) if self.columns else 0

    def __contains__(self, name: object) -> bool:
        return name in self._by_name

    def __getitem__(self, name: str) -> Column:
        if name not in self._by_name:
            raise UserError(
                f"{self.name} has no column called {quote(name)}. {suggest_name(name, self.names)}"
            )
        return self._by_name[name]

    def take(self, rows: np.ndarray) -> Table:
        return replace(self, columns=tuple(column.at(rows) for column in self.columns))

    def match_name(self, typed: str) -> str:
        """The one column name that differs from this only in case or spaces; else this."""
        key = tidy_name(typed).casefold()
        matches = [name for name in self.names if name.casefold() == key]
        return matches[0] if typed not in self and len(matches) == 1 else typed

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self._by_name)

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    @cached_property
    def fingerprint(self) -> str:
        """Equal for tables with the same names, kinds and values."""
        digest = hashlib.sha256()
        for column in self.columns:
            digest.update(repr((column.name, column.kind)).encode())
            digest.update(pd.util.hash_pandas_object(column.values, index=False).to_numpy().data)
        return digest.hexdigest()
