import json
import zipfile
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_up_files import exported

from foldwise_core.api.editing import first_recipe
from foldwise_core.data.examples.catalogue import EXAMPLES
from foldwise_core.data.load import table_from_frame
from foldwise_core.errors import UserError
from foldwise_core.execution.engine import Engine
from foldwise_core.export.report_folder import write_report_folder
from foldwise_core.external.matrix import matrix_table
from foldwise_core.external.results import results_from_predictions
from foldwise_core.project import archive
from foldwise_core.project.archive import open_project, save_project
from foldwise_core.project.evaluation import load_evaluation
from foldwise_core.project.history import record_run
from foldwise_core.project.project import Project, Setup
from foldwise_core.project.store import ProjectStore
from foldwise_core.recipe import Keep, ModelChoice, Recipe, Rename, YesNo
from foldwise_core.study.build import make_study

VERSION_1 = Path(__file__).with_name("version-1") / "history.foldwise"


def analysis_of(project, store):
    run = project.shown_run
    return load_evaluation(store.results(run), project.runs, run.origin, store).analysis(
        project.setup.recipe
    )


def tables(analysis, folder):
    write_report_folder(analysis, folder)
    return {file.name: file.read_bytes() for file in folder.glob("*.csv")}


def setups():
    for example in EXAMPLES:
        table = example.load()
        recipe = first_recipe(table, table.targets, example.task)
        recipe = replace(recipe, folds=3, models=recipe.models[:1])
        yield pytest.param(Setup.of(table, recipe), id=example.key)
    yield pytest.param(Setup.of(*matrix_table(["a", "b"], [[9, 2], [3, 8]], True)), id="matrix")


@pytest.mark.parametrize("setup", setups())
def test_a_reopened_project_exports_the_same_tables(setup, tmp_path):
    store, project = ProjectStore(tmp_path / "first"), Project(setup)
    study = make_study(setup.data, setup.recipe)
    with closing(Engine(1)) as engine:
        results = results_from_predictions(study) if setup.recipe.given else engine.run(study)
    analysis = load_evaluation(results, (), setup.origin, store).analysis(setup.recipe)
    save_project(project.with_run(record_run(project, store, analysis)), store, tmp_path / "p")

    other = ProjectStore(tmp_path / "second")
    again = analysis_of(open_project(tmp_path / "p", other), other)
    assert tables(again, tmp_path / "after") == tables(analysis, tmp_path / "before")
    members = zipfile.ZipFile(tmp_path / "p").namelist()
    assert {Path(name).suffix for name in members} == {".json", ".parquet"}


words = st.text(st.characters(codec="utf-8"), max_size=8)
cells = [st.floats(allow_infinity=False), words, st.sampled_from(["1", "2,5", "x", "2024-03-01"])]
steps = st.builds(Keep, words, st.just(">"), words) | st.builds(
    YesNo, words, st.just("="), words, words
)
steps |= st.builds(Rename, words, st.dictionaries(words, st.none() | words, max_size=2))


@settings(max_examples=30)
@given(
    st.lists(
        st.one_of([st.lists(c | st.none(), min_size=6, max_size=6) for c in cells]), max_size=4
    ),
    st.lists(steps, max_size=3),
)
def test_any_table_and_recipe_come_back_whole(tmp_path_factory, columns, steps):
    folder = tmp_path_factory.mktemp("project")
    frame = pd.DataFrame({"n": range(6)} | {f"c{i}": values for i, values in enumerate(columns)})
    table = table_from_frame(frame, "table")
    recipe = Recipe(
        steps=tuple(steps), models=(ModelChoice("tree", "tree", {"leaf": 1, "depth": 5}),)
    )
    setup = Setup.of(table, recipe).with_data(sealed=np.array([1, 4]))
    save_project(Project(setup), ProjectStore(folder / "first"), folder / "p")

    back = open_project(folder / "p", ProjectStore(folder / "second")).setup
    assert (back.recipe, back.data.sealed.tolist()) == (recipe, [1, 4])
    assert (back.data.table.fingerprint, back.data.table.findings) == (
        table.fingerprint,
        table.findings,
    )


def test_a_version_1_project_opens_whole(tmp_path):
    store = ProjectStore(tmp_path / "shelf")
    project = open_project(VERSION_1, store)
    assert (len(project.runs), project.looks, len(project.setup.data.sealed)) == (3, 1, 30)
    assert project.setup.recipe.judging.rule == "recall"
    assert [step.step for step in project.setup.recipe.steps] == ["rename", "keep"]
    assert all(store.results(run)["tree"].test is not None for run in project.runs)
    write_report_folder(analysis_of(project, store), tmp_path / "out")
    assert len(exported(tmp_path / "out", "final_test_predictions.csv")) == 30
    assert (tmp_path / "out" / "learning_curve.csv").exists()


def _rewritten(path, change):
    with zipfile.ZipFile(VERSION_1) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            if (content := change(name, old.read(name))) is not None:
                new.writestr(name, content)


def _manifest_with(**changes):
    return lambda name, data: (
        json.dumps(json.loads(data) | changes) if name == "project.json" else data
    )


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda path: path.write_bytes(VERSION_1.read_bytes()[:-300]), "damaged"),
        (lambda path: path.write_text("a,b\n1,2\n"), "damaged"),
        (lambda path: _rewritten(path, _manifest_with(version=99)), "newer"),
        (lambda path: _rewritten(path, _manifest_with(recipe={"folds": "many"})), "damaged"),
        (lambda path: _rewritten(path, _manifest_with(data={"table": "../x"})), "damaged"),
        (lambda path: _rewritten(path, lambda n, d: None if "values" in n else d), "missing"),
        (lambda path: _rewritten(path, lambda n, d: d[:99] if "_test" in n else d), "damaged"),
    ],
)
def test_a_bad_project_is_refused_by_name_and_left_alone(tmp_path, spoil, said):
    path = tmp_path / "bad.foldwise"
    spoil(path)
    before = path.read_bytes()
    with pytest.raises(UserError, match=rf"bad\.foldwise.*{said}"):
        open_project(path, ProjectStore(tmp_path / "shelf"))
    assert path.read_bytes() == before


def test_a_failed_save_keeps_the_earlier_file(tmp_path, monkeypatch):
    store, path = ProjectStore(tmp_path / "shelf"), tmp_path / "saved" / "p.foldwise"
    path.parent.mkdir()
    path.write_bytes(b"earlier")

    def full(_):
        raise OSError(28, "No space left on device")

    project = open_project(VERSION_1, store)
    monkeypatch.setattr(archive.os, "fsync", full)
    with pytest.raises(UserError, match="disk is full"):
        save_project(project, store, path)
    assert [file.read_bytes() for file in path.parent.iterdir()] == [b"earlier"]
