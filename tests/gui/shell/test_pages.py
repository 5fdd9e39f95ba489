"""The pages, their docks, and the history."""

import pytest
from made_up_files import customers, written
from PySide6.QtCore import QEvent, QItemSelectionModel, QObject, Qt, QTimer

from foldwise_core.api.catalogue import JOBS
from foldwise_core.tasks import CLUSTERS, NUMBERS, SUPERVISED
from foldwise_gui.shell.jobs import JOB_VIEWS
from foldwise_gui.shell.panel_catalogue import PANELS
from foldwise_gui.state.preferences import Preferences


@pytest.fixture
def ran(user, data_file):
    user.drop(data_file)
    user.session.edit(folds=3)
    user.click("Run")
    return user


def open_docks(page):
    return [dock for dock in page.docks.by_key.values() if not dock.isHidden()]


def in_front(page):
    return [dock for dock in open_docks(page) if dock.geometry().x() >= 0]


def test_each_job_has_a_page_for_each_of_its_figures():
    assert set(JOB_VIEWS) == {job.key for job in JOBS}
    for job in JOBS:
        placed = {key for page in JOB_VIEWS[job.key].pages for key in page.keys}
        tasks = {"groups": CLUSTERS, "judge_forecast": NUMBERS}.get(job.key, SUPERVISED)
        figures = (spec for question in job.questions for spec in question.figures)
        assert {spec.key for spec in figures if set(spec.tasks) & set(tasks)} <= placed, job.key
    assert set(PANELS) <= {key for view in JOB_VIEWS.values() for p in view.pages for key in p.keys}


def test_the_technical_verdict_is_one_click_away(ran):
    head = ran.workspace.answers
    assert "ROC AUC" not in ran.text(head)
    ran.click("Details")
    assert "ROC AUC" in ran.text(head)


def test_a_dock_is_enlarged_put_back_closed_and_opened(ran):
    page = ran.stack.current
    before = {dock: dock.size() for dock in in_front(page)}
    roc = page.docks.by_key["roc"]
    ran.click("Enlarge", roc)
    assert open_docks(page) == [roc] and roc.width() > 1200
    ran.click("Put back", roc)
    assert {dock: dock.size() for dock in in_front(page)} == before
    for wanted in (False, True):
        roc.listed.trigger()
        ran.wait()
        assert roc.isVisible() == wanted


@pytest.mark.parametrize(
    "stored", ["AAAA", {"docks": ["gone"], "closed": ["leaderboard"], "state": ""}]
)
def test_a_layout_from_another_version_is_ignored(start, data_file, stored):
    for key, value in {
        "layout": "AAAA",
        "closed_panels": ["leaderboard"],
        "page_quality": stored,
    }.items():
        Preferences().set(key, value)
    user = start()
    user.drop(data_file)
    user.click("Run")
    assert [dock.objectName() for dock in in_front(user.stack.current)] == [
        "leaderboard",
        "confusion",
        "roc",
        "learning_curve",
    ]


def test_docks_come_back_as_the_user_left_them(start, data_file):
    def after_a_run():
        user = start()
        user.drop(data_file)
        user.session.edit(folds=3)
        user.click("Run")
        return user, user.stack.current.docks

    user, docks = after_a_run()
    even = [dock.size() for dock in in_front(user.stack.current)]
    docks.resizeDocks([docks.by_key["leaderboard"]], [850], Qt.Orientation.Horizontal)
    user.wait()
    dragged = [dock.size() for dock in in_front(user.stack.current)]
    assert dragged != even
    user.session.begin(None)
    user.drop(data_file)
    user.leave()
    user, _ = after_a_run()
    for dock, size in zip(in_front(user.stack.current), dragged, strict=True):
        assert (dock.width(), dock.height()) == pytest.approx(size.toTuple(), abs=20)


def test_many_classes_are_shown_whole_and_zoom_in(user, tmp_path):
    names = [f"card_payment_{n:02d}_not_recognised" for n in range(77)]
    frame = customers(770).assign(
        actual=names * 10, predicted=(names[1:] + names[:1]) * 2 + names * 8
    )
    user.drop(written(frame[["actual", "predicted"]], tmp_path / "intents.csv"))
    user.click("Run")
    chart = user.look_at("confusion").chart
    assert len(chart.row_names) == 78 and chart.seen.contains(chart.plot)
    user.click("Zoom in")
    assert not chart.seen.contains(chart.plot) and len(set(chart._short_columns)) == 78
    assert user.look_at("confused_pairs").figure.table["Rows"].iloc[0] == 2


def test_after_a_final_test_the_charts_show_its_rows(user, data_file):
    user.drop(data_file)
    user.menu("seal")
    user.click("Set aside")
    user.click("Run")
    user.menu("final")
    user.click("Run the final test")
    view = user.look_at("confusion")
    assert view.figure.table["rows"].iloc[-1] == 60
    assert user.turn_to("quality")[0].headline.startswith("Final test")
    user.choose("Test", "Before it", view)
    assert view.figure.table["rows"].iloc[-1] == 240


def test_runs_are_named_compared_and_brought_back_with_their_costs(ran, qtbot):
    ran.session.set_scoring(rule="cost", miss_cost=7.0)
    assert ran.window.commands["undo"].text() == "&Undo: set cost of a miss to 7"
    ran.session.edit(ignored=("calls",))
    assert ran.window.commands["undo"].text() == '&Undo: left out "calls"'
    ran.session.set_scoring(rule="default", miss_cost=1.0)
    ran.click("Run")
    history = ran.look_at("history")
    model = history.grid.model()
    assert model.index(0, 2).data().startswith('Left out "calls"')
    ran.click("Compare")
    assert "same rows and folds" in history.comparison.answer.text
    assert history.comparison.answer.numbers["difference"] < 0

    def select(row):
        how = QItemSelectionModel.SelectionFlag
        history.grid.selectionModel().select(model.index(row, 0), how.ClearAndSelect | how.Rows)

    select(1)
    ran.click("Name it")
    editor = history.grid.indexWidget(model.index(1, 1))
    qtbot.keyClicks(editor, "All columns")
    qtbot.keyClick(editor, Qt.Key.Key_Return)
    ran.wait()
    assert ran.session.project.runs[0].name == "All columns"
    select(1)
    ran.click("Bring back")
    scoring = ran.session.recipe.judging
    assert (scoring.rule, scoring.miss_cost, ran.session.stale) == ("cost", 7.0, False)


def test_runs_on_other_folds_get_no_paired_test(ran):
    ran.session.edit(seed=5)
    ran.click("Run")
    history = ran.look_at("history")
    ran.click("Compare")
    assert history.comparison.answer.headline == "No fair test of the gap"


def test_the_window_goes_on_painting_after_unsaved_work_is_dropped(ran, tmp_path, qtbot):
    painted = []

    class Watcher(QObject):
        def eventFilter(self, watched, event):
            painted.append(event.type() == QEvent.Type.Paint)
            return False

    # As a closing message box does, leave the whole window waiting for a repaint.
    ran.session.opened.connect(lambda: QTimer.singleShot(0, ran.window.update))
    ran.drop(written(customers(80), tmp_path / "other.csv"))
    ran.click("Don't save")
    assert "80 rows" in ran.text(ran.workspace.setup) and ran.stack.current.spec.key == "data"
    banner = ran.workspace.setup
    banner.installEventFilter(Watcher(banner))
    banner.update()
    qtbot.waitUntil(lambda: any(painted))
