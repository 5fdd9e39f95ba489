from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import sample_figures as samples
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QColor, QGuiApplication, QTextDocumentFragment
from PySide6.QtWidgets import QLabel, QToolTip

from foldwise_core.figure import Axis, Series
from foldwise_gui.charts.scale import scale_for
from foldwise_gui.panels.figure_view import FigureView
from foldwise_gui.widgets.theme import DARK, LIGHT

LEFT = Qt.MouseButton.LeftButton
ODD = ("<script>x</script>", "<b>=1+1 & co</b>")


@pytest.fixture
def view(qtbot):
    view = FigureView()
    qtbot.addWidget(view)
    view.set_theme(LIGHT)
    view.resize(520, 235)
    view.show()
    return view


@pytest.fixture
def show(view, qapp):
    def show(figure):
        view.show_figure(figure)
        qapp.processEvents()
        return view.chart

    return show


def at(chart, row):
    return chart.mapFromScene(chart.place_of(row))


def colour_at(chart, point):
    return chart.viewport().grab().toImage().pixelColor(point)


def heard(signal):
    calls = []
    signal.connect(lambda *values: calls.append(values if len(values) > 1 else values[0]))
    return calls


def test_a_matrix_is_drawn_the_right_way_round(show):
    chart = show(samples.heatmap(((0, 90), (10, 0))))
    np.testing.assert_array_equal(chart.image.image, [[0, 90, np.nan], [10, 0, np.nan]])
    aside = QPoint(30, 0)
    assert at(chart, 1).x() > at(chart, 2).x() and at(chart, 1).y() < at(chart, 2).y()
    assert colour_at(chart, at(chart, 1) + aside) == QColor(LIGHT.shades[-1])
    assert colour_at(chart, at(chart, 2) + aside).lightness() > 180
    assert colour_at(chart, at(chart, 4) + aside) == QColor(LIGHT.surface)  # a total


def test_a_cell_is_picked_by_mouse_and_by_keyboard(view, show, qtbot):
    chart, picks = show(samples.heatmap()), heard(view.picked)
    qtbot.mouseClick(chart.viewport(), LEFT, pos=at(chart, 1))
    for key in (Qt.Key.Key_Down, Qt.Key.Key_Left, Qt.Key.Key_Return):
        qtbot.keyClick(chart, key)
    assert picks == [[1], [2]]
    assert "Actual: Yes\nPredicted: No" in chart.accessibleDescription()


@pytest.mark.parametrize("classes", [26, 71])
def test_a_big_matrix_scrolls_with_readable_cells_or_fits_whole(view, show, qtbot, classes):
    chart, picks = show(samples.big_heatmap(classes, "A long name ")), heard(view.picked)
    assert chart.seen.contains(chart.plot)
    qtbot.mouseClick(view.whole_button, LEFT)
    assert min(chart.cell.width(), chart.cell.height()) >= chart.plain.height
    last = classes**2 - 1
    chart.go_to(last)
    qtbot.mouseClick(chart.viewport(), LEFT, pos=at(chart, last))
    assert picks == [[last]]
    qtbot.mouseClick(view.whole_button, LEFT)
    assert chart.seen.contains(chart.plot)


def test_a_matrix_too_crowded_for_counts_keeps_its_totals(show):
    chart = show(samples.heatmap(np.ones((70, 70), dtype=int), list(map(str, range(70)))))
    assert chart.texts == {(row, 70): "70" for row in range(70)}


def test_curves_hold_the_table_and_steps_hold_each_value_from_the_left(show):
    figure = samples.lines(points=3)
    chart = show(figure)
    for name, rows in figure.table.groupby("model"):
        np.testing.assert_array_equal(chart.curves[name].getData(), [rows["fpr"], rows["tpr"]])
    x, y = (
        show(replace(figure, series=(Series("Naive Bayes", steps=True),)))
        .curves["Naive Bayes"]
        .getData()
    )
    assert x.tolist() == [0, 0, 0.5, 0.5, 1]
    np.testing.assert_allclose(y, [0, 0.5**0.5, 0.5**0.5, 1, 1])


def test_a_long_curve_is_thinned_but_keeps_its_shape(show):
    x, y = show(samples.lines(["m"], points=100_000)).curves["m"].getData()
    assert len(x) <= 1000 and (x[0], x[-1]) == (0, 1)
    grid = np.linspace(0.01, 1, 500)
    assert np.abs(np.interp(grid, x, y) - grid**0.2).max() < 0.005


def test_the_legend_stands_clear_of_the_plot(show):
    chart = show(samples.lines([f"A model with a very long name, number {n}" for n in range(30)]))
    assert chart.legend.area.left() > chart.plot.right() and chart.plot.width() > 200
    assert "number 29" in chart.tip_at(chart.legend.area.center())


def test_the_threshold_is_dragged_along_the_strong_curve(view, show, qtbot):
    figure = samples.lines()
    chart, drags, drops = show(figure), heard(view.threshold_dragged), heard(view.threshold_dropped)
    qtbot.mousePress(chart.viewport(), LEFT, pos=at(chart, 50))
    qtbot.mouseMove(chart.viewport(), at(chart, 80))
    show(figure)  # a redraw in the middle does not snatch the handle back
    qtbot.mouseRelease(chart.viewport(), LEFT, pos=at(chart, 80))
    assert drags == drops == [pytest.approx(0.2)]
    qtbot.keyClick(chart, Qt.Key.Key_Right)
    assert 0.17 < drops[-1] < 0.2


def test_the_threshold_is_dragged_on_a_histogram_and_stops_at_its_end(view, show, qtbot):
    chart, drags, drops = show(samples.bars()), heard(view.threshold_dragged), []
    view.threshold_dropped.connect(drops.append)
    qtbot.mousePress(chart.viewport(), LEFT, pos=chart.pixel(0.3, 100).toPoint())
    qtbot.mouseMove(chart.viewport(), chart.pixel(1.1, 100).toPoint())
    qtbot.mouseRelease(chart.viewport(), LEFT)
    assert drags == [pytest.approx(0.3, abs=0.005), 1] and drops == [1]


def test_a_rubber_band_picks_every_point_inside_even_those_not_drawn(view, show, qtbot):
    figure = samples.points(20_000)
    chart, picks = show(figure), heard(view.picked)
    x, _ = chart.clouds[""].getData()
    assert len(x) < 5000 and x.max() > np.sort(figure.table["actual"])[-3]
    start = QPoint(round(chart.pixel(5000, 0).x()), 1)
    qtbot.mousePress(chart.viewport(), LEFT, pos=start)
    qtbot.mouseRelease(chart.viewport(), LEFT, pos=chart.plot.bottomRight().toPoint())
    chosen = figure.table["actual"].iloc[picks[0]]
    assert chosen.min() == pytest.approx(5000, abs=30)
    assert len(chosen) == (figure.table["actual"] >= chosen.min()).sum()


def test_the_leaderboard_prints_scores_and_never_an_undefined_one_as_zero(view, show, qtbot):
    view.resize(1060, 150)
    chart, picks = show(samples.ranges()), heard(view.picked)
    first, last = chart.rows[0], chart.rows[-1]
    assert (first.value, first.interval, first.extras) == (
        "0.850",
        "0.830 to 0.870",
        ("0.765", "0.595"),
    )
    assert (last.value, last.interval, last.extras) == ("–", "", ("–", "–"))
    assert colour_at(chart, at(chart, 0) + QPoint(3, 0)) == QColor(LIGHT.highlight)
    assert chart.tip_at(QPointF(chart.width() - 20, 5)) == "The share that it found"
    qtbot.mouseClick(chart.viewport(), LEFT, pos=at(chart, 2))
    assert picks == [[2]]


def test_a_long_leaderboard_scrolls(show):
    assert show(samples.ranges([f"m{n}" for n in range(30)])).verticalScrollBar().maximum() > 0


@pytest.mark.parametrize("make", samples.DRAWN)
def test_redrawing_makes_no_new_items(show, view, make):
    chart = show(make())
    items = set(chart.scene().items())
    for theme in (DARK, LIGHT, DARK):
        view.set_theme(theme)
        assert show(make()) is chart
    assert set(chart.scene().items()) == items
    assert colour_at(chart, QPoint(1, 1)) == QColor(DARK.surface)


@pytest.mark.parametrize("make", samples.DRAWN)
@pytest.mark.parametrize("value", [np.nan, np.inf, 0.0, 1e300])
def test_awkward_numbers_are_drawn_at_the_least_size(view, show, qtbot, make, value):
    figure = make()
    table = figure.table.iloc[:2].copy()
    table[table.select_dtypes("number").columns] = value
    view.resize(view.minimumSizeHint())
    chart = show(replace(figure, table=table))
    qtbot.mouseClick(chart.viewport(), LEFT)
    for key in (Qt.Key.Key_Right, Qt.Key.Key_Down):
        qtbot.keyClick(chart, key)
    assert not view.grab().isNull() and chart.plot.isValid()


def test_markup_stays_text_in_read_outs_and_messages(view, show, qtbot):
    figure = replace(samples.heatmap(names=ODD), caption=ODD[1])
    chart = show(figure)
    qtbot.mouseMove(chart.viewport(), at(chart, 1))
    said = QTextDocumentFragment.fromHtml(QToolTip.text()).toPlainText()
    assert all(name in said for name in ODD)
    assert QTextDocumentFragment.fromHtml(view.caption.toolTip()).toPlainText() == ODD[1]
    assert show(replace(figure, empty=ODD[1])) is None
    assert view.message.isVisible() and view.message.text() == ODD[1]
    assert {label.textFormat() for label in view.findChildren(QLabel)} == {Qt.TextFormat.PlainText}


def test_a_control_reports_only_the_users_choice(view, show, qtbot):
    changes = heard(view.option_changed)
    show(samples.heatmap())
    show(samples.heatmap())
    qtbot.keyClick(view.controls.choices["show"].box, Qt.Key.Key_Down)
    assert changes == [("show", "row")]
    show(samples.lines())
    assert not view.controls.isVisible()
    view.add_control(QLabel("Metric"))
    assert view.controls.isVisible()


def test_a_long_caption_is_cut_to_two_lines(view, show):
    show(samples.lines())
    first, second = view.caption.lines()
    assert samples.CAPTION.startswith(first) and second.endswith("…")


def test_a_table_sorts_with_undefined_last_and_picks_the_original_row(view, show, qtbot):
    table, picks = show(samples.table()), heard(view.picked)
    for order, wanted in (("Ascending", ["-1.25", "0.50"]), ("Descending", ["0.50", "-1.25"])):
        table.sortByColumn(1, Qt.SortOrder[f"{order}Order"])
        assert [table.cells.index(row, 1).data() for row in range(3)] == [*wanted, "–"]
    show(samples.table())  # still sorted
    qtbot.mouseClick(table.viewport(), LEFT, pos=table.visualRect(table.cells.index(1, 0)).center())
    assert picks == [[2]]
    tip = table.cells.headerData(1, Qt.Orientation.Horizontal, Qt.ItemDataRole.ToolTipRole)
    assert "A &lt;score&gt;" in tip


def test_a_long_table_is_sorted_in_the_background(show, qtbot):
    table = show(samples.table(pd.DataFrame({"n": np.arange(200_000)})))
    table.sortByColumn(0, Qt.SortOrder.DescendingOrder)
    qtbot.waitUntil(lambda: table.cells.text(0, 0) == "199,999")


def test_ctrl_c_copies_a_table_as_safe_text_and_a_chart_as_a_picture(show, qtbot):
    control, clipboard = Qt.KeyboardModifier.ControlModifier, QGuiApplication.clipboard()
    qtbot.keyClick(show(samples.table()), Qt.Key.Key_C, control)
    assert clipboard.text() == "name\tscore\nb\t0.5\n'=1+1\t\n<b>a</b>\t-1.25\n"
    qtbot.keyClick(show(samples.lines()), Qt.Key.Key_C, control)
    assert clipboard.image().width() > 2000
    clipboard.clear()


@pytest.mark.parametrize(
    ("axis", "values", "texts"),
    [
        (Axis(""), [0.6, 0.9], ["0.6", "0.7", "0.8", "0.9"]),
        (Axis("", whole=True), [2, 4], ["2", "3", "4"]),
        (Axis("", log=True), [1.9, 4.1], ["100", "300", "1,000", "3,000", "10,000"]),
        (Axis(""), [0, 6e6], ["0", "2 m", "4 m", "6 m"]),
    ],
)
def test_ticks_are_round_and_never_rescaled_in_silence(axis, values, texts):
    assert [text for _, text in scale_for(axis, np.array(values)).ticks(5)] == texts
