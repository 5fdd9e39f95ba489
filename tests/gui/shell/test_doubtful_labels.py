import numpy as np
import pandas as pd
from made_up_files import exported, written


def test_a_label_is_accepted_saved_and_undone(user, tmp_path, answer_files):
    truth = np.resize(["fault", "praise"], 400)
    frame = pd.DataFrame({"tone": np.random.default_rng(0).normal(5 * (truth == "fault")).round(3)})
    frame["label"] = np.where(frame.index % 17 == 0, truth[::-1], truth)
    user.drop(written(frame, tmp_path / "tickets.csv"))
    user.session.edit(folds=3, learning_curve=False)
    user.click("Run")
    view, score = user.look_at("doubtful_labels"), user.workspace.results_model.summary.score
    view.chart.selectRow(0)
    user.click("Accept")
    assert view.figure.table["Accepted"].tolist()[:2] == ["yes", ""]
    assert user.workspace.results_model.summary.score == score and not user.session.stale

    answer_files.append(tmp_path / "better.csv")
    user.click("Save the corrected table")
    changed = exported(tmp_path, "better.csv")["label"] != frame["label"]
    assert (np.flatnonzero(changed) + 1).tolist() == [view.figure.table["Row"][0]]
    user.menu("undo")
    assert "Accepted" not in view.figure.table
