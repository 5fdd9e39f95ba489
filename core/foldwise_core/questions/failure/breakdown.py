"""A model's scores by group or by period, and the gaps and declines in them."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

import numpy as np

from foldwise_core.analysis.scored_run import ScoredRun
from foldwise_core.errors import UserError
from foldwise_core.questions.failure.decline import DeclineSearch, find_decline
from foldwise_core.questions.failure.group_estimates import (
    NO_OUTCOMES,
    Estimates,
    count_cases,
    estimate_in_groups,
    estimate_rates,
    estimate_score,
    first_repeat,
)
from foldwise_core.questions.failure.group_gaps import HEADLINE, GapSearch, find_gaps
from foldwise_core.recipe import GroupBy, Period
from foldwise_core.results import Predictions, concat_predictions
from foldwise_core.scoring.groups.group_columns import (
    is_by_period,
    make_grouping,
    unasked_groupings,
)
from foldwise_core.scoring.groups.grouping import MISSING, Grouping
from foldwise_core.scoring.metrics.catalogue import METRICS
from foldwise_core.scoring.metrics.sufficient_stats import (
    get_y_pred,
    get_y_true,
    is_class,
    safe_divide,
)
from foldwise_core.scoring.pending import PENDING
from foldwise_core.scoring.scorecard import with_both_scores
from foldwise_core.scoring.thresholds.rules import apply_threshold
from foldwise_core.study.rows import rank_values
from foldwise_core.tasks import Task

NEED_NO_OUTCOME = ("flag_rate", "predicted_mean")


@dataclass(frozen=True, eq=False)
class Breakdown:
    """One model by one grouping. Each part is worked out when it is first asked for.

    By period, rows whose outcome is not in yet count in the measures that need none.
    """

    run: ScoredRun
    model: str
    by: GroupBy
    period: Period | None

    @cached_property
    def by_period(self) -> bool:
        return is_by_period(self.by, self.run.study.table, self.run.study.recipe)

    @cached_property
    def tested(self) -> Predictions:
        return tested_once(self.run, self.model)

    @cached_property
    def scored(self) -> Predictions:
        """The tested rows, then any that have a prediction but no outcome."""
        return with_pending(self.run, self.model, self.tested) if self.by_period else self.tested

    @cached_property
    def scored_groups(self) -> Grouping:
        study = self.run.study
        return make_grouping(self.by, study.table, study.recipe, self.scored.row, self.period)

    @cached_property
    def groups(self) -> Grouping:
        """Of the tested rows."""
        return self.scored_groups.take(slice(len(self.tested)))

    @cached_property
    def cases(self) -> np.ndarray:
        return count_cases(self.tested, self.groups)

    @cached_property
    def scored_cases(self) -> np.ndarray:
        return count_cases(self.scored, self.scored_groups)

    @cached_property
    def few_people(self) -> np.ndarray:
        """The groups that no report may show. A period counts its outcomes, once it has any."""
        if any(self.run.study.table[name].kind == "id" for name in self.by.columns):
            return np.ones(len(self.groups), dtype=bool)
        members = zip(self.groups.members(), self.scored_groups.members(), strict=True)
        rows = (self.scored.row[tested if len(tested) else scored] for tested, scored in members)
        return self.run.people.too_few_in(rows)

    @cached_property
    def reference(self) -> int:
        """The group that ratios refer to: the user's if a report may show it, else the largest."""
        names, few = self.groups.names, self.few_people
        if self.by.reference in names:
            chosen = names.index(str(self.by.reference))
            if few.all() or not few[chosen]:
                return chosen
        return int(np.lexsort((-self.cases, np.array(names) == MISSING, few))[0])

    @cached_property
    def measures(self) -> dict[str, Estimates]:
        """The headline score under HEADLINE, then the rates by their public names."""
        run, scored = self.run, self.scored
        found = {
            HEADLINE: estimate_score(self.tested, self.groups, run.score, run.scoring),
            **estimate_rates(self.tested, self.groups, run.scoring.positive),
        }
        if len(scored) > len(self.tested) and scored.predicted is not None:
            if scored.task == Task.REGRESSION:
                found["predicted_mean"] = estimate_in_groups(
                    scored, self.scored_groups, scored.predicted
                )
            else:
                flagged = is_class(
                    scored.predicted, scored.classes.index(str(run.scoring.positive))
                )
                found["flag_rate"] = estimate_in_groups(scored, self.scored_groups, flagged)
        return {
            name: replace(seen, rankable=seen.rankable & ~self.few_people)
            for name, seen in found.items()
        }

    def has_ratios(self, measure: str) -> bool:
        """Whether it makes sense to say that one group has so many times another's."""
        if self.by_period or measure in ("actual_mean", "predicted_mean", "mean_error"):
            return False
        return measure != HEADLINE or METRICS[self.run.score.metric].bounds[0] == 0

    def notes(self, measure: str) -> list[str]:
        """Why a group's value is undefined or not to be ranked, or lacks some of its outcomes."""
        notes = list(self.measures[measure].notes)
        if measure not in NEED_NO_OUTCOME:
            for group in np.flatnonzero(self.cases < self.scored_cases):
                known, scored = self.cases[group], self.scored_cases[group]
                notes[group] = (
                    f"{known:,.0f} of {scored:,.0f} outcomes are in. {notes[group]}".strip()
                    if known
                    else NO_OUTCOMES
                )
        return notes

    @cached_property
    def gaps(self) -> GapSearch:
        p = self.tested
        spread = float(np.std(get_y_pred(p) - get_y_true(p))) if p.task == Task.REGRESSION else 0
        columns = max(1, len(breakdowns(self.run, self.model, by_period=False)))
        return find_gaps(self.measures, self.run.score, spread, columns)

    @cached_property
    def settled(self) -> np.ndarray:
        """Whether each period has a date, and at least half the usual share of its outcomes."""
        share = safe_divide(self.cases, self.scored_cases)
        dated = np.array(self.groups.names) != MISSING
        if (follow_up := self.run.study.follow_up) is not None:  # else only its events are in
            reached = follow_up.durations[self.tested.row] >= follow_up.horizon
            dated &= np.bincount(self.groups.codes, reached, len(dated)) > 0
        return dated & (share >= np.median(share[share > 0]) / 2)

    @cached_property
    def trend(self) -> DeclineSearch:
        run, kept = self.run, self.settled[self.groups.codes]
        if not kept.any():
            return DeclineSearch(decline=None, spans=0, detectable=np.nan)
        columns = max(1, len(breakdowns(run, self.model, by_period=True)))
        tested = self.tested if kept.all() else self.tested.take(kept)
        times = rank_values(run.study.table[self.by.column])[tested.row]
        return find_decline(tested, self.groups.take(kept), times, run.score, run.scoring, columns)

    @property
    def usual(self) -> Breakdown:
        """By the period that suits the span, so that no finding hangs on what is being viewed."""
        return breakdown(self.run, self.model, self.by, None)


def tested_once(run: ScoredRun, model: str) -> Predictions:
    return run.cached(("tested once", model), lambda: first_repeat(run.predictions(model)))


def breakdown(run: ScoredRun, model: str, by: GroupBy, period: Period | None) -> Breakdown:
    return run.cached(
        ("breakdown", model, by, period),
        lambda: Breakdown(run=run, model=model, by=by, period=period),
    )


def groupings(run: ScoredRun) -> list[GroupBy]:
    """The user's choices that fit this table, then the columns that are looked at unasked."""

    def find() -> list[GroupBy]:
        if not run.study.task.needs_target:
            return []
        table = run.study.table
        chosen = [by for by in run.scoring.by if all(name in table for name in by.columns)]
        taken = {by.title for by in chosen}
        return chosen + [by for by in unasked_groupings(run.study) if by.title not in taken]

    return run.cached("groupings", find)


def breakdowns(run: ScoredRun, model: str, by_period: bool | None = None) -> list[Breakdown]:
    """Every grouping of a model that can be made, or only those by period or by group."""
    found: list[Breakdown] = []
    for by in groupings(run):
        each = breakdown(run, model, by, run.scoring.period)
        if by_period in (None, each.by_period):
            # A period chosen for one date column may be too short for another.
            found += islice(filter(_can_be_made, (each, each.usual)), 1)
    return found


def _can_be_made(each: Breakdown) -> bool:
    try:
        return len(each.groups) > 0
    except UserError:
        return False


def with_pending(run: ScoredRun, model: str, tested: Predictions) -> Predictions:
    """The tested rows, then the pending ones under the run's threshold, all without outcomes."""
    table, study, original = run.results[model].tables.get(PENDING), run.study, run.tested[model]
    if table is None or table.empty:
        return tested

    def stored(name: str, like: np.ndarray | None) -> np.ndarray | None:
        if like is None:
            return None
        return table.filter(like=name).to_numpy().reshape(len(table), *like.shape[1:])

    rows = table["row"].to_numpy()
    pending = replace(
        original,
        row=rows,
        repeat=rows * 0,
        fold=rows * 0,
        actual=None,
        predicted=stored("predicted", original.predicted),
        scores=stored("scores", original.scores),
        design=replace(study.design, times=None, folds=None).take(rows),
    )
    if original.class_weights:  # their class is not known, so each counts once
        design = pending.design.with_sampling(np.ones(len(rows)))
        pending = run.with_real_odds(replace(pending, design=design), model)
    pending = apply_threshold(pending, run.scoring.positive, run.threshold(model))
    return concat_predictions([replace(tested, actual=None), with_both_scores(pending)])
