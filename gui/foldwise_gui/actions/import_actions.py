"""What happens when the user brings in data: the questions asked, then the job started."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QApplication, QWidget

from foldwise_core.api.catalogue import JOBS, Job, job_of
from foldwise_core.api.combining import Part, combine_parts
from foldwise_core.api.editing import with_given, with_job
from foldwise_core.api.loading import (
    first_setup,
    join_predictions,
    load_example,
    load_pasted,
)
from foldwise_core.api.projects import SUFFIX
from foldwise_core.api.records import ImportOptions, Project, Setup, Table
from foldwise_core.recipe import Recipe
from foldwise_gui.actions import load_jobs
from foldwise_gui.actions.combine_actions import CombineActions
from foldwise_gui.actions.project_actions import ProjectActions
from foldwise_gui.dialogs.files import ask_for_file, ask_for_files
from foldwise_gui.dialogs.given_columns import ColumnRolesDialog
from foldwise_gui.dialogs.import_preview import ImportPreview
from foldwise_gui.dialogs.join import JoinFiles
from foldwise_gui.dialogs.matrix import TypedMatrix, TypeMatrix
from foldwise_gui.dialogs.messages import show_error
from foldwise_gui.state.autosave import WorkFolder
from foldwise_gui.state.session import Session
from foldwise_gui.state.task_queue import TaskHandle
from foldwise_gui.widgets.notice import Notice

_GUESSING = "Looking at the columns"


class ImportActions:
    def __init__(
        self,
        window: QWidget,
        session: Session,
        notice: Notice,
        projects: ProjectActions,
        run: Callable[[], None],
        ask_for_columns: Callable[[str, Recipe], None],
    ) -> None:
        self._window, self._session, self._notice = window, session, notice
        self._projects, self._run, self._ask_for_columns = projects, run, ask_for_columns
        self._typed = TypedMatrix()
        self.combining = CombineActions(window, session, notice, self._begin_parts)

    def ask_for_file(self, title: str, then: Callable[[Path], None]) -> None:
        ask_for_file(self._window, self._session.preferences, title, then)

    def choose_file(self) -> None:
        preferences = self._session.preferences
        ask_for_files(self._window, preferences, "Open data or a project", self.open_paths)

    def open_path(self, path: Path) -> None:
        if path.suffix.lower() == SUFFIX:
            self._projects.after_keeping_work(partial(load_jobs.open_saved, self._session, path))
        else:
            self._projects.after_keeping_work(partial(self._open_data, path, ImportOptions()))

    def open_paths(self, paths: Sequence[Path]) -> None:
        """Several files of data make one table. A project is opened alone."""
        projects = [path for path in paths if path.suffix.lower() == SUFFIX]
        if projects or len(paths) == 1:
            self.open_path((projects or paths)[0])
        else:
            self._projects.after_keeping_work(partial(self.combining.open_together, paths))

    def open_example(self, key: str) -> None:
        self._projects.after_keeping_work(
            lambda: load_jobs.begin_with(
                self._session, "Opening the example", lambda job: load_example(key)
            )
        )

    def recover(self, path: Path, gone: Callable[[], None]) -> None:
        session = self._session

        def take_up() -> None:
            if folder := WorkFolder.take_over(path):
                load_jobs.recover(session, folder)
            else:
                gone()
                show_error(self._window, "Another window has recovered or discarded that work.")

        recovering = session.activity and session.activity.text == load_jobs.RECOVERING
        if not (recovering or session.store.folder == path):  # a double-click asks twice
            self._projects.after_keeping_work(take_up)

    def paste(self) -> None:
        text = QApplication.clipboard().text()
        self._projects.after_keeping_work(
            lambda: self._begin("Reading the pasted cells", lambda job: load_pasted(text))
        )

    def import_options(self) -> None:
        setup = self._session.setup
        use = partial(load_jobs.read_again, self._session)
        ImportPreview(self._window, Path(setup.source), setup.data.table.asked, use).open()

    def open_for(self, key: str, title: str) -> None:
        """Open a file for the job with that key, whatever it looks like."""
        job = next(job for job in JOBS if job.key == key)

        def open_file(path: Path) -> None:
            self._projects.after_keeping_work(partial(self._open_data, path, ImportOptions(), job))

        self.ask_for_file(title, open_file)

    def choose_job(self, job: Job) -> None:
        session, setup = self._session, self._session.setup

        def use(guess: Recipe) -> None:
            if job.holds(guess):
                session.use_recipe(guess)
            else:
                self._ask_for_columns(job.key, guess)

        if job is not job_of(setup.recipe):
            session.start(_GUESSING, lambda _: with_job(setup, job), use)

    def change_given(self, actual: Sequence[str] = (), columns: Sequence[str] = ()) -> None:
        session, setup = self._session, self._session.setup
        session.start(_GUESSING, lambda _: with_given(setup, actual, columns), session.use_recipe)

    def matrix(self) -> None:
        def use(table: Table, recipe: Recipe) -> None:
            self._session.begin(Project(Setup.of(table, recipe)), unsaved=True)
            self._run()

        self._projects.after_keeping_work(lambda: TypeMatrix(self._window, use, self._typed).open())

    def choose_given(self, guess: Recipe | None = None) -> None:
        ColumnRolesDialog(
            self._window, self._session, guess or self._session.recipe, self.add_file
        ).open()

    def add_file(self) -> None:
        session = self._session

        def ask(predictions: Table) -> None:
            outcomes = session.setup.data.table
            JoinFiles(self._window, outcomes, predictions, partial(self._join, predictions)).open()

        def read(path: Path) -> None:
            session.start(
                f"Reading {path.name}", lambda job: load_jobs.read(session, job, path), ask
            )

        self.ask_for_file("Open the file of predictions", read)

    def _join(self, predictions: Table, first_id: str | None, second_id: str) -> None:
        outcomes = self._session.setup.data.table
        load_jobs.change_setup(
            self._session,
            "Joining the files",
            lambda job: join_predictions(outcomes, predictions, first_id, second_id),
            lambda: None if self._session.recipe.given else self.choose_given(),
        )

    def _open_data(self, path: Path, options: ImportOptions, wanted: Job | None = None) -> None:
        def refused(text: str) -> None:
            again = partial(self._open_data, path, wanted=wanted)
            remedy = {
                "Import options…": lambda: ImportPreview(self._window, path, options, again).open()
            }
            show_error(self._window, text, remedy if path.is_file() and path.stat().st_size else {})

        self._begin(
            f"Reading {path.name}",
            lambda job: load_jobs.read(self._session, job, path, options),
            str(path.resolve()),
            wanted,
            refused,
        )

    def _begin_parts(self, parts: Sequence[Part], then: Callable[[], None]) -> None:
        self._begin(
            "Putting the files together",
            lambda job: combine_parts(parts),
            parts[0].path,
            parts=tuple(parts) if len(parts) > 1 else (),
            then=then,
        )

    def _begin(
        self,
        text: str,
        read: Callable[[TaskHandle], Table],
        source: str = "",
        wanted: Job | None = None,
        refused: Callable[[str], None] | None = None,
        parts: tuple[Part, ...] = (),
        then: Callable[[], None] = lambda: None,
    ) -> None:
        def make(job: TaskHandle) -> Setup:
            return first_setup(read(job), source, wanted).with_data(parts=parts)

        def go_on() -> None:
            then()
            if wanted is not None:
                self.choose_job(wanted)  # asks for any columns that it could not find

        load_jobs.begin_with(self._session, text, make, go_on, refused)
