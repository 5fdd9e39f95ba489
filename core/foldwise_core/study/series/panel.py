"""The panel: rows gathered into an amount for each series and period."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from foldwise_core.data.table import Table
from foldwise_core.data.values.labels import to_labels
from foldwise_core.errors import UserError
from foldwise_core.recipe import LAST_VALUE, SAME_SEASON, ForecastOptions, Recipe, Role
from foldwise_core.study.series.inputs import read_inputs
from foldwise_core.study.series.names import is_calendar, is_flow, is_level
from foldwise_core.study.series.timeline import Timeline, find_timeline, incomplete_ends
from foldwise_core.study.series.times import RowTimes, read_times
from foldwise_core.wording import quote

_MOST_CELLS = 20_000_000
_SMALL_COUNT = 7  # below this mean, a period with nothing at all is to be expected
_SELDOM_OPEN = 0.2
_FEWEST_TO_JUDGE_LAST = 12  # periods


@dataclass(frozen=True, eq=False)
class Panel:
    timeline: Timeline
    names: tuple[str, ...]  # of the series; one empty name for a single series
    values: np.ndarray  # by series and period; NaN where unknown
    horizon: int
    adds_up: bool  # over periods and series, as orders do and prices do not
    roles: dict[str, Role]
    dated: np.ndarray  # for each row of the table, whether it has a usable time
    series: np.ndarray  # for each row
    period: np.ndarray  # for each row; negative if it has none
    inputs: np.ndarray  # by series, period and input, for the horizon too
    input_columns: tuple[str, ...] = ()
    # What was met on the way.
    unused: tuple[str, ...] = ()  # columns whose future is not given
    combined: Literal["sum", "mean"] | None = None  # where a period has several rows
    copies: int = 0
    zeros: int = 0  # periods with no row, taken as 0
    first_cut: bool = False
    last_cut: bool = False  # its rows stop early, so it is the first period to forecast
    last_doubted: bool = False  # it is far too low, so it counts as unknown

    @property
    def periods(self) -> int:
        return self.values.shape[1]

    @property
    def season(self) -> int:
        """The longest that the history holds often enough to repeat; 1 if there is none."""
        seasons = self.timeline.seasons
        laps = (1.25, 4)  # a second season must earn its place
        return max([1, *(s for s, n in zip(seasons, laps, strict=False) if self.periods >= n * s)])

    @property
    def rivals(self) -> dict[str, tuple[str, int]]:
        """By name: its title, and the length of the season that it repeats."""
        found = {LAST_VALUE: ("Repeat the last value", 1)}
        if lap := self.timeline.lap_name(self.season):
            before = "the day before" if lap == "day" else f"last {lap}"
            found[SAME_SEASON] = f"Repeat {before}", self.season
        return found

    def together(self, values: np.ndarray) -> np.ndarray:
        """Some series' total or mean. A gap in one of them takes its last value."""
        filled = pd.DataFrame(values.T).ffill()
        joined = filled.sum(axis=1) if self.adds_up else filled.mean(axis=1)
        return joined.where(~np.isnan(values).all(axis=0)).to_numpy()


def series_codes(table: Table, columns: Sequence[str]) -> tuple[np.ndarray, tuple[str, ...]]:
    """Each row's series, and their names. Case and spaces make no difference."""
    codes, parts = np.zeros(len(table), dtype=np.int64), []
    for name in columns:
        labels = to_labels(table[name]).cat
        texts = np.array([*labels.categories, "(blank)"], dtype=object)
        same = pd.factorize(np.array([" ".join(text.casefold().split()) for text in texts]))[0]
        codes = pd.factorize(codes * len(texts) + same[labels.codes])[0]
        parts.append((texts, labels.codes.to_numpy()))
    firsts = np.unique(codes, return_index=True)[1]
    return codes, tuple(" / ".join(texts[of[row]] for texts, of in parts) for row in firsts)


def usable_times(times: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Whether each is there, and not as far from all others as a mistyped year is."""
    dated = ~np.isnat(times)
    distinct = np.unique(times[dated & known])
    if len(distinct) < 20:
        return dated
    early, late = distinct[len(distinct) // 20], distinct[-1 - len(distinct) // 20]
    apart = np.flatnonzero(np.diff(distinct) > (late - early) / 3)
    first = distinct[apart[distinct[apart] < early] + 1].max(initial=distinct[0])
    stray = distinct[apart[distinct[apart] >= late] + 1]
    return dated & (times >= first) & ((times < stray[0]) if len(stray) else True)


def read_panel(table: Table, usable: np.ndarray, recipe: Recipe, others: Sequence[str]) -> Panel:
    """For a forecast made elsewhere, nothing is added up, filled in or cut off."""
    assert recipe.forecast is not None
    options, target, judged = recipe.forecast, table[recipe.targets[0]], bool(recipe.given)
    if target.values.dtype != float:
        raise UserError(f"{quote(target.name)} holds no amounts. Choose a column of numbers.")
    times, amounts = _times(table, options), target.values.to_numpy()
    known = usable & np.isfinite(amounts)
    dated = usable_times(times.values, known)
    if not (known := known & dated).any():
        raise UserError(f"No row has both a date and an amount in {quote(target.name)}.")
    timeline = find_timeline(times.values[known], options.period)
    series, names = series_codes(table, options.series)
    present, series[usable] = np.unique(series[usable], return_inverse=True)
    names, period = tuple(names[at] for at in present), np.full(len(table), -1)

    cells = series[known] * 2**32 + timeline.number(times.values[known])
    copies = _copies(cells, amounts[known])
    several = pd.Series(cells[~copies]).duplicated().any() and not judged
    known[np.flatnonzero(known)[copies]] = False
    combine = options.combine or ("mean" if is_level(target.name) or judged else "sum")
    first_cut, last_cut = False, False
    if several and combine == "sum":
        first_cut, last_cut = incomplete_ends(timeline, times.values[known])
        last_cut &= not options.keep_last
    timeline = replace(timeline, first=timeline.first + first_cut)
    period[usable & dated] = timeline.number(times.values[usable & dated])
    shape = len(names), int(period[known].max()) + 1 - last_cut
    horizon = options.horizon or (1 if judged else _proposed(timeline, shape[1], period.max()))
    if shape[0] * (shape[1] + horizon) > _MOST_CELLS:
        raise UserError(
            f"{shape[0]:,} series of {timeline.unit.count(shape[1] + horizon)} are too many to "
            "hold. Choose a longer period, a shorter horizon or fewer series."
        )

    def count(rows: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
        rows = rows & (period >= 0) & (period < shape[1])
        places, weights = series[rows] * shape[1] + period[rows], _at(weights, rows)
        return np.bincount(places, weights, shape[0] * shape[1]).reshape(shape)

    sizes = count(known)
    values = count(known, amounts) / np.maximum(sizes if combine == "mean" else 1, 1)
    absent = np.maximum.accumulate(sizes > 0, axis=1) & (count(usable) == 0)
    zero = absent & (combine == "sum") & _nothing_happened(values, sizes, timeline)
    zero = absent & (options.gaps == "zero") if options.gaps else zero
    values[(sizes == 0) & ~zero] = np.nan
    adds_up = combine == "sum" and bool(several or options.combine or is_flow(target.name))
    doubted = combine == "sum" and not (last_cut or options.keep_last) and _falls(values, timeline)
    if doubted:
        values[:, -1] = np.nan

    roles: dict[str, Role] = dict.fromkeys(times.columns, "time")
    roles |= dict.fromkeys(options.series, "series")
    columns = [table[name] for name in others if name not in roles and not is_calendar(name)]
    columns = [c for c in columns if c.kind in ("number", "category") and _varies(c.values, series)]
    whole = shape[0], shape[1] + horizon
    places = np.where((period >= 0) & (period < whole[1]), series * whole[1] + period, -1)
    used, inputs = read_inputs(columns, places, whole, horizon)
    return Panel(
        timeline=timeline,
        names=names,
        values=values,
        horizon=horizon,
        adds_up=adds_up,
        roles=roles,
        dated=dated,
        series=series,
        period=period,
        inputs=inputs,
        input_columns=used,
        unused=tuple(column.name for column in columns if not (several or column.name in used)),
        combined=combine if several else None,
        copies=int(copies.sum()),
        zeros=int(zero.sum()),
        first_cut=first_cut,
        last_cut=last_cut,
        last_doubted=doubted,
    )


def _at(values: np.ndarray | None, rows: np.ndarray) -> np.ndarray | None:
    return None if values is None else values[rows]


def _varies(values: pd.Series, series: np.ndarray) -> bool:
    """Within a series, as a store's region does not."""
    return bool(values.groupby(series).nunique(dropna=False).max() > 1)


def _times(table: Table, options: ForecastOptions) -> RowTimes:
    if options.time is None:
        raise UserError(f"A forecast needs a column of dates, and {table.name} has none.")
    if (times := read_times(table, options.time)) is None:
        raise UserError(
            f"Column {quote(options.time)} holds no dates. Choose one with dates or periods, such "
            "as 2024-03-31, 2024 Mar, 2024 Q1 or 2024-W07."
        )
    return times


def _copies(cells: np.ndarray, amounts: np.ndarray) -> np.ndarray:
    """Rows that were exported twice, where each period has one amount and these seldom agree."""
    rows = pd.DataFrame({"cell": cells, "amount": amounts})
    copies = rows.duplicated().to_numpy()
    proven = not rows["cell"][~copies].duplicated().any() and rows["amount"].nunique() > 5
    return copies & proven


def _proposed(timeline: Timeline, periods: int, last: int) -> int:
    """As far as the file has rows with no amount yet, else the usual, if that can be tested."""
    given = int(last) + 1 - periods
    wanted, most = (given, periods // 3) if given > 1 else (timeline.usual_horizon, periods // 5)
    return max(1, min(wanted, most))


def _nothing_happened(values: np.ndarray, sizes: np.ndarray, timeline: Timeline) -> np.ndarray:
    """Where having no row means 0: in a list of few events, and on a day that is usually closed."""
    filled = np.maximum((sizes > 0).sum(axis=1, keepdims=True), 1)
    if sizes.sum() > 1.05 * filled.sum():
        zero = sizes.sum(axis=1, keepdims=True) / filled < _SMALL_COUNT
    else:
        counts = values[sizes > 0]
        no_zeros = counts.min() == 1 and not (counts % 1).any()
        zero = no_zeros & (values.sum(axis=1, keepdims=True) / filled < _SMALL_COUNT)
    if not timeline.year or sizes.shape[1] < 4 * (week := timeline.year // 52):
        return zero
    day = np.arange(sizes.shape[1]) % week
    opened = pd.DataFrame(sizes.T > 0).groupby(day).mean().to_numpy().T
    return zero | (opened < _SELDOM_OPEN * np.median(opened, axis=1, keepdims=True))[:, day]


def _falls(values: np.ndarray, timeline: Timeline) -> bool:
    """Whether the last total is much further below those before it than any other ever was."""
    running = values[~np.isnan(values[:, -1])]
    if values.shape[1] < _FEWEST_TO_JUDGE_LAST or (running < 0).any():
        return False
    total = pd.Series(np.nansum(running, axis=0)).where(~np.isnan(running).all(axis=0))
    ratio = total / total.shift().rolling(3, min_periods=1).median()
    season = max(timeline.seasons, default=1)
    if len(ratio) > 2 * season + 1:  # a quiet Sunday or January is no sign
        before = pd.concat([ratio.shift(season * lap) for lap in (1, 2, 3)], axis=1).median(axis=1)
        ratio = ratio / before if season > 1 else ratio
    elif len(ratio) <= season:
        return False
    earlier = ratio.iloc[:-1].dropna()
    return len(earlier) > 5 and bool(ratio.iloc[-1] < min(0.7, 0.8 * earlier.min()))
