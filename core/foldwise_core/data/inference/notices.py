"""What reading a column changed or assumed, in plain words. Rows count from 1 under the header."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd

from foldwise_core.data.values.cells import TextCells
from foldwise_core.findings import Finding, Fix
from foldwise_core.recipe import Rename
from foldwise_core.wording import join_words, pluralise, quote

_MARK_NAMES = {".": "point", ",": "comma"}
_ORDER_NAMES = {True: "day first", False: "month first"}


def _count_cells(name: str, cells: TextCells, mask: np.ndarray) -> str:
    return f"Column {quote(name)} has {pluralise(cells.counts()[mask].sum(), 'cell')}"


def _locate_first(cells: TextCells, mask: np.ndarray) -> tuple[str, int]:
    """Where the first masked text stands, as 'See row 3: "x"', and its index."""
    row = int(np.argmax(cells.by_row(mask, False)))
    index = int(cells.codes[row])
    return f"See row {row + 1:,}: {quote(cells.texts[index].as_py())}", index


def _format_value(value: np.float64 | np.datetime64) -> str:
    if isinstance(value, np.datetime64):
        day = pd.Timestamp(value)
        return f"{day.day} {day.month_name()} {day.year}"
    return f"{value:.15g}"


def unreadable(name: str, cells: TextCells, mask: np.ndarray, wanted: str) -> Finding:
    rows = np.flatnonzero(cells.by_row(mask, False))
    examples = f"{_locate_first(cells, mask)[0]} is not a {wanted}."
    if len(rows) > 1:
        _, firsts = np.unique(cells.codes[rows[1:]], return_index=True)
        others = [
            f"{quote(cells.texts[int(cells.codes[row])].as_py(), 30)} in row {row + 1:,}"
            for row in rows[1:][np.sort(firsts)[:4]]
        ]
        joint = ":" if len(others) == len(rows) - 1 else ", such as"
        examples += (
            f" The same goes for {pluralise(len(rows) - 1, 'more cell')}{joint} "
            f"{join_words(others)}."
        )
    return Finding(
        code="unreadable_cells",
        level="warning",
        seen=f"{_count_cells(name, cells, mask)} that could not be read as a {wanted}, and "
        f"{'counts' if len(rows) == 1 else 'count'} as missing.",
        examples=examples,
        advice="Correct the file if a value was meant, or make the column a category.",
        column=name,
    )


def converted(
    name: str, cells: TextCells, mask: np.ndarray, values: np.ndarray, unit: str = ""
) -> Finding:
    where, index = _locate_first(cells, mask)
    kind = unit.strip() or ("a date" if values.dtype.kind == "M" else "a plain number")
    seen = f"{_count_cells(name, cells, mask)} whose text was read as {kind}."
    examples = f"{where} was read as {_format_value(values[index])}{unit}."
    return Finding(code="converted", level="note", seen=seen, examples=examples, column=name)


def with_century(finding: Finding, dates: np.ndarray) -> Finding:
    """The finding, with the years that these dates were given for their two digits."""
    years = dict.fromkeys(str(end.astype("datetime64[Y]")) for end in (dates.min(), dates.max()))
    century = f"Two-digit years became {' to '.join(years)}."
    return replace(finding, examples=f"{finding.examples} {century}")


def mixed_units(name: str, units: tuple[str, ...]) -> Finding:
    return Finding(
        code="mixed_units",
        level="warning",
        seen=f"Column {quote(name)} mixes {join_words(units)}.",
        why="The signs were dropped and the numbers were not put on one scale.",
        advice="Use one unit for the whole column.",
        column=name,
    )


def describe_ambiguity(
    name: str, cells: TextCells, mask: np.ndarray, values: np.ndarray, others: np.ndarray
) -> str:
    where, index = _locate_first(cells, mask)
    read, other = _format_value(values[index]), _format_value(others[index])
    return f"{where} was read as {read}, but could mean {other}."


def assumed_decimal(name: str, examples: str, other: str) -> Finding:
    why = "Nothing in the column shows whether its mark stands for decimals or thousands."
    advice = f"If the reading is wrong, read the file with a decimal {_MARK_NAMES[other]}."
    fix = Fix(f"Read with a decimal {_MARK_NAMES[other]}", reread={"decimal": other})
    return Finding(
        code="assumed_decimal",
        level="warning",
        seen=f"The numbers in {quote(name)} can be read in two ways.",
        examples=examples,
        why=why,
        advice=advice,
        column=name,
        fix=fix,
    )


def assumed_order(name: str, examples: str, other: bool) -> Finding:
    why = "No date in the column shows whether the day or the month comes first."
    advice = f"If the reading is wrong, read the dates {_ORDER_NAMES[other]}."
    fix = Fix(f"Read dates {_ORDER_NAMES[other]}", reread={"day_first": other})
    return Finding(
        code="assumed_date_order",
        level="warning",
        seen=f"The dates in {quote(name)} were read {_ORDER_NAMES[not other]}.",
        examples=examples,
        why=why,
        advice=advice,
        column=name,
        fix=fix,
    )


def na_kept(name: str, cells: TextCells, mask: np.ndarray) -> Finding:
    words = cells.texts.filter(mask).to_pylist()
    also = f", as is {join_words(map(quote, words[1:]))}" if len(words) > 1 else ""
    return Finding(
        code="na_kept",
        level="note",
        seen=f"{_count_cells(name, cells, mask)} with a word that often means missing.",
        examples=f"{_locate_first(cells, mask)[0]} is kept as a value{also}.",
        why="Among words it can be a real answer, such as a region or no damage.",
        advice="If it means that the value is unknown, count it as missing.",
        column=name,
        fix=Fix("Count as missing", steps=(Rename(name, dict.fromkeys(words)),)),
    )


def not_numbers(name: str, cells: TextCells, mask: np.ndarray, reason: str) -> Finding:
    return Finding(
        code="kept_as_words",
        level="warning",
        seen=f"{_count_cells(name, cells, mask)} that kept it from being read as numbers.",
        examples=f"{_locate_first(cells, mask)[0]} {reason}.",
        advice="If it holds amounts, change its kind to number.",
        column=name,
    )
