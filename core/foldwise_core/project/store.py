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
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary, WeakValueDictionary

import cattrs
import numpy as np

from foldwise_core import __version__
from foldwise_core.analysis.previous_run import PreviousRun
from foldwise_core.data.parts import Part
from foldwise_core.data.table import Table
from foldwise_core.errors import Cancelled
from foldwise_core.external.results import results_from_predictions
from foldwise_core.project import stored_results, stored_tables
from foldwise_core.project.migrations import FORMAT_VERSION, migrate
from foldwise_core.project.project import Project, RunRecord, Setup
from foldwise_core.recipe import Join, Recipe
from foldwise_core.results import Results
from foldwise_core.study.build import make_study
from foldwise_core.study.study import Data

MANIFEST = "project.json"


class ProjectStore:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.revisions: dict[Path, str] = {}  # of the project files that it has read or written
        self._unwritten: dict[str, Results] = {}
        self._lock = threading.RLock()
        self._keys: WeakKeyDictionary[Table, str] = WeakKeyDictionary()
        self._tables: WeakValueDictionary[str, Table] = WeakValueDictionary()
        self._earlier: dict[str, PreviousRun] = {}

    def put_results(self, results: Results) -> str:
        """Results that cannot be written stay in memory, and `put_project` tries again."""
        key = uuid.uuid4().hex
        try:
            self._write_run(key, results)
        except OSError:
            self._unwritten[key] = results
        return key

    def results(self, run: RunRecord, whole: bool = True) -> Results:
        if (unwritten := self._unwritten.get(run.key)) is not None:
            return unwritten
        folder = self._folder_of("runs", run.key)
        about = _read_json(folder / "run.json")
        study = make_study(self._data(about["data"]), cattrs.structure(about["recipe"], Recipe))
        if study.recipe.given:  # reading the predictions settles the classes, rows and counts
            study = results_from_predictions(study).study
        return stored_results.read_results(about, folder, study, whole)

    def earlier(self, run: RunRecord) -> PreviousRun:
        def read() -> Results:
            try:
                return self.results(run, whole=False)
            except FileNotFoundError:  # the work was closed while a verdict was being worked out
                raise Cancelled from None

        return self._earlier.setdefault(run.key, PreviousRun(read))

    def put_project(self, project: Project) -> None:
        setup = project.setup
        with self._lock:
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
                "source": setup.source,
                "runs": [asdict(run) for run in project.runs],
                "shown": project.shown,
            }
            _write_json(manifest, self.folder / MANIFEST)

    def copy_to(self, folder: Path, project: Project) -> ProjectStore:
        """A store in another folder that holds the project."""
        copy = ProjectStore(folder)
        for run in project.runs:
            copy._write_run(run.key, self.results(run))
        copy.put_project(project)
        return copy

    def project(self) -> Project:
        """The project in the folder, which is first brought up to the present format."""
        about = _read_json(self.folder / MANIFEST)
        if about["version"] < FORMAT_VERSION:
            paths = [self._folder_of("runs", run["key"]) / "run.json" for run in about["runs"]]
            runs = [_read_json(path) for path in paths]
            migrate(about, runs)
            for path, content in zip((*paths, self.folder / MANIFEST), (*runs, about), strict=True):
                _write_json(content, path)
        recipe = cattrs.structure(about["recipe"], Recipe)
        setup = Setup(self._data(about["data"]), recipe, about["origin"], about["source"])
        return Project(
            setup, cattrs.structure(about["runs"], tuple[RunRecord, ...]), about["shown"]
        )

    def files(self) -> list[Path]:
        """The manifest and every file that it needs."""
        manifest = _read_json(self.folder / MANIFEST)
        runs = [self._folder_of("runs", run["key"]) for run in manifest["runs"]]
        data = [manifest["data"], *(_read_json(run / "run.json")["data"] for run in runs)]
        keys = {each[part] for each in data for part in ("table", "test_table") if each[part]}
        keys |= {part["table"] for each in data for part in each.get("parts", ())}
        folders = [*(self._folder_of("tables", key) for key in sorted(keys)), *runs]
        return [self.folder / MANIFEST, *(f for each in folders for f in sorted(each.iterdir()))]

    def _folder_of(self, kind: str, key: str) -> Path:
        if not re.fullmatch(r"[0-9a-f]{32}", key):  # keys come from the user's file
            raise ValueError(f"{key!r} is not a key")
        return self.folder / kind / key

    def _write_run(self, key: str, results: Results) -> None:
        folder = self._folder_of("runs", key)
        folder.mkdir(parents=True, exist_ok=True)
        try:
            about = stored_results.write_results(results, folder)
            about |= {"data": self._put_data(results.study.data), "recipe": asdict(results.recipe)}
            _write_json(about, folder / "run.json")
        except OSError:
            shutil.rmtree(folder, ignore_errors=True)
            raise

    def _put_data(self, data: Data) -> dict[str, Any]:
        return {
            "table": self._put_table(data.table),
            "test_table": None if data.test_table is None else self._put_table(data.test_table),
            "sealed": data.sealed.tolist(),
            "parts": [
                {
                    "table": self._put_table(p.table),
                    "path": p.path,
                    "join": p.join and asdict(p.join),
                }
                for p in data.parts
            ],
        }

    def _data(self, about: dict[str, Any]) -> Data:
        parts = tuple(
            Part(
                table=self._table(part["table"]),
                path=part["path"],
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
                about = stored_tables.description(table)
                key = hashlib.sha256(f"{table.fingerprint}{about}".encode()).hexdigest()[:32]
                folder = self._folder_of("tables", key)
                if not (folder / "table.json").exists():
                    folder.mkdir(parents=True, exist_ok=True)
                    stored_tables.write_values(table, folder / "values.parquet")
                    _write_json(about, folder / "table.json")
                self._keys[table], self._tables[key] = key, table
            return self._keys[table]

    def _table(self, key: str) -> Table:
        with self._lock:
            table = self._tables.get(key)
            if table is None:
                folder = self._folder_of("tables", key)
                about = _read_json(folder / "table.json")
                table = stored_tables.read_table(about, folder / "values.parquet")
                self._keys[table], self._tables[key] = key, table
            return table


def _write_json(content: dict[str, Any], path: Path) -> None:
    draft = path.with_suffix(".draft")
    draft.write_text(json.dumps(content, default=np.generic.item), encoding="utf-8")
    draft.replace(path)


def _read_json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))
