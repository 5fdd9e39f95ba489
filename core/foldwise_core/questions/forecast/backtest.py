"""A dated forecast's errors beside those of its rivals, whether it was made here or elsewhere."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from foldwise_core.analysis.scored_run import ScoredRun
from foldwise_core.recipe import LAST_VALUE
from foldwise_core.scoring.estimates import Estimate, estimate_mean
from foldwise_core.scoring.format_scores import format_number, format_rate
from foldwise_core.scoring.metrics.sufficient_stats import safe_divide
from foldwise_core.scoring.serial import cut_stretches
from foldwise_core.study.design import Design

_STRETCHES = (4, 24)  # the fewest and the most
_SHORTEST_STRETCH = 3  # periods
_SMALL_LEAD = 0.025  # as a share of both errors together: 5% less error
_FAR_BEHIND = 0.2  # likewise: half as much error again
_LARGE_BIAS = 0.3  # of the average error


@dataclass(frozen=True, eq=False)
class RivalStanding:
    """Each series is judged against the rival that does better in it, and counts equally."""

    lead: Literal["clear", "small", "unclear", "behind"]
    error: float
    rival_error: float
    rivals: tuple[str, ...]  # those that are the better one in some series
    wins: int  # series
    series: int
    bias: Estimate  # predicted minus actual, in the unit of `error`
    biased: bool


class BackTest:
    """Its arrays have an entry for each tested forecast that has a rival."""

    def __init__(self, run: ScoredRun) -> None:
        assert run.study.panel is not None
        self.run, self.panel = run, run.study.panel
        cells = run.results[LAST_VALUE].tables["tested"]
        self.rows = np.flatnonzero(cells["date"].notna())
        self.cells = cells.iloc[self.rows].reset_index(drop=True)
        self.series, names = pd.factorize(self.cells["series"].astype("str"))
        self.names, self.step = tuple(names), self.cells["step"].to_numpy()
        self.period, dates = pd.factorize(self.cells["date"], sort=True)
        count = np.clip(len(dates) // max(self.step.max(), _SHORTEST_STRETCH), *_STRETCHES)
        # The series are the very ones that will be forecast, so only time is a matter of luck.
        self.design = Design(stretches=cut_stretches(self.period, int(count)))
        self.actual = np.asarray(run.tested[LAST_VALUE].actual)[self.rows]
        self.in_percent = bool(self.actual.min() >= 0 < self.actual.max())
        self.rivals = [name for name in self.panel.rivals if name in run.tested]

    def predicted(self, model: str) -> np.ndarray:
        return np.asarray(self.run.tested[model].predicted)[self.rows]

    def errors(self, model: str) -> np.ndarray:
        return np.abs(self.predicted(model) - self.actual)

    def average(self, values: np.ndarray, group: np.ndarray | None = None) -> Estimate:
        """In each group. For errors of an amount that is never negative, this is the WAPE."""
        group = np.zeros(len(values), dtype=np.intp) if group is None else group
        if self.in_percent:
            level = safe_divide(np.bincount(group, self.actual), np.bincount(group))
            values = np.nan_to_num(safe_divide(values, level[group]))
        return estimate_mean(values, self.design, group=group, groups=int(group.max()) + 1)

    def say(self, error: float) -> str:
        return (
            format_rate_or_more(error) if self.in_percent else self.run.money(format_number(error))
        )

    def by_series(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.series, values) / np.bincount(self.series)

    @cached_property
    def rival_of(self) -> np.ndarray:
        """For each series, the place in `rivals` of the one with the smaller error."""
        return np.argmin([self.by_series(self.errors(name)) for name in self.rivals], axis=0)

    @cached_property
    def rival_errors(self) -> np.ndarray:
        return np.choose(self.rival_of[self.series], [self.errors(name) for name in self.rivals])

    @cached_property
    def few_people(self) -> np.ndarray:
        """For each series, whether no report may name it."""
        rows = self.run.study.rows
        of = pd.Series(rows).groupby(self.panel.series[rows]).indices
        found = {self.panel.names[at]: self.run.people.too_few(rows[its]) for at, its in of.items()}
        return np.array([found.get(name, True) for name in self.names])

    def standing(self, model: str) -> RivalStanding:
        return self.run.cached(("rival standing", model), lambda: self._standing(model))

    def _standing(self, model: str) -> RivalStanding:
        errors, theirs = self.errors(model), self.rival_errors
        own, rival = self.by_series(errors), self.by_series(theirs)
        gains = np.nan_to_num(safe_divide(theirs - errors, (own + rival)[self.series]))
        gain = estimate_mean(gains, self.design)
        error, rival_error = (float(self.average(each).value[0]) for each in (errors, theirs))
        lead: Literal["clear", "small", "unclear", "behind"] = "unclear"
        if gain.high[0] < 0 or gain.value[0] < -_FAR_BEHIND:
            lead = "behind"
        elif gain.low[0] > 0 and error < rival_error:
            lead = "clear" if gain.value[0] >= _SMALL_LEAD else "small"
        bias = self.average(self.predicted(model) - self.actual)
        one_sided = bias.low[0] > 0 or bias.high[0] < 0
        return RivalStanding(
            lead=lead,
            error=error,
            rival_error=rival_error,
            rivals=tuple(self.rivals[at] for at in np.unique(self.rival_of)),
            wins=int((own < rival).sum()),
            series=len(own),
            bias=bias,
            biased=bool(one_sided and abs(bias.value[0]) >= _LARGE_BIAS * error > 1e-9),
        )

    def rival_words(self, rivals: tuple[str, ...]) -> str:
        """'repeating last week', 'repeating the last value or last year'."""
        titles = (self.run.results[name].title.removeprefix("Repeat ") for name in rivals)
        return f"repeating {' or '.join(titles)}"


def format_rate_or_more(share: float) -> str:
    return format_rate(share) if share < 0.9 else f"{share:,.0%}"


def backtest_of(run: ScoredRun) -> BackTest:
    return run.cached("back-test", lambda: BackTest(run))
