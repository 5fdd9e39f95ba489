"""A run's promise held against one file of later rows. Nothing here changes the model."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from math import isnan, log, nan, sqrt
from typing import Literal

import numpy as np

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.analysis.people import FEWEST_PEOPLE
from foldwise_core.questions.action.decision import profit_model, range_shortfall
from foldwise_core.questions.action.list_answers import COUNTING
from foldwise_core.questions.action.new_rows import apply_saved_rule
from foldwise_core.questions.conditions import limits_rows
from foldwise_core.questions.failure.group_estimates import first_repeat
from foldwise_core.questions.promise.acting import ActingEffect, measure_acting
from foldwise_core.questions.promise.claims import (
    HEADLINE_Z,
    OTHER_Z,
    Claim,
    Ranged,
    differs,
    direction,
    over_rows,
)
from foldwise_core.questions.promise.reweighting import prediction_levels, weighted_like
from foldwise_core.recipe import BASELINE
from foldwise_core.results import LaterRows, Predictions
from foldwise_core.scoring.comparison import least_change
from foldwise_core.scoring.estimates import design_effect, wilson_interval
from foldwise_core.scoring.metrics.catalogue import METRICS, MetricKey
from foldwise_core.scoring.metrics.logistic_fit import log_odds
from foldwise_core.scoring.metrics.sufficient_stats import get_y_pred, get_y_true, is_class
from foldwise_core.scoring.primary_metric import class_sizes
from foldwise_core.scoring.real_share import weigh_classes
from foldwise_core.scoring.scorecard import Scorecard, with_both_scores
from foldwise_core.scoring.thresholds.amounts import Amounts
from foldwise_core.scoring.thresholds.rules import apply_rule
from foldwise_core.tasks import Task

# waiting: no outcomes. unjudged: they allow no score. unsure: no clear fall, but too few rows to
# rule out a large one. acted: short of the promise, but only where rows were acted on.
ReviewState = Literal["waiting", "unjudged", "unsure", "held", "acted", "broken"]
_SAMPLED_ODDS = log(3)
_MOST_PICKS = 100_000


class Review:
    """`run` is read under the recheck's own scoring options."""

    def __init__(self, run: Analysis, later: LaterRows) -> None:
        self.run, self.later, self.score = run, later, run.score
        self.model, self.positive = str(later.scoring.model), str(run.scoring.positive)
        self.answered, self.acted, self.held = (
            later.rows[name].to_numpy(dtype=bool) for name in ("known", "acted", "held")
        )
        self.decided = self.decide(later.predictions)
        self.known = self.answered  # with follow-up, but for those that left too early to tell
        if self.decided.design.durations is not None:
            self.known = self.answered & (self.decided.design.censoring_weights() > 0)

    @property
    def title(self) -> str:
        """Of the headline score."""
        return self.run.score_title

    @cached_property
    def few(self) -> bool:
        """Whether its score rests on too few rows for a report to show."""
        return len(self.came if self.known.any() else self.decided) < FEWEST_PEOPLE

    def decide(self, p: Predictions) -> Predictions:
        """At the saved real share, under the saved threshold or limit."""
        undecided = p.predicted is None and self.run.scoring.rule == "default"
        if p.scores is None or self.positive not in p.classes or undecided:
            return p
        return apply_saved_rule(self.run, self.model, with_both_scores(p), None)[0]

    def is_positive(self, answers: np.ndarray | None) -> np.ndarray:
        assert answers is not None
        return is_class(answers, self.decided.classes.index(self.positive))

    @cached_property
    def tested(self) -> Predictions:
        return first_repeat(self.run.predictions(self.model))

    @cached_property
    def effect(self) -> ActingEffect | None:
        trial = self.answered & (self.acted | self.held)
        if not (trial & self.known).any():
            return None
        return measure_acting(
            self.decided.take(trial).at_horizon(), self.positive, self.acted[trial & self.known]
        )

    @cached_property
    def judged(self) -> np.ndarray:
        """The rows that judge the model: after a trial, only those that were left alone."""
        return self.known & ~self.acted if self.effect else self.known

    @cached_property
    def sampled(self) -> bool:
        """Whether the file has the project's balanced mix of classes, and not its real share."""
        real, scoring = self.run.scoring.prevalence, self.run.scoring
        if real is None or not scoring.heed_real_share or not self.known.any():
            return False
        p, sizes = self.decided.take(self.known), class_sizes(self.run.study)
        now = np.average(self.is_positive(p.actual), weights=p.weights)
        now, own, real = log_odds(np.array([now, sizes[self.positive] / sum(sizes.values()), real]))
        return bool(abs(own - real) >= _SAMPLED_ODDS and abs(now - own) < abs(now - real))

    @cached_property
    def came(self) -> Predictions:
        """The judged rows. Those that were kept off the list stand for all that were picked."""
        rows = self.answered & ~self.acted if self.effect else self.answered
        p = self.decided.take(rows)
        if self.effect:
            stands_for = 1 + self.effect.acted_rows / self.effect.held_rows
            weights = np.where(self.held[rows], stands_for, 1)
            p = replace(p, design=p.design.with_sampling(weights))
        p = p.at_horizon() if len(p) else p
        return weigh_classes(p, self.run.scoring) if self.sampled else p

    def card_of(self, p: Predictions) -> Scorecard:
        return Scorecard(p, self.run.scoring)

    @cached_property
    def card(self) -> Scorecard | None:
        """None without outcomes, or where one class is all that there is."""
        if not len(p := self.came):
            return None
        one_class = p.task is Task.CLASSIFICATION and np.ptp(get_y_true(p)) == 0
        return None if one_class or len(p) < 2 else self.card_of(p)

    def expected_of(self, p: Predictions, groups: np.ndarray | None = None) -> Scorecard | None:
        """How rows with these predictions did in the test."""
        alike = weighted_like(self.tested, p, self.positive, groups)
        return None if alike is None else self.card_of(alike)

    @cached_property
    def expected(self) -> Ranged:
        """The score to expect of all the rows, which needs no outcomes."""
        card = self.expected_of(self.decided)
        return Ranged.of(card, self.score) if card else Ranged()

    @cached_property
    def selective(self) -> bool:
        """Whether the rows that have outcomes are unlike the rest, as the picked ones are."""
        level = prediction_levels(self.decided, self.positive)[1]
        have, lack = level[self.answered], level[~self.answered]
        if not (len(have) and len(lack)):
            return False
        luck = 3 * sqrt(1 / len(have) + 1 / len(lack))
        moved = abs(have.mean() - level.mean()) > 0.1 * level.std()
        return bool(moved and abs(have.mean() - lack.mean()) > luck * level.std())

    @property
    def by_share(self) -> bool:
        """Whether the promise is for the same share of picks: 200 are more of a small file."""
        by_flags = METRICS[self.score.metric].needs == "answers"
        return by_flags and limits_rows(self.run) and self.decided.scores is not None

    @cached_property
    def promise(self) -> Scorecard:
        """The card that the run reported, unless these rows call for a like part of it."""
        run, final = self.run, self.run.results.final
        if self.selective and (alike := self.expected_of(self.came)):
            return alike
        card = run.card(self.model)
        if self.by_share:
            share = np.average(
                self.is_positive(self.decided.predicted), weights=self.decided.weights
            )
            top = replace(run.scoring, rule="top", level=round(share * card.cases))
            return self.card_of(apply_rule(run.tested[self.model], top))
        return run.final_card or card if final and final.model == self.model else card

    @cached_property
    def spells(self) -> float:
        """Where errors follow one another, one file cannot show how much months differ."""
        p = self.promise.predictions
        if p.design.stretches is None:
            return 0.0
        files = self.promise.cases / max(self.judged.sum(), 1)
        return sqrt(min(files, len(np.unique(p.design.stretches))))

    def falls_short(self, promised: Ranged, came: Ranged) -> bool:
        """In the headline score."""
        least = least_change(self.score, promised.value)
        return differs(promised, came, direction(self.score), HEADLINE_Z, least, self.spells)

    @cached_property
    def headline(self) -> Claim:
        claim = Claim(self.score.metric, Ranged.of(self.promise, self.score))
        came = Ranged.of(self.card, self.score) if self.card else Ranged()
        if isnan(came.value) or isnan(claim.promised.value):
            return claim
        short = self.falls_short(over_rows(self.promise, self.score), came)
        return replace(claim, came=came, kept=not short)

    @cached_property
    def claims(self) -> tuple[Claim, ...]:
        """The headline score first."""
        others = self._of_numbers() if self.decided.task is Task.REGRESSION else self._of_classes()
        wanted = (
            c for c in others if c.metric != self.score.metric and not isnan(c.promised.value)
        )
        return (self.headline, *wanted)

    def claim(self, metric: str) -> Claim | None:
        return next((claim for claim in self.claims if claim.metric == metric), None)

    def _claim(
        self, metric: str, promised: Ranged, came: Ranged, better: int, least: float
    ) -> Claim:
        if isnan(came.value):
            return Claim(metric, promised)
        short = differs(promised, came, better, OTHER_Z, least, self.spells)
        return Claim(metric, promised, came, not short)

    def _scored(self, metric: str, least: float, right: float | None = None) -> Claim:
        """Where some value is `right`, a move towards it breaks nothing."""
        score = MetricKey(metric)
        came = Ranged.of(self.card, score) if self.card else Ranged()
        claim = self._claim(metric, over_rows(self.promise, score), came, int(right is None), least)
        return claim if right is None else _unless_nearer(claim, right)

    def _of_classes(self) -> Iterator[Claim]:
        if self.decided.task is not Task.CLASSIFICATION:
            return
        if self.run.two_classes or limits_rows(self.run) or Amounts.of(self.run.scoring).priced:
            yield from self._of_picks()
        else:
            yield self._scored("accuracy", 0.02)
        if not self.promise.lacks(MetricKey("oe_ratio")):
            rate = np.average(self.is_positive(self.tested.actual), weights=self.tested.weights)
            yield self._scored("oe_ratio", min(0.05, 0.2 * rate, 0.2 * (1 - rate)) / rate, 1)
            yield self._scored("calibration_slope", 0.25, 1)

    def _of_picks(self) -> Iterator[Claim]:
        """As the list promised them: from tested rows that scored alike, with the luck of both."""
        profits, amounts = profit_model(self.run, self.model), Amounts.of(self.run.scoring)
        p, rows = (
            (self.came, self.judged) if self.card else (self.decided, np.ones_like(self.known))
        )
        if profits is None or p.predicted is None:
            return
        listed = self.acted | self.held
        picked = listed[rows] if listed.any() else self.is_positive(p.predicted)
        if not picked.any():
            return
        score = picked * 1.0 if p.scores is None else p.scores[:, p.classes.index(self.positive)]
        some = p.design.in_proportion(np.flatnonzero(picked), _MOST_PICKS)
        plan = profits.on_new_rows(score[some], COUNTING)
        promised = Ranged(plan.found, plan.low, plan.high).mapped(lambda n: n / len(some))
        came = Ranged.mean(self.is_positive(p.actual), p, picked) if self.card else Ranged()
        bare = Ranged(came.value, came.value, came.value)
        hits = self._claim("hit_rate", promised, bare, 1, 0.05 * promised.value)
        yield replace(hits, came=came)
        if not amounts.priced:
            return
        count = self.effect.acted_rows if self.effect else float(p.weights @ picked)
        promised, came = (
            m.mapped(lambda x: amounts.profit(count, count * x)) for m in (promised, came)
        )
        if self.effect and self.card:
            every = replace(amounts, success_rate=1)
            came = self.effect.successes.mapped(lambda x: every.profit(count, count * x))
            yield self._claim("profit", promised, came, 1, 0.05 * abs(promised.value))
        else:
            yield Claim("profit", promised, came, hits.kept)

    def _of_numbers(self) -> Iterator[Claim]:
        tested, p, nothing = self.tested, self.came, Ranged()
        before, now = (get_y_pred(each) - get_y_true(each) for each in (tested, p))
        came = Ranged.mean(now, p) if self.card else nothing
        least = 0.2 * float(np.abs(before).mean())
        yield _unless_nearer(
            self._claim("mean_error", Ranged.mean(before, tested), came, 0, least), 0
        )
        low, high = (self.later.rows[end].to_numpy()[self.judged] for end in ("low", "high"))
        if self.later.rows["low"].notna().all():
            share = range_shortfall(self.run, self.model) or 0.9
            size = len(tested) / design_effect(np.abs(before), tested.design)
            inside = (low <= get_y_true(p)) & (get_y_true(p) <= high)
            came = Ranged.mean(inside, p) if self.card else nothing
            promised = Ranged(share, *wilson_interval(share, size))
            yield self._claim("range_coverage", promised, came, 1, 0.03)

    @cached_property
    def state(self) -> ReviewState:
        if not self.known.any():
            return "waiting"
        if self.headline.kept is None:
            return "unjudged"
        if any(claim.kept is False for claim in self.claims):
            return "acted" if self._acting_may_explain() else "broken"
        return "held" if self._keeps_half_its_lead() else "unsure"

    def _keeps_half_its_lead(self) -> bool:
        """Over guessing, even at the worse end of what came."""
        sign, claim = direction(self.score), self.headline
        worst = claim.came.low if sign > 0 else claim.came.high
        guessing = self.run.value(BASELINE) if BASELINE in self.run.tested else nan
        lead = sign * (claim.promised.value - guessing)
        room = lead / 2 if lead > 0 else 0.1 * abs(claim.promised.value)
        return sign * (claim.promised.value - worst) <= room

    def _acting_may_explain(self) -> bool:
        """With no trial: whether the rows that were left alone did as such rows did before."""
        if self.effect or not (self.acted & self.known).any():
            return False
        rest = self.came.take(~self.acted[self.known])
        if len(rest) < 2 or (expected := self.expected_of(rest)) is None:
            return True
        order = MetricKey("roc_auc", label=self.positive)
        before, now = (Ranged.of(card, order) for card in (expected, self.card_of(rest)))
        was, rate = (
            Ranged.mean(self.is_positive(p.actual), p) for p in (expected.predictions, rest)
        )
        return not (
            differs(before, now, 1, HEADLINE_Z, 0.01) or differs(was, rate, 0, OTHER_Z, 0.01)
        )


def _unless_nearer(claim: Claim, right: float) -> Claim:
    nearer = abs(claim.came.value - right) <= abs(claim.promised.value - right)
    return replace(claim, kept=True) if nearer else claim
