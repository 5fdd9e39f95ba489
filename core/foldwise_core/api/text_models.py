"""Get a sentence model, so that free text is read by its meaning as well as its words."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from threading import Event

from foldwise_core.api.running import Report, RunProgress
from foldwise_core.errors import UserError
from foldwise_core.preprocessing.sentences.download import download_model
from foldwise_core.preprocessing.sentences.embedding import check_text_count
from foldwise_core.preprocessing.sentences.store import install_folder, installed_model
from foldwise_core.project.project import Setup
from foldwise_core.recipe import TextModel
from foldwise_core.study.build import make_study

__all__ = [
    "DEFAULT_MEGABYTES",
    "DEFAULT_MODEL",
    "get_text_model",
    "installed_model",
    "with_text_model",
]

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
DEFAULT_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
DEFAULT_MEGABYTES = 24  # its quantised network and its tokenizer


def get_text_model(
    source: str | Path, stop: Event | None = None, report: Report | None = None
) -> TextModel:
    """A folder's model, one that was fetched before, or else the hub's model of that name."""
    if isinstance(source, Path) or Path(source).is_dir():
        return install_folder(Path(source), Path(source).resolve().name)

    def progress(share: float) -> None:
        if report:
            report(RunProgress("Downloading the text model", share))

    stopped: Callable[[], bool] = bool if stop is None else stop.is_set
    revision = DEFAULT_REVISION if source.casefold() == DEFAULT_MODEL.casefold() else None
    return installed_model(source) or download_model(source, revision, stopped, progress)


def with_text_model(
    setup: Setup, source: str | Path, stop: Event | None = None, report: Report | None = None
) -> Setup:
    """Refuses, before anything is fetched, where the model could not be used."""
    study = make_study(setup.data, setup.recipe)
    if not study.text_inputs:
        raise UserError(
            "A text model reads free text, but no input is of that kind. If one holds sentences, "
            "change its kind: in the Columns panel, or with --kind COLUMN=text."
        )
    check_text_count(len(study.rows) + len(study.test_rows), len(study.text_inputs))
    model = get_text_model(source, stop, report)
    return replace(setup, recipe=replace(setup.recipe, text_model=model))
