"""Write files so that a failure damages nothing that was there before."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from foldwise_core.disk import flush_file, flush_folder, move
from foldwise_core.export.destinations import check_replaceable, explain_write_errors
from foldwise_core.export.drafts import REPLACED, draft_folder, files_in


@contextmanager
def staging_folder(folder: Path, stale: Collection[str] = ()) -> Iterator[Path]:
    """Yield an empty folder. Its files then move into `folder`: all of them, or none.

    The `stale` files are removed in the same step. Other files are never touched.
    """
    made = [path for path in (folder, *folder.parents) if not os.path.exists(path)]
    try:
        with explain_write_errors(folder):
            folder.mkdir(parents=True, exist_ok=True)
            with draft_folder(folder) as draft:
                (draft / "new").mkdir()
                yield draft / "new"
                _swap(draft / "new", draft / REPLACED, folder, stale)
    except BaseException:
        for path in made:
            with suppress(OSError):
                path.rmdir()
        raise


def write_file(path: Path, content: bytes) -> None:
    with staging_folder(path.parent) as new:
        (new / path.name).write_bytes(content)


def _swap(new: Path, old: Path, folder: Path, stale: Collection[str]) -> None:
    names = sorted({*files_in(new), *stale})
    for name in names:
        check_replaceable(folder / name)
    for name in files_in(new):
        flush_file(new / name)
    old.mkdir()
    moved: list[tuple[Path, Path]] = []
    try:
        for name in names:
            target = folder / name
            with explain_write_errors(target):
                for source, destination in ((target, old / name), (new / name, target)):
                    if os.path.lexists(source):
                        destination.parent.mkdir(exist_ok=True)
                        move(source, destination)
                        moved.append((source, destination))
    except BaseException:
        for source, destination in reversed(moved):
            with suppress(OSError):
                move(destination, source)
        raise
    finally:
        for subfolder in {(folder / name).parent for name in names} - {folder}:
            with suppress(OSError):  # it goes only if it is empty
                subfolder.rmdir()
    # Renamed first, since whatever stays under that name is put back.
    move(old, old.with_name("removed"))
    flush_folder(folder)
