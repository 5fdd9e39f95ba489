"""The rows, inputs and answers that a recipe picks out of the data."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np

from foldwise_core.data.combining.parts import Part
from foldwise_core.data.table import Table
from foldwise_core.recipe import Recipe, Role, ScoringOptions
from foldwise_core.study.design import Design
from foldwise_core.study.follow_up import FollowUp
from foldwise_core.study.ratings import Ratings
from foldwise_core.study.series.panel import Panel
from foldwise_core.study.systems import SystemResults
from foldwise_core.tasks import Task


def no_rows() -> np.ndarray:
    return np.empty(0, dtype=np.int64)


@dataclass(frozen=True, eq=False)
class Data:
    """What the user opened."""

    table: Table
    test_table: Table | None = None
    sealed: np.ndarray = field(default_factory=no_rows)  # rows of `table`, from 0
    parts: tuple[Part, ...] = ()  # the files that `table` combines, if there are several

    @property
    def first_table(self) -> Table:
        """The file that was opened, without the rows and columns of any others."""
        return self.parts[0].table if self.parts else self.table

    def same_as(self, other: Data) -> bool:
        same_tables = self.table is other.table and self.test_table is other.test_table
        return same_tables and np.array_equal(self.sealed, other.sealed)


@dataclass(frozen=True, eq=False)
class Study:
    """Rows count from 0 in `table`; `actual` and `design` span all of it."""

    data: Data
    recipe: Recipe
    table: Table  # every row read, after the recipe's kinds and steps; then the test file's rows
    inputs: tuple[str, ...]
    classes: tuple[str, ...]  # classes, labels or known groups; none for a number
    # Indices into `classes` (-1 where missing), a row of booleans for several labels, or numbers.
    actual: np.ndarray | None
    rows: np.ndarray  # the development rows: all that checks, tuning and folds may see
    test_rows: np.ndarray  # those of the separate test file
    sealed_rows: np.ndarray
    design: Design = field(default_factory=Design)
    left_out: dict[str, int] = field(default_factory=dict)  # reason: number of rows
    ratings: Ratings | None = None  # where raters are compared
    systems: SystemResults | None = None  # where systems are compared
    panel: Panel | None = None  # where the target is a series
    original: Recipe | None = None  # before anything was inferred, if `recipe` differs from it
    follow_up: FollowUp | None = None  # `actual` is then the event by the horizon, as far as seen
    sources: np.ndarray | None = None  # where counted rows are repeated: the row that each is of

    @property
    def asked(self) -> Recipe:
        """What the user asked for. `recipe` is what is really run."""
        return replace(self.original or self.recipe, judging=self.recipe.judging)

    def with_scoring(self, scoring: ScoringOptions) -> Study:
        return replace(self, recipe=replace(self.recipe, judging=scoring))

    @property
    def task(self) -> Task:
        return self.recipe.task

    @property
    def text_inputs(self) -> tuple[str, ...]:
        return tuple(name for name in self.inputs if self.table[name].kind == "text")

    def role(self, column: str) -> Role:
        recipe = self.recipe
        if column in recipe.targets:
            return "target"
        if recipe.rating and column in recipe.rating.columns:
            return "group" if column == recipe.rating.item else "rater"
        if recipe.systems and column in recipe.systems.columns:
            if column == recipe.systems.item:
                return "item"
            return "model" if column == recipe.systems.system else "result"
        if self.panel and column in self.panel.roles:
            return self.panel.roles[column]
        special: dict[str | None, Role] = {
            recipe.count: "count",
            recipe.weight: "weight",
            recipe.follow_up: "follow_up",
            recipe.start: "follow_up",
            recipe.model_column: "model",
            recipe.part_column: "part",
            recipe.fold_column: "fold",
            recipe.time: "time",
            recipe.group: "group",
        }
        return special.get(column, "input" if column in self.inputs else "ignored")

    @property
    def rows_read(self) -> int:
        return len(self.table) if self.sources is None else int(self.sources[-1]) + 1

    def with_outcome(self, rows: np.ndarray) -> tuple[np.ndarray, Design]:
        """Those of the rows that did not leave too early to tell, weighted to stand for all."""
        design = self.design.take(rows).at_horizon()
        known = design.weights(len(rows)) > 0
        return rows[known], design.take(known)

    def as_read(self, rows: np.ndarray) -> np.ndarray:
        """The place of each row before any was repeated."""
        return rows if self.sources is None else self.sources[rows]

    def row_numbers(self, rows: np.ndarray) -> np.ndarray:
        """Rows as the user counts them: from 1, in the file that each came from."""
        first_file, rows = len(self.data.table), self.as_read(rows)
        return np.where(rows >= first_file, rows - first_file, rows) + 1
