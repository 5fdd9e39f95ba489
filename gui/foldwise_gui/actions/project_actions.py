"""Saving and closing the open work."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from foldwise_core.api.projects import SUFFIX
from foldwise_gui.dialogs.files import ask_where_to_save, file_stem
from foldwise_gui.dialogs.messages import ask, show_error
from foldwise_gui.state import paths
from foldwise_gui.state.session import Session


class ProjectActions:
    def __init__(self, window: QWidget, session: Session) -> None:
        self.window, self.session = window, session

    def save(self, then: Callable[[], None] = lambda: None) -> None:
        if self.session.path is None:
            self.save_as(then)
        else:
            self._save_to(self.session.path, then)

    def save_as(self, then: Callable[[], None] = lambda: None, ending: str = "") -> None:
        near = self.session.path or self.session.setup.source
        folder = Path(near).parent if near else paths.documents()
        stem = folder / f"{file_stem(self.session.title)}{ending}"
        if path := ask_where_to_save(
            self.window, "Save the project", stem, {SUFFIX: "Foldwise project"}
        ):
            self._save_to(path, then)

    def _save_to(self, path: Path, then: Callable[[], None]) -> None:
        choices = {
            "Save a copy…": partial(self.save_as, then, " (copy)"),
            "Replace it": partial(self.session.save, path, then),
        }
        self.session.save(path, then, lambda text: ask(self.window, text, choices))

    def after_keeping_work(self, then: Callable[[], None], closing: bool = False) -> None:
        """Ask before anything that would end unsaved work."""

        def give_up() -> None:
            self.session.give_up_work()
            then()

        if self.session.activity is not None and not closing:
            show_error(self.window, "Foldwise is busy. Wait for the present job, or press Stop.")
        elif self.session.unsaved:
            question = f"Save your work on {self.session.title} first?"
            ask(self.window, question, {"Save": partial(self.save, then), "Don't save": give_up})
        else:
            then()

    def close_work(self) -> None:
        self.after_keeping_work(lambda: self.session.begin(None))
