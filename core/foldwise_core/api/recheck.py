"""Hold a run's model to its promise on later rows, keep the recheck with the run, and act on it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from threading import Event

import numpy as np
import pandas as pd

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.answer import Heading
from foldwise_core.api.combining import with_project_joins
from foldwise_core.api.grouping import with_typed_groupings
from foldwise_core.api.loading import with_new_data
from foldwise_core.api.matching_outcomes import holds_only_outcomes, list_actions, with_inputs
from foldwise_core.api.predicting import score_rows
from foldwise_core.api.projects import OpenProject
from foldwise_core.checks.new_rows import check_new_rows
from foldwise_core.data.combining.combine import append_table, named_like
from foldwise_core.data.combining.parts import Part, line_up_rows
from foldwise_core.data.table import Table
from foldwise_core.errors import UserError
from foldwise_core.execution.engine import Engine
from foldwise_core.external.results import read_later_predictions
from foldwise_core.findings import Finding
from foldwise_core.jobs.catalogue import job_of
from foldwise_core.project.evaluation import Evaluation
from foldwise_core.project.project import Setup
from foldwise_core.questions.action.new_rows import ACT, HOLD_BACK
from foldwise_core.questions.action.prediction_intervals import prediction_interval
from foldwise_core.questions.forecast.forecast_analysis import ForecastAnalysis
from foldwise_core.questions.promise.forecast_review import later_periods
from foldwise_core.questions.promise.later_rows import LaterStudy, join_later_rows, outcome_sources
from foldwise_core.questions.promise.overlap import repeated_rows
from foldwise_core.questions.promise.question import latest_recheck
from foldwise_core.questions.promise.recheck_analysis import review_of
from foldwise_core.questions.promise.remedies import (
    ALL_ROWS,
    RECALIBRATE,
    REMEDIES,
    recalibrated_share,
    try_training,
)
from foldwise_core.recipe import Recipe
from foldwise_core.results import LaterRows, Predictions, Results
from foldwise_core.scoring.metrics.sufficient_stats import get_y_pred
from foldwise_core.scoring.stretches import with_own_stretches
from foldwise_core.splitting.splits import Split
from foldwise_core.tasks import SUPERVISED, Task
from foldwise_core.wording import join_words, pluralise, quote

__all__ = [
    "REMEDIES",
    "holds_only_outcomes",
    "offered_remedies",
    "recheck_analysis",
    "results_with_recheck",
    "why_no_recheck",
    "with_rechecks_kept",
    "with_remedy",
]


def why_no_recheck(recipe: Recipe) -> str:
    """Empty where such a run can be rechecked."""
    asked = any(question.heading is Heading.PROMISE for question in job_of(recipe).questions)
    if asked and recipe.task in SUPERVISED:
        return ""
    return (
        "This project makes no prediction that later outcomes could bear out, so it cannot be "
        "rechecked. To do the same job on another file, use Run again on new data."
    )


def recheck_analysis(analysis: Analysis) -> Analysis:
    """The run's latest recheck, to read or to export."""
    if (latest := latest_recheck(analysis)) is None:
        raise UserError("This run has not been rechecked. Choose Recheck, and give a later file.")
    return latest


def results_with_recheck(
    opened: OpenProject,
    engine: Engine,
    table: Table,
    stop: Event | None = None,
    say: Callable[[str], None] = lambda text: None,
    by: Sequence[str] = (),
    newer: Sequence[tuple[Part, Table]] = (),
) -> Results:
    """The results on display with one more recheck, in place of any of the same rows.

    `table` has been read as the project was. `newer` replaces the files of its joins.
    """
    run = opened.current_analysis()
    if reason := why_no_recheck(run.results.recipe):
        raise UserError(reason)
    if run.chosen is None or run.results.state != "complete":
        raise UserError("The run did not finish, so it made no promise. Press Run first.")
    if isinstance(run, ForecastAnalysis):
        p, rows, noticed = later_periods(run, table)
        scoring = replace(run.scoring, model=run.model)
        later = LaterRows(table, _now(), scoring, p, rows, (*_doubts(run), *noticed))
    else:
        table, matched = with_inputs(run, table)
        table = with_project_joins(run.study, table, newer)
        later = _judge_rows(run, engine, table, matched, by, stop, say)
    assert opened.evaluation is not None
    results = opened.evaluation.results
    others = (each for each in results.rechecks if not _replaces(later, each))
    return replace(results, rechecks=(*others, later))


def _now() -> str:
    return datetime.now().astimezone().isoformat(timespec="seconds")


def _judge_rows(
    run: Analysis,
    engine: Engine,
    table: Table,
    matched: Sequence[Finding],
    by: Sequence[str],
    stop: Event | None,
    say: Callable[[str], None],
) -> LaterRows:
    table, joined, repeats = _without_repeats(run, table)
    p, ends, noticed = _apply_model(run, engine, table, joined, stop)
    actions, listed_under = list_actions(run, table)
    times = joined.study.design.times
    rows = {
        "known": joined.known[p.row],
        "acted": actions[p.row] == ACT,
        "held": actions[p.row] == HOLD_BACK,
        "time": p.row if times is None else times[joined.start + p.row],
        "low": ends[0],
        "high": ends[1],
    }
    recipe = replace(run.results.recipe, judging=replace(run.scoring, model=run.model))
    if by:
        made = (c for c in run.study.table.columns if c.name not in run.study.data.table)
        own = named_like(table, run.study.table.names)
        recipe = with_typed_groupings(
            recipe, replace(own, columns=(*own.columns, *made)), by, (), ()
        )
    later = LaterRows(
        table=table,
        when=_now(),
        scoring=recipe.judging,
        predictions=p,
        rows=pd.DataFrame(rows),
        findings=(
            *_doubts(run),
            *joined.findings,
            *repeats,
            *matched,
            *noticed,
            *_no_column(run, table),
        ),
        listed=run.results.new_rows.table.fingerprint
        if listed_under and run.results.new_rows
        else "",
        listed_under=listed_under,
    )
    if (review := review_of(run, later)).state == "broken":
        say("Trying what would have done better")
        later = replace(later, trials=try_training(review, joined, engine, stop))
    return later


def _without_repeats(run: Analysis, table: Table) -> tuple[Table, LaterStudy, tuple[Finding, ...]]:
    joined = join_later_rows(run.study, table)
    repeated = repeated_rows(joined)
    if not repeated.any():
        return table, joined, ()
    source = "the model learnt from" if run.results.recipe.trains else "the promise was made on"
    if not (joined.kept & ~repeated).any():
        raise UserError(
            f"Every row of {table.name} is among those that {source}, so it cannot test the "
            "promise. Give a later file, or another site's."
        )
    finding = Finding(
        code="known_rows",
        level="warning",
        seen=f"Of the {pluralise(joined.kept.sum(), 'row')}, {repeated[joined.kept].sum():,} are "
        f"among those that {source}, and are left out.",
        why="They would make the promise look kept whatever has happened since.",
    )
    table = table.take(np.flatnonzero(~repeated))
    return table, join_later_rows(run.study, table), (finding,)


def _apply_model(
    run: Analysis, engine: Engine, table: Table, joined: LaterStudy, stop: Event | None
) -> tuple[Predictions, np.ndarray, list[Finding]]:
    """The rows that get an answer, with their outcomes; their ranges; and what was noticed."""
    ends = np.full((2, len(table)), np.nan)
    if run.results.recipe.trains:
        scored = score_rows(run, engine, table, stop)
        p, kept, findings = (
            scored.predictions,
            joined.kept & (scored.unmet == ""),
            [*scored.findings],
        )
        if "low" in scored.columns:
            ends[0], ends[1] = scored.columns["low"], scored.columns["high"]
    else:
        tested = run.results[run.model].test
        assert tested is not None
        p, answered = read_later_predictions(joined.study, run.model, tested, joined.start)
        kept, findings = joined.kept & answered, [f for f in table.findings if f.level != "note"]
        if lost := int((joined.kept & ~answered).sum()):
            seen = f"There is no prediction that can be read for {pluralise(lost, 'row')}."
            why = "If the model skipped the hard cases, the score is too good."
            findings.append(Finding("missing_prediction", "warning", seen, why))
        if kept.any():
            split = Split(0, 0, joined.start + np.flatnonzero(kept), joined.study.rows)
            shifts = check_new_rows(joined.study, split, tested, p.take(kept))
            findings += (finding for finding in shifts if finding.code == "drift")
        if p.task is Task.REGRESSION and not tested.design.is_counted:
            ends[:] = prediction_interval(tested, np.nan_to_num(get_y_pred(p))) or np.nan
    if not kept.any():
        raise UserError(
            f"No row of {table.name} has a prediction and meets the project's conditions for "
            "keeping rows, so there is nothing to recheck."
        )
    p = replace(p, actual=joined.actual, design=joined.design, scheme="single").take(kept)
    own = (
        joined.study.table.take(joined.start + np.arange(len(table)))
        if run.study.design.stretches_by
        else table
    )
    p = with_own_stretches(p, replace(run.study, table=own))
    return p, ends[:, kept], [replace(f, fix=None) for f in findings if f.code != "known_rows"]


def _doubts(run: Analysis) -> Iterator[Finding]:
    """A promise that was in doubt is no sounder for having been kept."""
    for finding in run.findings:
        if (
            finding.level == "serious"
            or finding.doubts_score
            or finding.code == "no_better_than_baseline"
        ):
            yield replace(finding, level="warning", doubts_score=True, fix=None, choices=())


def _no_column(run: Analysis, table: Table) -> Iterator[Finding]:
    """It is only a note unless the outcome may be there under another name."""
    own = run.study.data.table
    table = named_like(table, own.names)
    if lacking := [quote(name) for name in outcome_sources(run.study) if name not in table]:
        others = [quote(name) for name in table.names if name not in own]
        has = f" It has {join_words(others)}, which the project does not." if others else ""
        yield Finding(
            code="missing_target",
            level="warning" if others else "note",
            seen=f"{table.name} has no column {join_words(lacking)}, so it holds no outcomes.{has}",
            advice="Once they are in, give them under that name, with the rows or with their IDs.",
        )


def _replaces(new: LaterRows, old: LaterRows) -> bool:
    """Whether it has the same rows, and every outcome that the other had.

    Where there are few kinds of prediction, those outcomes must agree too.
    """
    a, b = (each.predictions.columns() for each in (new, old))
    name, had = "scores" if "scores" in a else "predicted", old.rows["known"].to_numpy()
    if name not in b or a[name].shape != b[name].shape or not new.rows["known"][had].all():
        return False
    distinct = len(np.unique(a[name])) > len(had) / 2
    same = distinct or np.array_equal(a["actual"][had], b["actual"][had])
    return same and np.allclose(a[name], b[name], equal_nan=True)


def with_rechecks_kept(opened: OpenProject, fresh: Evaluation) -> Evaluation:
    """Running the same set-up again makes the same promise, which keeps its rechecks."""
    rechecks = opened.evaluation.results.rechecks if opened.evaluation else ()
    if not rechecks or opened.stale or fresh.results.state != "complete":
        return fresh
    return replace(fresh, results=replace(fresh.results, rechecks=rechecks))


def offered_remedies(analysis: Analysis) -> tuple[str, ...]:
    """The keys of those that the latest recheck has tried."""
    latest = latest_recheck(analysis)
    return tuple(each.key for each in latest.remedies if each.key) if latest else ()


def with_remedy(opened: OpenProject, key: str) -> Setup:
    """The set-up that takes a remedy. All but a trained model's recalibration need a new run."""
    run, setup = opened.current_analysis(), opened.project.setup
    latest = latest_recheck(run)
    assert latest is not None
    review, own = latest.review, setup.data.table
    if key == RECALIBRATE and setup.recipe.trains:
        share = recalibrated_share(review)
        recipe = setup.recipe.with_scoring(
            model=review.model, positive=review.positive, prevalence=share, heed_real_share=True
        )
        return replace(setup, recipe=recipe)
    later = line_up_rows(latest.later.table, own, setup.data.parts, ())
    left_alone = np.setdiff1d(
        np.arange(len(later)), review.decided.row[review.acted & bool(review.effect)]
    )
    both = append_table(own, later, own.names)
    rows = np.r_[np.arange(len(own) if key == ALL_ROWS else 0), len(own) + left_alone]
    name = f"{own.name} and {later.name}" if key == ALL_ROWS else later.name
    table = replace(both.take(rows), name=name, findings=(), files=(*own.files, *later.files))
    recipe = replace(setup.recipe, recalibrate=setup.recipe.recalibrate or key == RECALIBRATE)
    if recipe.fold_column and recipe.fold_column not in later:
        ignored = (*recipe.ignored, recipe.fold_column)
        recipe = replace(recipe, fold_column=None, split="kfold", ignored=ignored)
    return with_new_data(replace(setup, recipe=recipe), table, "")
