"""A table and how to draw it: all that passes from the engine to a chart."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd

# table    every column, as a sortable table
# heatmap  one row for each cell: x and y name it (in order of first appearance), `value` shades
#          it (NaN leaves it unshaded, as for totals), `text` is printed in it
# lines    x and y for each series, with `low` and `high` as a band
# points   x and y for each series, as a scatter plot
# bars     a histogram: x is a bin's centre and y its height, with the series overlaid
# ranges   one row for each name in y, from the top: a dot at x, whiskers from `low` to `high`,
#          a ring at `value` if it is named, and the `extras` printed as columns beside it
Shape = Literal["table", "heatmap", "lines", "points", "bars", "ranges"]

NEUTRAL = -1  # the colour of the baseline and of chance


@dataclass(frozen=True)
class Axis:
    column: str
    label: str = ""
    limits: tuple[float, float] | None = None
    log: bool = False
    whole: bool = False  # ticks only at whole numbers
    names: tuple[str, ...] = ()  # printed in place of 0, 1, 2 and so on
    dates: bool = False  # the column holds dates


@dataclass(frozen=True)
class Series:
    """The rows whose `Figure.by` column holds `name`."""

    name: str
    legend: str = ""  # empty keeps it out of the legend
    colour: int = 0  # a place in the palette, which repeats, or NEUTRAL
    dash: int = 0  # a place in the list of line styles, which repeats; 0 is solid
    strong: bool = False  # the selected model
    faint: bool = False
    steps: bool = False  # each y holds from the previous x up to its own
    markers: bool = False
    joined: bool = True  # false leaves only the markers


@dataclass(frozen=True)
class Guide:
    """A dashed reference line, such as chance: y = offset + slope * x, or upright at x = offset."""

    legend: str
    offset: float = 0.0
    slope: float = 0.0
    upright: bool = False


@dataclass(frozen=True)
class Control:
    """A choice offered above the chart. It comes back in `View.options`."""

    key: str
    label: str
    choices: dict[str, str]  # value: its wording
    chosen: str


@dataclass(frozen=True)
class View:
    """What the user is looking at. No model means the one to use."""

    model: str | None = None
    options: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Figure:
    """Every string is plain text, never markup. Fields such as `low` name columns of the table."""

    key: str
    shape: Shape
    title: str
    table: pd.DataFrame
    caption: str = ""  # how to read it, with the user's own counts
    source: str = ""  # the data and the split, for a chart that stands alone
    empty: str = ""  # why there is nothing to draw
    x: Axis = Axis("")
    y: Axis = Axis("")
    value: str = ""
    text: str = ""
    low: str = ""
    high: str = ""
    by: str = ""
    series: tuple[Series, ...] = ()
    guides: tuple[Guide, ...] = ()
    extras: tuple[str, ...] = ()
    tips: dict[str, str] = field(default_factory=dict)  # column: its explanation
    percents: tuple[str, ...] = ()  # columns, or rows by their first cell, to print as percentages
    prose: tuple[str, ...] = ()  # a table's columns of free text, which are shown early
    hover: tuple[str, ...] = ()  # the columns of the read-out
    controls: tuple[Control, ...] = ()
    diverging: bool = False  # a heatmap of values on both sides of 0
    pickable: bool = False  # a cell, point or line of it stands for rows of the data
    # A threshold to drag. On bars it is a place on x; on lines, the row of the strong series
    # whose "threshold" column is nearest.
    threshold: float | None = None
    operating_point: tuple[float, float] | None = None  # on lines: where it stands until dragged
    undecided: bool = False  # the threshold is only a handle, until the user moves it
    few_people: np.ndarray | None = None  # marks the rows of the table that no report may show

    @staticmethod
    def blank(key: str, title: str, why: str) -> Figure:
        return Figure(key, "table", title, pd.DataFrame(), empty=why)
