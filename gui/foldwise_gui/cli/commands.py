"""What each command does: call the API, then print. Each returns its exit status."""

from __future__ import annotations

import os
import sys
import time
from argparse import Namespace
from pathlib import Path

from foldwise_core.api import batch, projects
from foldwise_core.api.exporting import (
    SourceFile,
    check_folder,
    check_row_format,
    check_writable_file,
    describe,
    write_report_folder,
)
from foldwise_core.api.projects import OpenProject
from foldwise_core.api.recheck import recheck_analysis
from foldwise_core.api.records import Analysis
from foldwise_core.api.running import RunProgress
from foldwise_core.api.terms import reworded
from foldwise_core.errors import UserError
from foldwise_core.recipe import BASELINE
from foldwise_core.wording import format_duration, pluralise
from foldwise_gui.cli.arguments import given_options

_PROGRESS_EVERY = 2.0  # seconds


def evaluate(arguments: Namespace) -> int:
    _check_destinations(arguments)
    last_said = 0.0

    def report(progress: RunProgress) -> None:
        nonlocal last_said
        if time.monotonic() - last_said >= _PROGRESS_EVERY:
            last_said, left = time.monotonic(), progress.seconds_left
            _say(progress.text + (f", about {format_duration(left)} left" if left else ""))

    opened = batch.evaluate(arguments.file, given_options(arguments), _say, report)
    finished = opened.analysis.results.state == "complete"
    if not finished:  # nobody can press Stop here, so the cluster was lost
        _say("The run did not finish. The export holds what did.")
    if not opened.analysis.tested:
        _say(f"foldwise: {opened.analysis.verdict.text}")
        return 1
    _deliver(opened, arguments)
    failed = any(model.error for model in opened.analysis.results.models)
    all_failed = failed and set(opened.analysis.tested) == {BASELINE}
    return 0 if finished and not all_failed else 1


def score(arguments: Namespace) -> int:
    _check_destinations(arguments)
    _deliver(batch.score(arguments.file, given_options(arguments), _say), arguments)
    return 0


def agree(arguments: Namespace) -> int:
    _check_destinations(arguments)
    _deliver(batch.agree(arguments.file, given_options(arguments)), arguments)
    return 0


def compare(arguments: Namespace) -> int:
    _check_destinations(arguments)
    _deliver(batch.compare(arguments.file, given_options(arguments)), arguments)
    return 0


def export(arguments: Namespace) -> int:
    _check_destinations(arguments)
    opened = projects.open_saved(arguments.project, projects.temporary_store())
    _deliver(reworded(opened, given_options(arguments)), arguments)
    return 0


def recheck(arguments: Namespace) -> int:
    _check_destinations(arguments)
    opened = projects.open_saved(arguments.project, projects.temporary_store())
    opened = batch.recheck(opened, arguments.file, given_options(arguments), _say)
    _deliver(opened, arguments, recheck_analysis(opened.analysis))
    return 0


def predict(arguments: Namespace) -> int:
    check_row_format(arguments.out)
    opened = projects.open_saved(arguments.project, projects.temporary_store())
    check_writable_file(arguments.out, [*_inputs(arguments), *opened.inputs])
    rows, findings = batch.predict(opened, arguments.file, given_options(arguments), arguments.out)
    for finding in findings:
        _say(f"{finding.level} [{finding.code}]: {finding.message}")
    model = opened.analysis.title(opened.analysis.chosen or "")
    print(f"{model}: {pluralise(len(rows), 'row')} written to {arguments.out}")
    return 0


def _say(text: str) -> None:
    print(text, file=sys.stderr)


def _inputs(arguments: Namespace) -> list[SourceFile]:
    """Every path on the command line is read, but for the two that are written."""
    given = (value for name, value in vars(arguments).items() if name not in ("out", "save"))
    values = (each for value in given for each in (value if isinstance(value, list) else [value]))
    return [SourceFile(path.name, path=str(path)) for path in values if isinstance(path, Path)]


def _check_destinations(arguments: Namespace) -> None:
    """Before the work, so that a slip of the keyboard does not cost a long run."""
    if arguments.out.is_file():
        raise UserError(
            f"{arguments.out} is a file, but --out names a folder. Choose another name."
        )
    check_folder(arguments.out, _inputs(arguments))
    if save := getattr(arguments, "save", None):
        folder_will_exist = save.parent.is_dir() or save.parent == arguments.out
        is_folder = save.is_dir() or os.path.realpath(save) == os.path.realpath(arguments.out)
        if is_folder or not folder_will_exist:
            raise UserError(
                f"A project cannot be saved as {save}. Name a file in a folder that exists."
            )
        project = str(getattr(arguments, "project", ""))  # a recheck is saved back into it
        check_writable_file(save, [file for file in _inputs(arguments) if file.path != project])


def _deliver(opened: OpenProject, arguments: Namespace, part: Analysis | None = None) -> None:
    """Write the folder and any project, then print the findings, verdict and leaderboard."""
    analysis, renderer = part or opened.current_analysis(), None
    if not arguments.no_charts:
        from foldwise_gui.export.renderer import headless_renderer

        renderer = headless_renderer()
    write_report_folder(analysis, arguments.out, renderer, inputs=opened.inputs)
    if save := getattr(arguments, "save", None):
        projects.save(opened, save)
    of_list = analysis.new_rows.findings if analysis.new_rows else ()
    for finding in (*analysis.findings, *of_list):
        _say(
            f"{finding.level} [{finding.code}]: {finding.seen_with_examples}"
            + (f" {finding.advice}" if finding.done or finding.question else "")
        )
    print(
        analysis.test_sentence,
        analysis.verdict.text,
        "",
        *describe(analysis).lines,
        sep="\n",
    )
