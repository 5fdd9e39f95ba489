"""Draws the export's pictures and its PDF with Qt."""

from __future__ import annotations

import os
from concurrent.futures import FIRST_COMPLETED, Future, wait

from PySide6.QtCore import QObject, Signal, Slot
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

from foldwise_core.errors import Cancelled
from foldwise_core.figure import Figure
from foldwise_gui.export.pages import pdf_bytes
from foldwise_gui.export.picture import Picture, png_bytes


class QtRenderer(QObject):
    """Make it on the GUI thread, and use it from any.

    Only the painting of a chart is handed to the GUI thread, which must be running its events.
    Before that thread waits for an export to end, it must call `close`.
    """

    _asked = Signal(object, object)

    def __init__(self) -> None:
        super().__init__()
        self._closed: Future[None] = Future()
        self._asked.connect(self._paint)
        if app := QApplication.instance():
            app.aboutToQuit.connect(self.close)

    def png(self, figure: Figure) -> bytes:
        painted: Future[QImage] = Future()
        self._asked.emit(figure, painted)
        wait([painted, self._closed], return_when=FIRST_COMPLETED)  # type: ignore[arg-type]
        if not painted.done():
            raise Cancelled
        return png_bytes(painted.result())

    def pdf(self, html: str, images: dict[str, bytes]) -> bytes:
        return pdf_bytes(html, images)

    @Slot()
    def close(self) -> None:
        """Cancel any export that waits, or comes to wait, for a picture."""
        if not self._closed.done():
            self._closed.set_result(None)

    @Slot(object, object)
    def _paint(self, figure: Figure, painted: Future[QImage]) -> None:
        try:
            with Picture(figure) as picture:
                painted.set_result(picture.image())
        except Exception as error:  # raised again on the thread that asked
            painted.set_exception(error)


def headless_renderer() -> QtRenderer:
    """For the commands: needs no display. Use it on the thread that made it."""
    if QApplication.instance() is None:
        # Windows always has a desktop, and its offscreen platform finds no fonts.
        QApplication(["foldwise", "-platform", "windows" if os.name == "nt" else "offscreen"])
    return QtRenderer()
