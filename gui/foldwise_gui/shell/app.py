"""Start Qt, show the window, and catch what nothing else caught."""

from __future__ import annotations

import ctypes
import gc
import logging
import os
import sys
import traceback
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from foldwise_core import __version__
from foldwise_gui.dialogs.messages import show_bug
from foldwise_gui.shell.window import FileOpener, Window
from foldwise_gui.state.paths import log_file


def show_window(path: Path | None) -> int:
    if problem := _display_problem():
        print(f"foldwise: {problem}", file=sys.stderr)
        return 2
    app = start_qt()
    window = Window()
    if sys.platform == "darwin":
        app.installEventFilter(FileOpener(window))
    window.show()
    if path is not None:
        window.open_path(path)
    return app.exec()


def start_qt() -> QApplication:
    app = QApplication(sys.argv[:1])
    app.setApplicationName("Foldwise")
    app.setApplicationVersion(__version__)
    app.setDesktopFileName("foldwise")
    handler: logging.Handler = logging.StreamHandler()
    with suppress(OSError):  # the autosave tells of a folder that cannot be written
        handler = RotatingFileHandler(log_file(), maxBytes=10**6, backupCount=1, encoding="utf-8")
    logging.basicConfig(handlers=[handler], format="%(asctime)s %(name)s %(message)s")
    logging.captureWarnings(True)
    sys.excepthook = report_bug
    # Painting calls into Python hundreds of times, and each call waits its turn behind any busy
    # thread; at the default of 5 ms a turn, the window stutters.
    sys.setswitchinterval(0.0002)
    # The collector could free a Qt item on whichever thread set it off, so only this one runs it.
    gc.disable()
    collector = QTimer(app, interval=500)
    collector.timeout.connect(_collect)
    QTimer.singleShot(5_000, collector.start)  # loading the libraries makes no garbage
    return app


def report_bug(
    kind: type[BaseException], error: BaseException, trace: TracebackType | None
) -> None:
    details = "".join(traceback.format_exception(kind, error, trace))
    logging.getLogger("foldwise").error("Unexpected error\n%s", details)
    show_bug(f"Foldwise {__version__} on {sys.platform}\n\n{details}", log_file())


def _collect() -> None:
    young, middle, old = gc.get_count()
    if young > 700:
        gc.collect(2 if old >= 3 else 1 if middle >= 3 else 0)


def _display_problem() -> str:
    if sys.platform != "linux" or os.environ.get("QT_QPA_PLATFORM", "xcb") != "xcb":
        return ""
    if os.environ.get("WAYLAND_DISPLAY"):
        return ""
    if not os.environ.get("DISPLAY"):
        return "there is no display to open the window on. See foldwise --help for the commands."
    try:
        ctypes.CDLL("libxcb-cursor.so.0")
    except OSError:
        return (
            "the window needs a system library. Install libxcb-cursor0 (Debian, Ubuntu) or "
            "xcb-util-cursor (Fedora, Arch), and start Foldwise again."
        )
    return ""
