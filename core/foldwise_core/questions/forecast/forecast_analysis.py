"""The results of a forecast that was made here."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property

import pandas as pd

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.analysis.base import Overview
from foldwise_core.models.forecasting.catalogue import BLEND
from foldwise_core.questions.forecast.backtest import backtest_of
from foldwise_core.recipe import LAST_VALUE
from foldwise_core.results import Predictions
from foldwise_core.scoring.comparison import Comparison, compare_models
from foldwise_core.scoring.scorecard import Scorecard


def _off_by(run: Analysis) -> str:
    tests = backtest_of(run)
    return f"off by {tests.say(tests.standing(run.model).error)}"


class JudgedForecastAnalysis(Analysis):
    """The history gives the error that its first answer gives."""

    @cached_property
    def overview(self) -> Overview:
        seen = super().overview
        return replace(seen, score=_off_by(self)) if self.chosen else seen


class ForecastAnalysis(Analysis):
    """Its predictions are of series and periods, not of the table's rows."""

    def card_for(self, predictions: Predictions, model: str) -> Scorecard:
        return super().card_for(replace(predictions, design=backtest_of(self).design), model)

    @cached_property
    def recommended(self) -> str | None:
        """Picking the back-test's winner would make its error look smaller than it will be."""
        return BLEND if BLEND in self.tested else None

    @cached_property
    def overview(self) -> Overview:
        if self.chosen is None:
            return Overview()
        return Overview(
            score=_off_by(self),
            chosen=self.chosen,
            chosen_title=self.results[self.chosen].title,
            models={name: self.results[name].title for name in self.tested},
        )

    @cached_property
    def pairs(self) -> list[Comparison]:
        if not self.finished:
            return []
        cards = {name: self.card(name) for name in self.ranked}
        return compare_models(cards, self.score, backtest_of(self).period)

    @property
    def size(self) -> str:
        assert self.study.panel is not None
        return self.study.panel.timeline.unit.count(self.study.panel.periods)

    def table(self, name: str) -> pd.DataFrame:
        """One of the chosen model's."""
        return self.results[self.model].tables[name]

    def tested_rows(self, model: str) -> pd.DataFrame:
        """Its part of predictions.csv."""
        p, ranges = self.tested[model], self.results[model].tables.get("ranges")
        rows = self.results[LAST_VALUE].tables["tested"]
        rows = rows.assign(test=p.fold + 1, actual=p.actual, predicted=p.predicted)
        rows.insert(0, "model", model)
        return rows if ranges is None else rows.join(ranges)
