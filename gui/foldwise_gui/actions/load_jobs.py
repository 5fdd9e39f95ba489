"""The background jobs that bring data and projects in."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path

from foldwise_core.api import loading, projects
from foldwise_core.api.projects import OpenProject, ProjectStore
from foldwise_core.api.records import ImportOptions, Project, Setup, Table
from foldwise_core.api.running import RunProgress
from foldwise_gui.state.autosave import WorkFolder
from foldwise_gui.state.session import Session
from foldwise_gui.state.task_queue import TaskHandle

RECOVERING = "Recovering your work"


def read(
    session: Session, job: TaskHandle, path: Path, options: ImportOptions | None = None
) -> Table:
    """Read a file on the job's thread, with progress and Stop."""

    def progress(share: float) -> None:
        job.post_latest(session.report, RunProgress(f"Reading {path.name}", share))

    table = loading.load_table(path, options or ImportOptions(), progress, job.stop)
    job.post(session.files_read.extend, table.files)
    return table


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


def change_setup(
    session: Session,
    text: str,
    make: Callable[[TaskHandle], Setup],
    then: Callable[[], None] = lambda: None,
) -> None:
    """Make another set-up for the open work, as a step that Undo takes back."""

    def use(setup: Setup) -> None:
        session.use_setup(setup)
        then()

    session.start(text, make, use)


def read_again(session: Session, options: ImportOptions) -> None:
    setup = session.setup
    change_setup(
        session,
        "Reading the file again",
        lambda job: loading.read_again(setup, options, partial(read, session, job)),
    )


def use_new_data(session: Session, path: Path, then: Callable[[], None]) -> None:
    """Keep the recipe and the history, and put another file's rows in place of these."""
    setup = session.setup
    change_setup(
        session,
        f"Reading {path.name}",
        lambda job: loading.with_new_data(setup, read(session, job, path), str(path)),
        then,
    )


def use_test_file(session: Session, path: Path) -> None:
    setup = session.setup
    change_setup(
        session,
        f"Reading {path.name}",
        lambda job: loading.with_test_table(setup, read(session, job, path)),
    )


def open_saved(session: Session, path: Path) -> None:
    folder, load = WorkFolder.new(), partial(projects.open_saved, path)
    _take_up(session, f"Opening {path.name}", folder, load, path)


def recover(session: Session, folder: WorkFolder) -> None:
    saved_as = folder.saved_as

    def load(store: ProjectStore) -> OpenProject:
        store.revisions.update([saved_as] if saved_as else [])
        return projects.recover(store)

    path = saved_as[0] if saved_as else None
    _take_up(session, RECOVERING, folder, load, path, unsaved=True)


def _take_up(
    session: Session,
    text: str,
    folder: WorkFolder,
    load: Callable[[ProjectStore], OpenProject],
    path: Path | None,
    unsaved: bool = False,
) -> None:
    store = ProjectStore(folder.path, (recent.parent for recent in session.preferences.recent()))

    def work(job: TaskHandle) -> OpenProject:
        try:
            return load(store)
        except Exception:
            (folder.release if unsaved else folder.discard)()
            raise

    def begin(opened: OpenProject) -> None:
        if path is not None:
            session.preferences.add_recent(path)
        session.begin(opened.project, (folder, store), opened.evaluation, path, unsaved)

    session.start(text, work, begin)
