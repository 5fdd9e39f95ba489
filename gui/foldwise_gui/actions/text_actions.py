"""Choose how free text is read: by its words, or by its meaning too."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from foldwise_core.api import text_models
from foldwise_gui.actions import load_jobs
from foldwise_gui.dialogs.messages import ask
from foldwise_gui.state.session import Session


class TextActions:
    def __init__(self, window: QWidget, session: Session) -> None:
        self._window, self._session = window, session

    def use_default_model(self) -> None:
        self._session.start(
            "Looking for the text model",
            lambda job: text_models.installed_model(text_models.DEFAULT_MODEL) is not None,
            self._use_or_offer,
        )

    def _use_or_offer(self, installed: bool) -> None:
        use = partial(self._use, text_models.DEFAULT_MODEL)
        if installed:
            use()
            return
        ask(
            self._window,
            f"Download a model that reads text by its meaning? It is for English, takes "
            f"{text_models.DEFAULT_MEGABYTES} MB, and is fetched once from the Hugging Face model "
            f"hub ({text_models.DEFAULT_MODEL}). It runs on this computer: none of your text is "
            "sent.",
            {"Download": use, "Choose a folder…": self.choose_folder},
        )

    def choose_folder(self) -> None:
        if name := QFileDialog.getExistingDirectory(self._window, "The folder of the text model"):
            self._use(Path(name))

    def _use(self, source: str | Path) -> None:
        session, setup = self._session, self._session.setup
        load_jobs.change_setup(
            session,
            "Getting the text model",
            lambda job: text_models.with_text_model(
                setup, source, job.stop, partial(job.post_latest, session.report)
            ),
        )
