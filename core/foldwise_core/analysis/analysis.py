"""Results as the window and the exports read them: scores, verdict, findings and figures."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, fields, replace
from functools import cached_property

import pandas as pd

from foldwise_core.analysis.leaderboard import Leaderboard
from foldwise_core.analysis.previous_run import PreviousRun
from foldwise_core.analysis.verdict import Verdict, make_verdict
from foldwise_core.checks.results import check_results
from foldwise_core.figure import Figure, View
from foldwise_core.figures import rows, threshold
from foldwise_core.figures.catalogue import FIGURES, LEADERBOARD
from foldwise_core.figures.common import Undrawable
from foldwise_core.figures.threshold import AtThreshold
from foldwise_core.findings import LEVELS, Finding
from foldwise_core.results import Results
from foldwise_core.scoring.comparison import Comparison
from foldwise_core.scoring.format_scores import metric_title
from foldwise_core.scoring.primary_metric import metric_key

SCORE_COLUMNS = ["model", "metric", "average", "class", "value", "low", "high", "note"]
_DEFAULT_VIEW = View()


class Analysis(Leaderboard):
    def __init__(
        self,
        results: Results,
        findings: Sequence[Finding] = (),
        earlier: Sequence[PreviousRun] = (),
    ) -> None:
        super().__init__(results, earlier)
        self._checks = findings

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        every = (*self._checks, *self.results.findings, *check_results(self))
        distinct = {(finding.code, finding.message): finding for finding in every}
        return tuple(sorted(distinct.values(), key=lambda finding: LEVELS.index(finding.level)))

    @cached_property
    def verdict(self) -> Verdict:
        return make_verdict(self, self.findings)

    @cached_property
    def metric_choices(self) -> dict[str, str]:
        """The metrics that these predictions can be ranked by."""
        cards = [self.card(name) for name in self.candidates]
        return {
            key: metric_title(key, self.scoring)
            for key in self.study.task.metrics
            if key == self.scoring.metric
            or not cards
            or not all(card.lacks(metric_key(self.scoring, key)) for card in cards)
        }

    @cached_property
    def scores(self) -> pd.DataFrame:
        found: list[tuple[object, ...]] = []
        for model in self.results.models:
            if model.name not in self.tested:
                reason = model.error or "The run ended before this model had a result."
                key, average, label = asdict(self.score).values()
                found.append((model.name, key, average, label or "", None, None, None, reason))
                continue
            card = self.card(model.name)
            found += [
                (
                    *(model.name, score.metric, score.average, score.label or ""),
                    *(card.value(score), *self.interval(model.name, score), card.note(score)),
                )
                for score in card.scores()
            ]
        numbers = dict.fromkeys(("value", "low", "high"), float)
        return pd.DataFrame(found, columns=SCORE_COLUMNS).astype(numbers)

    @cached_property
    def comparisons(self) -> pd.DataFrame:
        columns = [field.name for field in fields(Comparison)]
        return pd.DataFrame(map(asdict, self.pairs), columns=columns)

    @cached_property
    def charts(self) -> tuple[tuple[str, ...], ...]:
        """The task's four areas of tabs, without the charts that cannot apply; one may be empty."""
        return tuple(
            tuple(key for key in area if FIGURES[key].applies(self))
            for area in self.study.task.charts
        )

    def figure(self, key: str, view: View = _DEFAULT_VIEW) -> Figure:
        def make() -> Figure:
            try:
                figure = FIGURES[key].draw(self, view)
            except Undrawable as reason:
                blank = Figure.blank(key, FIGURES[key].title, str(reason))
                figure = replace(blank, controls=reason.controls)
            return replace(figure, source=self.source)

        view = self._known(view)
        return self.cached(("figure", key, self.viewed(view), *sorted(view.options.items())), make)

    def exported(self, view: View = _DEFAULT_VIEW) -> dict[str, Figure]:
        """The figures that an export holds, by the stem of their files."""
        found = {}
        for key in (LEADERBOARD, *(key for area in self.charts for key in area)):
            for stem, options in (FIGURES[key].variants or {key: {}}).items():
                figure = self.figure(key, replace(view, options=view.options | options))
                offered = {control.key: control.chosen for control in figure.controls}
                # A variant that these results lack falls back on the first, which is there already.
                if not figure.empty and (stem == key or options.items() <= offered.items()):
                    found[stem] = figure
        return found

    def rows_behind(
        self, figure: Figure, picked: Sequence[int], view: View = _DEFAULT_VIEW
    ) -> Figure:
        """The data's own rows behind some cells, points or lines of a pickable figure."""
        view, behind = self._known(view), FIGURES[figure.key].behind
        model = self.viewed(view)
        if behind is None or model is None or model not in self.tested or not len(picked):
            return Figure.blank("rows", "Rows", "Nothing is selected.")
        wanted, title = behind(self, model, figure, list(picked))
        return replace(rows.rows_figure(self, model, wanted, title), source=self.source)

    def at_threshold(self, level: float, view: View = _DEFAULT_VIEW) -> AtThreshold:
        """The matrix and its summary under a drag. Only the first call sorts the rows."""
        try:
            found = threshold.at_threshold(self, self._known(view), level)
        except Undrawable as reason:
            return AtThreshold(self.figure("confusion", view), str(reason))
        return replace(found, confusion=replace(found.confusion, source=self.source))

    def _known(self, view: View) -> View:
        """A selection left over from another run means the model to use."""
        known = any(model.name == view.model for model in self.results.models)
        return view if known else replace(view, model=None)


def analyse(
    results: Results, findings: Sequence[Finding] = (), earlier: Sequence[PreviousRun] = ()
) -> Analysis:
    """`findings` are the checks of the data; `earlier` runs count towards picking the best."""
    return Analysis(results, findings, earlier)
