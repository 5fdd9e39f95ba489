"""The window and the command line give the same findings and scores."""

import pytest
from made_up_files import customers, written

from foldwise_core.api.editing import with_targets
from foldwise_core.tasks import Task
from foldwise_gui.cli.main import run_command

TARGETS = {
    Task.CLASSIFICATION: ["left"],
    Task.MULTILABEL: ["left", "new"],
    Task.REGRESSION: ["months"],
    Task.CLUSTERING: ["plan"],
}


@pytest.mark.parametrize("task", Task)
def test_both_export_the_same_tables(task, user, reports, tmp_path):
    frame = customers()
    frame = frame.assign(new=frame["months"] < 12, closed=frame["left"] == "Yes")
    file = written(frame, tmp_path / "both.csv")
    user.drop(file)
    session = user.session
    session.use_recipe(with_targets(session.recipe, session.table, TARGETS[task], task))
    session.edit(folds=3, learning_curve=False)
    user.click("Run")
    user.menu("export")

    asked = [f"--target={name}" for name in TARGETS[task]]
    asked += ["--task", task, "--folds", "3", "--no-learning-curve", "--no-charts"]
    assert run_command(["evaluate", str(file), *asked, "--out", str(tmp_path / "out")]) == 0
    for name in ("findings.csv", "scores.csv", "predictions.csv"):
        assert (tmp_path / "out" / name).read_bytes() == (
            reports / "both/tables" / name
        ).read_bytes()
