"""The folders that hold open work, and finding those that a crash left behind."""

from __future__ import annotations

import shutil
import uuid
from pathlib import Path

from PySide6.QtCore import QLockFile

from foldwise_gui.state.paths import home

_UNSAVED = "unsaved.txt"  # present while the folder holds work that is in no file; names the work


class WorkFolder:
    """Locked while in use, so that another window does not take it for abandoned."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = path or home() / "work" / uuid.uuid4().hex
        self.path.mkdir(parents=True, exist_ok=True)
        self._lock = QLockFile(f"{self.path}.lock")
        self._lock.setStaleLockTime(0)  # stale only when its process is gone
        self.held = self._lock.tryLock(0)

    @property
    def unsaved(self) -> str:
        marker = self.path / _UNSAVED
        return marker.read_text(encoding="utf-8") if marker.exists() else ""

    def mark(self, unsaved: str) -> None:
        if not unsaved:
            (self.path / _UNSAVED).unlink(missing_ok=True)
        elif unsaved != self.unsaved:
            (self.path / _UNSAVED).write_text(unsaved, encoding="utf-8")

    def release(self) -> None:
        self._lock.unlock()

    def discard(self) -> None:
        shutil.rmtree(self.path, ignore_errors=True)
        self.release()


def find_abandoned() -> dict[Path, str]:
    """Folders with unsaved work and no living window, newest first. Sweeps away the others."""
    found = {}
    paths = [path for path in (home() / "work").glob("*") if path.is_dir()]
    for path in sorted(paths, key=lambda path: -path.stat().st_mtime):
        folder = WorkFolder(path)
        if folder.held and folder.unsaved:
            found[path] = folder.unsaved
            folder.release()
        elif folder.held:
            folder.discard()
    return found
