"""Open and save projects, and keep their history of runs."""

from __future__ import annotations

import shutil
import tempfile
import weakref
from dataclasses import dataclass, replace
from pathlib import Path

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.answer import Answer
from foldwise_core.data.source_file import SourceFile
from foldwise_core.errors import UserError
from foldwise_core.export.destinations import check_not_input, files_of
from foldwise_core.project.archive import (
    SUFFIX,
    ProjectChanged,
    open_project,
    recover_project,
    save_project,
)
from foldwise_core.project.changes import run_changes, setup_changes
from foldwise_core.project.describe import describe_recipe
from foldwise_core.project.evaluation import Evaluation, load_evaluation
from foldwise_core.project.history import record_run, with_outcome
from foldwise_core.project.project import Project, RunRecord
from foldwise_core.project.store import ProjectStore
from foldwise_core.questions.model.run_comparison import compare_analyses

__all__ = [
    "SUFFIX",
    "OpenProject",
    "ProjectChanged",
    "ProjectStore",
    "add_run",
    "autosave",
    "compare_runs",
    "describe_recipe",
    "load_run",
    "open_saved",
    "recover",
    "run_changes",
    "save",
    "setup_changes",
    "temporary_store",
    "with_outcome",
]


@dataclass(frozen=True, eq=False)
class OpenProject:
    """A project, the folder that holds its runs, and the results on display."""

    project: Project
    store: ProjectStore
    evaluation: Evaluation | None = None

    @property
    def analysis(self) -> Analysis:
        """The results on display, under the set-up's scoring options."""
        if self.evaluation is None:
            raise UserError("This project has no results. Open it, press Run, and save it.")
        return self.evaluation.analysis(self.project.setup.recipe)

    @property
    def stale(self) -> bool:
        """Whether the results on display answer an earlier set-up."""
        if self.evaluation is None:
            return False
        study, setup = self.evaluation.results.study, self.project.setup
        return not (study.data.same_as(setup.data) and setup.recipe.same_fits(study.asked))

    def current_analysis(self) -> Analysis:
        """The same results, unless they still use what the set-up has since dropped."""
        if self.stale:
            raise UserError(
                "The set-up of this project was changed after its last run, so its results are "
                "out of date. Open it, press Run, and save it. To use the earlier run, choose "
                "Bring back on the History page, and save."
            )
        return self.analysis

    @property
    def inputs(self) -> list[SourceFile]:
        """The files that the set-up and the runs were read from, which no write may replace."""
        setup, runs = self.project.setup, self.project.runs
        found = files_of(setup.data)
        if self.evaluation is not None:
            results = self.evaluation.results
            found += files_of(results.study.data)
            found += results.new_rows.table.files if results.new_rows else ()
            found += (file for later in results.rechecks for file in later.table.files)
        if setup.source:
            found.append(SourceFile(Path(setup.source).name, path=setup.source))
        earlier = (run for run in runs if run.origin != setup.origin)
        return [*found, *(SourceFile(run.data_name, path=run.source) for run in earlier)]


def temporary_store() -> ProjectStore:
    """A store whose folder is removed once nothing refers to it."""
    store = ProjectStore(Path(tempfile.mkdtemp(prefix="foldwise-")))
    weakref.finalize(store, shutil.rmtree, store.folder, ignore_errors=True)
    return store


def open_saved(path: Path, store: ProjectStore) -> OpenProject:
    """Unpack a project file into the store, and load the run that it had on display."""
    return _with_shown_run(open_project(path, store), store)


def recover(store: ProjectStore) -> OpenProject:
    """Take up the work that a crash left in a store."""
    return _with_shown_run(recover_project(store), store)


def load_run(project: Project, store: ProjectStore, run: RunRecord) -> Evaluation:
    """A run of the history, with the findings of its data checked afresh."""
    if not store.holds(run):
        raise UserError(
            f"The predictions of run {run.number} are lost: another program removed them from "
            "the autosave before they were saved. To get them back, run that set-up again."
        )
    evaluation = load_evaluation(store.results(run), project.runs, run.origin, store)
    return replace(evaluation, run=run)


def add_run(
    project: Project, store: ProjectStore, fresh: Evaluation
) -> tuple[RunRecord, Evaluation]:
    """Store new results as the next run, weighed against the runs before them."""
    origin = project.setup.origin
    evaluation = load_evaluation(fresh.results, project.runs, origin, store, fresh.findings)
    if evaluation.findings == fresh.findings and not evaluation.earlier:
        evaluation = fresh  # which may have been analysed already
    return record_run(project, store, evaluation.analysis(fresh.results.study.asked)), evaluation


def compare_runs(
    project: Project, store: ProjectStore, first: RunRecord, second: RunRecord
) -> Answer:
    """How the models that two runs chose stand against each other."""
    runs = sorted((first, second), key=lambda run: run.number)
    analyses = {f"Run {r.number}": load_run(project, store, r).analysis(r.recipe) for r in runs}
    return compare_analyses(analyses, same_data=first.origin == second.origin)


def save(opened: OpenProject, path: Path, overwrite: bool = False) -> None:
    """Write the project file. Results that are not in its history yet become a run."""
    check_not_input(path, opened.inputs)
    _keep_shown_run(opened)
    project, store, evaluation = opened.project, opened.store, opened.evaluation
    if evaluation is not None:
        run = project.shown_run or add_run(project, store, evaluation)[0]
        if run.scoring is None:
            run = with_outcome(run, evaluation.analysis(run.recipe))
        project = project.with_run(run)
    save_project(project, store, path, overwrite)


def autosave(opened: OpenProject) -> None:
    """Bring the store's folder up to date. Raises OSError."""
    _keep_shown_run(opened)
    opened.store.put_project(opened.project)


def _keep_shown_run(opened: OpenProject) -> None:
    """Write it again from memory, if it has gone from the folder."""
    run = opened.project.shown_run
    if run and opened.evaluation and not opened.store.holds(run):
        opened.store.put_results(opened.evaluation.results, run.key)


def _with_shown_run(project: Project, store: ProjectStore) -> OpenProject:
    project = project.with_setup(project.setup)  # version 1 kept a later threshold only there
    run = project.shown_run
    return OpenProject(project, store, load_run(project, store, run) if run else None)
