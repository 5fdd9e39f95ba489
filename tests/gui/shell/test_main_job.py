import json

import numpy as np
import pandas as pd
import pytest
from made_up_files import customers, exported, written
from PySide6.QtCore import Qt
from sklearn import metrics

from foldwise_gui.panels.setup.models import ModelList


@pytest.mark.usefixtures("warm_workers")
def test_drop_run_export_draws_what_scikit_learn_computes(user, data_file, reports):
    user.drop(data_file)
    user.click("Run")
    user.click("Export")

    folder = reports / "customers"
    assert str(folder) in user.workspace.notice.text
    assert {file.name for file in folder.iterdir()} == {
        *("brief.pdf", "brief.docx", "report.pdf", "report.html", "report.xlsx", "charts", "tables")
    }
    assert {"confusion.png", "roc.png", "main_drivers.png"} <= {
        file.name for file in (folder / "charts").iterdir()
    }
    model = json.loads((folder / "tables/summary.json").read_text(encoding="utf-8"))["chosen_model"]
    rows = exported(folder, "predictions.csv")
    rows = rows[rows.model == model]
    for positive in ("Yes", "No"):
        user.choose("Look for", positive)
        heatmap = user.look_at("confusion").chart
        order = [name for name in heatmap.row_names if name in ("Yes", "No")]
        matrix = metrics.confusion_matrix(rows.actual, rows.predicted, labels=order)
        assert matrix[0, 1] != matrix[1, 0], "a transposed matrix would go unnoticed"
        drawn = heatmap.image.image[:2, :2]
        np.testing.assert_allclose(drawn, matrix / matrix.sum(axis=1, keepdims=True), atol=1e-6)
        for cell, count in np.ndenumerate(matrix):
            assert str(count) in heatmap.texts[cell].split()

        folds = [(f.actual == positive, f[f"score: {positive}"]) for _, f in rows.groupby("fold")]
        x, y = _curve(user.look_at("roc"))
        auc = np.mean([metrics.roc_auc_score(*fold) for fold in folds])
        assert np.trapezoid(y, x) == pytest.approx(auc, abs=2e-3)
        x, y = _curve(user.look_at("precision_recall"))
        precision = np.mean([metrics.average_precision_score(*fold) for fold in folds])
        assert np.trapezoid(y, x) == pytest.approx(precision, abs=2e-3)


# These wait for amounts to be typed, or for a page's own measurement.
NEEDS_MORE = {"profit"}


def assert_uncrowded(user):
    assert user.stack.current.spec.is_first and len(user.workspace.answers.strip.answers) == 3
    for key, page in user.stack.pages.items():
        if user.stack.has_page(key):
            user.turn_to(key)
            docks = [dock for dock in page.docks.by_key.values() if not dock.isHidden()]
            assert 1 <= len(docks) <= (6 if page.spec.is_first else 2), key
            assert all(dock.width() > 400 for dock in docks if dock.x() >= 0), key
            assert sum(card.isVisible() for card in page.strip.cards) <= 2, key
            for name, view in page.views.items():
                hidden = view.visibleRegion().isEmpty()
                assert hidden or view.chart is not None or view.message.text(), name
            assert user.window.size().toTuple() == (1366, 768), key


def _curve(view):
    strong = next(series for series in view.figure.series if series.strong)
    return view.chart.curves[strong.name].getData()


@pytest.mark.parametrize(
    ("example", "task", "chart"),
    [
        ("Italian wines", "classification", "confusion"),
        ("Diabetes", "regression", "predicted_actual"),
        ("Hotel extras", "multilabel", "label_scores"),
        ("Iris", "clustering", "cluster_map"),
        ("Support messages", "classification", "words"),
    ],
)
def test_every_kind_of_problem_takes_three_actions(user, reports, example, task, chart):
    user.click(example)
    user.click("Run")
    user.click("Export")

    (folder,) = reports.iterdir()
    summary = json.loads((folder / "tables/summary.json").read_text(encoding="utf-8"))
    assert summary["task"] == task
    assert user.workspace.results_model.summary.verdict.details[0] in summary["verdict"]
    assert user.workspace.results_model.summary.verdict.details[0] in user.verdict
    assert (folder / f"tables/{chart}.csv").exists()
    assert_uncrowded(user)
    for key in user.workspace.results_model.summary.charts - {"cluster_groups"}:  # not a chart
        view = user.look_at(key)
        assert view.chart is not None or key in NEEDS_MORE, (key, view.message.text())


def test_charts_fill_in_while_the_run_goes_on(user, tmp_path):
    user.drop(written(customers(4000), tmp_path / "more.csv"))
    totals = []
    user.workspace.results_model.drawn.connect(
        lambda key, figure: key == "confusion" and totals.append(figure.table.to_csv())
    )
    user.click("Random forest")
    user.click("Run")
    assert len(set(totals)) > 1


@pytest.mark.usefixtures("warm_workers")
def test_stop_keeps_what_has_finished(user, tmp_path):
    user.drop(written(customers(60_000), tmp_path / "large.csv"))
    user.click("Support vector")
    models = user.workspace.options.findChild(ModelList)
    assert "slow" in models.notes["svm"].text()
    tick = models.ticks["svm"]
    user.wait_until(lambda: tick.width() >= tick.sizeHint().width())  # the note clips no name
    user.click("Run", wait=False)
    user.wait_until(
        lambda: (
            user.workspace.results_model.summary
            and "bayes" in user.workspace.results_model.summary.models
        )
    )
    user.click("Stop")
    assert user.session.evaluation.results.state == "stopped"
    assert user.session.evaluation.results["bayes"].test is not None


@pytest.mark.usefixtures("warm_workers")
def test_closing_during_a_run_leaves_nothing_behind(user, tmp_path):
    user.drop(written(customers(60_000), tmp_path / "large.csv"))
    user.click("Support vector")
    user.click("Run", wait=False)
    user.wait_until(lambda: user.session.live)
    user.window.close()
    user.click("Don't save", wait=False)
    user.wait_until(lambda: not user.window.isVisible())
    assert not list((tmp_path / "home" / "work").iterdir())  # the fixture looks for processes


def test_clicking_a_cell_lists_its_rows(user, data_file, qtbot):
    user.drop(data_file)
    user.click("Run")
    chart = user.look_at("confusion").chart
    qtbot.mouseClick(
        chart.viewport(), Qt.MouseButton.LeftButton, pos=chart.mapFromScene(chart.place_of(1))
    )
    user.wait()
    rows = user.views["rows"]
    assert rows.isVisible()
    assert {"customer_id", "months"} <= set(rows.figure.table.columns)
    assert f"{len(rows.figure.table)}" in str(user.views["confusion"].figure.table.iloc[1].tolist())


@pytest.mark.parametrize(("content", "cause"), [(b"", "empty"), (bytes(range(256)) * 9, "table")])
def test_a_bad_file_leaves_the_open_work_alone(user, data_file, tmp_path, content, cause):
    user.drop(data_file)
    user.click("Run")
    verdict = user.verdict
    (tmp_path / "bad.csv").write_bytes(content)
    user.drop(tmp_path / "bad.csv")
    user.click("Don't save")
    assert cause in user.dialog().text()
    user.click("OK")
    assert user.verdict == verdict


def test_one_class_is_explained_before_and_on_run(user, tmp_path):
    user.drop(written(customers(40).assign(left="No"), tmp_path / "one.csv"))
    user.choose("Target", "left")
    assert '"No"' in user.verdict
    user.click("Run")
    assert '"No"' in user.dialog().text()


def test_markup_in_names_stays_text(user, tmp_path):
    frame = customers().rename(columns={"left": "<b>left</b>", "customer_id": "<img src=x> id"})
    user.drop(written(frame.replace({"Yes": "<i>&Yes"}), tmp_path / "odd.csv"))
    user.click("Run")
    assert "<i>&Yes" in user.verdict
    from PySide6.QtWidgets import QLabel

    odd = [each for each in user.window.findChildren(QLabel) if "<" in each.text()]
    assert odd and all(each.textFormat() == Qt.TextFormat.PlainText for each in odd)


def test_an_unexpected_error_offers_its_details_and_is_logged(user, caplog, qapp):
    from foldwise_gui.shell.app import report_bug

    report_bug(ValueError, ValueError("<odd>"), None)
    user.click("Copy details")
    assert "ValueError: <odd>" in qapp.clipboard().text()
    assert "ValueError: <odd>" in caplog.text


def test_pasted_cells_open_as_a_table(user, qapp):
    qapp.clipboard().setText(customers(50).to_csv(sep="\t", index=False))
    user.click("Paste cells")
    assert "50 rows" in user.text(user.workspace.setup)
    assert pd.Series(user.session.table["months"].values).sum() == customers(50).months.sum()
