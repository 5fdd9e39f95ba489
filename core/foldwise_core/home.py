"""Where Foldwise keeps its own files."""

import os
from pathlib import Path

import platformdirs


def home_folder() -> Path:
    """FOLDWISE_HOME moves it."""
    moved = os.environ.get("FOLDWISE_HOME")
    return Path(moved) if moved else platformdirs.user_data_path("Foldwise", appauthor=False)
