"""Put files in place so that a power cut or a virus scanner does no harm."""

from __future__ import annotations

import os
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

_HELD = (5, 32, 33)  # Windows' codes for a file, or a folder's file, that another program holds
_PAUSES = (0.02, 0.05, 0.1, 0.2, 0.4, 0.8, 1.5)  # seconds


def retry_while_held(step: Callable[[], object]) -> None:
    """On Windows, a scanner or an indexer holds each new file for a moment."""
    for pause in _PAUSES:
        try:
            step()
            return
        except OSError as error:
            if getattr(error, "winerror", None) not in _HELD:
                raise
        time.sleep(pause)
    step()


def move(source: Path, target: Path) -> None:
    """Rename on one disk, in place of any file of that name."""
    retry_while_held(lambda: os.replace(source, target))


def flush_file(path: Path) -> None:
    """Wait until the content is on the disk."""
    with path.open("rb+") as file:
        os.fsync(file.fileno())


def flush_folder(folder: Path) -> None:
    """Wait until its list of names is on the disk. Windows and some drives cannot be asked."""
    with suppress(OSError):
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)


def replace_text(path: Path, text: str) -> None:
    """Whenever the computer stops, the file holds the old text or the new."""
    draft = path.with_suffix(".draft")
    draft.write_text(text, encoding="utf-8")
    flush_file(draft)
    move(draft, path)
    flush_folder(path.parent)


def make_private_folder(folder: Path) -> None:
    """Make a folder, if need be, that only its owner can enter."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with suppress(OSError):  # some disks have no permissions
        folder.chmod(0o700)
