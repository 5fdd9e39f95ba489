"""The page Why?, worked as a user does."""

import pandas as pd
from made_up_files import customers, written
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QLineEdit

from foldwise_core.recipe import ModelChoice


def _run(user, data_file, model="logistic"):
    user.drop(data_file)
    user.session.edit(models=(ModelChoice(model, model),), folds=3, learning_curve=False)
    user.wait()
    user.click("Run")


def _open_row(user):
    panel = user.look_at("row_reasons")
    user.wait_until(panel.headline.text)
    user.wait()
    return panel


def _editor(user, panel, column, kind):
    model = panel.table.model()
    index = model.index([reason.column for reason in model.reasons].index(column), 1)
    spot = panel.table.visualRect(index).center()
    user.qtbot.mouseClick(panel.table.viewport(), Qt.MouseButton.LeftButton, pos=spot)
    return next(each for each in panel.table.findChildren(kind) if each.isVisible())


def _type(user, editor, text):
    editor.selectAll()
    user.qtbot.keyClicks(editor, text)
    user.qtbot.keyClick(editor, Qt.Key.Key_Return)
    user.qtbot.wait(10)
    user.wait()


def test_opening_the_page_explains_the_model_and_a_row_can_be_changed(user, data_file, reports):
    _run(user, data_file)
    panel = _open_row(user)
    assert "of 100 customers where" in user.turn_to("why")[0].text
    drivers = user.views["main_drivers"]
    assert set(drivers.figure.table["column"]) == {"months", "plan", "calls"}
    assert "months" in set(user.look_at("coefficients").figure.table["Column"])
    spot = drivers.chart.place_of(1).toPoint()
    user.qtbot.mouseClick(drivers.chart.viewport(), Qt.MouseButton.LeftButton, pos=spot)
    user.wait()
    assert user.views["effect"].figure.title.endswith(drivers.figure.table["column"][1])

    unchanged = _open_row(user).headline.text()
    _type(user, _editor(user, panel, "months", QLineEdit), "many")
    assert '"many" is not a number' in user.text(panel)
    _type(user, _editor(user, panel, "months", QLineEdit), "40")
    assert " goes from " in panel.headline.text() and "not a number" not in user.text(panel)
    once = panel.headline.text()
    box = _editor(user, panel, "plan", QComboBox)
    user.pick(box, box.itemText(not box.currentIndex()))
    assert panel.headline.text() not in (unchanged, once)
    user.click("Undo changes")
    assert panel.headline.text() == unchanged

    user.menu("export")
    files = {path.name for path in reports.glob("*/*/*")}
    assert {"drivers.csv", "effects.csv", "importance.csv", "effect_2.png"} <= files


def test_a_new_row_opens_in_the_what_if(user, data_file, tmp_path, answer_files):
    _run(user, data_file)
    answer_files.append(written(customers(30, seed=2), tmp_path / "new.csv"))
    user.menu("predict")
    table = user.panel("new_rows").table
    table.selectRow(4)
    user.click("What if")
    chance = table.cells.frame["score: Yes"].iloc[4]
    assert user.panel("row_reasons").headline.text().endswith(f" is {chance:.1%}.")


def test_after_stop_nothing_starts_again_until_it_is_asked_for(user, data_file):
    _run(user, data_file, "tree")
    user.session.activity_changed.connect(stop := lambda: user.window.commands["stop"].trigger())
    panel = _open_row(user)
    user.session.activity_changed.disconnect(stop)
    assert panel.headline.text() == "Stopped." and user.views["main_drivers"].chart is None
    user.click("Measure")
    user.click("Explain")
    assert panel.headline.text().startswith("The predicted chance of")
    assert user.look_at("rules").figure.table["Rows"].sum() == len(user.session.table)


def test_a_cluster_keeps_its_name_only_while_it_keeps_its_rows(user, data_file, reports):
    user.drop(data_file)
    user.choose("Job", "Find groups")
    assert user.session.recipe.targets == ()
    user.session.edit(models=(ModelChoice("kmeans", "kmeans"),), clusters=2)
    user.wait()
    user.click("Run")
    user.look_at("cluster_groups")
    user.type_into(user.field("Name of cluster 2"), "<b>Loyal")
    assert "<b>Loyal" in set(user.look_at("cluster_profile").figure.table["cluster"])
    user.look_at("cluster_groups")
    user.type_into(user.field("Name of cluster 1"), "<b>loyal")
    assert "Two clusters would be called" in user.text(user.panel("cluster_groups"))
    user.menu("export")
    (clusters,) = reports.glob("*/tables/clusters.csv")
    assert pd.read_csv(clusters)["name"].tolist() == ["Cluster 1", "<b>Loyal"]
    user.session.edit(clusters=7)
    user.wait()
    user.click("Run")
    user.look_at("cluster_groups")
    assert user.field("Name of cluster 2").text() == "Cluster 2"
