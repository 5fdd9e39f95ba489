"""`import foldwise`, as its page of the manual describes it."""

import re
import subprocess
import sys

import pandas as pd
import pytest
from bootstrap import ROOT
from made_up_files import customers, exported, written

import foldwise
from foldwise_gui.cli.main import run_command

QUICK = {"target": "left", "models": "logistic", "folds": 3, "no_learning_curve": True}
UNGUARDED = """
import sys
from foldwise_core.execution import executors
executors.LONG_FIT = 0  # every fit goes to a process
print("started")
{examples}
assert not any(name.startswith("PySide6") for name in sys.modules)
"""


def test_the_manuals_examples_run_without_qt_or_a_main_guard(tmp_path):
    page = (ROOT / "docs" / "python.md").read_text(encoding="utf-8")
    examples = "".join(re.findall(r"```python\n(.*?)```", page, re.S))
    (tmp_path / "script.py").write_text(UNGUARDED.format(examples=examples))
    written(customers(), tmp_path / "customers.csv")
    done = subprocess.run(
        [sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("started") == 1
    assert "ROC AUC" in done.stdout and 'Did you mean "left"?' in done.stdout


def test_its_tables_are_those_that_a_saved_project_exports(tmp_path):
    run = foldwise.evaluate(customers(), **QUICK)
    run.export(tmp_path / "direct", no_charts=True)
    run.save(tmp_path / "saved.foldwise")
    asked = ["export", tmp_path / "saved.foldwise", "--out", tmp_path / "later", "--no-charts"]
    assert run_command(list(map(str, asked))) == 0
    for file in (tmp_path / "direct").iterdir():
        assert file.read_bytes() == (tmp_path / "later" / file.name).read_bytes(), file.name
    for name in ("scores", "findings", "predictions"):
        table = exported(tmp_path / "later", f"{name}.csv")
        assert (list(table), len(table)) == (list(getattr(run, name)), len(getattr(run, name)))
    pd.testing.assert_frame_equal(foldwise.load(tmp_path / "saved.foldwise").scores, run.scores)


def test_predicting_repeats_a_leak_and_keeps_the_index(tmp_path):
    leaky = customers().assign(closed=lambda frame: frame["left"] == "Yes")
    foldwise.evaluate(leaky, **QUICK).save(tmp_path / "leaky.foldwise")
    with pytest.warns(UserWarning, match=r"\[leak\]"):
        rows = foldwise.load(tmp_path / "leaky.foldwise").predict(leaky.iloc[::-1])
    assert (
        rows.index.equals(leaky.index[::-1]) and rows["customer_id"][0] == leaky["customer_id"][0]
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"fold": 3}, 'no option "fold". Did you mean "folds"'),
        ({"folds": 1}, "For folds, give a whole number from 2 up"),
        ({"set": {"logistic.penalty": -1}}, "Penalty is"),
        ({"test_file": 3}, "Give a DataFrame or the path of a file"),
    ],
)
def test_a_bad_option_is_refused(options, message):
    with pytest.raises(foldwise.UserError, match=message):
        foldwise.evaluate(customers(), **QUICK | options)
