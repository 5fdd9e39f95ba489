import pandas as pd
from PySide6.QtWidgets import QLineEdit

import foldwise


def test_a_vendors_scores_are_followed_by_month_and_by_group(user, tmp_path, answer_files):
    user.click("Monthly vendor scores")
    user.click("Run")
    periods = user.look_at("periods")
    page = user.text(user.stack.current)
    assert "Worse since 2024-07" in page and "Its errors differ by sex" in page
    assert len(periods.figure.table) == 14
    user.choose("Period", "Quarter", periods)
    assert periods.figure.table["Period"].tolist()[::4] == ["2024-Q1", "2025-Q1"]

    groups = user.look_at("groups")
    assert {"False alarms", "Misses", "Calibration"} < set(groups.figure.table["Measure"])
    scoring = user.session.recipe.judging
    user.choose("By", "region", groups)
    assert user.session.recipe.judging == scoring and scoring.period is None
    user.click("Add to report", groups)
    user.click("Add to report", periods)
    user.click("Groups…")
    user.choose("Crossed with", "risk score")
    user.type_into(user.field("Its bands start at", QLineEdit), "0.5, 0.2")
    assert "rising numbers" in user.text(user.dialog())
    user.type_into(user.field("Its bands start at", QLineEdit), "0.2")
    user.choose("Reference group", "west, under 0.2")
    user.click("Add to the report")
    assert "west, under 0.2 (reference)" in groups.figure.table["Group"].tolist()
    answer_files.append(tmp_path / "work.foldwise")
    user.menu("save")

    foldwise.load(tmp_path / "work.foldwise").export(tmp_path / "out", no_charts=True)
    table = pd.read_csv(tmp_path / "out" / "groups.csv")
    assert set(table["column"]) == {"region", "region × risk score", "sex", "scored on"}
    waiting = table.query("group == '2025-Q1' and metric == 'flag_rate'")
    assert waiting["rows"].item() == 800

    user.click("Take out of report", groups)
    assert [by.title for by in user.session.recipe.judging.by] == ["region", "scored on"]
