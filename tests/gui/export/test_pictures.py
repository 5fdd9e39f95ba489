import re
import threading
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import pytest
import sample_figures as samples
from PySide6.QtCore import QSize, QTimer
from PySide6.QtGui import QColor, QImage, QTextDocument
from PySide6.QtWidgets import QFileDialog, QMessageBox

from foldwise_core.api.exporting import Document
from foldwise_core.errors import Cancelled
from foldwise_gui.export import pages
from foldwise_gui.export.picture import Picture
from foldwise_gui.export.renderer import QtRenderer
from foldwise_gui.panels.figure_view import FigureView
from foldwise_gui.panels.save_menu import SizeDialog
from foldwise_gui.widgets.theme import DARK


@pytest.fixture
def view(qtbot):
    view = FigureView()
    qtbot.addWidget(view)
    view.set_theme(DARK)
    view.show_figure(samples.lines())
    return view


@pytest.mark.parametrize("make", samples.DRAWN)
def test_a_png_is_sharp_on_white_and_leaves_no_widget(qapp, make):
    widgets = len(qapp.allWidgets())
    image = QImage.fromData(QtRenderer().png(make()))
    assert image.width() > 2000 and round(image.dotsPerMeterX() * 0.0254) == 288
    assert image.pixelColor(2, 2) == QColor("white")
    assert len(qapp.allWidgets()) <= widgets


@pytest.mark.parametrize("make", samples.DRAWN)
def test_a_picture_names_its_title_axes_and_source(qapp, make):
    figure = make()
    with Picture(figure) as picture:
        drawing = ElementTree.fromstring(picture.svg())
    texts = {text.text for text in drawing.iterfind(".//{*}text")}
    wanted = {figure.title, figure.source, figure.x.label, figure.y.label}
    assert (wanted | {series.legend for series in figure.series}) - {""} <= texts


def test_a_heatmap_with_no_room_for_its_numbers_gets_a_key(qapp):
    def texts(height):
        with Picture(samples.big_heatmap(12)) as picture:
            drawing = ElementTree.fromstring(picture.svg(QSize(720, height)))
            return drawing.findall(".//{*}text"), drawing.findall(".//{*}linearGradient")

    (numbers, no_key), (fewer, key) = texts(600), texts(230)
    assert len(fewer) < len(numbers) and key and not no_key


def test_another_thread_gets_pages_of_vector_charts(qtbot):
    renderer = QtRenderer()
    document = Document("Charts", "", (("<h2>Chart</h2>", samples.lines(), "<p>Caption</p>"),) * 5)
    with ThreadPoolExecutor(1) as pool:
        job = pool.submit(renderer.pdf, document)
        qtbot.waitUntil(job.done, timeout=30_000)
    pdf = job.result()
    assert len(re.findall(rb"/Type /Page\b", pdf)) > 1 and b"/Subtype /Image" not in pdf


def test_text_is_laid_out_on_the_window_s_thread_and_stops_when_it_closes(qtbot, monkeypatch):
    renderer, threads = QtRenderer(), []

    class Watched(QTextDocument):
        def __init__(self):
            super().__init__()
            threads.append(threading.current_thread())
            if len(threads) == 3:
                QTimer.singleShot(0, renderer.close)

    monkeypatch.setattr(pages, "QTextDocument", Watched)
    document = Document("Words", "", tuple((f"<p>{number}</p>",) for number in range(500)))
    with ThreadPoolExecutor(1) as pool:
        job = pool.submit(renderer.pdf, document)
        qtbot.waitUntil(job.done, timeout=30_000)
    assert set(threads) == {threading.main_thread()}
    assert isinstance(job.exception(), Cancelled)


def test_closing_the_renderer_frees_a_waiting_export(qapp):
    renderer = QtRenderer()
    with ThreadPoolExecutor(1) as pool:
        job = pool.submit(renderer.png, samples.lines())
        renderer.close()
        assert isinstance(job.exception(timeout=30), Cancelled)


def test_a_chart_is_saved_at_the_chosen_size(view, qtbot, tmp_path, monkeypatch):
    monkeypatch.setattr(SizeDialog, "exec", lambda dialog: dialog.boxes[0].setValue(900) or True)
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "mine"), ""))
    for kind in ("png", "svg", "csv"):
        with qtbot.waitSignal(view.menu.saved, timeout=30_000):
            view.menu.ask_and_save(kind)
    assert QImage(str(tmp_path / "mine.png")).width() == 2700
    assert ElementTree.parse(tmp_path / "mine.svg").getroot().get("viewBox").startswith("0 0 900 ")
    assert len((tmp_path / "mine.csv").read_text().splitlines()) == len(view.figure.table) + 1


def test_a_failed_save_says_why(view, qtbot, tmp_path):
    (tmp_path / "taken.svg").mkdir()
    view.menu.save(view.figure, tmp_path / "taken.svg", QSize(400, 300))
    qtbot.waitUntil(lambda: view.findChild(QMessageBox) is not None)
    assert "A folder has that name" in view.findChild(QMessageBox).text()
    view.findChild(QMessageBox).close()
