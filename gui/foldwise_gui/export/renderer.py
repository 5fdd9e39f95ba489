"""Draws the export's pictures and its PDF with Qt."""

from __future__ import annotations

import os
from collections.abc import Callable, Generator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QObject, Signal, Slot
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

from foldwise_core.api.exporting import Document
from foldwise_core.errors import Cancelled
from foldwise_core.figure import Figure
from foldwise_gui.export.pages import pdf_steps
from foldwise_gui.export.picture import LOW_PLOT, Picture, png_bytes

T = TypeVar("T")


class QtRenderer(QObject):
    """Make it on the GUI thread, and use it from any.

    All painting and text layout is handed to the GUI thread, which must be running its events.
    Before that thread waits for an export to end, it must call `close`.
    """

    _asked = Signal(object, object)

    def __init__(self) -> None:
        super().__init__()
        self._closed: Future[None] = Future()
        self._steps: Generator[bytes | None] | None = None
        self._asked.connect(self._perform)
        if app := QApplication.instance():
            app.aboutToQuit.connect(self.close)

    def png(self, figure: Figure, low: bool = False) -> bytes:
        return png_bytes(self._on_gui_thread(partial(_image, figure, low)))

    def pdf(self, document: Document) -> bytes:
        self._steps = pdf_steps(document)
        while (made := self._on_gui_thread(self._steps.__next__)) is None:
            pass
        return made

    def _on_gui_thread(self, work: Callable[[], T]) -> T:
        done: Future[T] = Future()
        self._asked.emit(work, done)
        wait([done, self._closed], return_when=FIRST_COMPLETED)  # type: ignore[arg-type]
        if not done.done():
            raise Cancelled
        return done.result()

    @Slot()
    def close(self) -> None:
        """Cancel any export that waits, or comes to wait, for the GUI thread."""
        if not self._closed.done():
            self._closed.set_result(None)
        if self._steps is not None:
            self._steps.close()

    @Slot(object, object)
    def _perform(self, work: Callable[[], T], done: Future[T]) -> None:
        if self._closed.done():
            return
        try:
            done.set_result(work())
        except Exception as error:  # raised again on the thread that asked
            done.set_exception(error)


def _image(figure: Figure, low: bool) -> QImage:
    with Picture(figure) as picture:
        return picture.image(picture.low_size(LOW_PLOT.height()) if low else None)


def headless_renderer() -> QtRenderer:
    """For the commands: needs no display. Use it on the thread that made it."""
    if QApplication.instance() is None:
        # Windows always has a desktop, and its offscreen platform finds no fonts.
        QApplication(["foldwise", "-platform", "windows" if os.name == "nt" else "offscreen"])
    return QtRenderer()
