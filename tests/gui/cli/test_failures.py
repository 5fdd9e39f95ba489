import errno
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from made_up_files import customers, exported, written

from foldwise_core.api import batch
from foldwise_core.training.job_runner import JobRunner
from foldwise_gui.cli.main import run_command

LEAN = ["--folds", "2", "--workers", "1", "--no-charts", "--no-learning-curve"]
IN_WORKERS = """
import sys
from foldwise_core.execution import executors
from foldwise_gui.cli.main import run_command
executors.LONG_FIT = -1
sys.exit(run_command(sys.argv[1:]))
"""


@pytest.fixture(autouse=True)
def inside(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    written(customers(), tmp_path / "data.csv")


def evaluate(*words):
    return ["evaluate", "data.csv", "--target", "left", "--out", "out", *LEAN, *words]


def test_a_read_only_project_is_refused_before_training(tmp_path, monkeypatch, capsys):
    monkeypatch.delattr(batch, "evaluate")
    (tmp_path / "kept.foldwise").touch(0o444)
    assert run_command(evaluate("--save", "kept.foldwise")) == 2
    assert "kept.foldwise. It is read-only" in capsys.readouterr().err
    assert sorted(os.listdir()) == ["data.csv", "kept.foldwise"]


@pytest.mark.parametrize("place", [("--save", "shut/p.foldwise"), ("--out", "shut/report")])
def test_an_unwritable_place_is_refused_before_training(tmp_path, monkeypatch, capsys, place):
    (tmp_path / "shut").mkdir()
    mkdir = os.mkdir

    def denied_inside(path, *rest):
        if path.parent.name == "shut":
            raise PermissionError(errno.EACCES, "Permission denied")
        mkdir(path, *rest)

    monkeypatch.setattr(os, "mkdir", denied_inside)
    monkeypatch.delattr(batch, "evaluate")
    assert run_command(evaluate(*place)) == 2
    assert f"{os.path.normpath(place[1])}. You do not have permission" in capsys.readouterr().err
    assert sorted(os.listdir()) == ["data.csv", "shut"]


@pytest.mark.parametrize("survivor", ["baseline", "none"])
def test_the_status_is_1_when_no_model_could_be_tested(monkeypatch, capsys, survivor):
    run = JobRunner._run
    monkeypatch.setattr(
        JobRunner,
        "_run",
        lambda me, job, fold: run(me, job, fold) if job.model == survivor else 1 / 0,
    )
    assert run_command(evaluate("--models", "bayes")) == 1
    said = "".join(capsys.readouterr())
    assert "No model could be tested" in said and "Press Run" not in said


def test_without_openmp_only_the_models_that_need_it_fail(tmp_path):
    (tmp_path / "lightgbm.py").write_text(
        'raise OSError("libgomp.so.1: cannot open shared object file: No such file or directory")'
    )
    command = [sys.executable, "-c", IN_WORKERS, *evaluate("--models", "logistic,boosting")]
    assert subprocess.run(command, capture_output=True).returncode == 0
    assert set(exported(tmp_path / "out", "predictions.csv").model) == {"baseline", "logistic"}
    findings = exported(tmp_path / "out", "findings.csv")
    (failure,) = findings.message[findings.code == "model_failed"]
    assert "Gradient boosting" in failure and "needs OpenMP" in failure


def amounts(scale):
    x, noise = np.random.default_rng(0).normal(size=(2, 60))
    return pd.DataFrame({"x": x, "left": (5 + x + noise / 3) * scale, "guess": (5 + x) * scale})


@pytest.mark.parametrize(("scale", "remedy"), [(1e306, "larger unit"), (1e-300, "smaller unit")])
def test_amounts_beyond_arithmetic_are_refused(tmp_path, capsys, scale, remedy):
    written(amounts(scale), tmp_path / "data.csv")
    score = ["score", "data.csv", "--actual", "left", "--predicted", "guess", "--out", "out"]
    for command in (evaluate(), score):
        assert run_command([*command, "--task", "regression"]) == 2
        assert remedy in capsys.readouterr().err


def test_amounts_at_the_limits_score_as_ordinary_ones_do(tmp_path):
    found = []
    for scale in (1, 1e59, 1e-60):
        written(amounts(scale).drop(columns="guess"), tmp_path / "data.csv")
        assert run_command(evaluate("--task", "regression", "--models", "ridge")) == 0
        scores = (
            exported(tmp_path / "out", "scores.csv").set_index(["model", "metric"]).sort_index()
        )
        found.append(
            scores.loc[("ridge", "rmse"), ["value", "low", "high"]].to_numpy(float) / scale
        )
    assert np.allclose(found[1:], found[0], rtol=1e-4)
