"""Write files so that a failure damages nothing that was there before."""

from __future__ import annotations

import errno
import os
import shutil
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from foldwise_core.errors import UserError

_FULL = "The disk is full. Free some space, or choose another place."
_LOCKED = "It is open in another program or is read-only. Close it there, or choose another place."
_IN_THE_WAY = "A file has the name of that folder. Choose another name."
_REMEDIES: dict[int | None, str] = {
    errno.ENOSPC: _FULL,
    errno.EDQUOT: _FULL,
    errno.EACCES: _LOCKED,
    errno.EPERM: _LOCKED,
    errno.EBUSY: _LOCKED,
    errno.EROFS: "The disk is read-only. Choose another place.",
    errno.EEXIST: _IN_THE_WAY,
    errno.ENOTDIR: _IN_THE_WAY,
    errno.EISDIR: "A folder has that name. Rename it, or choose another place.",
}


@contextmanager
def staging_folder(folder: Path, stale: Collection[str] = ()) -> Iterator[Path]:
    """Yield an empty folder. Its files then move into `folder`: all of them, or none.

    The `stale` files are removed in the same step. Other files are never touched.
    """
    made = [path for path in (folder, *folder.parents) if not os.path.exists(path)]
    try:
        with _refusing(folder):
            folder.mkdir(parents=True, exist_ok=True)
            # Inside the folder, so that each move is a rename on one disk.
            work = Path(tempfile.mkdtemp(prefix=".foldwise-", dir=folder))
            try:
                (work / "new").mkdir()
                yield work / "new"
                _swap(work, folder, stale)
            finally:
                shutil.rmtree(work / "new", ignore_errors=True)
                # These stay only if an earlier file could not be put back.
                for path in (work / "old", work):
                    with suppress(OSError):
                        path.rmdir()
    except BaseException:
        for path in made:
            with suppress(OSError):
                path.rmdir()
        raise


def write_file(path: Path, content: bytes) -> None:
    with staging_folder(path.parent) as new:
        (new / path.name).write_bytes(content)


def _swap(work: Path, folder: Path, stale: Collection[str]) -> None:
    new, old = work / "new", work / "old"
    old.mkdir()
    moved: list[tuple[Path, Path]] = []
    try:
        for name in sorted({*os.listdir(new), *stale}):
            target = folder / name
            with _refusing(target):
                if target.is_dir():
                    raise IsADirectoryError(errno.EISDIR, "")
                for source, destination in ((target, old / name), (new / name, target)):
                    if os.path.lexists(source):
                        os.replace(source, destination)
                        moved.append((source, destination))
    except BaseException:
        for source, destination in reversed(moved):
            with suppress(OSError):
                os.replace(destination, source)
        raise
    shutil.rmtree(old, ignore_errors=True)


@contextmanager
def _refusing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        remedy = _REMEDIES.get(error.errno, f"{error.strerror or error}. Choose another place.")
        raise UserError(
            f"Could not write to {path}. {remedy} Nothing there was changed."
        ) from error
