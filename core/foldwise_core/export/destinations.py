"""Whether a file or folder may be written, and if not, why not."""

from __future__ import annotations

import errno
import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from foldwise_core.data.source_file import SourceFile
from foldwise_core.disk import retry_while_held
from foldwise_core.errors import UserError
from foldwise_core.export.drafts import draft_folder
from foldwise_core.study.study import Data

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


def check_writable_file(path: Path, inputs: Iterable[SourceFile]) -> None:
    """Refuse a file that is an input, or could not be written. Its folder need not exist yet."""
    check_not_input(path, inputs)
    with explain_write_errors(path), draft_folder(_nearest_existing(path.parent)):
        check_replaceable(path)


def check_not_input(path: Path, inputs: Iterable[SourceFile], exported: bool = False) -> None:
    """Refuse to replace or delete a file that the work was read from, however its path is spelled.

    An input whose place is not known is told by its content or its name. The name says nothing of a
    file that was `exported`, since every export has the same names.
    """
    real = Path(os.path.realpath(path))
    if not os.path.isfile(real):
        return
    for file in inputs:
        placed = os.path.exists(file.path)
        with suppress(OSError):
            if placed and real.samefile(file.path):
                raise _input_refusal(path, "this work was read from it", exported)
        if not (placed and exported) and file.has_content_of(real):
            raise _input_refusal(path, "it holds the data that this work was read from", exported)
        names = (path.name.casefold(), real.name.casefold())
        if not (placed or exported) and file.name.casefold() in names:
            raise _input_refusal(path, "this work was read from a file of that name", exported)


def files_of(data: Data) -> list[SourceFile]:
    """Every file that the data was read from. Older projects know only their names."""
    tables = (data.table, data.test_table, *(part.table for part in data.parts))
    found = [SourceFile(Path(part.path).name, path=part.path) for part in data.parts if part.path]
    for table in tables:
        if table is not None:
            found += table.files or [SourceFile(table.name)]
    return found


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
        # This changes nothing, but Windows refuses it for an open file.
        retry_while_held(lambda: os.rename(path, path))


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


def _input_refusal(path: Path, reason: str, exported: bool) -> UserError:
    return UserError(
        f"Foldwise will not replace {path}, because {reason}. "
        f"Choose another {'folder' if exported else 'name'}. Nothing was changed."
    )


def _nearest_existing(folder: Path) -> Path:
    return next((path for path in (folder, *folder.parents) if os.path.exists(path)), folder)
