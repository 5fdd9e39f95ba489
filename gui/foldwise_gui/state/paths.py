"""Where Foldwise keeps its own files. Imports no Qt."""

import os
from itertools import count
from pathlib import Path

import platformdirs


def home() -> Path:
    """Settings, the log and autosaved work. FOLDWISE_HOME moves them."""
    folder = Path(
        os.environ.get("FOLDWISE_HOME") or platformdirs.user_data_path("Foldwise", appauthor=False)
    )
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def log_file() -> Path:
    return home() / "foldwise.log"


def documents() -> Path:
    return platformdirs.user_documents_path()


def new_report_folder(name: str) -> Path:
    """A folder that does not exist yet, so that one click can never replace a report."""
    parent = documents() / "Foldwise reports"
    names = (name if n == 1 else f"{name} {n}" for n in count(1))
    return next(parent / each for each in names if not (parent / each).exists())
