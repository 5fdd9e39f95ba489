"""The .foldwise file: a project store in a zip."""

from __future__ import annotations

import errno
import hashlib
import json
import os
import shutil
import zipfile
import zlib
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import cattrs

from foldwise_core.disk import flush_file, flush_folder, make_private_folder, move
from foldwise_core.errors import UserError
from foldwise_core.export.destinations import check_replaceable, explain_write_errors
from foldwise_core.export.drafts import draft_folder, write_lock
from foldwise_core.project.migrations import FORMAT_VERSION
from foldwise_core.project.project import Project
from foldwise_core.project.store import MANIFEST, ProjectStore

SUFFIX = ".foldwise"
_CANNOT_WRITE = (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EACCES, errno.EPERM)
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, RuntimeError),  # the last is a password or method
    *(ValueError, LookupError, TypeError, AttributeError, cattrs.BaseValidationError),
)


class ProjectChanged(UserError):
    """The project file was saved from elsewhere since this store last read or wrote it."""


def save_project(
    project: Project, store: ProjectStore, path: Path, overwrite: bool = False
) -> None:
    """The file at `path` is at every moment the old project or the new one, whole.

    Raises ProjectChanged rather than lose what another has saved, unless told to `overwrite`.
    """
    target = Path(os.path.realpath(path))  # so that a link stays a link
    with explain_write_errors(path), draft_folder(target.parent) as draft:
        check_replaceable(target)
        _restore_runs(project, store, draft / "saved")
        try:
            store.put_project(project)
            source = store
        except OSError:  # the store's disk has failed, and the project's may be sound
            source = store.copy_to(draft / "store", project)
        packed = draft / "project"
        _pack(source, packed)
        revision = _revision(packed)
        with write_lock(target):
            if target.exists():
                known = store.revisions.get(target)
                if known is not None and not overwrite and known != _revision(target):
                    raise ProjectChanged(
                        f"{path.name} has been changed by another window or person since you "
                        "opened or saved it. Save your work under another name, to keep both."
                    )
                check_replaceable(target)
                with suppress(OSError):  # some disks have no permissions to copy
                    shutil.copymode(target, packed)
            move(packed, target)
        flush_folder(target.parent)
    store.revisions[target] = revision


def open_project(path: Path, store: ProjectStore) -> Project:
    """Unpack into the store. The file is only ever read."""
    store.data_folders.insert(0, path.absolute().parent)
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = archive.read(MANIFEST)
            _check_version(path, json.loads(manifest))
            _unpack(archive, path.name, store.folder)
        for file in store.files():
            file.stat()
        project = store.project()
        if project.shown_run:
            store.results(project.shown_run)
    except _DAMAGE as error:
        raise UserError(
            f"{path.name} is damaged, or is not a Foldwise project. It was left as it is. "
            "Open another copy of it, or start again from the data."
        ) from error
    except OSError as error:
        cause = "there is no such file"
        if isinstance(error, PermissionError):
            cause = "you may not read it"
        elif error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise _cannot_unpack(path.name, store.folder, error) from error
        elif path.is_file():
            cause = "a part of it is missing or damaged"
        raise UserError(f"{path.name} could not be opened: {cause}. Try another copy.") from error
    store.revisions[Path(os.path.realpath(path))] = hashlib.sha256(manifest).hexdigest()
    return project


def recover_project(store: ProjectStore) -> Project:
    """The project that a crash left in the store."""
    try:
        project = store.project()
        if run := project.shown_run:
            if not store.holds(run):
                return replace(project, shown=None)
            store.results(run)
    except (*_DAMAGE, OSError) as error:
        raise UserError(
            "This work cannot be recovered, because its autosave is damaged. Open your last saved "
            f"project, or start again from the data. What is left of it is in {store.folder}."
        ) from error
    return project


def _restore_runs(project: Project, store: ProjectStore, scratch: Path) -> None:
    """Runs that have gone from the store come back from the project files that it knows."""
    for path in list(store.revisions):
        if lost := [run for run in project.runs if not store.holds(run)]:
            saved = ProjectStore(scratch)
            with suppress(UserError):
                open_project(path, saved)
                for run in filter(saved.holds, lost):
                    store.put_results(saved.results(run), run.key)


def _pack(store: ProjectStore, path: Path) -> None:
    with zipfile.ZipFile(path, "w", strict_timestamps=False) as archive:
        for member in store.files():
            packing = zipfile.ZIP_DEFLATED if member.suffix == ".json" else zipfile.ZIP_STORED
            archive.write(member, member.relative_to(store.folder).as_posix(), packing)
    flush_file(path)


def _unpack(archive: zipfile.ZipFile, name: str, folder: Path) -> None:
    """A folder that cannot be written is not blamed on the project."""
    try:
        make_private_folder(folder)
        needed = sum(member.file_size for member in archive.infolist())
        if needed > shutil.disk_usage(folder).free:
            raise UserError(
                f"{name} unpacks to {needed / 1e6:,.1f} MB, which is more than this computer has "
                "free. Free some space, and open it again."
            )
        archive.extractall(folder)
    except OSError as error:
        if os.path.isdir(folder) and error.errno not in _CANNOT_WRITE:
            raise
        raise _cannot_unpack(name, folder, error) from error


def _cannot_unpack(name: str, folder: Path, error: OSError) -> UserError:
    return UserError(
        f"{name} could not be opened, because Foldwise cannot write in {folder.parent} "
        f"({error.strerror}). The project was left as it is. Make that folder writable, or "
        "free some space there."
    )


def _revision(path: Path) -> str:
    """A digest of the manifest, which names every table and run. File times are not reliable."""
    try:
        with zipfile.ZipFile(path) as archive:
            return hashlib.sha256(archive.read(MANIFEST)).hexdigest()
    except _DAMAGE:
        return ""


def _check_version(path: Path, manifest: dict[str, object]) -> None:
    version = manifest["version"]
    if manifest["format"] != "foldwise-project" or not isinstance(version, int):
        raise ValueError("not a project")
    if version > FORMAT_VERSION:
        raise UserError(
            f"{path.name} was saved by a newer Foldwise ({manifest.get('written_by')}, project "
            f"format {version}). It was left as it is. Update Foldwise to open it."
        )
