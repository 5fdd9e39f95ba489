"""Why a model answers as it does: its drivers, their effects, and both in sentences."""

from __future__ import annotations

from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from foldwise_core.analysis.scored_run import ScoredRun
from foldwise_core.format_values import format_amount
from foldwise_core.questions.why.cluster_profiles import ClusterProfile, profile_clusters
from foldwise_core.questions.why.drivers import Driver, rank_drivers
from foldwise_core.questions.why.effects import FEWEST_ROWS, Contrast, Effect, measure_effects
from foldwise_core.results import Predictions
from foldwise_core.scoring.real_share import shift_odds
from foldwise_core.tasks import Task
from foldwise_core.wording import shorten

NOT_CAUSES = "These are patterns in the data, not causes."
_FEW_ROWS = 100  # "of 100" would claim more rows than there are
_OPPOSED = 0.2  # the share of one column's effect that another must undo

# mirrored: one falls as the other rises. opposed: their adjusted effects work against each other.
Relation = Literal["opposed", "mirrored", "alike"]


class Explanation:
    """Of one model of a run. Everything is worked out when it is first asked for, and kept."""

    def __init__(self, run: ScoredRun, model: str) -> None:
        self._run, self._model = run, model
        self.drivers = rank_drivers(run.results[model])

    @property
    def clear_drivers(self) -> list[Driver]:
        return [driver for driver in self.drivers if driver.clear]

    @cached_property
    def columns(self) -> dict[str, Driver]:
        """Each input column with its group, in the order of the drivers."""
        return {column: driver for driver in self.drivers for column in driver.columns}

    @property
    def looked_for(self) -> int:
        """The place of the class looked for; 0 for a number."""
        classes, positive = self._tested.classes, self._run.scoring.positive
        return classes.index(positive) if positive in classes else 0

    @cached_property
    def effects_table(self) -> pd.DataFrame:
        """On the class looked for. `few_people` marks the rows that no report may show."""
        effects = (self._measure(column)[self.looked_for] for column in self.columns)
        tables = [effect.table.assign(few_people=effect.few_people) for effect in effects]
        return pd.concat([table for table in tables if len(table)] or tables, ignore_index=True)

    def effect(self, column: str, output: int) -> Effect:
        return self._effects(column)[output]

    def telling_output(self, column: str) -> int:
        """The class looked for, unless the column makes a clear difference only to others."""
        contrasts = [effect.contrast for effect in self._effects(column)]
        clear = {place: c.strength for place, c in enumerate(contrasts) if c and c.clear}
        if self.looked_for in clear or not clear:
            return self.looked_for
        return max(clear, key=clear.__getitem__)

    def outcome(self, output: int) -> str:
        """'Churn is "Yes"', 'the label "sad" applies', 'price'."""
        run, task = self._run, self._run.study.task
        if task is Task.REGRESSION:
            return run.target
        name = run.quote_class(self._tested.classes[output])
        return f"The label {name} applies" if task == Task.MULTILABEL else f"{run.target} is {name}"

    def sentence(self, column: str, output: int, with_counts: bool = True) -> str:
        """How the outcome changes with a column, from the data's own rates.

        Where the model's adjusted effect points the other way, that comes first.
        """
        effect, name = self.effect(column, output), shorten(column, 30)
        contrast, many = effect.contrast, self._run.noun.many
        if contrast is None:
            large = effect.table["rows"].to_numpy() >= FEWEST_ROWS
            who = "subjects" if (large & effect.few_people).any() else many
            return f"Too few {who} share a value of {name} to say how the outcome changes with it."
        if not contrast.clear:
            alone = f"On its own, {name} makes no clear difference"
            if self.columns[column].clear:
                return f"{alone}; it may matter only together with other columns."
            return f"{alone}."
        high, low = _subjects(name, effect.grouping.part, contrast)
        figures = _frequencies if effect.is_rate else self._amounts
        more, less = figures(contrast.high.value, contrast.low.value)

        def says(figure: str) -> str:
            how = f"for {figure} {many}" if effect.is_rate else f"averages {figure}"
            return f"{self.outcome(output)} {how} {high}"

        if effect.reversal and self.columns[column].clear:
            other, own = figures(*effect.reversal[::-1])
            adjusted = f"{says(own)}, against {other} {low}"
            if not with_counts:  # a chart shows the plain figures
                return f"{adjusted}, all else equal. The dots point the other way."
            return (
                f"{adjusted}, when the model holds all else equal. The plain figures point the "
                f"other way ({more} against {less}), as those {many} differ in other columns too."
            )
        if with_counts and min(contrast.high.rows, contrast.low.rows) < _FEW_ROWS:
            low += f" (from {contrast.high.rows:,} and {contrast.low.rows:,} {many})"
        return f"{says(more)}, against {less} {low}."

    def _amounts(self, high: float, low: float) -> tuple[str, str]:
        first, second = map(self._run.money, _apart(high, low))
        return first, second

    def relation(self, column: str, other: str, output: int) -> Relation:
        """How another column of the same driver stands to it."""
        own, its = (self.effect(name, output).adjusted_by_row for name in (column, other))
        if own @ its < -_OPPOSED * max(own @ own, its @ its):
            return "opposed"
        first, second = (self._run.study.table[name] for name in (column, other))
        if first.kind == second.kind == "number":
            rows = self._tested.row[:: max(1, len(self._tested) // 5_000)]
            if first.values.iloc[rows].rank().corr(second.values.iloc[rows].rank()) < 0:
                return "mirrored"
        return "alike"

    def _effects(self, column: str) -> list[Effect]:
        return self._run.cached(("effects", self._model, column), lambda: self._measure(column))

    def _measure(self, column: str) -> list[Effect]:
        run = self._run
        return measure_effects(run.study.table[column], self._tested, run.people, self._dependence)

    @cached_property
    def _dependence(self) -> pd.DataFrame | None:
        """Only means were kept, so at a real share it is their odds that move."""
        table = self._run.results[self._model].tables.get("adjusted")
        if table is None or table.empty or (factor := self._run.odds_factor(self._model)) == 1:
            return table
        outputs = list(map(str, range(len(self._tested.classes))))
        shifted = shift_odds(table[outputs].to_numpy().clip(0, 1), self.looked_for, factor)
        return table.assign(**dict(zip(outputs, shifted.T, strict=True)))

    @cached_property
    def _tested(self) -> Predictions:
        p = self._run.predictions(self._model)
        return p.take(np.unique(p.row, return_index=True)[1])


def explanation_of(run: ScoredRun, model: str) -> Explanation:
    return run.cached(("explanation", model), lambda: Explanation(run, model))


def cluster_profiles(run: ScoredRun, model: str) -> list[ClusterProfile]:
    return run.cached(
        ("cluster profiles", model), lambda: profile_clusters(run.people, run.predictions(model))
    )


def _subjects(column: str, part: str, contrast: Contrast) -> tuple[str, str]:
    """'where Contract is Month-to-month' and 'where it is Two year'."""
    high, low = contrast.high.name, contrast.low.name
    if part == "words":
        word = (high or low).removeprefix("has ")
        if high:
            return f"where {column} has {word}", "where it does not"
        return f"where {column} lacks {word}", "where it has it"
    verb = {"month": "is in", "weekday": "is a", "hour": "is at"}.get(part, "is")

    def said(value: str) -> str:
        return "is missing" if value == "(missing)" else f"{verb} {shorten(value, 40)}"

    return f"where {column} {said(high)}", f"where it {said(low)}"


def _frequencies(high: float, low: float) -> tuple[str, str]:
    """'43 of 100' and '3 of 100', out of enough rows to tell the two apart."""
    scale = 100
    while (high - low) * scale < 2 or high * scale < 5:
        scale *= 10

    def count(rate: float) -> str:
        whole = round(rate * scale)
        if whole == 0 and rate > 0:
            return f"under 1 of {scale:,}"
        if whole == scale and rate < 1:
            return f"over {scale - 1:,} of {scale:,}"
        return f"{whole:,} of {scale:,}"

    return count(high), count(low)


def _apart(high: float, low: float) -> tuple[str, str]:
    """Both with enough digits to show their difference."""
    digits = 3 + max(0, int(np.log10(max(abs(high), abs(low)) / (high - low))) - 1)
    return format_amount(high, digits), format_amount(low, digits)
