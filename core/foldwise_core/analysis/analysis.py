"""Results as the window and the exports read them: scores, findings and the verdict."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, fields, replace
from functools import cached_property

import pandas as pd

from foldwise_core.analysis.leaderboard import Leaderboard
from foldwise_core.analysis.previous_run import PreviousRun
from foldwise_core.analysis.verdict import Verdict, make_verdict
from foldwise_core.checks.harder_tests import without_measured
from foldwise_core.checks.results import check_results
from foldwise_core.findings import LEVELS, Finding
from foldwise_core.results import ModelResult, Results
from foldwise_core.scoring.comparison import Comparison
from foldwise_core.scoring.format_scores import metric_title
from foldwise_core.scoring.metrics import can_rank, metric_keys
from foldwise_core.scoring.primary_metric import metric_key
from foldwise_core.study.people import People

SCORE_COLUMNS = ["model", "metric", "average", "class", "value", "low", "high", "note"]


class Analysis(Leaderboard):
    """A leaderboard with its findings, verdict and tables of scores."""

    def __init__(
        self,
        results: Results,
        findings: Sequence[Finding] = (),
        earlier: Sequence[PreviousRun] = (),
        recorded_model: str | None = None,
    ) -> None:
        super().__init__(results, earlier, recorded_model)
        self._checks = findings
        self.people = People(self.study, findings)

    @property
    def has_results(self) -> bool:
        return bool(self.tested)

    @cached_property
    def summary_score(self) -> str:
        """The one score that stands for the run: the chosen model's, in any final test."""
        if self.results.final:
            return f"{self.score_title} {self.final_score}"
        return self.headline(self.chosen) if self.chosen else ""

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        # The data is not checked again when only the threshold moves.
        measured = without_measured(self, self.chosen, self._checks)
        checked = (f for f in measured if not (f.fix and f.fix.is_in_effect(self.scoring)))
        every = (*checked, *self.results.findings, *check_results(self, self.chosen))
        distinct = {(finding.code, finding.message): finding for finding in every}
        return tuple(sorted(distinct.values(), key=lambda finding: LEVELS.index(finding.level)))

    @cached_property
    def verdict(self) -> Verdict:
        return make_verdict(self, self.findings)

    @cached_property
    def final_test(self) -> Analysis | None:
        """The sealed rows as a run of their own, at the threshold that the other rows chose."""
        final, card = self.results.final, self.final_card
        if final is None or card is None:
            return None
        model = ModelResult(final.model, self.title(final.model), card.predictions)
        results = replace(
            self.results,
            study=replace(self.study, rows=self.study.sealed_rows),
            models=tuple(
                model if m.name == model.name else ModelResult(m.name, m.title)
                for m in self.results.models
            ),
            method="The final test, on the sealed rows",
            final=None,
        )
        level = self.threshold(final.model)
        scoring = replace(self.scoring, model=final.model, rule="default")
        if level is not None:
            scoring = replace(scoring, rule="fixed", level=level)
        return Analysis(results.with_scoring(scoring))

    @cached_property
    def metric_choices(self) -> dict[str, str]:
        """The metrics that these predictions can be ranked by."""
        cards = [self.card(name) for name in self.candidates]
        return {
            key: metric_title(key, self.scoring)
            for key in metric_keys(self.study.task)
            if can_rank(key, self.scoring)
            and (
                key == self.scoring.metric
                or not cards
                or not all(card.lacks(metric_key(self.scoring, key)) for card in cards)
            )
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


def analyse(
    results: Results, findings: Sequence[Finding] = (), earlier: Sequence[PreviousRun] = ()
) -> Analysis:
    """`findings` are the checks of the data; `earlier` runs count towards picking the best."""
    return Analysis(results, findings, earlier)
