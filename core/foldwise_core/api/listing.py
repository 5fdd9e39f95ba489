"""Keep a list of new rows with a run, and bring a run to where its brief has all that it needs."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from threading import Event

from foldwise_core.api.drivers import lacks_drivers
from foldwise_core.api.predicting import score_rows, with_reasons
from foldwise_core.api.projects import OpenProject
from foldwise_core.api.running import Engine, Report, RunProgress, forward_progress
from foldwise_core.data.table import Table
from foldwise_core.errors import UserError
from foldwise_core.results import Results

_REASONS = 3


def results_with_list(
    opened: OpenProject,
    engine: Engine,
    table: Table,
    stop: Event | None = None,
    before_reasons: Callable[[Results], None] = lambda results: None,
) -> Results:
    """The results on display, with the chosen model's answers and reasons for the table's rows."""
    assert opened.evaluation is not None
    analysis, results = opened.analysis, opened.evaluation.results
    scored = score_rows(analysis, engine, table, stop)
    before_reasons(replace(results, new_rows=scored))
    return replace(results, new_rows=with_reasons(analysis, engine, scored, _REASONS, stop))


def completed_results(
    opened: OpenProject, engine: Engine, table: Table | None, stop: Event | None, report: Report
) -> Results:
    """With any drivers that are lacking, and with `table` scored if there is no current list.

    A report is written without either if it cannot be had.
    """
    assert opened.evaluation is not None
    analysis, results = opened.analysis, opened.evaluation.results
    if results.state != "complete":
        return results
    if table is not None and analysis.new_rows is None:
        report(RunProgress(f"Predicting {table.name} again"))
        with suppress(UserError):
            results = results_with_list(opened, engine, table, stop)
    if lacks_drivers(analysis) and not analysis.serious:
        with suppress(UserError):
            results = engine.importance(results, analysis.model, stop, forward_progress(report))
    return results


def with_results(opened: OpenProject, results: Results) -> OpenProject:
    assert opened.evaluation is not None
    if results is opened.evaluation.results:
        return opened
    return replace(opened, evaluation=replace(opened.evaluation, results=results))
