"""Whole jobs from options, with no questions asked: what the command line and Python both do."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import pandas as pd

from foldwise_core.api.cluster_naming import with_cluster_names
from foldwise_core.api.combining import prepare_new_rows
from foldwise_core.api.declared_options import with_declared, with_design_options
from foldwise_core.api.diagnostic_options import with_diagnostic_options
from foldwise_core.api.drivers import add_drivers
from foldwise_core.api.grouping import with_grouping_options
from foldwise_core.api.labels import with_accepted_labels
from foldwise_core.api.listing import completed_results, results_with_list, with_results
from foldwise_core.api.option_setups import (
    comparing_setup,
    read_later_rows,
    read_new_rows,
    read_source,
    scoring_setup,
    source_path,
    training_setup,
)
from foldwise_core.api.option_types import read_options
from foldwise_core.api.options import (
    AgreeOptions,
    CompareOptions,
    EvaluateOptions,
    PredictOptions,
    RecheckOptions,
    ScoreOptions,
)
from foldwise_core.api.predicting import check_has_model, predict_rows
from foldwise_core.api.preflight import Preflight
from foldwise_core.api.projects import OpenProject, temporary_store
from foldwise_core.api.raters import with_rater_options
from foldwise_core.api.recheck import results_with_recheck, why_no_recheck
from foldwise_core.api.running import Engine, Report, RunProgress, apply_fix, extend_run, run_setup
from foldwise_core.api.terms import reworded, with_wording
from foldwise_core.api.text_models import get_text_model, with_text_model
from foldwise_core.data.values.labels import match_label
from foldwise_core.errors import UserError
from foldwise_core.export.row_files import write_rows
from foldwise_core.findings import Finding, Fix
from foldwise_core.jobs.catalogue import prepare
from foldwise_core.project.project import Project, Setup
from foldwise_core.recipe import WORDING, Recipe
from foldwise_core.study.build import make_study
from foldwise_core.study.study import Study
from foldwise_core.tasks import Task
from foldwise_core.wording import quote, suggest_name

Say = Callable[[str], None]

_MANY_ROWS = 200_000  # from here, workers start while the table is checked
_MOST_FIXES = 200  # of one code; each removes its own finding, so this is only a backstop


def _silent(news: str | RunProgress) -> None:
    """For a caller that wants no news."""


def evaluate(
    source: object, given: Mapping[str, Any], say: Say = _silent, report: Report = _silent
) -> OpenProject:
    """Train and test models on a file or a DataFrame."""
    options = read_options(EvaluateOptions, given)
    setup = training_setup(source, options)
    setup = replace(setup, recipe=_with_hold_back(setup.recipe, options.hold_back))
    if options.text_model:
        setup = with_text_model(setup, options.text_model, report=report)
    new = None if options.new_rows is None else read_source(options.new_rows, options, second=True)
    with Engine(options.workers, options.cluster) as engine:
        if len(setup.data.table) >= _MANY_ROWS and not options.cluster:
            engine.warm()
        opened = _run_with_fixes(setup, options, engine, say, report)
        if new is not None and opened.analysis.chosen:
            new = prepare_new_rows(opened.analysis.study, new)
            opened = with_results(opened, results_with_list(opened, engine, new))
        if options.explain:
            opened = add_drivers(opened, engine, report)
        elif new is not None or options.action_cost is not None:  # a decision's brief says why
            opened = with_results(opened, completed_results(opened, engine, None, None, report))
    return with_cluster_names(opened, options.cluster_name)


def score(source: object, given: Mapping[str, Any], say: Say = _silent) -> OpenProject:
    """Judge the predictions in a file or a DataFrame."""
    options = read_options(ScoreOptions, given)
    with Engine(1) as engine:
        return _run_with_fixes(scoring_setup(source, options), options, engine, say, _silent)


def agree(source: object, given: Mapping[str, Any]) -> OpenProject:
    """Compare the raters whose labels are in a file or a DataFrame."""
    options = read_options(AgreeOptions, given)
    table = read_source(source, options)
    setup = with_rater_options(Setup.of(table, Recipe(), source_path(source)), options)
    setup = with_wording(setup, given)
    setup = with_design_options(setup, options)
    with Engine(1) as engine:
        return OpenProject(Project(setup), temporary_store(), run_setup(setup, engine))


def compare(source: object, given: Mapping[str, Any]) -> OpenProject:
    """Compare the systems whose results are in a file or a DataFrame."""
    options = read_options(CompareOptions, given)
    setup = with_design_options(with_wording(comparing_setup(source, options), given), options)
    with Engine(1) as engine:
        return OpenProject(Project(setup), temporary_store(), run_setup(setup, engine))


def predict(
    opened: OpenProject, source: object, given: Mapping[str, Any], out: Path | None = None
) -> tuple[pd.DataFrame, tuple[Finding, ...]]:
    """Apply a project's chosen model to the rows of a file or a DataFrame, and write any `out`."""
    options = read_options(PredictOptions, given)
    analysis = opened.current_analysis()
    model = check_has_model(analysis)
    if options.hold_back:
        assert opened.evaluation is not None
        recipe = opened.project.setup.recipe.with_scoring(model=model)
        analysis = opened.evaluation.analysis(_with_hold_back(recipe, options.hold_back))
    table = read_new_rows(analysis.study, source, options)
    if options.text_model:
        get_text_model(options.text_model)
    with Engine() as engine:
        rows, findings = predict_rows(
            analysis, engine, table, top=options.top, reasons=options.reasons or 0
        )
    if out is not None:
        values = rows.copy(deep=False)
        for name, column in zip(rows, table.columns, strict=False):  # the answers follow them
            values[name] = column.values
        write_rows(rows, values, out)
    return rows, findings


def recheck(
    opened: OpenProject, source: object, given: Mapping[str, Any], say: Say = _silent
) -> OpenProject:
    """The project with a recheck of its chosen model on the rows of a file or a DataFrame."""
    options = read_options(RecheckOptions, given)
    opened = reworded(opened, {name: given.get(name) for name in WORDING})
    study = opened.current_analysis().study
    if reason := why_no_recheck(study.recipe):
        raise UserError(reason)
    table, newer = read_later_rows(study, source, options)
    if options.text_model:
        get_text_model(options.text_model)
    with Engine() as engine:
        results = results_with_recheck(opened, engine, table, None, say, options.by, newer)
    if opened.project.shown_run is None:
        return with_results(opened, results)
    run, evaluation = extend_run(opened, results)
    return OpenProject(opened.project.with_run(run), opened.store, evaluation)


def _with_hold_back(recipe: Recipe, share: float | None) -> Recipe:
    if share and recipe.task != Task.CLASSIFICATION:
        raise UserError("--hold-back applies only to predicting a category. Leave it out.")
    return recipe.with_scoring(hold_back=share or 0.0)


def _run_with_fixes(
    setup: Setup, options: SimpleNamespace, engine: Engine, say: Say, report: Report
) -> OpenProject:
    """Fixes of the data come before the run. A fix of its results leads to another run."""
    setup = with_wording(with_grouping_options(setup, options), vars(options))
    setup = with_design_options(setup, options)
    unused = set(options.fix)
    evaluation = None
    for _ in range(_MOST_FIXES):
        if options.positive:
            with suppress(UserError):  # the spellings of the classes may yet be merged
                setup = _with_positive(
                    setup, make_study(setup.data, setup.recipe), options.positive
                )
        study, checked = prepare(setup.data, setup.recipe)
        unused -= {finding.code for finding in checked if finding.done}
        fix = _next_fix(checked, options.fix, unused)
        if fix is None:
            setup = _with_positive(setup, study, options.positive)
            declared = with_declared(setup.recipe, study, options)
            setup = replace(setup, recipe=with_diagnostic_options(declared, study, options))
            preflight = Preflight(setup, study.table, study, checked)
            evaluation = run_setup(setup, engine, preflight, report=report)
            setup = replace(setup, recipe=evaluation.results.study.asked)
            if unused:
                fix = _next_fix(evaluation.analysis(setup.recipe).findings, set(unused), unused)
        if fix is None:
            break
        say(f"Fix applied: {fix.label}")
        setup = apply_fix(setup, fix)
    if evaluation is None:
        raise UserError("The fixes keep leading to more fixes. Apply fewer of them at a time.")
    for code in sorted(unused):
        say(f"There was no {quote(code)} finding with a fix to apply.")
    opened = OpenProject(Project(setup), temporary_store(), evaluation)
    return with_accepted_labels(opened, options.accept_labels or ())


def _with_positive(setup: Setup, study: Study, positive: str | None) -> Setup:
    if positive is None or study.recipe.given:  # reading predictions matches it itself
        return setup
    if not study.task.has_classes:
        raise UserError("--positive names a class, but this target has none. Leave it out.")
    wanted = match_label(positive, study.classes)
    matches = [name for name in study.classes if name.casefold() == wanted.casefold()]
    if wanted not in matches and len(matches) != 1:
        raise UserError(f"There is no class {quote(wanted)}. {suggest_name(wanted, study.classes)}")
    label = wanted if wanted in matches else matches[0]
    return replace(setup, recipe=setup.recipe.with_scoring(positive=label))


def _next_fix(findings: Iterable[Finding], codes: Iterable[str], unused: set[str]) -> Fix | None:
    for code in codes:
        for finding in findings:
            # Another reading of the file offers the first one back, so it is taken only once.
            if finding.code == code and finding.fix and (code in unused or not finding.fix.reread):
                unused.discard(code)
                return finding.fix
    return None
