"""A project is made to be sent, so it holds the names of files and never their paths."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

from foldwise_core.data.table import Table

_FOLDERS = re.compile(r"""(?:\b[A-Za-z]:|(?<!\w))[\\/]+(?:[^\s\\/'":][^\\/'":]*[\\/]+)+""")


def without_paths(about: dict[str, Any]) -> dict[str, Any]:
    """The content of `project.json` or of a `run.json`, as it is stored."""

    def blanked(holder: dict[str, Any], field: str) -> dict[str, Any]:
        return holder | {field: ""}

    parts = [blanked(part, "path") for part in about["data"].get("parts", ())]
    about = about | {"data": about["data"] | {"parts": parts}}
    if "runs" in about:
        runs = [blanked(run, "source") for run in about["runs"]]
        return blanked(about, "source") | {"runs": runs}
    # A library's error can name the folder that it is installed in.
    models = [
        model | {"error": _FOLDERS.sub("", model["error"])} if model.get("error") else model
        for model in about["models"]
    ]
    return about | {"models": models}


def path_of(table: Table, stored: str) -> str:
    """Where the table's one file is on this computer, or "". Older projects `stored` the path."""
    if Path(stored).is_absolute():
        return stored
    return table.files[0].path if len(table.files) == 1 else ""
