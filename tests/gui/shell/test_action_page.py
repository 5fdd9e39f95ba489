from dataclasses import replace

import pandas as pd
import pytest
from made_predictions import loans
from made_up_files import customers, exported, written
from pypdf import PdfReader
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit
from sklearn.datasets import load_iris
from window_user import PATIENCE_MS

from foldwise_core.recipe import Keep

CALLS = {
    "Cost of acting on a row": "20",
    "Value of a success": "$300",
    "How often it works": "3 in 10",
    "Most rows to act on": "40",
}


def give(user, amounts):
    for name, text in amounts.items():
        user.type_into(user.field(name, QLineEdit), text)


@pytest.fixture
def judging(user, tmp_path):
    """Existing predictions, in which nothing says that "bad" is the class to find."""
    user.drop(written(pd.DataFrame(loans()), tmp_path / "vendor.csv"))
    user.click("Run")
    user.turn_to("action")
    return user


def test_from_amounts_to_a_saved_list_of_whom_to_call(
    user, data_file, tmp_path, answer_files, reports
):
    user.drop(data_file)
    user.click("Run")
    user.turn_to("action")
    give(user, CALLS)
    plan, even = user.turn_to("action")
    assert (
        plan.headline.startswith("Act on the top 40 customers, to earn about $")
        and "at random" in plan.text
    )
    assert "works 30% of the time" in even.assumptions[0]
    assert user.field("How often it works", QLineEdit).text() == "30%"

    new = customers(150, seed=2).drop(columns="left").replace({"plan": {"plus": "gold"}})
    answer_files += [written(new, tmp_path / "new.csv"), tmp_path / "calls.csv"]
    user.click("Predict new rows")
    panel = user.panel("new_rows")
    assert panel.height() > 550 and panel.width() > 1300
    rows = panel.table.cells.frame
    assert rows["rank"].tolist() == list(range(1, 151)) and "reason 3" in rows
    assert rows.predicted.tolist() == ["Yes"] * 40 + ["No"] * 110
    assert '"plan"' in user.text(panel) and panel.warnings.isVisible()

    fits = user.session.engine.fits
    user.turn_to("action")
    give(user, {"Most rows to act on": "25"})
    user.turn_to("list")
    user.choose("Rows to show", 'Predicted "Yes"')
    panel.table.sortByColumn(0, Qt.SortOrder.DescendingOrder)
    user.click("Save the list")
    assert exported(tmp_path, "calls.csv")["rank"].tolist() == list(range(25, 0, -1))
    assert user.session.engine.fits == fits

    plan = user.turn_to("action")[0]
    assert plan.headline.startswith("Act on the top 25 customers in new.csv")
    user.menu("word_brief")
    user.type_into(user.field("Title", QLineEdit), "Calls for June")
    user.click("Export")
    (folder,) = reports.iterdir()
    assert (exported(folder, "new_rows.csv").predicted == "Yes").sum() == 25
    assert pd.read_excel(folder / "list.xlsx")["rank"].tolist() == list(range(1, 151))
    brief = " ".join(PdfReader(folder / "brief.pdf").pages[0].extract_text().split())
    assert brief.startswith("Calls for June") and plan.headline in brief and '"calls"' in brief
    user.look_at("new_rows")

    user.choose("Column to filter by", "plan")
    user.type_into(user.field("Filter", QLineEdit), "basic")
    assert set(panel.table.cells.frame.plan) == {"basic"}

    user.choose("Look for", "No")
    assert not panel.table.isVisible() and "has changed since new.csv" in user.text(panel)


def test_new_rows_that_a_condition_leaves_out_end_the_list(user, data_file, tmp_path, answer_files):
    user.drop(data_file)
    setup = user.session.setup
    recipe = replace(setup.recipe, steps=(Keep("plan", "!=", "plus"),))
    user.session.use_setup(replace(setup, recipe=recipe))
    user.wait()
    user.click("Run")
    new = customers(12, seed=2).drop(columns="left")
    answer_files.append(written(new, tmp_path / "new.csv"))
    user.turn_to("list")
    user.click("Predict new rows")
    rows = user.panel("new_rows").table.cells.frame
    assert rows.predicted.isna().tolist() == sorted(new.plan == "plus") != [False] * 12
    user.choose("Rows to show", "Left out")
    assert set(user.panel("new_rows").table.cells.frame.plan) == {"plus"}


def test_the_chart_and_answers_follow_each_key_and_a_bad_amount_changes_nothing(judging, qtbot):
    user = judging
    give(user, CALLS)
    cost, view = user.field("Cost of acting on a row", QLineEdit), user.views["profit"]
    before = view.figure.caption
    user.type_into(cost, "-5")
    assert "minus" in cost.message.text() and cost.message.isVisible()
    assert user.session.recipe.judging.action_cost == 20 and view.figure.caption == before
    cost._pause.setInterval(PATIENCE_MS)
    user.type_into(cost, "95", leave=False)
    assert "nobody" in view.figure.caption and not cost.message.isVisible()
    typed = user.stack.current.strip.answers
    assert typed[0].headline == "Act on no rows at these amounts"
    assert user.session.recipe.judging.action_cost == 20
    qtbot.keyClick(cost, Qt.Key.Key_Return)
    assert user.turn_to("action") == typed
    user.menu("undo")
    assert cost.text() == "20" and view.figure.caption == before


def test_it_asks_which_class_matters_until_it_is_told(judging):
    question = judging.workspace.class_question
    assert 'Which do you want to find: "bad" or "good"?' in judging.text(question)
    judging.click('Find "bad"')
    assert not question.isVisible()


def test_with_many_classes_the_sure_rows_come_first(user, tmp_path):
    iris = load_iris(as_frame=True)
    user.drop(written(iris.data.assign(species=iris.target_names[iris.target]), tmp_path / "i.csv"))
    user.click("Run")
    user.turn_to("action")
    user.type_into(user.field("Accuracy wanted", QLineEdit), "80")
    answer = user.turn_to("action")[0]
    assert answer.headline == "Decide 100% of rows automatically" and "80%" in answer.assumptions[0]
