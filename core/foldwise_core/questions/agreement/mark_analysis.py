"""The analysis of raters who give amounts, such as marks out of 100."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from itertools import combinations

import numpy as np

from foldwise_core.analysis.question import Question
from foldwise_core.findings import Finding
from foldwise_core.format_values import format_amount
from foldwise_core.questions.agreement.coefficients import Coefficient
from foldwise_core.questions.agreement.marks import (
    Marks,
    MarkTrial,
    intraclass_correlation,
    leniency,
    mean_gap,
    try_marker,
)
from foldwise_core.questions.agreement.rater_analysis import RaterAnalysis, format_coefficient
from foldwise_core.results import Results
from foldwise_core.wording import pluralise

# An item is disputed when its marks are further apart than both of these.
_USUAL_GAPS = 3
_DEVIATIONS = 0.5  # of all marks


def analyse_raters(
    results: Results, checked: Sequence[Finding], questions: Sequence[Question]
) -> RaterAnalysis:
    """Numbers that the user has put in an order are grades."""
    run = RaterAnalysis(results, checked, questions)
    graded = run.ratings.amounts is None or run.order
    return run if graded else MarkAnalysis(results, checked, questions)


def format_gap(found: Coefficient) -> str:
    value, low, high = (format_amount(x, 2) for x in (found.value, found.low, found.high))
    return f"{value} ({low} to {high})"


class MarkAnalysis(RaterAnalysis):
    """Marks agree by being close, and an item's consensus is their median."""

    def marks_of(self, *raters: str) -> Marks:
        assert self.ratings.amounts is not None
        return Marks.of(np.column_stack([*map(self.codes_of, raters)]), self.ratings.amounts)

    def amounts_of(self, rater: str) -> np.ndarray:
        """One for each item, with NaN for a gap."""
        assert self.ratings.amounts is not None
        return np.append(self.ratings.amounts, np.nan)[self.codes_of(rater)]

    @cached_property
    def marks(self) -> Marks:
        return self.marks_of(*self.ratings.raters)

    @cached_property
    def counted(self) -> Marks:
        """Those that make the consensus: all but the marks of the rater on trial."""
        return self.marks_of(*(name for name in self.ratings.raters if name != self.on_trial))

    @cached_property
    def overall(self) -> dict[str, Coefficient]:
        return {"icc": intraclass_correlation(self.marks)}

    @cached_property
    def among_others(self) -> dict[str, Coefficient] | None:
        found = intraclass_correlation(self.counted)
        return {"icc": found} if found.items else None

    @cached_property
    def by_pair(self) -> dict[tuple[str, str], dict[str, Coefficient]]:
        pairs = combinations(self.paired_raters, 2)
        return {pair: {"icc": intraclass_correlation(self.marks_of(*pair))} for pair in pairs}

    def gap(self, marks: Marks) -> Coefficient:
        return self.cached(("gap", marks), lambda: mean_gap(self._bootstrap, marks))

    def gap_trial(self, rater: str) -> MarkTrial | None:
        index = self.ratings.raters.index(rater)
        return self.cached(("gaps", rater), lambda: try_marker(self._bootstrap, self.marks, index))

    @cached_property
    def leniency(self) -> dict[str, Coefficient]:
        """Of the raters who share an item with another."""
        index = self.ratings.raters.index
        found = {n: leniency(self._bootstrap, self.marks, index(n)) for n in self.paired_raters}
        return {name: each for name, each in found.items() if each.items}

    @cached_property
    def dispute_limit(self) -> float:
        usual = self.gap(self.marks).value
        return max(_USUAL_GAPS * usual, _DEVIATIONS * float(self.marks.value.std()))

    @cached_property
    def disputed(self) -> np.ndarray:
        """The items to review, the widest gap first."""
        items = np.flatnonzero(self.marks.gaps > self.dispute_limit)
        return items[np.argsort(-self.marks.gaps[items], kind="stable")]

    @cached_property
    def summary_score(self) -> str:
        return f"ICC {format_coefficient(self.overall['icc'])}"

    def details(self) -> list[str]:
        icc = self.overall["icc"]
        sentences = [
            f"Over {pluralise(len(self.ratings.raters), 'rater')} and "
            f"{pluralise(icc.items, 'item')}, the intraclass correlation for absolute agreement of "
            f"single raters is {format_coefficient(icc)}.",
            f"Two marks for one item differ by {format_gap(self.gap(self.marks))} on average.",
        ]
        if self.on_trial and (trial := self.gap_trial(self.on_trial)):
            sentences.append(
                f"{self.quote_rater(self.on_trial)} differs from the others by "
                f"{format_gap(trial.gap)}, and they from each other by "
                f"{format_gap(trial.others_gap)}."
            )
        return sentences

    def _note(self, metric: str, found: Coefficient, pair: tuple[str, str]) -> str:
        if not found.items:
            return super()._note(metric, found, pair)
        if np.isnan(found.value):
            return "The marks never vary, or too few items share their raters."
        return f"On {pluralise(found.items, 'item')}. Absolute agreement of single raters."
