"""The system's dialogs for choosing a file, and opening one in its own program."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from pathlib import Path

from PySide6.QtCore import QObject, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QFileDialog, QWidget

from foldwise_core.api.exporting import SourceFile, check_writable_file
from foldwise_core.api.loading import FORMATS
from foldwise_core.api.projects import SUFFIX
from foldwise_core.errors import UserError
from foldwise_gui.dialogs.messages import show_error
from foldwise_gui.state import paths
from foldwise_gui.state.preferences import Preferences
from foldwise_gui.state.session import Session


def ask_for_file(
    parent: QWidget, preferences: Preferences, title: str, then: Callable[[Path], None]
) -> None:
    name, _ = QFileDialog.getOpenFileName(parent, title, *_folder_and_filters(preferences))
    if name:
        then(Path(name))


def ask_for_files(
    parent: QWidget, preferences: Preferences, title: str, then: Callable[[list[Path]], None]
) -> None:
    names, _ = QFileDialog.getOpenFileNames(parent, title, *_folder_and_filters(preferences))
    if names:
        then([Path(name) for name in names])


def _folder_and_filters(preferences: Preferences) -> tuple[str, str]:
    recent = preferences.recent()
    kinds = [f"{each.title} (*{' *'.join(each.extensions)})" for each in FORMATS]
    return (
        str(recent[0].parent if recent else paths.documents()),
        ";;".join(["All files (*)", f"Foldwise projects (*{SUFFIX})", *kinds]),
    )


def ask_where_to_save(
    parent: QWidget, title: str, stem: Path, formats: Mapping[str, str]
) -> Path | None:
    """The window's one way to name a file to write. `formats` has a title for each extension."""
    filters = {f"{name} (*{suffix})": suffix for suffix, name in formats.items()}
    first = next(iter(formats))
    name, chosen = QFileDialog.getSaveFileName(parent, title, f"{stem}{first}", ";;".join(filters))
    if not name:
        return None
    named = name.lower().endswith(tuple(formats))
    path = Path(name if named else name + filters.get(chosen, first))
    try:
        check_writable_file(path, _inputs(parent))
    except UserError as error:
        show_error(parent, str(error))
        return None
    if not named and path.exists():  # the dialog could not ask about a name that it never saw
        show_error(parent, f"{path.name} exists already. Select it to replace it.")
        return None
    return path


def _inputs(widget: QObject) -> list[SourceFile]:
    """Those of the work that is open in the widget's window."""
    while (parent := widget.parent()) is not None:
        widget = parent
    session = widget.findChild(Session)
    return session.inputs if session else []


def file_stem(title: str) -> str:
    """A title as a name that every file system accepts."""
    return re.sub(r'[<>:"/\\|?*\x00-\x1f]', " ", title).strip(" .")[:100] or "Foldwise"


def show_in_desktop(path: Path) -> None:
    QDesktopServices.openUrl(QUrl.fromLocalFile(path))
