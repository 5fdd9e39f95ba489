"""Which chart draws each shape of figure. A table is a widget of its own."""

from foldwise_gui.charts.bars import Bars
from foldwise_gui.charts.chart import Chart
from foldwise_gui.charts.heatmap import Heatmap
from foldwise_gui.charts.interval_plot import IntervalPlot
from foldwise_gui.charts.lines import Lines
from foldwise_gui.charts.points import Points

CHARTS: dict[str, type[Chart]] = {
    "heatmap": Heatmap,
    "lines": Lines,
    "points": Points,
    "bars": Bars,
    "ranges": IntervalPlot,
}
