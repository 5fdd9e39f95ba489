"""Shows any figure, with its controls, its caption and the means to copy or save it."""

from __future__ import annotations

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import (
    QHBoxLayout,
    QLabel,
    QSizePolicy,
    QStackedWidget,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from foldwise_core.figure import Figure
from foldwise_gui.charts.caption import Caption
from foldwise_gui.charts.chart import Chart
from foldwise_gui.charts.controls import Controls
from foldwise_gui.charts.painting import TextPainter, small_pixels
from foldwise_gui.charts.shapes import CHARTS
from foldwise_gui.charts.table import FrameView
from foldwise_gui.export.picture import why_empty
from foldwise_gui.panels.save_menu import SaveMenu
from foldwise_gui.widgets.theme import Theme, current_theme


class FigureView(QWidget):
    """`chart` is the Chart or Table that shows the figure, or None while `message` says why not."""

    picked = Signal(list)
    option_changed = Signal(str, str)
    threshold_dragged = Signal(float)
    threshold_dropped = Signal(float)

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.figure: Figure | None = None
        self.chart: Chart | FrameView | None = None
        self._theme = current_theme()
        self._charts: dict[str, Chart | FrameView] = {}

        self.controls = Controls()
        self.controls.changed.connect(self.option_changed)
        self.message = QLabel(textFormat=Qt.TextFormat.PlainText, wordWrap=True, margin=12)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.message.setProperty("role", "muted")
        self.message.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._stack = QStackedWidget()
        self._stack.addWidget(self.message)
        self.caption = Caption(self._theme.muted)
        self.menu = SaveMenu(self, self)
        self.whole_button = foot_button(
            "Fit all", "Switch between the whole matrix and readable cells"
        )
        self.whole_button.clicked.connect(self._toggle_whole)
        self.save_button = foot_button("Save…", "Copy or save this chart or table")
        self.save_button.setMenu(self.menu)
        self.save_button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)

        self._foot = foot = QHBoxLayout()
        foot.setContentsMargins(8, 0, 3, 2)
        foot.setSpacing(2)
        foot.addWidget(self.caption, 1)
        foot.addWidget(self.whole_button)
        foot.addWidget(self.save_button)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(1)
        column.addWidget(self.controls)
        column.addWidget(self._stack, 1)
        column.addLayout(foot)
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.show_message("")

    def show_figure(self, figure: Figure) -> None:
        if reason := why_empty(figure):
            self.show_message(reason)
        else:
            self.chart = self._chart_for(figure.shape)
            self.chart.show_figure(figure)
            self.chart.setAccessibleName(figure.title)
            self._stack.setCurrentWidget(self.chart)
            self.setFocusProxy(self.chart)
            self.caption.set_text(figure.caption)
            self._show_buttons()
        self.figure = figure
        self.controls.offer(figure.controls)
        self.setAccessibleName(figure.title)
        self.setAccessibleDescription(reason or figure.caption)

    def show_message(self, text: str) -> None:
        """Show words in place of a figure."""
        self.figure = self.chart = None
        self.message.setText(text)
        self._stack.setCurrentWidget(self.message)
        self.caption.set_text("")
        self._show_buttons()

    def add_control(self, widget: QWidget) -> None:
        """Put a widget of the host's at the right of the row of controls."""
        self.controls.add(widget)

    def add_button(self, button: QWidget) -> None:
        """Put a button of the host's at the end of the foot."""
        self._foot.addWidget(button)

    def set_theme(self, theme: Theme) -> None:
        self._theme = theme
        self.caption.colour = theme.muted
        self.caption.update()
        for chart in self._charts.values():
            if isinstance(chart, Chart):
                chart.set_theme(theme)

    def _chart_for(self, shape: str) -> Chart | FrameView:
        if shape not in self._charts:
            chart = self._charts[shape] = (
                CHARTS[shape](self._theme) if shape in CHARTS else FrameView()
            )
            chart.picked.connect(self.picked)
            if isinstance(chart, Chart):
                chart.threshold_dragged.connect(self.threshold_dragged)
                chart.threshold_dropped.connect(self.threshold_dropped)
                chart.arranged.connect(self._show_buttons)
            self._stack.addWidget(chart)
            QWidget.setTabOrder(chart, self.whole_button)
            QWidget.setTabOrder(self.whole_button, self.save_button)
        return self._charts[shape]

    def _show_buttons(self) -> None:
        chart = self.chart
        self.save_button.setVisible(chart is not None)
        self.whole_button.setVisible(isinstance(chart, Chart) and chart.can_squeeze)
        self.whole_button.setText(
            "Zoom in" if isinstance(chart, Chart) and chart.whole else "Fit all"
        )

    def _toggle_whole(self) -> None:
        if isinstance(self.chart, Chart):
            self.chart.show_whole(not self.chart.whole)

    def sizeHint(self) -> QSize:
        return QSize(520, 235)

    def minimumSizeHint(self) -> QSize:
        return QSize(180, 96)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.caption.set_most_lines(1 if self.height() < 150 else 2 if self.height() < 420 else 3)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if self.chart is not None:
            self.menu.popup(event.globalPos())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy) and self.chart is not None:
            self.menu.copy()
        else:
            super().keyPressEvent(event)


def foot_button(text: str, tip: str) -> QToolButton:
    button = QToolButton()
    button.setText(text)
    button.setToolTip(tip)
    button.setAccessibleDescription(tip)
    button.setFont(TextPainter(small_pixels()).font)
    return button
