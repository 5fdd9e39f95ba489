"""What it earns to act on the likeliest rows, and where to stop."""

from __future__ import annotations

from dataclasses import astuple, dataclass, replace
from math import inf, nan

import numpy as np
from scipy.special import betainc

from foldwise_core.recipe import ScoringOptions
from foldwise_core.results import Predictions
from foldwise_core.scoring.estimates import design_effect, wilson_interval
from foldwise_core.scoring.metrics.ranking import one_vs_rest
from foldwise_core.scoring.metrics.sufficient_stats import get_y_true
from foldwise_core.scoring.real_share import odds_times, weigh_classes
from foldwise_core.scoring.scorecard import with_both_scores
from foldwise_core.scoring.thresholds.amounts import Amounts
from foldwise_core.scoring.thresholds.cross_fitting import RankedRows
from foldwise_core.tasks import Task

_BEYOND_CHANCE = 0.005  # strict, as the rival cut-off is the best of many
_ROWS_A_BAND, _MOST_BANDS = 40, 20


@dataclass(frozen=True)
class Strategy:
    """Acting on some rows: the true cases among them, and the profit with its 95% interval."""

    rows: float
    found: float
    profit: float
    low: float
    high: float


@dataclass(frozen=True)
class ActionPlan:
    model: Strategy
    random: Strategy  # as many rows, drawn by chance
    everyone: Strategy | None  # None where the budget does not allow it
    unlimited: Strategy | None  # the model's, where the budget holds it back
    break_even_rate: float  # the success rate at which the model's profit is 0
    learnt: bool = False  # where to stop comes from the outcomes, not from the probabilities


class ProfitModel:
    """The profit of one model's predictions under any amounts, from rows that are sorted once."""

    def __init__(self, ranked: RankedRows, probabilities: bool, of_sample: bool = False) -> None:
        """`of_sample` says that the probabilities are at the sample's mix, not the weighted one."""
        self.ranked, self._probabilities, self._of_sample = ranked, probabilities, of_sample
        self._of_hit = self._of_other = 1.0  # what one tested case stands for
        if (sampling := ranked.design.sampling) is not None and 0 < ranked.hit.mean() < 1:
            self._of_hit, self._of_other = (
                float(np.average(sampling[side], weights=ranked.weight[side]))
                for side in (ranked.hit, ~ranked.hit)
            )

    @staticmethod
    def of(p: Predictions, scoring: ScoringOptions) -> ProfitModel | None:
        """Without scores, the rows that are predicted to be of the class come first."""
        if p.task != Task.CLASSIFICATION or scoring.positive not in p.classes:
            return None
        p, index = weigh_classes(p, scoring), p.classes.index(scoring.positive)
        if (ranking := one_vs_rest(with_both_scores(p), index)) is not None:
            sample = RankedRows(p, ranking.score, ranking.truth)
            return ProfitModel(sample, p.probabilities, of_sample=not scoring.heed_real_share)
        if p.predicted is None:
            return None
        sample = RankedRows(p, (p.predicted == index) * 1.0, get_y_true(p) == index)
        return ProfitModel(sample, False)

    def stopping_scores(self, amounts: Amounts) -> np.ndarray:
        """The lowest score worth acting on: for each held-out part, and last for new rows.

        Probabilities are believed unless the outcomes clearly favour another cut-off.
        """
        ranked, needed, stated = self.ranked, amounts.needed_share, self._stated_cut(amounts)
        rows, hits = ranked.rows_at_cuts, ranked.hits_at_cuts
        if needed >= 1 or needed <= 0:
            return np.full(len(rows), inf if needed >= 1 else -inf)
        best = np.argmax((hits - needed * rows).round(9), axis=1)
        if not self._probabilities:
            return ranked.cuts[best]
        # The rows between the two cut-offs are the only ones that they disagree on.
        stated_rows, stated_hits = (c[:, 0] for c in ranked.counts_at(np.array([stated])))
        each = np.arange(len(best))
        more = rows[each, best] - stated_rows
        found = np.abs(hits[each, best] - stated_hits)
        true, false = found / self._of_hit, np.maximum(np.abs(more) - found, 0) / self._of_other
        even = self._in_sample(needed)
        chance = np.where(
            more > 0, betainc(true, false + 1, even), betainc(false, true + 1, 1 - even)
        )
        return np.where(chance < _BEYOND_CHANCE, ranked.cuts[best], stated)

    def _stated_cut(self, amounts: Amounts) -> float:
        """The probability from which acting pays, if it can be believed."""
        needed = min(amounts.needed_share, 1)
        return self._in_sample(needed) if self._of_sample else needed

    def acted_on(self, amounts: Amounts) -> np.ndarray:
        """The weight of each sorted row that is acted on, by a cut-off picked without it."""
        ranked = self.ranked
        worthwhile = ranked.score >= self.stopping_scores(amounts)[ranked.part]
        return ranked.within_limit(worthwhile, inf if amounts.budget is None else amounts.budget)

    def lowest_score(self, amounts: Amounts) -> float:
        """The threshold that the plan amounts to on the tested rows."""
        ranked, cut = self.ranked, float(self.stopping_scores(amounts)[-1])
        if amounts.budget == 0:
            return inf
        budget = inf if amounts.budget is None else amounts.budget
        last = min(ranked.weight.cumsum().searchsorted(budget - 1e-9), len(ranked.score) - 1)
        return max(cut, float(ranked.score[last]))

    def plan(self, amounts: Amounts) -> ActionPlan:
        cuts, stated = self.stopping_scores(amounts), self._stated_cut(amounts)
        model = self._acting_on(self.acted_on(amounts), amounts)
        unlimited = self._acting_on(self.acted_on(replace(amounts, budget=None)), amounts)
        plan = _plan(amounts, model, unlimited, self._acting_on(self.ranked.weight, amounts))
        return replace(plan, learnt=bool((np.isfinite(cuts) & (cuts != stated)).any()))

    def curve(self, amounts: Amounts, counts: np.ndarray, near: float) -> list[Strategy]:
        """Acting on each number of the top rows. Groups widen it as they do at `near` rows."""
        ranked = self.ranked
        effect = self._design_effect(ranked.within_limit(np.True_, near or ranked.rows))
        return [
            self._strategy(rows, hits / rows if rows else 0, rows / effect, amounts)
            for rows, hits in zip(counts.tolist(), ranked.hits_in_top(counts).tolist(), strict=True)
        ]

    def on_new_rows(self, scores: np.ndarray, amounts: Amounts) -> Strategy:
        """What to expect of rows with these scores, going by tested rows that scored alike.

        The tested rows are post-stratified by score, since a list seldom has their mix.
        """
        ranked = self.ranked
        if not len(scores):
            return Strategy(rows=0, found=0, profit=0, low=0, high=0)
        fewest = ranked.score[: ranked.weight.cumsum().searchsorted(_ROWS_A_BAND / 2) + 1][-1]
        alike = ranked.weight * (ranked.score >= min(scores.min(), fewest))
        inside = ranked.score[alike > 0]
        bands = int(np.clip(len(inside) // _ROWS_A_BAND, 1, _MOST_BANDS))
        edges = np.unique(np.quantile(inside, np.arange(bands) / bands, method="lower"))[1:]
        tested, new = (edges.searchsorted(each, "right") for each in (ranked.score, scores))
        size = np.bincount(tested, alike, len(edges) + 1)
        mix = np.bincount(new, minlength=len(size)) / len(scores)
        share = float(mix @ (np.bincount(tested, alike * ranked.hit, len(size)) / size))
        evidence = 1 / (float(mix**2 @ (1 / size)) + 1 / len(scores)) / self._design_effect(alike)
        return self._strategy(len(scores), min(share, 1), evidence, amounts)

    def number_worthwhile(self, scores: np.ndarray, amounts: Amounts) -> int:
        """How many of the new rows with these scores to act on."""
        worthwhile = int((scores >= self.stopping_scores(amounts)[-1]).sum())
        return worthwhile if amounts.budget is None else min(worthwhile, amounts.budget)

    def plan_for(self, scores: np.ndarray, amounts: Amounts, rows: int | None = None) -> ActionPlan:
        """For new rows with these scores: acting on the top `rows`, or else on those that pay."""
        scores = np.sort(scores)[::-1]
        rows = self.number_worthwhile(scores, amounts) if rows is None else rows
        most = self.number_worthwhile(scores, replace(amounts, budget=None))
        acted_on = (self.on_new_rows(scores[:n], amounts) for n in (rows, most, len(scores)))
        return _plan(amounts, *acted_on)

    def _acting_on(self, weight: np.ndarray, amounts: Amounts) -> Strategy:
        rows = float(weight.sum())
        share = float(weight @ self.ranked.hit) / rows if rows else 0.0
        return self._strategy(rows, share, rows / self._design_effect(weight), amounts)

    def _design_effect(self, weight: np.ndarray) -> float:
        """Among the cases that were drawn, as `_strategy` works on those."""
        design, hit = self.ranked.design, self.ranked.hit
        usual = np.where(hit, self._of_hit, self._of_other)
        if design.sampling is not None:  # what is left of the weights within each class
            design = replace(design, sampling=design.sampling / usual)
        return design_effect(hit, design, weight / usual)

    def _in_sample(self, share: float) -> float:
        """A share of true cases, as it shows among the tested rows."""
        return odds_times(share, self._of_other / self._of_hit)

    def _strategy(self, rows: float, share: float, evidence: float, amounts: Amounts) -> Strategy:
        """`share` of the rows are true cases, as measured on `evidence` independent rows."""
        seen = evidence * (share / self._of_hit + (1 - share) / self._of_other)
        ends = wilson_interval(self._in_sample(share), seen)
        low, high = (odds_times(end, self._of_hit / self._of_other) for end in ends)
        return Strategy(
            rows=_rounded(rows),
            found=_rounded(rows * share),
            profit=_rounded(amounts.profit(rows, rows * share)),
            low=_rounded(amounts.profit(rows, rows * low)),
            high=_rounded(amounts.profit(rows, rows * high)),
        )


def _plan(amounts: Amounts, *strategies: Strategy) -> ActionPlan:
    model, unlimited, everyone = strategies
    random = (value * model.rows / everyone.rows for value in astuple(everyone))
    brought = model.found * (amounts.success_value or 0)
    return ActionPlan(
        model=model,
        random=Strategy(*map(_rounded, random)),
        everyone=everyone if amounts.budget is None or everyone.rows <= amounts.budget else None,
        unlimited=unlimited if amounts.budget is not None and unlimited.rows > model.rows else None,
        break_even_rate=model.rows * (amounts.action_cost or 0) / brought if brought else nan,
    )


def _rounded(value: float) -> float:
    """Without the dust of sums of weights, and never -0."""
    return round(value, 6) + 0.0
