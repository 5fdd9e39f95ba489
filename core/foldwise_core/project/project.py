"""The user's work: the present set-up and every run so far."""

from __future__ import annotations

from dataclasses import dataclass, replace

from foldwise_core.data.combining.parts import Part, file_steps
from foldwise_core.data.table import Table
from foldwise_core.models.catalogue import with_resolved_settings
from foldwise_core.recipe import Append, Join, Recipe, ScoringOptions
from foldwise_core.study.study import Data, no_rows


@dataclass(frozen=True, eq=False)
class Setup:
    """The data and a recipe with every model setting written out: what Undo brings back."""

    data: Data
    recipe: Recipe
    # Names the rows as they were first opened. It outlasts reading the file again in another way,
    # so that doing so does not reset the count of looks at the sealed rows.
    origin: str
    source: str = ""  # the file that the data was read from, if any

    def __post_init__(self) -> None:
        # Every recipe that is run or saved passes through here. Its first steps always say how the
        # data was combined, even if the recipe was made afresh or comes from other data.
        own = (step for step in self.recipe.steps if not isinstance(step, Append | Join))
        recipe = replace(self.recipe, steps=(*file_steps(self.data.parts), *own))
        object.__setattr__(self, "recipe", with_resolved_settings(recipe))

    @staticmethod
    def of(table: Table, recipe: Recipe, source: str = "", parts: tuple[Part, ...] = ()) -> Setup:
        return Setup(Data(table, parts=parts), recipe, table.fingerprint, source)

    def with_data(self, **changes: object) -> Setup:
        return replace(self, data=replace(self.data, **changes))  # type: ignore[arg-type]

    def unsealed(self) -> Setup:
        return self.with_data(sealed=no_rows())


@dataclass(frozen=True)
class RunRecord:
    """A line of the history. Its predictions are in the store, under `key`."""

    key: str
    number: int
    when: str  # ISO 8601, with the offset from UTC
    origin: str
    source: str
    data_name: str
    recipe: Recipe
    method: str
    model: str  # the title of the model to use
    score: str
    look: int = 0  # for a final test, which look at the sealed rows it was
    saw_all_rows: bool = True
    warning: str = ""  # the serious findings that stood above its verdict
    # The recipe's scoring options with every default resolved, the chosen model included.
    # None from a change of those options until the run has been scored under them.
    scoring: ScoringOptions | None = None
    name: str = ""  # the user's own


@dataclass(frozen=True, eq=False)
class Project:
    setup: Setup
    runs: tuple[RunRecord, ...] = ()
    shown: int | None = None  # the number of the run on display

    @property
    def shown_run(self) -> RunRecord | None:
        return next((run for run in self.runs if run.number == self.shown), None)

    @property
    def looks(self) -> int:
        """How often the sealed rows have been scored. No undo takes one back."""
        return sum(bool(run.look) for run in self.runs if run.origin == self.setup.origin)

    def with_setup(self, setup: Setup) -> Project:
        """The run on display keeps any new threshold, costs or metric that apply to it."""
        run, project = self.shown_run, replace(self, setup=setup)
        if run is None or run.recipe == setup.recipe or not setup.data.same_as(self.setup.data):
            return project
        if run.origin != setup.origin or not run.recipe.same_fits(setup.recipe):
            return project
        asked = setup.recipe.judging
        only_words = run.scoring and run.recipe.judging.worded_as(asked) == asked
        scoring = run.scoring.worded_as(asked) if run.scoring and only_words else None
        return project.with_run(replace(run, recipe=setup.recipe, scoring=scoring))

    def with_run(self, run: RunRecord) -> Project:
        """Show the run, in place of any with its number."""
        runs = {each.number: each for each in (*self.runs, run)}
        return replace(self, runs=tuple(runs.values()), shown=run.number)
