"""Hidden folders in which files are written before they take their place."""

from __future__ import annotations

import os
import platform
import re
import shutil
import time
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from foldwise_core.disk import move

REPLACED = "old"  # a draft's subfolder for the files that it is replacing
_COMPUTER = f"{zlib.crc32(platform.node().encode()):08x}"
# A draft, a lock, or the draft of a save by the first release.
_NAME = re.compile(
    r"\.foldwise-(?P<computer>[0-9a-f]{8})-(?P<pid>\d{1,9})-[0-9a-f]{8}"
    r"|\.foldwise-lock-[0-9a-f]{8}|\..+\.foldwise\.saving"
)
_DAY = 24 * 3600
_LOCK_SECONDS = 5.0


@contextmanager
def draft_folder(parent: Path) -> Iterator[Path]:
    """An empty folder inside `parent`, so that moving a file out of it is a rename on one disk."""
    remove_abandoned(parent)
    # Not tempfile.mkdtemp. Its folder is private, and on Windows so is every file made in it.
    # There it also takes "access denied" for a name clash, and retries almost for ever.
    draft = parent / f".foldwise-{_COMPUTER}-{os.getpid()}-{uuid.uuid4().hex[:8]}"
    draft.mkdir()
    try:
        yield draft
    finally:
        _remove(draft)


def remove_abandoned(folder: Path) -> None:
    """Remove the drafts that killed saves and exports left in a folder."""
    with suppress(OSError):
        for name in os.listdir(folder):
            if _is_abandoned(folder / name):
                _remove(folder / name)


def files_in(folder: Path) -> list[str]:
    """Its files and those of its subfolders, as paths from it."""
    found = (file for file in folder.rglob("*") if file.is_symlink() or not file.is_dir())
    return [file.relative_to(folder).as_posix() for file in found]


def is_unused(folder: Path) -> bool:
    """Whether a folder is absent, or holds only what a killed export left."""
    if not os.path.exists(folder):
        return True
    try:
        contents = list(folder.iterdir())
        moved_aside = any(file for path in contents for file in (path / REPLACED).glob("*"))
        return bool(contents) and all(map(_is_abandoned, contents)) and not moved_aside
    except OSError:
        return False


@contextmanager
def write_lock(path: Path) -> Iterator[None]:
    """Keep other writers from a file for a moment. A lock that a killed one left is taken over."""
    lock = path.with_name(f".foldwise-lock-{zlib.crc32(path.name.encode()):08x}")
    deadline = time.monotonic() + _LOCK_SECONDS
    while time.monotonic() < deadline:
        with suppress(FileExistsError, PermissionError):  # the second, as Windows removes it
            lock.mkdir()
            break
        time.sleep(0.02)
    try:
        yield
    finally:
        with suppress(OSError):
            lock.rmdir()


def _is_abandoned(path: Path) -> bool:
    """Another computer's draft on a shared drive is given a day."""
    name = _NAME.fullmatch(path.name)
    if name is None or path.is_symlink():
        return False
    if name["computer"] == _COMPUTER and not psutil.pid_exists(int(name["pid"])):
        return True
    return time.time() - path.stat().st_mtime > _DAY


def _remove(draft: Path) -> None:
    """A replaced file whose successor never came is put back. If that fails, the draft stays."""
    with suppress(OSError):
        for name in files_in(draft / REPLACED):
            if not os.path.lexists(target := draft.parent / name):
                target.parent.mkdir(exist_ok=True)
                move(draft / REPLACED / name, target)
        if draft.is_file():
            draft.unlink()
        shutil.rmtree(draft, ignore_errors=True)
