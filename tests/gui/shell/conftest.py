import multiprocessing
import threading

import pytest
from made_up_files import customers, written
from PySide6.QtWidgets import QFileDialog
from window_user import User

from foldwise_core.api.running import Engine
from foldwise_gui.state import paths
from foldwise_gui.state.preferences import Preferences


@pytest.fixture
def warm_workers():
    """Start worker processes with the window, as the app does. It costs seconds for each test."""


@pytest.fixture
def start(qtbot, tmp_path, monkeypatch, request):
    """Opens a window. The test fails if a thread or a process outlives it."""
    if "warm_workers" not in request.fixturenames:
        monkeypatch.setattr(Engine, "warm", lambda engine: None)
    monkeypatch.setenv("FOLDWISE_HOME", str(tmp_path / "home"))
    monkeypatch.setattr(paths, "documents", lambda: tmp_path / "documents")
    Preferences().set("workers", 1)
    threads, processes = set(threading.enumerate()), set(multiprocessing.active_children())
    users = []

    def open_window():
        users.append(User(qtbot))
        return users[-1]

    yield open_window
    for user in users:
        if not user.left:
            user.leave()
    qtbot.waitUntil(lambda: set(threading.enumerate()) <= threads, timeout=20_000)
    assert set(multiprocessing.active_children()) <= processes


@pytest.fixture
def user(start):
    return start()


@pytest.fixture
def data_file(tmp_path):
    return written(customers(), tmp_path / "customers.csv")


@pytest.fixture
def answer_files(monkeypatch):
    """The system's file dialogs answer with the paths that are put in this list, in turn."""
    paths = []
    for name in ("getOpenFileName", "getSaveFileName"):
        monkeypatch.setattr(QFileDialog, name, lambda *_: (str(paths.pop(0)), ""))
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: ([str(paths.pop(0))], ""))
    return paths


@pytest.fixture
def reports(tmp_path):
    return tmp_path / "documents" / "Foldwise reports"
