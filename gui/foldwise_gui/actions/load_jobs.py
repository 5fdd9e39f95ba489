"""The long jobs that bring data and projects in."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from foldwise_core.api.editing import first_recipe
from foldwise_core.data.load import load_table
from foldwise_core.data.table import ImportOptions, Table
from foldwise_core.errors import UserError
from foldwise_core.project.archive import open_project
from foldwise_core.project.evaluation import Evaluation, load_evaluation
from foldwise_core.project.project import Project, Setup
from foldwise_core.project.store import ProjectStore
from foldwise_core.study.build import make_study
from foldwise_gui.state.autosave import WorkFolder
from foldwise_gui.state.session import Activity, Session
from foldwise_gui.state.task_queue import TaskHandle


def read(
    session: Session, job: TaskHandle, path: Path, options: ImportOptions | None = None
) -> Table:
    def progress(share: float) -> None:
        job.post_latest(session.report, Activity(f"Reading {path.name}", share))

    return load_table(path, options or ImportOptions(), progress, job.stop)


def begin_with(
    session: Session,
    text: str,
    make: Callable[[TaskHandle], Setup],
    then: Callable[[], None] = lambda: None,
    refused: Callable[[str], None] | None = None,
) -> None:
    """The open work stays until the new work has been read."""

    def begin(setup: Setup) -> None:
        if setup.source:
            session.preferences.add_recent(Path(setup.source))
        session.begin(Project(setup))
        then()

    session.start(text, make, begin, refused)


def read_again(session: Session, options: ImportOptions, then: Callable[[], None]) -> None:
    setup = session.setup

    def work(job: TaskHandle) -> Setup:
        if not (setup.source and Path(setup.source).is_file()):
            raise UserError(
                f"{setup.data.table.name} cannot be read in another way, because its file is not "
                "here. Open the file itself, and choose Import options."
            )
        old, table = setup.data.table, read(session, job, Path(setup.source), options)
        if table.names != old.names:
            return Setup.of(table, first_recipe(table), setup.source)
        if table.options.sheet != old.options.sheet:
            return Setup.of(table, setup.recipe, setup.source)
        again = setup.with_data(table=table)
        return again if len(table) == len(old) else again.unsealed()

    def use(again: Setup) -> None:
        session.use_setup(again)
        then()

    session.start("Reading the file again", work, use)


def use_new_data(session: Session, path: Path, then: Callable[[], None]) -> None:
    """Keep the recipe and the history, and put another file's rows in place of these."""
    setup = session.setup

    def work(job: TaskHandle) -> Setup:
        table = read(session, job, path)
        inputs = make_study(setup.data, setup.recipe).inputs
        old = setup.data.table
        for name in inputs:
            if name in old:
                table[name]  # refuses, naming the column
        ignored = [name for name in setup.recipe.ignored if name in table or name not in old]
        # The same recipe means the same inputs of the same kinds, whatever else the file holds.
        ignored += [name for name in table.names if name not in old]
        kinds = {n: old[n].kind for n in inputs if n in old and table[n].kind != old[n].kind}
        recipe = replace(setup.recipe, ignored=tuple(ignored), kinds=kinds | setup.recipe.kinds)
        new = Setup.of(table, recipe, str(path)).with_data(test_table=setup.data.test_table)
        make_study(new.data, recipe)
        return new

    def use(new: Setup) -> None:
        session.use_setup(new)
        then()

    session.start(f"Reading {path.name}", work, use)


def use_test_file(session: Session, path: Path) -> None:
    def use(table: Table) -> None:
        recipe = replace(session.recipe, split="test_file", time=None, fold_column=None)
        session.use_setup(replace(session.setup.with_data(test_table=table), recipe=recipe))

    session.start(f"Reading {path.name}", lambda job: read(session, job, path), use)


def open_saved(session: Session, path: Path) -> None:
    folder = WorkFolder()

    def unpack(store: ProjectStore) -> Project:
        try:
            return open_project(path, store)
        except UserError:
            folder.discard()
            raise

    _take_up(session, f"Opening {path.name}", folder, unpack, path)


def recover(session: Session, work_folder: Path) -> None:
    _take_up(session, "Recovering your work", WorkFolder(work_folder), ProjectStore.project, None)


def _take_up(
    session: Session,
    text: str,
    folder: WorkFolder,
    project_on: Callable[[ProjectStore], Project],
    path: Path | None,
) -> None:
    store = ProjectStore(folder.path)

    def work(job: TaskHandle) -> tuple[Project, Evaluation | None]:
        project = project_on(store)
        run = project.shown_run
        if run is None:
            return project, None
        return project, load_evaluation(store.results(run), project.runs, run.origin, store)

    def begin(opened: tuple[Project, Evaluation | None]) -> None:
        if path is not None:
            session.preferences.add_recent(path)
        session.begin(opened[0], (folder, store), opened[1], path, unsaved=path is None)

    session.start(text, work, begin)
