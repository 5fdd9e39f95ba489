"""Whether a file or folder can be written, and if not, why not."""

from __future__ import annotations

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from foldwise_core.errors import UserError
from foldwise_core.export.drafts import draft_folder

_SHARING_VIOLATIONS = (32, 33)  # Windows' codes for a file that another program holds
_OPEN = "It is open in Excel or another program. Close it there, and try again."
_READ_ONLY = "It is read-only. Choose another name."
_FULL = "The disk is full. Free some space, or choose another place."
_FORBIDDEN = "You do not have permission to write there. Choose another place."
_IN_THE_WAY = "A file has the name of that folder. Choose another name."
_REMEDIES: dict[int | None, str] = {
    errno.ENOSPC: _FULL,
    errno.EDQUOT: _FULL,
    errno.EACCES: _FORBIDDEN,
    errno.EPERM: _FORBIDDEN,
    errno.EBUSY: _OPEN,
    errno.EROFS: "The disk is read-only. Choose another place.",
    errno.EEXIST: _IN_THE_WAY,
    errno.ENOTDIR: _IN_THE_WAY,
    errno.ENOENT: "Its folder is not there. Choose another place.",
    errno.EISDIR: "A folder has that name. Rename it, or choose another place.",
}


def check_writable_folder(folder: Path) -> None:
    """Refuse a folder in which no file could be made. It need not exist yet."""
    with explain_write_errors(folder), draft_folder(_nearest_existing(folder)):
        pass


def check_writable_file(path: Path) -> None:
    """Refuse a file that could not be made or replaced. Its folder need not exist yet."""
    with explain_write_errors(path), draft_folder(_nearest_existing(path.parent)):
        check_replaceable(path)


def check_replaceable(path: Path) -> None:
    """Refuse a file that is read-only, which a rename would not notice, or open elsewhere."""
    with explain_write_errors(path):
        if path.is_dir():
            raise IsADirectoryError(errno.EISDIR, "")
        if not path.exists():
            return
        writable = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH
        if not (path.stat().st_mode & writable and os.access(path, os.W_OK)):
            raise _refusal(path, _READ_ONLY)
        os.rename(path, path)  # changes nothing, but Windows refuses it for an open file


@contextmanager
def explain_write_errors(path: Path) -> Iterator[None]:
    """Turn a failure to write into a UserError with its cause and remedy."""
    try:
        yield
    except OSError as error:
        if getattr(error, "winerror", None) in _SHARING_VIOLATIONS:
            raise _refusal(path, _OPEN) from error
        otherwise = f"{error.strerror or error}. Choose another place."
        raise _refusal(path, _REMEDIES.get(error.errno, otherwise)) from error


def _refusal(path: Path, remedy: str) -> UserError:
    return UserError(f"Could not write to {path}. {remedy} Nothing there was changed.")


def _nearest_existing(folder: Path) -> Path:
    return next((path for path in (folder, *folder.parents) if os.path.exists(path)), folder)
