"""Message boxes. None of them blocks: what follows an answer is passed in."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QMessageBox, QWidget

from foldwise_gui.widgets.basic import escape_mnemonic

Replies = Mapping[str, Callable[[], object]]


def _box(parent: QWidget | None, icon: QMessageBox.Icon, text: str) -> QMessageBox:
    box = QMessageBox(icon, "Foldwise", "", QMessageBox.StandardButton.NoButton, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return box


def _offer(box: QMessageBox, answers: Replies, way_out: str) -> None:
    acts = {
        box.addButton(escape_mnemonic(text), QMessageBox.ButtonRole.AcceptRole): act
        for text, act in answers.items()
    }
    box.addButton(way_out, QMessageBox.ButtonRole.RejectRole)
    box.finished.connect(lambda: acts.get(box.clickedButton(), lambda: None)())  # type: ignore[call-overload]
    box.open()


def inform(parent: QWidget, text: str) -> None:
    _offer(_box(parent, QMessageBox.Icon.Information, text), {}, "OK")


def show_error(parent: QWidget, text: str, remedies: Replies | None = None) -> None:
    _offer(_box(parent, QMessageBox.Icon.Warning, text), remedies or {}, "OK")


def ask(parent: QWidget, text: str, answers: Replies) -> None:
    _offer(_box(parent, QMessageBox.Icon.Question, text), answers, "Cancel")


def show_bug(details: str, log: Path) -> None:
    windows = [widget for widget in QApplication.topLevelWidgets() if widget.isVisible()]
    if any(widget.objectName() == "bug" for widget in windows):
        return  # an error that repeats must not bury the window; the log has them all
    box = _box(
        QApplication.activeWindow() or next(iter(windows), None),
        QMessageBox.Icon.Critical,
        "Something went wrong inside Foldwise. Your data and results are still open.\n\n"
        f"If you report it, include the details. They are also in {log}.",
    )
    box.setObjectName("bug")
    box.setDetailedText(details)
    _offer(box, {"Copy details": lambda: QApplication.clipboard().setText(details)}, "Close")
