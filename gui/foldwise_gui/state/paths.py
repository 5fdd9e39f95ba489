"""Where Foldwise keeps its own files. Imports no Qt."""

import os
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import TextIO

import platformdirs

from foldwise_core.home import home_folder


def home() -> Path:
    """Settings, the log and autosaved work. FOLDWISE_HOME moves them."""
    folder = home_folder()
    with suppress(OSError):  # Foldwise works without it, and the autosave says so
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def log_file() -> Path:
    return home() / "foldwise.log"


def open_log() -> TextIO:
    """The log for appending, or a sink where it cannot be written."""
    try:
        return log_file().open("a", encoding="utf-8", buffering=1)
    except OSError:
        return open(os.devnull, "w", encoding="utf-8")


def documents() -> Path:
    return platformdirs.user_documents_path()


def new_report_folder(name: str) -> Path:
    """A folder that holds nothing yet, so that one click can never replace a report."""
    from foldwise_core.api.exporting import is_unused

    parent = documents() / "Foldwise reports"
    names = (name if n == 1 else f"{name} {n}" for n in count(1))
    return next(parent / each for each in names if is_unused(parent / each))
