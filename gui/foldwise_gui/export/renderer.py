"""Draws the export's pictures and its PDF with Qt."""

from __future__ import annotations

import os
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QObject, QSize, Signal, Slot
from PySide6.QtGui import QPicture
from PySide6.QtWidgets import QApplication

from foldwise_core.api.exporting import Document
from foldwise_core.errors import Cancelled
from foldwise_core.figure import Figure
from foldwise_gui.export.pages import pdf_bytes
from foldwise_gui.export.picture import Picture, png_bytes

T = TypeVar("T")

_PAGE_CHART = QSize(720, 290)


class QtRenderer(QObject):
    """Make it on the GUI thread, and use it from any.

    Only the painting of a chart is handed to the GUI thread, which must be running its events.
    Before that thread waits for an export to end, it must call `close`.
    """

    _asked = Signal(object, object, object)

    def __init__(self) -> None:
        super().__init__()
        self._closed: Future[None] = Future()
        self._asked.connect(self._paint)
        if app := QApplication.instance():
            app.aboutToQuit.connect(self.close)

    def png(self, figure: Figure) -> bytes:
        return png_bytes(self._on_gui_thread(figure, Picture.image))

    def pdf(self, document: Document) -> bytes:
        return pdf_bytes(
            document,
            lambda figure, height: self._on_gui_thread(figure, partial(_record, height=height)),
        )

    def _on_gui_thread(self, figure: Figure, paint: Callable[[Picture], T]) -> T:
        painted: Future[T] = Future()
        self._asked.emit(figure, paint, painted)
        wait([painted, self._closed], return_when=FIRST_COMPLETED)  # type: ignore[arg-type]
        if not painted.done():
            raise Cancelled
        return painted.result()

    @Slot()
    def close(self) -> None:
        """Cancel any export that waits, or comes to wait, for a picture."""
        if not self._closed.done():
            self._closed.set_result(None)

    @Slot(object, object, object)
    def _paint(self, figure: Figure, paint: Callable[[Picture], T], painted: Future[T]) -> None:
        try:
            with Picture(figure) as picture:
                painted.set_result(paint(picture))
        except Exception as error:  # raised again on the thread that asked
            painted.set_exception(error)


def _record(picture: Picture, height: int | None) -> tuple[QPicture, QSize]:
    """A chart for a page: of that height, or else lower than a picture that stands alone."""
    size = picture.natural_size()
    if height is not None:
        size = QSize(_PAGE_CHART.width(), min(height, size.height()))
    elif picture.is_plot:
        size = _PAGE_CHART
    return picture.drawing(size), size


def headless_renderer() -> QtRenderer:
    """For the commands: needs no display. Use it on the thread that made it."""
    if QApplication.instance() is None:
        # Windows always has a desktop, and its offscreen platform finds no fonts.
        QApplication(["foldwise", "-platform", "windows" if os.name == "nt" else "offscreen"])
    return QtRenderer()
