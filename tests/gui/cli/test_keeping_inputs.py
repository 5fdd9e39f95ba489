import os
import shutil
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from made_up_files import customers, written

import foldwise
from foldwise_core.api import projects
from foldwise_core.errors import UserError
from foldwise_gui.cli.main import run_command

EVALUATE = (
    "evaluate data/train.csv --target left --models bayes --folds 2 --workers 1 --no-charts "
    "--no-learning-curve"
)


def run(line):
    return run_command(line.split())


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def refused(line, capsys, reason="will not replace"):
    before = contents()
    return run(line) == 2 and reason in capsys.readouterr().err and contents() == before


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    (folder / "data").mkdir()
    for seed, name in enumerate(("data/train.csv", "data/test.csv", "new.csv")):
        written(customers(80, seed), folder / name)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        assert run(f"{EVALUATE} --test-file data/test.csv --out out --save p.foldwise") == 0
    return folder


@pytest.fixture(autouse=True)
def inside(trained, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(trained, tmp_path / "moved"))


@pytest.mark.parametrize("option", ["--join", "--append", "--test-file"])
@pytest.mark.parametrize("spelling", ["new.csv", "data/../new.csv", "linked.csv"])
def test_save_replaces_no_input(capsys, option, spelling):
    os.link("new.csv", "linked.csv")
    assert refused(f"{EVALUATE} {option} new.csv --out o --save {spelling}", capsys)


@pytest.mark.parametrize("out", ["out", "absent/../out"])
def test_an_export_neither_replaces_nor_deletes_its_input(capsys, out):
    score = "score out/chosen_predictions.csv --actual actual --predicted predicted --no-charts"
    assert refused(f"{score} --out {out}", capsys)
    assert run(f"{score} --out other --save s.foldwise") == 0
    assert refused(f"export s.foldwise --no-charts --out {out}", capsys)
    shutil.copy("out/chosen_predictions.csv", ".")
    assert run(f"{score.replace('out/', '')} --out out") == 0


def test_predict_replaces_no_file_that_the_project_was_made_from(capsys):
    shutil.copy("data/train.csv", "renamed.csv")
    written(customers(90), Path("data/train.csv"))  # it has grown since
    for out in ("data/train.csv", "data/test.csv", "renamed.csv", "data/../new.csv"):
        assert refused(f"predict p.foldwise new.csv --out {out}", capsys)


@pytest.mark.skipif(os.name == "nt", reason="making a link needs a privilege")
def test_a_link_does_not_hide_an_input(capsys):
    Path("link.csv").symlink_to("data/train.csv")
    Path("folder").symlink_to("data")
    assert refused(f"{EVALUATE} --out o --save link.csv", capsys)
    assert refused("predict p.foldwise new.csv --out folder/train.csv", capsys)


def test_python_saves_over_no_input():
    before = contents()
    with pytest.raises(UserError, match="will not replace"):
        foldwise.load("p.foldwise").save("data/test.csv")
    assert contents() == before


def test_the_extension_says_what_predict_writes(capsys):
    for name in ("list.csv", "list.csv", "list.XLSX"):
        assert run(f"predict p.foldwise new.csv --out {name}") == 0
    sheet = pd.read_excel("list.XLSX", engine="calamine", dtype=object)
    pd.testing.assert_frame_equal(sheet, pd.read_csv("list.csv"), check_dtype=False)
    for name in ("list.xls", "list.parquet", "list.tsv", "list.csv.gz", "p.foldwise"):
        assert refused(f"predict p.foldwise new.csv --out {name}", capsys, ".xlsx for an Excel")


def test_a_run_from_before_the_set_up_changed_is_not_used(capsys):
    opened = projects.open_saved(Path("p.foldwise"), projects.temporary_store())
    setup = opened.project.setup
    setup = replace(setup, recipe=replace(setup.recipe, ignored=("calls",)))
    projects.save(replace(opened, project=opened.project.with_setup(setup)), Path("p.foldwise"))
    assert refused("predict p.foldwise new.csv --out list.csv", capsys, "out of date")
    assert refused("export p.foldwise --no-charts --out o", capsys, "out of date")
    loaded = foldwise.load("p.foldwise")
    for use in (lambda: loaded.predict("new.csv"), lambda: loaded.export("o", no_charts=True)):
        with pytest.raises(UserError, match="out of date"):
            use()
