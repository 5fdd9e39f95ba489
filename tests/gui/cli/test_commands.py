import json
import os
import subprocess
import sys

import pytest
from made_up_files import customers, exported, written

from foldwise_gui.cli.main import run_command

QUICK = ("--models", "logistic", "--no-learning-curve", "--no-charts")
PROGRAM = (sys.executable, "-c", "import sys, foldwise_gui.launch as it; sys.exit(it.main())")


@pytest.fixture
def foldwise(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    written(customers(), tmp_path / "data.csv")
    return lambda *words: (run_command(list(words)), *capsys.readouterr())


def summary(folder):
    return json.loads((folder / "summary.json").read_text(encoding="utf-8"))


def test_evaluate_draws_its_charts_with_no_display(tmp_path):
    written(customers(), tmp_path / "data.csv")
    bare = {k: v for k, v in os.environ.items() if k not in ("DISPLAY", "QT_QPA_PLATFORM")}
    words = ["evaluate", "data.csv", "--target", "left", "--models", "tree", "--out", "out"]
    done = subprocess.run(
        [*PROGRAM, *words], cwd=tmp_path, env=bare, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert summary(tmp_path / "out")["verdict"] in done.stdout
    assert (tmp_path / "out" / "roc.png").read_bytes().startswith(b"\x89PNG")


def test_a_class_outside_the_terminals_encoding_does_not_stop_the_command(tmp_path):
    written(customers().replace({"No": "Нет"}), tmp_path / "data.csv")
    words = ["evaluate", "data.csv", "--target", "left", *QUICK, "--out", "out"]
    ascii_only = os.environ | {"PYTHONIOENCODING": "ascii"}
    done = subprocess.run([*PROGRAM, *words], cwd=tmp_path, env=ascii_only, capture_output=True)
    assert done.returncode == 0, done.stderr
    assert "Нет" in summary(tmp_path / "out")["classes"]


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("--target lefts", '"left"'),
        ("", "--target"),
        ("--target left --models forrest", '"forest"'),
        ("--target left --positive maybe", '"Yes"'),
        ("--target left --metric rmse", "no metric"),
        ("--target left --folds 400", "400"),
        ("--target left --ignore month", '"months"'),
        ("--target left --split loo --time months", "different ways"),
        ("--target left --set tree.colour=red", "no setting"),
        ("--target left --kind plan=word", "COLUMN=KIND"),
        ("--target left --save nowhere/p.foldwise", "folder"),
        ("--target left --save data.csv", "will not replace data.csv"),
    ],
)
def test_a_refusal_names_its_cause_and_writes_nothing(foldwise, tmp_path, words, said):
    status, _, errors = foldwise("evaluate", "data.csv", "--out", "out", *words.split())
    assert (status, said in errors) == (2, True), errors
    assert [file.name for file in tmp_path.iterdir()] == ["data.csv"]


def test_options_reach_the_results(foldwise, tmp_path):
    words = "--models tree,tree --set tree_2.depth=1 --positive no --split holdout --test-share 0.2"
    status, _, errors = foldwise(
        "evaluate", "data.csv", "--target", "left", "--no-charts", "--out", "out", *words.split()
    )
    assert status == 0, errors
    rows = exported(tmp_path / "out", "predictions.csv")
    assert rows.groupby("model").size().to_dict() == {"baseline": 60, "tree": 60, "tree_2": 60}
    assert rows.query("model == 'tree_2'")["score: No"].nunique() == 2
    assert summary(tmp_path / "out")["positive_class"] == "No"


def test_a_fix_is_applied_to_each_finding_with_its_code(foldwise, tmp_path):
    frame = customers()
    written(
        frame.assign(form=frame.left + "!", fee=(frame.left == "Yes") * 20), tmp_path / "leak.csv"
    )
    foldwise("evaluate", "leak.csv", "--target", "left", "--fix", "leak", "--out", "out", *QUICK)
    roles = exported(tmp_path / "out", "columns.csv").set_index("column").role
    assert roles[["form", "fee", "calls"]].tolist() == ["ignored", "ignored", "input"]


def test_a_reversed_score_is_turned_round_by_its_fix(foldwise, tmp_path):
    written(customers()[["left", "months"]], tmp_path / "scores.csv")
    words = (
        "score scores.csv --actual left --score months --no-charts --fix reversed_score --out out"
    )
    assert foldwise(*words.split())[0] == 0
    scores = exported(tmp_path / "out", "scores.csv").query(
        "model == 'months' and metric == 'roc_auc'"
    )
    assert scores.value.iloc[0] > 0.6


def test_predict_repeats_that_the_model_is_no_better_than_guessing(foldwise, tmp_path):
    noise = customers().assign(left=customers(seed=1).left)
    written(noise, tmp_path / "noise.csv")
    foldwise(
        *["evaluate", "noise.csv", "--target", "left", "--save", "p.foldwise", "--out", "out"],
        *QUICK,
    )
    status, _, errors = foldwise("predict", "p.foldwise", "data.csv", "--out", "answers.csv")
    assert (status, "not clearly better than guessing" in errors) == (0, True)


def test_predict_applies_a_saved_project(foldwise, tmp_path):
    words = "evaluate data.csv --target left --threshold 0.3 --save p.foldwise --out out"
    foldwise(*words.split(), *QUICK)
    new = customers(40, seed=5).drop(columns="left")
    written(new[new.columns[::-1]], tmp_path / "new.csv", sep=";")
    assert foldwise("predict", "p.foldwise", "new.csv", "--out", "answers.csv")[0] == 0
    rows = exported(tmp_path, "answers.csv")
    assert rows.customer_id.tolist() == new.customer_id.tolist()
    assert ((rows["score: Yes"] >= 0.3) == (rows.predicted == "Yes")).all()

    written(new.drop(columns="calls"), tmp_path / "short.csv")
    status, _, errors = foldwise("predict", "p.foldwise", "short.csv", "--out", "none.csv")
    assert (status, '"calls"' in errors, (tmp_path / "none.csv").exists()) == (2, True, False)
