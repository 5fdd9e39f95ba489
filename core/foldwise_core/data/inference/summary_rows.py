"""Find subtotals and other summary rows, by checking their numbers against the rows of data."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
import pyarrow as pa

from foldwise_core.data.inference.header import BodySample
from foldwise_core.data.inference.summary_labels import STATISTICS, label_pattern
from foldwise_core.data.readers.grid import Grid
from foldwise_core.data.values.cells import TextCells, matches_regex
from foldwise_core.data.values.parse_numbers import cast_plain_numbers, read_numbers

_MAX_CELLS = 200_000  # searched for labels or parsed, beyond two columns
_MAX_VALUE_COLUMNS = 8
_MAX_LABELLED = 5_000  # more rows with a word such as Average are a category
_MAX_UNLABELLED_ROWS = 100_000  # longer files are not reports, and are parsed only for a label
_NESTED_GROUPS = 100  # that one subtotal may cover

# For the values of one column over some rows, each result that the statistic may have.
_RESULTS: dict[str, Callable[[np.ndarray], list[float]]] = {
    "mean": lambda x: [x.mean()],
    "median": lambda x: [np.median(x)],
    "deviation": lambda x: [x.std(), x.std(ddof=1)],
    "variance": lambda x: [x.var(), x.var(ddof=1)],
    "error": lambda x: [x.std(ddof=1) / np.sqrt(len(x))],
    "min": lambda x: [x.min()],
    "max": lambda x: [x.max()],
    "count": lambda x: [len(x)],
}


def find_summary_rows(grid: Grid, rows: np.ndarray, body: BodySample) -> np.ndarray:
    """Mask of the `rows` that total or otherwise summarise others."""
    found = np.zeros(len(rows), dtype=bool)
    if len(rows) < 4 or not body.value_columns.any():
        return found
    affordable = max(2, _MAX_CELLS // len(rows))
    labelled = _labelled_rows(grid.columns[: min(affordable, 30)], rows)
    if not labelled and len(rows) > _MAX_UNLABELLED_ROWS and not _ends_high(grid, rows, body):
        return found
    # Amounts tend to stand to the right of dates and IDs.
    indices = np.flatnonzero(body.value_columns)[-min(affordable, _MAX_VALUE_COLUMNS) :]
    numbers = np.column_stack([_parse(grid.columns[index].take(rows)) for index in indices])
    with np.errstate(all="ignore"):
        found |= _confirm_labelled(numbers, labelled)
        for find in (_closing_summaries, _unlabelled_subtotals):
            left = np.flatnonzero(~found)
            found[left[find(numbers[left])]] = True
    return found


def _labelled_rows(
    columns: list[pa.ChunkedArray], rows: np.ndarray
) -> list[tuple[str, np.ndarray]]:
    """For each statistic and column, the positions in `rows` where the column names it."""
    labelled = []
    # One call for all columns, since compiling the pattern takes longer than a small file does.
    cells = pa.concat_arrays(
        [chunk.cast(pa.large_string()) for column in columns for chunk in column.chunks]
    )
    masks = matches_regex(cells, label_pattern(*STATISTICS)).reshape(len(columns), -1)
    for column, mask in zip(columns, masks, strict=True):
        if not (hits := np.flatnonzero(mask[rows])).size:
            continue
        texts = column.take(rows[hits])
        for statistic in STATISTICS:
            mine = hits[matches_regex(texts, label_pattern(statistic))]
            if 0 < len(mine) <= min(_MAX_LABELLED, len(rows) / 2):
                labelled.append((statistic, mine))
    return labelled


def _parse(column: pa.ChunkedArray) -> np.ndarray:
    if plain := cast_plain_numbers(column):
        return plain[0]
    cells = TextCells.of(column).normalise()
    return cells.by_row(read_numbers(cells.texts).values, np.nan)


def _ends_high(grid: Grid, rows: np.ndarray, body: BodySample) -> bool:
    """Whether a number of the last row dwarfs those just above it, as a long column's sum does."""
    indices = np.flatnonzero(body.value_columns)[-2:]
    ends = (np.abs(np.nan_to_num(_parse(grid.columns[i].take(rows[-50:])))) for i in indices)
    return any(end[-1] > 10 * end[:-1].max() for end in ends)


def _rounding(values: np.ndarray) -> np.ndarray:
    """Half a unit of each value's last decimal, which is the most that rounding changed it."""
    places = sum((np.round(values, n) != values).astype(int) for n in range(6))
    return 0.501 * 10.0**-places + 1e-12 * np.abs(values)


def _is_sum(values: np.ndarray, sums: np.ndarray, addends: np.ndarray | int) -> np.ndarray:
    """Each addend may have been rounded for display after the sum was taken."""
    allowed = np.minimum(_rounding(values) * (1 + np.sqrt(addends)), 0.002 * np.abs(values))
    return (np.abs(values - sums) <= allowed) & (values != 0)


def _confirm_labelled(numbers: np.ndarray, labelled: list[tuple[str, np.ndarray]]) -> np.ndarray:
    """Mask of the labelled rows whose numbers are what their label says."""
    found, is_labelled = np.zeros((2, len(numbers)), dtype=bool)
    for _, positions in labelled:
        is_labelled[positions] = True
    footer_start = np.flatnonzero(~is_labelled).max(initial=0) + 1
    starts = [positions[0] for _, positions in labelled if positions[0] >= footer_start]
    in_footer = np.arange(len(numbers)) >= min(starts, default=len(numbers))
    for statistic, positions in labelled:
        own = in_footer.copy()
        own[positions] = True
        # Another word, such as Max, may be a name, whose rows are data to this summary.
        for skipped in (own, is_labelled):
            fits = _fit_statistic(numbers, skipped, statistic, positions)
            # A category called Average fits now and then by chance; real summaries nearly all do.
            if fits.mean() >= 0.7:
                found[positions[fits]] = True
    # The rest of a block of summaries goes with it, such as a total that was not kept up to date.
    if (found & in_footer).any():
        found[np.flatnonzero(found & in_footer)[0] :] = True
    return found


def _fit_statistic(
    numbers: np.ndarray, skipped: np.ndarray, statistic: str, positions: np.ndarray
) -> np.ndarray:
    """Mask of the positions whose row holds this statistic of neighbouring rows of data."""
    data = numbers[~skipped]
    rows_before = np.cumsum(~skipped)
    cuts = np.unique(np.r_[0, rows_before[skipped], len(data)])
    running = np.vstack([np.zeros(data.shape[1]), np.nancumsum(data, axis=0)])
    fits = np.zeros(len(positions), dtype=bool)
    for index, position in enumerate(positions):
        row, here = numbers[position], rows_before[position]
        cut = int(np.searchsorted(cuts, here))
        if statistic == "sum":
            # A total stands below its rows or above them, and may cover several groups.
            ends = np.r_[0, cuts[max(cut - _NESTED_GROUPS, 0) : cut + 2], len(data)]
            sums = (running[here] - running[ends]) * np.sign(here - ends)[:, None]
            hits = _is_sum(row, sums, np.abs(here - ends)[:, None]).sum(axis=1).max()
            # Rates and prices in a row of totals are not sums, and a long sum is no accident.
            exact = _is_sum(row, sums, 1) & (np.abs(here - ends)[:, None] > 1) & (np.abs(row) > 100)
            fits[index] = exact.any() or hits >= max(1, np.count_nonzero(np.nan_to_num(row)) / 2)
        else:
            groups = [data[cuts[max(cut - 1, 0)] : here]]
            groups += [data] if here in (0, len(data)) else []
            fits[index] = any(_is_statistic(row, group, statistic) for group in groups)
            # One number is a group's least or greatest by chance, unless the groups agree.
            lone = len(positions) == 1 and not (here == len(data) and skipped[-2:].all())
            known = row[np.nan_to_num(row) != 0]
            computed = statistic not in ("min", "max", "median") and _are_telling(known, digits=3)
            fits[index] &= not lone or len(known) > 2 or computed
        if (~fits[: index + 1]).sum() > 0.3 * len(positions):
            break
    return fits


def _is_statistic(row: np.ndarray, group: np.ndarray, statistic: str) -> bool:
    """Whether nearly every number of the row is this statistic of its column in the group."""
    hits, precise = [], False
    for value, allowed, column in zip(row, _rounding(row), group.T, strict=True):
        known = column[~np.isnan(column)]
        if not np.isnan(value) and len(known) > 1:
            hits.append(any(abs(value - x) <= allowed for x in _RESULTS[statistic](known)))
            # On a scale of 1 to 5, a 3 is near enough to any mean.
            precise |= hits[-1] and allowed < 0.1 * known.std()
    return bool(precise and np.mean(hits) > 0.7)


def _closing_summaries(numbers: np.ndarray) -> np.ndarray:
    """Positions of last rows that hold the sums, means or deviations of all the others."""
    for count in (3, 2, 1):
        data, last = numbers[:-count], numbers[-count:]
        if len(data) >= 5 and all(_sums_or_averages(row, data) for row in last):
            return np.arange(len(data), len(numbers))
    return np.array([], dtype=int)


def _sums_or_averages(row: np.ndarray, data: np.ndarray) -> bool:
    addends = np.count_nonzero(np.nan_to_num(data), axis=0)
    filled = (np.nan_to_num(row) != 0) & (addends >= 3)
    sums = np.nansum(data, axis=0)
    is_sum = _is_sum(row, sums, addends) & (np.abs(row) > np.fmax.reduce(np.abs(data)))
    # A row of data can lie near the mean, but not to more decimals than the data has.
    finer = _rounding(row) < np.fmin.reduce(_rounding(data) + 0 * data) / 5
    known = (~np.isnan(data)).sum(axis=0)
    deviation = np.sqrt(np.nansum((data - sums / known) ** 2, axis=0) / (known - 1))
    is_mean = finer & (np.abs(row - [sums / known, deviation]) <= _rounding(row)).any(axis=0)
    fits = (is_sum | is_mean)[filled]
    return bool(fits.sum() >= len(fits) / 2 and _are_telling(row[filled][fits]))


def _are_telling(values: np.ndarray, digits: int = 2) -> bool:
    """Whether the numbers have enough digits between them that they cannot all fit by chance."""
    return bool(np.log10(np.abs(values) / _rounding(values)).sum() >= digits)


def _unlabelled_subtotals(numbers: np.ndarray) -> np.ndarray:
    """Positions of rows that cut the whole table into groups, each being the sum of its group."""
    for column in numbers.T if len(numbers) <= _MAX_UNLABELLED_ROWS else ():
        values = np.nan_to_num(column)
        if (values < 0).mean() > 0.1:  # sums that go up and down meet other values by chance
            continue
        before, start, ends = np.cumsum(values) - values, 0, []
        while start < len(values):
            near = slice(start + 2, start + 5_000)
            hits = np.isclose(values[near], before[near] - before[start], 1e-9) & (
                values[near] != 0
            )
            if not hits.any():
                break
            ends.append(start + 2 + int(hits.argmax()))
            start = ends[-1] + 1
        # Small counts add up by chance, and so does a column that repeats 1, 2, 3.
        sums = np.unique(values[ends])
        if start == len(values) - 1 and np.isclose(values[-1], values[ends].sum(), 1e-9):
            ends, start = [*ends, start], start + 1  # a grand total
        if start == len(values) >= 8 and len(sums) > 1 and _are_telling(sums[[len(sums) // 2]]):
            return np.array(ends)
    return np.array([], dtype=int)
