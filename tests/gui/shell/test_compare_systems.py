import pandas as pd
from made_systems import judged, results
from made_up_files import written
from pypdf import PdfReader
from PySide6.QtCore import Qt


def brief(folder):
    return " ".join(PdfReader(folder / "brief.pdf").pages[0].extract_text().split())


def test_from_systems_results_to_the_brief(user, tmp_path, reports):
    user.drop(written(results(), tmp_path / "evals.csv"))
    shown = [user.field(name).currentText() for name in ("Job", "Systems", "Result")]
    assert shown == ["Compare systems", "system", "passed"]
    user.click("Run")
    assert "tie for the top" in user.workspace.answers.quality.headline.text()
    assert "question" in user.look_at("differing_items").figure.table
    view = user.look_at("rows_needed")
    user.pick(view.controls.choices["margin"].box, "±2 points")
    assert user.session.recipe.judging.margin == 0.02 and not user.session.stale

    user.click("Export")
    (folder,) = reports.iterdir()
    assert "Which system is best?" in brief(folder) and "±2 points" in brief(folder)
    assert "zq00" not in (folder / "report.html").read_text(encoding="utf-8")
    assert pd.read_csv(folder / "tables/items.csv")["question"].is_unique


def test_a_judge_that_was_checked_in_part_leads_with_the_true_rate(user, tmp_path):
    user.drop(written(judged(), tmp_path / "verdicts.csv"))
    user.click("Run")
    assert user.workspace.answers.quality.headline.text().startswith('The true share of "pass"')
    assert user.look_at("true_rate").figure.table["value"].notna().all()


def test_a_column_for_each_system_and_a_word_for_a_pass(user, tmp_path):
    frame = results(60).assign(passed=lambda f: f["passed"].map({1: "gut", 0: "mies"}))
    wide = frame.pivot(index="question", columns="system", values="passed").reset_index()
    user.drop(written(wide, tmp_path / "wide.csv"))
    user.choose("Job", "Compare systems")
    user.click("Choose the columns…")
    ticks = user.field("Systems' columns")
    for name in ("alpha", "gamma"):
        (item,) = ticks.findItems(name, Qt.MatchFlag.MatchExactly)
        item.setCheckState(Qt.CheckState.Checked)
    user.choose("A pass is", "gut")
    user.click("Run")
    assert user.workspace.answers.quality.headline.text() == '"alpha" is best'
