"""What evaluate and score share: fixes, the verdict, the export and the project."""

from __future__ import annotations

import sys
from argparse import Namespace
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from foldwise_core.analysis.analysis import Analysis, analyse
from foldwise_core.checks.catalogue import check_data
from foldwise_core.data.labels import match_label
from foldwise_core.data.load import load_table
from foldwise_core.errors import UserError
from foldwise_core.export.report_folder import check_folder, write_report_folder
from foldwise_core.findings import Finding, Fix
from foldwise_core.project.project import Project, Setup
from foldwise_core.results import Results
from foldwise_core.scoring.metrics import metric_keys
from foldwise_core.study.build import make_study
from foldwise_core.study.study import Study
from foldwise_core.wording import quote, suggest_name

_MOST_FIXES = 200  # of one code; each removes its own finding, so this is only a backstop


def say(text: str) -> None:
    print(text, file=sys.stderr)


def judge_and_export(
    setup: Setup, options: Namespace, produce: Callable[[Study], Results]
) -> Results:
    _check_destinations(options)
    setup = replace(setup, recipe=setup.recipe.with_scoring(**_judging(options)))
    unused = set(options.fix)
    analysis = None
    for _ in range(_MOST_FIXES):
        study = make_study(setup.data, setup.recipe)
        findings = check_data(study)
        fix = _next_fix(findings, options.fix, unused)
        if fix is None:
            study = _with_positive(study, options)
            analysis = analyse(produce(study), findings)
            fix = _next_fix(analysis.findings, set(unused), unused)
        if fix is None:
            break
        say(f"Fix applied: {fix.label}")
        setup = _fixed(setup, fix)
    if analysis is None:
        raise UserError("The fixes keep leading to more fixes. Apply fewer of them at a time.")
    for code in sorted(unused):
        say(f"There was no {quote(code)} finding with a fix to apply.")
    _deliver(analysis, replace(setup, recipe=analysis.results.recipe), options)
    return analysis.results


def _check_destinations(options: Namespace) -> None:
    """Before the work, so that a slip of the keyboard does not cost a long run."""
    if options.out.is_file():
        raise UserError(f"{options.out} is a file, but --out names a folder. Choose another name.")
    check_folder(options.out)
    if save := options.save:
        folder_will_exist = save.parent.is_dir() or save.parent == options.out
        if save.is_dir() or not folder_will_exist:
            raise UserError(
                f"A project cannot be saved as {save}. Name a file in a folder that exists."
            )
        if save.exists() and options.file.exists() and save.samefile(options.file):
            raise UserError(f"Saving as {save} would replace the data. Choose another name.")


def _judging(options: Namespace) -> dict[str, object]:
    chosen = {"metric": options.metric} if options.metric else {}
    threshold = {} if options.threshold is None else {"rule": "fixed", "level": options.threshold}
    return chosen | threshold


def _with_positive(study: Study, options: Namespace) -> Study:
    if options.metric and options.metric not in metric_keys(study.task):
        hint = suggest_name(options.metric, metric_keys(study.task))
        raise UserError(f"There is no metric {quote(options.metric)} for this task. {hint}")
    if options.positive is None or study.recipe.given:  # reading predictions matches it itself
        return study
    wanted = match_label(options.positive, study.classes)
    if not study.task.has_classes:
        raise UserError("--positive names a class, but this target has none. Leave it out.")
    matches = [name for name in study.classes if name.casefold() == wanted.casefold()]
    if wanted not in matches and len(matches) != 1:
        raise UserError(f"There is no class {quote(wanted)}. {suggest_name(wanted, study.classes)}")
    return replace(
        study,
        recipe=study.recipe.with_scoring(positive=wanted if wanted in matches else matches[0]),
    )


def _next_fix(findings: Iterable[Finding], codes: Iterable[str], unused: set[str]) -> Fix | None:
    for code in codes:
        for finding in findings:
            # Another reading of the file offers the first one back, so it is taken only once.
            if finding.code == code and finding.fix and (code in unused or not finding.fix.reread):
                unused.discard(code)
                return finding.fix
    return None


def _fixed(setup: Setup, fix: Fix) -> Setup:
    if not fix.reread:
        return replace(setup, recipe=fix.applied_to(setup.recipe))
    if not setup.source:
        raise UserError("That fix reads one file again. Give --decimal or --date-order instead.")
    options = replace(setup.data.table.asked, **fix.reread)
    return setup.with_data(table=load_table(setup.source, options))


def _deliver(analysis: Analysis, setup: Setup, options: Namespace) -> None:
    renderer = None
    if not options.no_charts:
        from foldwise_gui.export.renderer import headless_renderer

        renderer = headless_renderer()
    write_report_folder(analysis, options.out, renderer)
    if options.save:
        _save(analysis, setup, options.save)
    for finding in analysis.findings:
        say(f"{finding.level} [{finding.code}]: {finding.seen}")
    print(analysis.verdict.text, end="\n\n")
    width = max(len(model.title) for model in analysis.results.models)
    for model in analysis.results.models:
        print(f"{model.title:<{width}}  {model.error or analysis.headline(model.name)}")


def _save(analysis: Analysis, setup: Setup, path: Path) -> None:
    from foldwise_core.project.archive import save_project
    from foldwise_core.project.history import record_run
    from foldwise_core.project.store import ProjectStore

    with TemporaryDirectory(prefix="foldwise-") as folder:
        store, project = ProjectStore(Path(folder)), Project(setup)
        save_project(project.with_run(record_run(project, store, analysis)), store, path)
