"""Several systems' results on the same items, from a long or a wide table."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from unicodedata import normalize

import numpy as np
import pandas as pd

from foldwise_core.data.column_names import name_words
from foldwise_core.data.table import Column, Table
from foldwise_core.data.values.labels import match_label, to_known_labels, to_labels
from foldwise_core.errors import UserError
from foldwise_core.recipe import Recipe, SystemColumns
from foldwise_core.study.ratings import MOST_CELLS, encode_labels
from foldwise_core.study.targets import NO, YES
from foldwise_core.wording import join_words, quote, suggest_name

MOST_SYSTEMS = 100
_CATEGORIES = "category subject topic domain subset benchmark dataset suite difficulty language"
_COSTS = "cost price spend usd eur gbp latency time duration runtime seconds sec secs ms tokens"
CATEGORY_WORDS, COST_WORDS = frozenset(_CATEGORIES.split()), frozenset(_COSTS.split())
_PASS = "pass passed correct right success succeeded ok solved resolved good win ✓ ✔ ✅"
_FAIL = "fail failed incorrect wrong failure unsolved unresolved bad loss ✗ ✘ ❌"
# An x is a tick in some files and a cross in others.
_WORDS = dict.fromkeys([*YES - {"x"}, *_PASS.split()], 1.0) | dict.fromkeys(
    [*NO, *_FAIL.split()], 0.0
)
_LETTERS = {"c": 1.0, "p": 0.5, "i": 0.0, "n": 0.0}  # correct, partly, incorrect, no answer
_NUMBER = re.compile(r"[-+]?(0|[1-9]\d{0,2}(,\d{3})+|[1-9]\d*)(\.\d+)?")


@dataclass(frozen=True, eq=False)
class SystemResults:
    """Only the items and the systems that have a result."""

    names: tuple[str, ...]
    scores: np.ndarray  # items by systems: the mean of the runs, or NaN for a gap
    rows: np.ndarray  # each item's first row in the table
    item_of_row: np.ndarray  # for every row of the table; -1 where it has none
    costs: dict[str, np.ndarray]  # by what is spent, laid out as `scores`
    is_pass_fail: bool  # in every run
    most_runs: int
    unread: int  # cells that hold something, but no result
    unplaced: int  # results that name no item or no system
    idle: tuple[str, ...]  # systems that have no result at all

    @property
    def are_shares(self) -> bool:
        return bool(np.nanmin(self.scores) >= 0 and np.nanmax(self.scores) <= 1)

    def describes_items(self, column: Column) -> bool:
        """Whether all the rows of an item have one value."""
        codes, used = pd.factorize(column.values)[0], self.item_of_row >= 0
        return bool((codes[used] == codes[self.rows][self.item_of_row[used]]).all())


def read_systems(table: Table, rows: np.ndarray, recipe: Recipe) -> SystemResults:
    layout = recipe.systems
    assert layout is not None
    _check_layout(layout)
    columns = [table[name] for name in layout.results]
    values = np.concatenate([each[rows] for each in _results(table, columns, layout)])
    filled = np.concatenate([to_known_labels(c).notna().to_numpy()[rows] for c in columns])
    if layout.system:
        merge = layout.system not in recipe.as_written
        names, codes, _ = encode_labels([to_labels(table[layout.system])], rows, merge)
        system = codes[:, 0]
    else:
        names, system = layout.results, np.repeat(np.arange(len(columns)), len(rows))
    row = np.tile(rows, len(columns))
    item = _items(table, row, system, recipe)
    known, placed = ~np.isnan(values), (item >= 0) & (system >= 0)
    used = known & placed
    place, active = pd.factorize(system[used], sort=True)
    index, distinct = pd.factorize(item[used])
    shape = len(distinct), len(active)
    _check_shape(shape, layout)
    cell = index * len(active) + place

    def means(amounts: np.ndarray) -> np.ndarray:
        by_cell = pd.Series(amounts[used]).groupby(cell).mean()
        return by_cell.reindex(range(shape[0] * shape[1])).to_numpy().reshape(shape)

    scores = means(values)
    if np.count_nonzero((~np.isnan(scores)).sum(axis=1) > 1) < 2:
        raise UserError(
            "The systems have under two items in common, so they cannot be compared. Check that "
            "the column of items names an item in the same way for every system."
        )
    item_of_row = np.full(len(table), -1)
    item_of_row[row[used]] = index
    return SystemResults(
        names=tuple(names[at] for at in active),
        scores=scores,
        rows=row[used][np.unique(index, return_index=True)[1]],
        item_of_row=item_of_row,
        costs={name: means(spent) for name, spent in _costs(table, rows, layout).items()},
        is_pass_fail=bool(np.isin(values[used], (0, 1)).all()),
        most_runs=int(np.bincount(cell).max()),
        unread=int((filled & ~known & placed).sum()),
        unplaced=int((known & ~placed).sum()),
        idle=tuple(name for at, name in enumerate(names) if at not in active),
    )


def _check_layout(layout: SystemColumns) -> None:
    if layout.system and not (layout.item and len(layout.results) == 1):
        raise UserError("Choose three columns: the system, the item, and the result.")
    if not layout.system and len(layout.results) < 2:
        raise UserError(
            "Choose the column that names each row's system, or a column of results for each of "
            "at least two systems."
        )
    if twice := [name for name in layout.columns if layout.columns.count(name) > 1]:
        raise UserError(f"Column {quote(twice[0])} is chosen twice. Choose different columns.")


def _check_shape(shape: tuple[int, int], layout: SystemColumns) -> None:
    where = f" in {quote(layout.system)}" if layout.system else ""
    if not 2 <= shape[1] <= MOST_SYSTEMS:
        raise UserError(
            f"From 2 to {MOST_SYSTEMS} systems can be compared, and the number with results{where} "
            f"is {shape[1]:,}. Choose other columns, or keep only some of the rows."
        )
    if shape[0] * shape[1] > MOST_CELLS:
        raise UserError("There are too many items and systems. Keep only some of the rows.")


def _items(table: Table, row: np.ndarray, system: np.ndarray, recipe: Recipe) -> np.ndarray:
    """Where the numbering starts again in each category or set, those are part of the name."""
    assert recipe.systems is not None
    if recipe.systems.item is None:
        return row
    item = to_known_labels(table[recipe.systems.item]).array.codes[row].astype(np.int64)

    def cells(items: np.ndarray) -> int:
        return len(pd.unique(items * (int(system.max(initial=0)) + 2) + system))

    chosen = {recipe.group, *(name for by in recipe.judging.by for name in by.columns)}
    for column in table.columns:
        named = not (CATEGORY_WORDS | {"task"}).isdisjoint(name_words(column.name)[-1:])
        if (named or column.name in chosen) and column.name not in recipe.systems.columns:
            codes = pd.factorize(column.values)[0][row] + 1
            finer = np.where(item < 0, -1, pd.factorize(item * (len(table) + 1) + codes)[0])
            # A column that describes the answer, and not the item, would part an item's systems.
            if cells(finer) / len(pd.unique(finer)) >= 0.95 * cells(item) / len(pd.unique(item)):
                item = finer
    return item


def _results(table: Table, columns: Sequence[Column], layout: SystemColumns) -> list[np.ndarray]:
    """For each column, a number for every row, or NaN."""
    if layout.expected:
        wanted = _plain_answers(table[layout.expected])
        given = (_plain_answers(column) for column in columns)
        return [np.where((a == "") | (wanted == ""), np.nan, a == wanted) for a in given]
    if layout.passing is not None:
        labels = [to_known_labels(column) for column in columns]
        known = list(dict.fromkeys(name for each in labels for name in each.cat.categories))
        passing = match_label(layout.passing, known).casefold()
        if passing not in map(str.casefold, known):
            raise UserError(f"No result is {quote(layout.passing)}. {suggest_name(passing, known)}")
        marks = {name.casefold(): float(name.casefold() == passing) for name in known}
        return [_looked_up(each, marks) for each in labels]
    return [read_marks(column) for column in columns]


def read_marks(column: Column) -> np.ndarray:
    """Numbers as they are, and words for a pass and a fail as 1 and 0."""
    if column.values.dtype == float:
        return np.where(np.isfinite(column.values), column.values, np.nan)
    labels = to_known_labels(column)
    names = {name.casefold() for name in labels.cat.categories}
    words = _LETTERS if names & {"c", "i"} and names <= set(_LETTERS) else _WORDS
    numbers = pd.to_numeric(
        pd.Series(list(names), index=list(names), dtype=object), errors="coerce"
    )
    marks = _looked_up(labels, words | numbers[np.isfinite(numbers)].to_dict())
    unread = labels[np.isnan(marks)].dropna()
    # Where only one outcome is understood, the other words may well be the other outcome.
    if len(unread) and (len(unread) > labels.count() / 4 or len(set(marks[~np.isnan(marks)])) < 2):
        examples = join_words((quote(name, 20) for name in unread.unique()[:3]), 3)
        raise UserError(
            f"Column {quote(column.name)} holds values such as {examples}, which are neither "
            "marks nor a pass or a fail. Say which value is a pass, or choose the column of "
            "expected answers."
        )
    return marks


def _looked_up(labels: pd.Series, marks: dict[str, float]) -> np.ndarray:
    by_name = [marks.get(name.casefold(), np.nan) for name in labels.cat.categories]
    return np.array([*by_name, np.nan])[labels.array.codes]


def _plain_answers(column: Column) -> np.ndarray:
    """Without case, extra spaces or a closing full stop, and with one spelling of a number."""

    def plain(text: str) -> str:
        text = " ".join(normalize("NFKC", text).casefold().split())
        text = text.removesuffix(".") or text
        if not _NUMBER.fullmatch(text):
            return text
        text = text.replace(",", "").removeprefix("+")
        return text.rstrip("0").rstrip(".") if "." in text else text

    labels = to_labels(column)
    return np.array([*map(plain, labels.cat.categories), ""], dtype=object)[labels.array.codes]


def _costs(table: Table, rows: np.ndarray, layout: SystemColumns) -> dict[str, np.ndarray]:
    """An entry for each result. In a wide table, "beta_cost" is the cost of "beta"."""
    spent: dict[str, np.ndarray] = {}
    for name in layout.costs:
        if table[name].values.dtype != float:
            raise UserError(
                f"Column {quote(name)} does not hold numbers, so it is no cost or time. Choose "
                "another column."
            )
        values = table[name].values.to_numpy()[rows]
        if layout.system:
            spent[name] = values
        elif (owner := cost_owner(name, layout.results)) is not None:
            what = " ".join(word for word in name_words(name) if word in COST_WORDS) or "cost"
            every = spent.setdefault(what, np.full(len(rows) * len(layout.results), np.nan))
            every[owner * len(rows) : (owner + 1) * len(rows)] = values
        else:
            raise UserError(
                f"The name of {quote(name)} does not say whose cost it is. Name it after a "
                f"system, as in {quote(f'{layout.results[0]} cost')}."
            )
    return spent


def cost_owner(name: str, systems: Sequence[str]) -> int | None:
    """The system whose name it holds, leaving aside any word that all their names have."""
    own, *parts = (set(re.findall(r"[^\W_]+", each.casefold())) for each in (name, *systems))
    shared = set.intersection(*parts)
    found = [(len(part), at) for at, part in enumerate(parts) if part - shared <= own]
    return max(found)[1] if found else None
