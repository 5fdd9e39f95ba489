"""Copy or save one chart or table."""

from __future__ import annotations

import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Protocol

import pandas as pd
from PySide6.QtCore import QSize, QStandardPaths, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QMenu,
    QSpinBox,
    QWidget,
)

from foldwise_core.api.exporting import to_clipboard_text, write_csv, write_file
from foldwise_core.errors import UserError
from foldwise_core.figure import Figure
from foldwise_gui.charts.chart import Chart
from foldwise_gui.charts.table import FrameView
from foldwise_gui.dialogs.files import ask_where_to_save
from foldwise_gui.dialogs.messages import show_error
from foldwise_gui.export.picture import Picture, png_bytes

_MOST_COPIED = 500_000  # cells
_FORMATS = {"png": "PNG picture", "svg": "SVG drawing", "csv": "CSV table"}


class SizeDialog(QDialog):
    def __init__(self, size: QSize, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Size of the picture")
        form = QFormLayout(self)
        self.boxes = [QSpinBox(minimum=least, maximum=3000, suffix=" px") for least in (360, 160)]
        for box, label, value in zip(
            self.boxes, ("&Width", "&Height"), (size.width(), size.height()), strict=True
        ):
            box.setValue(value)
            box.setToolTip("The size on a page. A PNG holds more dots, so that it prints sharply.")
            form.addRow(label, box)
        buttons = QDialogButtonBox(
            QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel
        )
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        form.addRow(buttons)

    def chosen(self) -> QSize:
        return QSize(*(box.value() for box in self.boxes))


class ShowsFigure(Protocol):
    figure: Figure | None
    chart: Chart | FrameView | None


class SaveMenu(QMenu):
    saved = Signal(str)
    _failed = Signal(str)
    _folder: Path | None = None  # where any view last saved

    def __init__(self, view: ShowsFigure, parent: QWidget) -> None:
        super().__init__(parent)
        self._view, self._parent = view, parent
        self._for_charts = [self.addAction("Copy &picture", self.copy_picture)]
        self.addAction("Copy &table", self.copy_table)
        self.addSeparator()
        for kind, name in _FORMATS.items():
            action = self.addAction(f"Save as {name}…", partial(self.ask_and_save, kind))
            if kind != "csv":
                self._for_charts.append(action)
        self.aboutToShow.connect(self._offer)
        self._failed.connect(self._complain)

    def _offer(self) -> None:
        for action in self._for_charts:
            action.setVisible(not isinstance(self._view.chart, FrameView))

    def copy(self) -> None:
        (self.copy_table if isinstance(self._view.chart, FrameView) else self.copy_picture)()

    def copy_picture(self) -> None:
        if self._view.figure is not None:
            with Picture(self._view.figure) as picture:
                QGuiApplication.clipboard().setImage(picture.image())

    def copy_table(self) -> None:
        chart, figure = self._view.chart, self._view.figure
        if figure is None:
            return
        frame = chart.chosen() if isinstance(chart, FrameView) else figure.table
        if frame.size > _MOST_COPIED:
            self._complain(f"{len(frame):,} rows are too many to copy. Save them as a CSV table.")
        else:
            QGuiApplication.clipboard().setText(to_clipboard_text(frame))

    def ask_and_save(self, kind: str) -> None:
        figure, size = self._view.figure, None
        if figure is None:
            return
        if kind != "csv":
            with Picture(figure) as picture:
                dialog = SizeDialog(picture.natural_size(), self._parent)
            dialog.deleteLater()
            if not dialog.exec():
                return
            size = dialog.chosen()
        documents = QStandardPaths.writableLocation(
            QStandardPaths.StandardLocation.DocumentsLocation
        )
        stem = (SaveMenu._folder or Path(documents)) / figure.key
        if path := ask_where_to_save(self._parent, "Save", stem, {f".{kind}": _FORMATS[kind]}):
            SaveMenu._folder = path.parent
            self.save(figure, path, size)

    def save(self, figure: Figure, path: Path, size: QSize | None = None) -> None:
        """Write the file that the extension names, on a thread; `saved` tells when it is done."""
        kind = path.suffix.lower()
        if kind == ".csv":
            chart = self._view.chart
            shown = isinstance(chart, FrameView) and chart.cells.frame is figure.table
            order = chart.cells.order if isinstance(chart, FrameView) and shown else slice(None)
            frame: pd.DataFrame = figure.table
            self._write(path, lambda: write_csv(frame.iloc[order], path))
            return
        with Picture(figure) as picture:
            if kind == ".svg":
                self._write(path, partial(write_file, path, picture.svg(size)))
            else:
                image = picture.image(size)
                self._write(path, lambda: write_file(path, png_bytes(image)))

    def _write(self, path: Path, work: Callable[[], None]) -> None:
        def run() -> None:
            try:
                work()
            except UserError as error:
                self._failed.emit(str(error))
            else:
                self.saved.emit(str(path))

        threading.Thread(target=run, name="save").start()

    def _complain(self, text: str) -> None:
        show_error(self._parent, text)
