import numpy as np
from made_up_files import customers, exported, written
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QLineEdit

from foldwise_gui.panels.columns import KIND, ROLE
from foldwise_gui.widgets.form import NumberBox


def _set_cell(user, grid, row, column, wording):
    place = grid.visualRect(grid.model().index(row, column)).center()
    user.qtbot.mouseClick(grid.viewport(), Qt.MouseButton.LeftButton, pos=place)
    user.pick(next(box for box in grid.findChildren(QComboBox) if box.isVisible()), wording)


def test_kind_and_role_change_and_undo_brings_them_back(user, data_file):
    user.drop(data_file)
    assert 'Left out: "customer_id"' in user.text(user.workspace.setup)
    columns = user.look_at("columns")
    _set_cell(user, columns, 1, KIND, "Category")
    _set_cell(user, columns, 2, ROLE, "Left out")
    assert user.session.table["months"].kind == "category"
    assert user.session.preflight.study.inputs == ("months", "calls")
    user.menu("undo")
    user.menu("undo")
    assert user.session.table["months"].kind == "number"
    user.menu("redo")
    assert columns.model().index(1, KIND).data().startswith("Category")


def test_a_changed_set_up_is_marked_stale_and_a_new_model_alone_is_fitted(user, data_file):
    user.drop(data_file)
    user.click("Run")
    first = user.session.engine.fits
    user.click("Settings of Decision tree")
    user.type_into(user.dialog().findChildren(NumberBox)[0], "7")
    user.click("Add as a second model")
    assert "out of date" in user.verdict
    user.click("Run")
    assert "out of date" not in user.verdict
    assert "tree_2" in user.workspace.results_model.summary.models
    assert 0 < user.session.engine.fits - first < first / 3


def test_a_number_that_is_still_being_typed_counts_when_run_is_pressed(user, data_file):
    user.drop(data_file)
    user.type_into(user.field("Folds", NumberBox), "3", leave=False)
    user.menu("run")
    assert set(user.session.evaluation.results["tree"].test.fold) == {0, 1, 2}


def test_folds_go_back_to_automatic_when_the_number_is_deleted(user, data_file):
    user.drop(data_file)
    box = user.field("Folds", NumberBox)
    box.stepUp()
    assert user.session.recipe.folds == 10
    for keys in ("0", "\b"):
        user.type_into(box, "4")
        user.type_into(box, keys)
        assert (user.session.recipe.folds, box.text()) == (None, "Automatic")


def test_what_foldwise_decides_is_said_asked_and_overruled(user, tmp_path):
    frame = customers()
    frame.insert(1, "exit_form", frame.left.map({"Yes": "filed", "No": "none yet"}))
    frame["plan"] = frame.plan.where(frame.index % 9 > 0, frame.plan.str.upper())
    user.drop(written(frame, tmp_path / "leak.csv"))
    user.session.edit(folds=3, learning_curve=False, models=user.session.recipe.models[:1])
    user.wait()
    bar, columns = user.workspace.setup, user.look_at("columns")
    assert 'leaves out "exit_form"' in bar.sentence.text()
    assert user.field("How to test").currentText() == "Let Foldwise choose"
    _set_cell(user, columns, 1, ROLE, "Input")
    assert "exit_form" in user.session.preflight.study.inputs
    for wording in ("Let Foldwise decide again", 'Keep "plan" as written'):
        bar.change.menu().aboutToShow.emit()
        next(each for each in bar.change.menu().actions() if each.text() == wording).trigger()
        user.wait()
    assert "exit_form" in bar.sentence.text() and "plan" not in bar.sentence.text()
    user.menu("undo")

    user.click("Run")
    card, before = user.workspace.answers.trust, user.workspace.results_model.summary.score
    assert card.headline.text() == 'Would you have "exit_form" when predicting?'
    user.click("Yes", card)
    after, checks = user.workspace.results_model.summary.score, user.look_at("checks")
    assert before != after and f"Before: {before}\nAfter: {after}" in user.text(checks)
    assert "spellings" not in user.text(checks) and user.stack.tabs.tabText(2) == "Can I trust it?"
    user.click("Foldwise has dealt with", checks)
    assert "merges the spellings" in user.text(checks)
    user.click("Undo that", checks)
    assert user.workspace.results_model.summary.score == before


def test_reshaping_steps_are_applied_and_listed_in_the_export(user, data_file, reports):
    user.drop(data_file)
    user.menu("rename")
    user.choose("Column", "plan")
    names = user.dialog().names
    row = next(r for r in range(3) if names.item(r, 0).text() == "plus")
    names.item(row, 2).setText("family")
    user.click("Apply")
    user.menu("keep")
    user.choose("Column", "calls")
    user.type_into(user.field("Value", QLineEdit), "many")
    user.click("Apply")
    assert "not a number" in user.text(user.dialog())
    user.type_into(user.field("Value", QLineEdit), "1")
    user.click("Apply")
    user.menu("yes_no")
    user.choose("Column", "months")
    user.type_into(user.field("Value", QLineEdit), "30")
    user.click("Apply")
    user.click("Run")
    user.click("Export")

    kept = customers().query("calls > 1")
    actual = exported(reports / "customers", "predictions.csv").query("model == 'tree'").actual
    assert (len(actual), (actual == "yes").sum()) == (len(kept), (kept.months > 30).sum())
    page = (reports / "customers" / "report.html").read_text(encoding="utf-8")
    assert all(words in page for words in ("is over 30", "is over 1", "becomes"))


def test_enter_applies_a_condition_and_the_rows_that_fail_it_are_marked(user, data_file, qtbot):
    user.drop(data_file)
    user.menu("keep")
    user.choose("Column", "calls")
    value = user.field("Value", QLineEdit)
    user.type_into(value, "3", leave=False)
    qtbot.keyClick(value, Qt.Key.Key_Return)
    user.wait()
    rows = user.look_at("data").model()
    struck = [rows.index(row, 0).data(Qt.ItemDataRole.FontRole) is not None for row in range(300)]
    assert struck == (customers().calls <= 3).tolist()


def test_import_options_read_the_file_in_another_way(user, tmp_path):
    frame = customers(40).assign(calls=[f"{n % 9 + 1},{100 + 7 * n}" for n in range(40)])
    user.drop(written(frame, tmp_path / "commas.csv", sep="\t"))
    for wording, largest in (("Comma", 9.345), ("Point", 9345)):
        user.click("Import options")
        user.wait_until(lambda: user.dialog().cells.rowCount())
        user.choose("Decimal mark", wording)
        user.click("Read it this way")
        assert user.session.table["calls"].values.max() == largest


def test_looks_at_the_sealed_rows_are_counted_and_never_undone(user, data_file):
    user.drop(data_file)
    user.click("Set aside a final test set")
    user.click("Set aside")
    user.click("Run")
    sealed = user.session.setup.data.sealed
    assert len(sealed) == 60
    assert not np.isin(user.session.evaluation.results["tree"].test.row, sealed).any()
    user.click("Final test")
    user.click("Run the final test")
    assert set(user.session.evaluation.results.final.predictions.row) == set(sealed)
    user.menu("undo")
    user.menu("redo")
    assert "looked at 1 time" in user.text(user.workspace.options)
    user.click("Random forest")
    user.click("Run")
    assert "spent" in user.text(user.look_at("checks"))


def test_the_history_brings_a_run_back_without_fitting(user, data_file):
    user.drop(data_file)
    user.click("Run")
    first = user.workspace.results_model.summary.score
    user.choose("How to test", "One share")
    user.click("Run")
    fits = user.session.engine.fits
    history = user.look_at("history")
    history.grid.selectRow(1)
    user.click("Bring back")
    assert (user.session.recipe.split, user.workspace.results_model.summary.score) == (
        "kfold",
        first,
    )
    user.menu("undo")
    assert (user.session.project.shown, user.session.stale) == (2, False)
    assert user.session.engine.fits == fits


def test_a_separate_test_file_is_what_gets_scored(user, data_file, tmp_path, answer_files):
    user.drop(data_file)
    answer_files.append(written(customers(70, seed=1), tmp_path / "later.csv"))
    user.choose("How to test", "On a separate file")
    user.click("Run")
    assert len(user.session.evaluation.results["tree"].test) == 70


def test_the_layout_and_the_theme_are_remembered(start, data_file):
    user = start()
    user.drop(data_file)
    user.click("Run")
    user.stack.pages["quality"].docks.by_key["roc"].close()
    user.stack.pages["quality"].docks.by_key["learning_curve"].setFloating(True)
    user.menu("settings")
    user.choose("Colours", "Dark")
    user.click("OK")
    user.leave()

    user = start()
    user.click("customers.csv")
    user.click("Run")
    docks = user.stack.pages["quality"].docks.by_key
    assert user.window.theme.dark
    assert (docks["roc"].isHidden(), docks["learning_curve"].isFloating()) == (True, True)
    user.window.menus["&View"].actions()[-1].trigger()
    assert (docks["roc"].isHidden(), docks["learning_curve"].isFloating()) == (False, False)
