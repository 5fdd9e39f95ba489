"""The .foldwise file: a project store in a zip."""

from __future__ import annotations

import json
import os
import shutil
import zipfile
import zlib
from pathlib import Path

import cattrs

from foldwise_core.errors import UserError
from foldwise_core.project.migrations import FORMAT_VERSION
from foldwise_core.project.project import Project
from foldwise_core.project.store import MANIFEST, ProjectStore

SUFFIX = ".foldwise"
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, RuntimeError),  # the last is a password or method
    *(ValueError, LookupError, TypeError, AttributeError, cattrs.BaseValidationError),
)


def save_project(project: Project, store: ProjectStore, path: Path) -> None:
    """The file at `path` is at every moment the old project or the new one, whole."""
    draft = path.with_name(f".{path.name}.saving")
    try:
        store.put_project(project)
        with draft.open("wb") as file:
            with zipfile.ZipFile(file, "w", strict_timestamps=False) as archive:
                for member in store.files():
                    packing = (
                        zipfile.ZIP_DEFLATED if member.suffix == ".json" else zipfile.ZIP_STORED
                    )
                    archive.write(member, member.relative_to(store.folder).as_posix(), packing)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        if draft.exists():
            draft.unlink()
        raise UserError(
            f"{path.name} could not be saved: {error.strerror or error}. Any earlier version is "
            "unchanged. Free some space, or save to another folder."
        ) from error


def open_project(path: Path, store: ProjectStore) -> Project:
    """Unpack into the store. The file is only ever read."""
    try:
        with zipfile.ZipFile(path) as archive:
            _check_version(path, json.loads(archive.read(MANIFEST)))
            store.folder.mkdir(parents=True, exist_ok=True)
            needed = sum(member.file_size for member in archive.infolist())
            if needed > shutil.disk_usage(store.folder).free:
                raise UserError(
                    f"{path.name} unpacks to {needed / 1e9:,.1f} GB, which is more than this "
                    "computer has free. Free some space, and open it again."
                )
            archive.extractall(store.folder)
        store.files()
        project = store.project()
        if project.shown_run:
            store.results(project.shown_run)
    except _DAMAGE as error:
        raise UserError(
            f"{path.name} is damaged, or is not a Foldwise project. It was left as it is. "
            "Open another copy of it, or start again from the data."
        ) from error
    except OSError as error:
        cause = "a part of it is missing or damaged" if path.is_file() else "there is no such file"
        if isinstance(error, PermissionError):
            cause = "you may not read it"
        raise UserError(f"{path.name} could not be opened: {cause}. Try another copy.") from error
    return project


def _check_version(path: Path, manifest: dict[str, object]) -> None:
    version = manifest["version"]
    if manifest["format"] != "foldwise-project" or not isinstance(version, int):
        raise ValueError("not a project")
    if version > FORMAT_VERSION:
        raise UserError(
            f"{path.name} was saved by a newer Foldwise ({manifest.get('written_by')}, project "
            f"format {version}). It was left as it is. Update Foldwise to open it."
        )
