"""The folders that hold open work, and finding those that a crash left behind."""

from __future__ import annotations

import json
import shutil
import tempfile
import uuid
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QLockFile

from foldwise_gui.state.paths import home

_UNSAVED = "unsaved.txt"  # present while the folder holds work that is in no file; names the work
_SAVED_AS = "saved_as.json"  # the project file that the work belongs to, and its revision


class WorkFolder:
    """Locked while in use, so that another window does not take it for abandoned.

    Where none can be made, a temporary folder serves, and `error` says why.
    """

    def __init__(self, path: Path | None = None) -> None:
        self.path = path or home() / "work" / uuid.uuid4().hex
        self.error: OSError | None = None
        try:
            self.path.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            self.error = error
            with suppress(OSError):
                self.path = Path(tempfile.mkdtemp(prefix="foldwise-"))
        self._lock = QLockFile(f"{self.path}.lock")
        self._lock.setStaleLockTime(0)  # stale only when its process is gone
        self.held = self._lock.tryLock(0)

    @property
    def unsaved(self) -> str:
        marker = self.path / _UNSAVED
        return marker.read_text(encoding="utf-8") if marker.exists() else ""

    @property
    def saved_as(self) -> tuple[Path, str] | None:
        try:
            name, revision = json.loads((self.path / _SAVED_AS).read_text(encoding="utf-8"))
            return Path(name), revision
        except (OSError, ValueError, TypeError):
            return None

    def mark(self, unsaved: str, saved_as: tuple[Path, str] | None = None) -> None:
        if not unsaved:
            (self.path / _UNSAVED).unlink(missing_ok=True)
            return
        if saved_as != self.saved_as:
            (self.path / _SAVED_AS).write_text(json.dumps(saved_as, default=str), encoding="utf-8")
        if unsaved != self.unsaved:
            (self.path / _UNSAVED).write_text(unsaved, encoding="utf-8")

    def release(self) -> None:
        self._lock.unlock()

    def discard(self) -> None:
        shutil.rmtree(self.path, ignore_errors=True)
        self.release()


def explain_no_autosave(error: OSError) -> str:
    return (
        f"Foldwise cannot autosave, because it cannot write in {home()} "
        f"({error.strerror or error}). Your work stays open, but a crash would lose it, so save "
        "the project as you go."
    )


def find_abandoned() -> dict[Path, str]:
    """Folders with unsaved work and no living window, newest first. Sweeps away the others."""
    found = {}
    with suppress(OSError):  # nothing can be recovered from a folder that cannot be read
        paths = [path for path in (home() / "work").glob("*") if path.is_dir()]
        for path in sorted(paths, key=lambda path: -path.stat().st_mtime):
            folder = WorkFolder(path)
            if folder.held and folder.unsaved:
                found[path] = folder.unsaved
                folder.release()
            elif folder.held:
                folder.discard()
    return found
