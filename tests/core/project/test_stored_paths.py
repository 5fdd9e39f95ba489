import json
import shutil
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest
from made_up_files import customers, written

from foldwise_core.api import batch, projects
from foldwise_core.errors import UserError
from foldwise_core.project.stored_paths import without_paths

LEAN = {"target": "left", "models": "bayes", "folds": 2, "workers": 1, "no_learning_curve": True}


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def reopened(path):
    return projects.open_saved(path, projects.temporary_store())


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("alice")
    data, more, test = (written(customers(80, n), folder / f"{n}.csv") for n in range(3))
    opened = batch.evaluate(data, LEAN | {"append": [more], "test_file": test})
    projects.save(opened, folder / "p.foldwise")
    return folder / "p.foldwise"


def test_a_project_holds_no_path(saved):
    assert not [name for name, content in members(saved).items() if b"alice" in content]


def test_the_files_are_found_again_beside_the_project(saved, tmp_path):
    project = reopened(saved).project
    paths = [str(saved.with_name(name)) for name in ("0.csv", "1.csv")]
    assert [part.path for part in project.setup.data.parts] == paths
    assert project.setup.source == project.runs[0].source == paths[0]
    written(customers(80, 9), tmp_path / "0.csv")  # the same name, but other rows
    assert reopened(Path(shutil.copy(saved, tmp_path))).project.setup.source == ""


def test_an_older_project_opens_with_its_paths_and_is_saved_without_them(saved, tmp_path):
    old = str(tmp_path / "alice" / "0.csv")
    with zipfile.ZipFile(tmp_path / "old.foldwise", "w") as archive:
        for name, content in members(saved).items():
            about = json.loads(content) if name.endswith(".json") else {}
            about.pop("files", None)
            for part in about.get("data", {}).get("parts", ()):
                part["path"] = old
            for holder in (about, *about["runs"]) if "runs" in about else ():
                holder["source"] = old
            archive.writestr(name, json.dumps(about) if about else content)
    opened = reopened(tmp_path / "old.foldwise")
    assert opened.project.setup.source == old
    projects.save(opened, tmp_path / "new.foldwise")
    assert not any(b"alice" in each for each in members(tmp_path / "new.foldwise").values())
    with pytest.raises(UserError, match="a file of that name"):
        projects.save(reopened(tmp_path / "new.foldwise"), saved.with_name("1.csv"))


@pytest.mark.parametrize(
    ("error", "stored"),
    [
        ("/home/alice b/lib/x.so: no such file", "x.so: no such file"),
        (r"Could not find 'C:\Users\alice\x.dll'", "Could not find 'x.dll'"),
        ("a / b / c is over 1/2/3", "a / b / c is over 1/2/3"),
    ],
)
def test_a_models_error_loses_its_folders(error, stored):
    about = without_paths({"data": {}, "models": [{"error": error}]})
    assert about["models"] == [{"error": stored}]


def test_runs_that_left_the_work_folder_come_back_from_the_saved_project(saved, tmp_path):
    opened = reopened(saved)
    shutil.rmtree(opened.store.folder)
    hidden = replace(opened, project=replace(opened.project, shown=None), evaluation=None)
    projects.save(hidden, tmp_path / "again.foldwise")
    again = reopened(tmp_path / "again.foldwise")
    run = projects.load_run(again.project, again.store, again.project.runs[0])
    assert run.analysis(run.results.recipe).scores.equals(opened.analysis.scores)
