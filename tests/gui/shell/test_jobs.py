"""The job is guessed from the file, and the window shows that job alone."""

import numpy as np
import pandas as pd
from made_predictions import loans
from made_up_files import customers, written
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QLineEdit

from foldwise_gui.widgets.basic import tab_stops


def tabs(user):
    return [page.spec.title for key, page in user.stack.pages.items() if user.stack.has_page(key)]


def test_one_table_serves_each_job_with_a_short_set_up(user, tmp_path):
    made = loans(300)
    frame = customers().assign(left=made["actual"], vendor_score=made["score"])
    user.drop(written(frame, tmp_path / "vendor.csv"))
    bar = user.workspace.setup
    shown = [user.field(name).currentText() for name in ("Job", "Predictions", "Actual outcome")]
    assert shown == ["Judge predictions", "vendor_score", "left"]
    assert bar.row_name.text() == "customer"
    user.type_into(user.field("Each row is a", QLineEdit), "loan")
    user.choose("Predictions", "calls")
    assert [model.columns for model in user.session.recipe.given] == [("calls",)]
    for job in ("Predict a column", "Find groups", "Compare raters", "Judge predictions"):
        user.choose("Job", job)
        assert user.field("Job").currentText() == job and bar.row_name.text() == "loan"
        assert sum(stop.isVisible() for stop in tab_stops(bar)) <= 8
    user.click("Run")
    assert not {"Why?", "The list"} & set(tabs(user)) and not bar.isVisible()
    assert user.session.open_project.analysis.noun.many == "loans"


def test_panels_keep_their_room_from_one_file_to_the_next(user, tmp_path):
    made = pd.DataFrame(loans(200))
    numbers = pd.DataFrame({"actual": made.score, "predicted": made.score.round(1)})
    for number, frame in enumerate((made, numbers, made)):
        user.session.begin(None)
        user.drop(written(frame, tmp_path / f"{number}.csv"))
        user.click("Run")
        for page in ("quality", "trust", "data"):
            user.turn_to(page)
            docks = user.stack.current.docks.by_key.values()
            sizes = [dock.size() for dock in docks if dock.isVisible() and dock.x() >= 0]
            assert sizes and all(size.width() > 500 and size.height() > 200 for size in sizes)


def test_twelve_monthly_files_are_stacked_unasked(user, tmp_path):
    months = pd.date_range("2024-01", periods=12, freq="MS").strftime("%B")
    files = [written(customers(20, n), tmp_path / f"{m}.csv") for n, m in enumerate(months)]
    user.drop(*sorted(files))
    assert (
        user.dialog() is None and "from January.csv to December.csv" in user.workspace.notice.text
    )
    wanted = np.concatenate([customers(20, n).months for n in range(12)])
    assert user.session.table["months"].values.tolist() == wanted.tolist()
    user.click("Change the order")
    user.wait_until(lambda: not user.dialog().busy)
    user.click("Move up")
    user.wait_until(lambda: not user.dialog().busy)
    user.click("Add the rows")
    assert user.session.table["months"].values.tolist()[-20:] == wanted[-40:-20].tolist()


def test_every_tab_stop_shows_its_focus_and_a_dialog_starts_on_its_field(user, data_file, qtbot):
    user.drop(data_file)
    user.session.edit(folds=2, models=user.session.recipe.models[:1])
    user.click("Run")
    user.field("Target")
    user.window.activateWindow()
    unseen, seen = [], set()
    for page in filter(user.stack.has_page, user.stack.pages):
        user.turn_to(page)
        for stop in (s for s in tab_stops(user.window) if s.isVisible() and s.isEnabled()):
            if (kind := (type(stop), stop.property("link"), type(stop.parent()))) not in seen:
                seen.add(kind)
                stop.clearFocus()
                before = stop.grab().toImage()
                stop.setFocus(Qt.FocusReason.TabFocusReason)
                user.wait_until(stop.hasFocus)
                unseen += [stop] if stop.grab().toImage() == before else []
    assert len(seen) > 12 and not unseen
    user.choose("Target", "Several columns")
    user.wait_until(lambda: QApplication.focusWidget() is user.dialog().columns)
