"""What a fit job can be asked about its model, beyond its predictions."""

from __future__ import annotations

from dataclasses import dataclass

from foldwise_core.preprocessing.inputs import Inputs
from foldwise_core.recipe import Kind, ScoringOptions


@dataclass(frozen=True)
class DriversRequest:
    """The harm done by shuffling each column, and each group of columns, among the test rows."""

    scoring: ScoringOptions


@dataclass(frozen=True, eq=False)
class FormulaRequest:
    """A linear model's coefficients or a tree's first rules, in the user's words."""

    kinds: tuple[Kind, ...]  # of each input column
    values: tuple[tuple[str, ...], ...]  # of each category column, sorted; else empty


@dataclass(frozen=True)
class ReasonsRequest:
    """The largest contributions for each test row."""

    count: int
    output: int | None  # the class or label to explain; None for each row's likeliest
    odds: tuple[int, float] | None = None  # a class, and the factor that takes it to its real share


@dataclass(frozen=True, eq=False)
class RowRequest:
    """Every contribution for some rows that need not be in the data."""

    inputs: Inputs
    output: int | None  # None for the first row's likeliest
    odds: tuple[int, float] | None = None


Request = DriversRequest | FormulaRequest | ReasonsRequest | RowRequest
