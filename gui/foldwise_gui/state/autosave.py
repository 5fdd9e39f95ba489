"""The folders that hold open work. Only the holder of a folder's lock may change or discard it."""

from __future__ import annotations

import json
import shutil
import tempfile
import uuid
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QLockFile

from foldwise_core.disk import make_private_folder, replace_text
from foldwise_gui.state.paths import home

_UNSAVED = "unsaved.txt"  # present while the folder holds work that is in no file; names the work
_SAVED_AS = "saved_as.json"  # the project file that the work belongs to, and its revision


class WorkFolder:
    """A folder and its lock, which holds across processes. Get one from `new` or `take_over`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.error: OSError | None = None
        self._lock = QLockFile(f"{path}.lock")
        self._lock.setStaleLockTime(0)  # stale only when its process is gone
        self._owned = False

    @staticmethod
    def new() -> WorkFolder:
        """Where none can be made at home, a temporary folder serves, and `error` says why."""
        folder = WorkFolder(home() / "work" / uuid.uuid4().hex)
        try:
            folder._make()
        except OSError as error:
            folder.release()
            with suppress(OSError):
                folder = WorkFolder(Path(tempfile.mkdtemp(prefix="foldwise-")))
            folder.error = error
        folder._owned = True
        return folder

    @staticmethod
    def take_over(path: Path) -> WorkFolder | None:
        """An abandoned folder. None if a window has it open, or it has been discarded."""
        folder = WorkFolder(path)
        folder._owned = folder._lock.tryLock(0)
        if folder._owned and path.is_dir():
            return folder
        folder.release()
        return None

    @property
    def unsaved(self) -> str:
        try:
            return (self.path / _UNSAVED).read_bytes().decode(errors="replace") or "a project"
        except FileNotFoundError:
            return ""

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
        if self.error is None:
            self._make()  # again, in case another program has cleared it away
        if saved_as != self.saved_as:
            replace_text(self.path / _SAVED_AS, json.dumps(saved_as, default=str))
        if unsaved != self.unsaved:
            replace_text(self.path / _UNSAVED, unsaved)

    def release(self) -> None:
        """Leave the folder as it is, for any window to recover."""
        self._owned = False
        self._lock.unlock()

    def discard(self) -> None:
        if self._owned:
            with suppress(OSError):  # first, so that a half-removed folder is never offered
                self.mark("")
            shutil.rmtree(self.path, ignore_errors=True)
        self.release()

    def _make(self) -> None:
        """The lock comes first, or another window could sweep the new folder away."""
        make_private_folder(self.path.parent)
        if not Path(self._lock.fileName()).exists():
            self._lock.unlock()
            self._lock.tryLock(0)
        make_private_folder(self.path)


def explain_no_autosave(error: OSError) -> str:
    return (
        f"Foldwise cannot autosave, because it cannot write in {home()} "
        f"({error.strerror or error}). Your work stays open, but a crash would lose it, so save "
        "the project as you go."
    )


def find_abandoned() -> dict[Path, str]:
    """Folders with unsaved work and no living window, newest first. Sweeps away the others."""
    found = []
    for path in (home() / "work").glob("*/"):
        with suppress(OSError):  # nothing can be recovered from a folder that cannot be read
            if folder := WorkFolder.take_over(path):
                if title := folder.unsaved:
                    found.append((path.stat().st_mtime, path, title))
                    folder.release()
                else:
                    folder.discard()
    return {path: title for _, path, title in sorted(found, reverse=True)}
