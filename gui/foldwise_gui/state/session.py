"""The one owner of state: the project, what is known about it, and the results on display."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Signal

from foldwise_core.api import projects
from foldwise_core.api.exporting import SourceFile
from foldwise_core.api.preflight import Preflight, check_setup
from foldwise_core.api.projects import OpenProject, ProjectStore
from foldwise_core.api.records import Analysis, Evaluation, Project, RunRecord, Setup, Table
from foldwise_core.api.running import Engine, RunProgress
from foldwise_core.recipe import Recipe
from foldwise_core.wording import shorten
from foldwise_gui.state.autosave import WorkFolder, explain_no_autosave
from foldwise_gui.state.preferences import Preferences
from foldwise_gui.state.task_queue import TaskHandle, TaskQueue

T = TypeVar("T")
MOST_UNDO = 100


@dataclass(frozen=True, eq=False)
class AppliedFix:
    """Kept until the next change, to show the score before and after."""

    label: str
    setup: Setup
    before: str


class Session(QObject):
    opened = Signal()  # other work took the place of the open work, or it was closed
    changed = Signal()  # the project or its preflight
    results_changed = Signal()
    activity_changed = Signal()
    refused = Signal(str)

    def __init__(self, preferences: Preferences, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.preferences = preferences
        self.project: Project | None = None
        self.path: Path | None = None  # where the project is saved
        self.preflight: Preflight | None = None
        self.evaluation: Evaluation | None = None
        self.live: Callable[[], Evaluation] | None = None  # what a run in progress has so far
        self.activity: RunProgress | None = None
        self.applied_fix: AppliedFix | None = None
        self.files_read: list[SourceFile] = []  # since this work began, such as rows to predict
        self._saved: Project | None = None
        self._given_up: tuple[Setup, int] | None = None
        self._undo: list[Setup] = []
        self._redo: list[Setup] = []
        self._folder = WorkFolder.new()
        self._told_no_autosave = False
        self.store = ProjectStore(self._folder.path)
        self.queues = self._jobs, self._study, self._store = (
            TaskQueue(self),
            TaskQueue(self),
            TaskQueue(self),
        )
        for queue in self.queues:
            queue.refused.connect(self.refused)
        self._jobs.settled.connect(self._job_ended)
        self.engine = self._new_engine()

    # What is so

    @property
    def setup(self) -> Setup:
        assert self.project is not None
        return self.project.setup

    @property
    def open_project(self) -> OpenProject:
        """The present state, for a job to work on."""
        assert self.project is not None
        return OpenProject(self.project, self.store, self.evaluation)

    @property
    def recipe(self) -> Recipe:
        return self.setup.recipe if self.project else Recipe()

    @property
    def recipe_in_use(self) -> Recipe:
        """With what Foldwise has inferred, once the set-up has been checked."""
        checked = self.preflight
        covered = checked and checked.study and checked.covers(self.setup)
        return checked.study.recipe if covered and checked and checked.study else self.recipe

    @property
    def table(self) -> Table:
        """The data as the recipe last shaped it."""
        return self.preflight.table if self.preflight else self.setup.data.table

    @property
    def title(self) -> str:
        name = self.path.name if self.path else self.setup.data.table.name
        return Path(name).stem if "." in name else name

    @property
    def unsaved(self) -> bool:
        return self.project is not self._saved

    @property
    def stale(self) -> bool:
        """Whether the results on display answer an earlier set-up."""
        return self.evaluation is not None and self.live is None and self.open_project.stale

    @property
    def inputs(self) -> list[SourceFile]:
        """The files that no write may replace."""
        return [*self.files_read, *(self.open_project.inputs if self.project else ())]

    @property
    def can_undo(self) -> bool:
        return bool(self._undo)

    @property
    def can_redo(self) -> bool:
        return bool(self._redo)

    @property
    def undo_name(self) -> str:
        """The change that Undo would take back."""
        return _name_of_change(self._undo[-1], self.setup) if self._undo else ""

    @property
    def redo_name(self) -> str:
        return _name_of_change(self.setup, self._redo[-1]) if self._redo else ""

    @property
    def workers(self) -> int:
        return self.engine.workers

    # Changing it

    def begin(
        self,
        project: Project | None,
        stored: tuple[WorkFolder, ProjectStore] | None = None,
        evaluation: Evaluation | None = None,
        path: Path | None = None,
        unsaved: bool = False,
    ) -> None:
        """Take up other work, or with None close the open work."""
        self._leave_folder()
        self._folder = stored[0] if stored else WorkFolder.new()
        self.files_read = []
        self.store = stored[1] if stored else ProjectStore(self._folder.path)
        self.project, self.evaluation, self.path = project, evaluation, path
        self._saved = None if unsaved else project
        self.preflight = self.applied_fix = self.live = None
        self._undo.clear()
        self._redo.clear()
        self.opened.emit()
        self._announce()
        self.results_changed.emit()

    def give_up_work(self) -> None:
        """The user chose not to save the work as it stands, so `begin` may discard it."""
        self._given_up = self.setup, len(self.open_project.project.runs)

    def _leave_folder(self) -> None:
        """Work that the user has neither saved nor given up stays, to be recovered."""
        folder, project = self._folder, self.project
        if project and self.unsaved and self._given_up != (project.setup, len(project.runs)):
            self._autosave(last=True)
            self._store.submit(lambda job: folder.release())
        else:
            self._store.submit(lambda job: folder.discard())
        self._given_up = None

    def edit(self, **changes: Any) -> None:
        self.use_recipe(replace(self.recipe, **changes))

    def set_scoring(self, **changes: Any) -> None:
        self.use_recipe(self.recipe.with_scoring(**changes))

    def use_recipe(self, recipe: Recipe) -> None:
        if recipe != self.recipe:
            self.use_setup(replace(self.setup, recipe=recipe))

    def use_setup(self, setup: Setup) -> None:
        self._undo = [*self._undo, self.setup][-MOST_UNDO:]
        self._redo.clear()
        self._put(setup)

    def undo(self) -> None:
        self._step(self._undo, self._redo)

    def redo(self) -> None:
        self._step(self._redo, self._undo)

    def show_run(self, run: RunRecord, evaluation: Evaluation, setup: Setup | None = None) -> None:
        """Put a run on display and, as a step that Undo takes back, any set-up with it."""
        assert self.project is not None
        names = {each.number: each.name for each in self.project.runs}
        run = replace(run, name=names.get(run.number, run.name))  # given while the job ran
        self.project, self.evaluation, self.live = self.project.with_run(run), evaluation, None
        if setup is not None:
            self.use_setup(setup)
        self.project = self.project.with_setup(self.setup)
        self._announce()
        self.results_changed.emit()

    def name_run(self, number: int, name: str) -> None:
        assert self.project is not None
        runs = (replace(r, name=name) if r.number == number else r for r in self.project.runs)
        self.project = replace(self.project, runs=tuple(runs))
        self._announce()

    def note_outcome(self, analysis: Analysis) -> None:
        """Bring the history's line up to date, after a change of threshold, metric or model."""
        run = self.project.shown_run if self.project and self.unsaved else None
        if run and self.project and run.scoring is None and not self.stale:
            self.project = self.project.with_run(projects.with_outcome(run, analysis))
            self._announce()

    def _step(self, source: list[Setup], other: list[Setup]) -> None:
        if source:
            other.append(self.setup)
            self._put(source.pop())

    def _put(self, setup: Setup) -> None:
        assert self.project is not None
        judged_anew = setup.recipe.judging != self.recipe.judging
        self.project, self.applied_fix = self.project.with_setup(setup), None
        self._announce()
        if judged_anew:
            self.results_changed.emit()

    def _announce(self) -> None:
        if self.project is not None:
            setup, workers = self.setup, self.workers
            if not (self.preflight and self.preflight.covers(setup)):
                self._study.submit(
                    lambda job: check_setup(setup, workers), self._checked, replaceable=True
                )
            self._autosave()
        self.changed.emit()

    def _checked(self, preflight: Preflight) -> None:
        if self.project is not None and preflight.covers(self.setup):
            self.preflight = preflight
            self.changed.emit()

    # Keeping it

    def _autosave(self, last: bool = False) -> None:
        opened, store, folder = self.open_project, self.store, self._folder
        unsaved = self.title if self.unsaved else ""
        path = self.path and self.path.resolve()

        def keep(job: TaskHandle) -> OSError | None:
            try:
                if unsaved:
                    projects.autosave(opened)
                folder.mark(unsaved, (path, store.revisions.get(path, "")) if path else None)
            except OSError as error:
                return error
            return folder.error

        def kept(error: OSError | None) -> None:
            if error and unsaved and not self._told_no_autosave:
                self._told_no_autosave = True
                self.refused.emit(explain_no_autosave(error))

        self._store.submit(keep, kept, replaceable=not last)

    def save(
        self, path: Path, then: Callable[[], None], conflict: Callable[[str], None] | None = None
    ) -> None:
        """`conflict` hears of another's changes to the file. Without it they are replaced."""
        opened = self.open_project

        def write(job: TaskHandle) -> Callable[[], None]:
            try:
                projects.save(opened, path, overwrite=conflict is None)
            except projects.ProjectChanged as error:
                assert conflict is not None
                return partial(conflict, str(error))
            return saved

        def saved() -> None:
            if opened.store is self.store:
                self._saved, self.path = opened.project, path
                self._announce()
            self.preferences.add_recent(path)
            then()

        self._store.submit(write, lambda ending: ending())

    # Long jobs, one at a time

    def start(
        self,
        text: str,
        work: Callable[[TaskHandle], T],
        done: Callable[[T], None],
        refused: Callable[[str], None] | None = None,
    ) -> None:
        self._jobs.submit(work, done, refused)
        self.report(RunProgress(text))

    def report(self, activity: RunProgress) -> None:
        self.activity = activity
        if activity.so_far is not None:
            self.live = activity.so_far
            self.results_changed.emit()
        self.activity_changed.emit()

    def stop(self) -> None:
        self._jobs.stop()

    def _job_ended(self) -> None:
        if not self._jobs.busy:
            self.activity = None
            if self.live is not None:  # the run was refused, so the earlier results come back
                self.live = None
                self.results_changed.emit()
            self.activity_changed.emit()

    def _new_engine(self) -> Engine:
        engine = Engine(self.preferences.get("workers"), self.preferences.get("cluster"))
        engine.warm()
        return engine

    def renew_engine(self) -> None:
        """Follow a change of where to run."""
        old, self.engine = self.engine, self._new_engine()
        self._store.submit(lambda job: old.close())

    def close(self) -> None:
        self.stop()
        for queue in self.queues:
            queue.close()
        self.engine.close()
        self._folder.discard()


def _name_of_change(before: Setup, after: Setup) -> str:
    return shorten(next(iter(projects.setup_changes(before, after)), "the last change"), 60)
