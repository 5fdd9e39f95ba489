"""A working folder laid out like a project file.

Tables and runs are written once and never changed, so old runs cost no memory, saving is only
zipping, and after a crash the folder is the autosave.
"""

from __future__ import annotations

import hashlib
import json
import re
import shutil
import threading
import uuid
from collections.abc import Iterable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary, WeakValueDictionary

import cattrs
import numpy as np

from foldwise_core import __version__
from foldwise_core.analysis.previous_run import PreviousRun
from foldwise_core.data.combining.parts import Part
from foldwise_core.data.table import Table
from foldwise_core.disk import flush_file, flush_folder, make_private_folder, replace_text
from foldwise_core.external.results import results_from_predictions
from foldwise_core.project import stored_results, stored_tables
from foldwise_core.project.migrations import FORMAT_VERSION, migrate
from foldwise_core.project.project import Project, RunRecord, Setup
from foldwise_core.project.stored_paths import path_of, without_paths
from foldwise_core.recipe import Join, Recipe
from foldwise_core.results import Results
from foldwise_core.study.build import make_study
from foldwise_core.study.study import Data

MANIFEST = "project.json"
_TABLE_FILES = ("table.json", "values.parquet")


class ProjectStore:
    def __init__(self, folder: Path, data_folders: Iterable[Path] = ()) -> None:
        self.folder = folder
        self.data_folders = list(data_folders)  # where to look for the files that it was read from
        self.revisions: dict[Path, str] = {}  # of the project files that it has read or written
        self._unwritten: dict[str, Results] = {}
        self._lock = threading.RLock()
        self._keys: WeakKeyDictionary[Table, str] = WeakKeyDictionary()
        self._tables: WeakValueDictionary[str, Table] = WeakValueDictionary()
        self._earlier: dict[str, PreviousRun] = {}
        self._run_files: dict[str, list[Path]] = {}
        self._flushed: set[tuple[Path, int]] = set()

    def put_results(self, results: Results, key: str = "") -> str:
        """Results that cannot be written stay in memory, and `put_project` tries again."""
        key = key or uuid.uuid4().hex
        try:
            self._write_run(key, results)
        except OSError:
            self._unwritten[key] = results
        return key

    def holds(self, run: RunRecord) -> bool:
        """Whether the run's predictions are still there. Another program can clear a folder."""
        try:
            return run.key in self._unwritten or all(map(Path.exists, self._files_of_run(run.key)))
        except (OSError, ValueError):
            return False

    def results(self, run: RunRecord, whole: bool = True) -> Results:
        if (unwritten := self._unwritten.get(run.key)) is not None:
            return unwritten
        folder = self._folder_of("runs", run.key)
        about = _read_json(folder / "run.json")
        study = make_study(self._data(about["data"]), cattrs.structure(about["recipe"], Recipe))
        if study.recipe.given:  # reading the predictions settles the classes, rows and counts
            study = results_from_predictions(study).study
        results = stored_results.read_results(about, folder, study, whole)
        rechecks = (
            stored_results.read_recheck(each, folder / f"recheck_{i}", self._table(each["table"]))
            for i, each in enumerate(about.get("rechecks", ()) if whole else ())
        )
        results = replace(results, rechecks=tuple(rechecks))
        if whole and (listed := about.get("new_rows")):
            scored = stored_results.read_new_rows(listed, folder, self._table(listed["table"]))
            return replace(results, new_rows=scored)
        return results

    def earlier(self, run: RunRecord) -> PreviousRun:
        def read() -> Results | None:
            try:
                return self.results(run, whole=False)
            except FileNotFoundError:  # it is lost, or the work was closed meanwhile
                return None

        return self._earlier.setdefault(run.key, PreviousRun(read))

    def put_project(self, project: Project) -> None:
        setup = project.setup
        with self._lock:
            make_private_folder(self.folder)
            for key in self._unwritten.keys() & {run.key for run in project.runs}:
                self._write_run(key, self._unwritten[key])
                del self._unwritten[key]
            manifest = {
                "format": "foldwise-project",
                "version": FORMAT_VERSION,
                "written_by": __version__,
                "data": self._put_data(setup.data),
                "recipe": asdict(setup.recipe),
                "origin": setup.origin,
                "runs": [asdict(run) | {"lost": not self.holds(run)} for run in project.runs],
                "shown": project.shown,
            }
            self._flush(self._files_of(manifest))
            _write_json(without_paths(manifest), self.folder / MANIFEST)

    def copy_to(self, folder: Path, project: Project) -> ProjectStore:
        """A store in another folder that holds the project."""
        copy = ProjectStore(folder)
        for run in filter(self.holds, project.runs):
            copy._write_run(run.key, self.results(run))
        copy.put_project(project)
        return copy

    def project(self) -> Project:
        """The project in the folder. Its runs are brought up to the present format."""
        about = _read_json(self.folder / MANIFEST)
        kept = (run["key"] for run in about["runs"] if not run.get("lost"))
        paths = (self._folder_of("runs", key) / "run.json" for key in kept)
        runs = {path: _read_json(path) for path in paths if path.exists()}
        older = about["version"] < FORMAT_VERSION
        migrate(about, list(runs.values()))
        for path, content in (*runs.items(), (self.folder / MANIFEST, about)):
            if (stored := without_paths(content)) != content or older:
                _write_json(stored, path)
        data, origin = self._data(about["data"]), about["origin"]
        source = path_of(
            data.table if len(data.table.files) > 1 else data.first_table, about["source"]
        )
        setup = Setup(data, cattrs.structure(about["recipe"], Recipe), origin, source)
        records = cattrs.structure(about["runs"], tuple[RunRecord, ...])
        records = tuple(replace(r, source=source) if r.origin == origin else r for r in records)
        return Project(setup, records, about["shown"])

    def files(self) -> list[Path]:
        """The manifest and every file that it needs."""
        return [self.folder / MANIFEST, *self._files_of(_read_json(self.folder / MANIFEST))]

    def _files_of(self, manifest: dict[str, Any]) -> list[Path]:
        runs = (self._files_of_run(run["key"]) for run in manifest["runs"] if not run.get("lost"))
        return sorted(set(self._files_of_data(manifest["data"])).union(*runs))

    def _files_of_run(self, key: str) -> list[Path]:
        if key not in self._run_files:
            folder = self._folder_of("runs", key)
            about = _read_json(folder / "run.json")
            others = (about.get("new_rows", {}), *about.get("rechecks", ()))
            data = self._files_of_data(about["data"], *(each.get("table") for each in others))
            self._run_files[key] = [*data, *folder.glob("*.parquet"), folder / "run.json"]
        return self._run_files[key]

    def _files_of_data(self, data: dict[str, Any], *others: str | None) -> list[Path]:
        keys = [data["table"], data["test_table"], *(p["table"] for p in data.get("parts", ()))]
        folders = (self._folder_of("tables", key) for key in (*keys, *others) if key)
        return [folder / name for folder in folders for name in _TABLE_FILES]

    def _flush(self, files: list[Path]) -> None:
        """So that after a power cut the manifest names nothing that never reached the disk."""
        new = {(file, file.stat().st_mtime_ns) for file in files} - self._flushed
        for file, _ in new:
            flush_file(file)
        for folder in {folder for file, _ in new for folder in file.parents[:2]}:
            flush_folder(folder)
        self._flushed |= new

    def _folder_of(self, kind: str, key: str) -> Path:
        if not re.fullmatch(r"[0-9a-f]{32}", key):  # keys come from the user's file
            raise ValueError(f"{key!r} is not a key")
        return self.folder / kind / key

    def _write_run(self, key: str, results: Results) -> None:
        folder = self._folder_of("runs", key)
        make_private_folder(self.folder)
        folder.mkdir(parents=True, exist_ok=True)
        self._run_files.pop(key, None)
        try:
            about = stored_results.write_results(results, folder)
            about |= {"data": self._put_data(results.study.data), "recipe": asdict(results.recipe)}
            if scored := results.new_rows:
                about["new_rows"] = stored_results.write_new_rows(scored, folder)
                about["new_rows"]["table"] = self._put_table(scored.table)
            about["rechecks"] = [
                stored_results.write_recheck(later, folder / f"recheck_{i}")
                | {"table": self._put_table(later.table)}
                for i, later in enumerate(results.rechecks)
            ]
            _write_json(without_paths(about), folder / "run.json")
            self._files_of_run(key)  # listed while it is whole
        except OSError:
            shutil.rmtree(folder, ignore_errors=True)
            raise

    def _put_data(self, data: Data) -> dict[str, Any]:
        return {
            "table": self._put_table(data.table),
            "test_table": None if data.test_table is None else self._put_table(data.test_table),
            "sealed": data.sealed.tolist(),
            "parts": [
                {"table": self._put_table(part.table), "join": part.join and asdict(part.join)}
                for part in data.parts
            ],
        }

    def _data(self, about: dict[str, Any]) -> Data:
        parts = tuple(
            Part(
                table=(table := self._table(part["table"])),
                path=path_of(table, part["path"]),
                join=part["join"] and cattrs.structure(part["join"], Join),
            )
            for part in about.get("parts", ())
        )
        sealed = np.array(about["sealed"], dtype=np.int64)
        data = Data(self._table(about["table"]), sealed=sealed, parts=parts)
        test_key = about["test_table"]
        return replace(data, test_table=self._table(test_key)) if test_key else data

    def _put_table(self, table: Table) -> str:
        with self._lock:
            if table not in self._keys:
                named = f"{table.fingerprint}{stored_tables.description(table)}"
                key = hashlib.sha256(named.encode()).hexdigest()[:32]
                self._keys[table], self._tables[key] = key, table
            folder = self._folder_of("tables", self._keys[table])
            if not all((folder / name).exists() for name in _TABLE_FILES):
                folder.mkdir(parents=True, exist_ok=True)
                (folder / "table.json").unlink(missing_ok=True)  # it says that the values are whole
                stored_tables.write_values(table, folder / "values.parquet")
                _write_json(stored_tables.description(table), folder / "table.json")
            return self._keys[table]

    def _table(self, key: str) -> Table:
        with self._lock:
            table = self._tables.get(key)
            if table is None:
                folder = self._folder_of("tables", key)
                about = _read_json(folder / "table.json")
                table = stored_tables.read_table(about, folder / "values.parquet")
                files = tuple(file.found_in(self.data_folders) for file in table.files)
                table = replace(table, files=files)
                self._keys[table], self._tables[key] = key, table
            return table


def _write_json(content: dict[str, Any], path: Path) -> None:
    replace_text(path, json.dumps(content, default=np.generic.item))


def _read_json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))
