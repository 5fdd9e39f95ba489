"""Sniff a text file's separator and quote character, and split its lines into cells."""

from __future__ import annotations

import csv
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

SEPARATORS = {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Vertical bar", " ": "Spaces"}
_NUMBER = re.compile(r"[-+]?[\d.,]*\d([eE][-+]?\d+)?")
_MAX_LINES_IN_A_CELL = 2_000

csv.field_size_limit(2**31 - 1)


@dataclass(frozen=True)
class Dialect:
    """The separator and quote character of a delimited file."""

    separator: str
    quote: str = '"'
    width: int = 1  # the usual number of cells in a line

    def reader(self, lines: Iterable[str], **settings: Any) -> Iterator[list[str]]:
        if self.separator == " ":
            lines = (line.strip(" \n") + "\n" for line in lines)
        return csv.reader(
            lines, delimiter=self.separator, quotechar=self.quote, skipinitialspace=True, **settings
        )


def sniff_dialect(lines: list[str], requested: str | None) -> Dialect:
    """Choose the separator under which most lines form a table, whatever stands around it."""
    if not requested and (declared := re.fullmatch(r'"?sep=(.)"?\s*', lines[0], re.I)):
        requested = declared[1]
    lines = [line for line in lines if line.strip()]
    text = "".join(lines)
    single = '"' not in text and len(re.findall(r"(?m)(?:^|[,;\t])'[^'\n]*'(?=$|[,;\t])", text))
    quote = "'" if single > len(lines) / 2 else '"'
    fits = {
        mark: _score_dialect(lines, Dialect(mark, quote))
        for mark in ([requested] if requested else ",;\t|")
    }
    if not requested and _one_column_of_numbers(lines):
        return Dialect(";", quote)
    best = max(even for even, _ in fits.values())
    if not requested and not best and _mostly_numbers(text.split()):
        fits[" "] = _score_dialect(lines, Dialect(" ", quote))
        best = fits[" "][0]
    tied = [mark for mark, (even, _) in fits.items() if even == best]
    if not best and not requested:
        # One column, which a separator that the file lacks leaves whole.
        return Dialect(min(tied, key=text.count), quote)
    # Commas are the likeliest to stand inside cells, so they lose a tie that numbers leave open.
    separator = max(reversed(tied), key=lambda mark: _numeric_share(lines, Dialect(mark, quote)))
    return Dialect(separator, quote, fits[separator][1])


def _score_dialect(lines: list[str], dialect: Dialect) -> tuple[int, int]:
    """How many lines have the usual number of cells, and that number; 0 if they are no table."""
    widths = [len(row) for row in RowSplitter(lines, dialect)]
    split = [index for index, width in enumerate(widths) if width > 1]
    if not split:
        return 0, 1
    width, even = Counter(widths[index] for index in split).most_common(1)[0]
    together = len(split) >= 0.7 * (split[-1] - split[0] + 1) and len(split) >= len(widths) / 4
    # The further lines of a cell that is quoted under this separator belong to its row.
    return (even + len(lines) - len(widths) if together else 0), width


def _one_column_of_numbers(lines: list[str]) -> bool:
    """A name over numbers with decimal commas, which must not be split in two."""
    name, *rest = (line.strip() for line in lines)
    numbers = all(_NUMBER.fullmatch(line) and line.count(",") < 2 for line in rest)
    return numbers and bool(rest) and not re.search(r"[,;\t|]", name)


def _mostly_numbers(words: list[str]) -> bool:
    return sum(bool(_NUMBER.fullmatch(word)) for word in words) > len(words) / 4


def _numeric_share(lines: list[str], dialect: Dialect) -> float:
    """The share of cells that are numbers when the lines are split in this dialect."""
    cells = [cell for row in RowSplitter(lines, dialect) for cell in row]
    return sum(bool(_NUMBER.fullmatch(cell)) for cell in cells) / max(len(cells), 1)


class RowSplitter:
    """Lines to rows of cells. A quote that is never closed does not swallow the lines after it."""

    def __init__(self, lines: Iterable[str], dialect: Dialect) -> None:
        self._lines = iter(lines)
        self._dialect = dialect
        self._pushed_back: deque[str] = deque()
        self._consumed: list[str] = []
        self.stray: list[int] = []  # rows, from 0, in which a quote was read as a character

    def __iter__(self) -> Iterator[list[str]]:
        done = 0
        while True:
            self._consumed.clear()
            try:
                for row in self._dialect.reader(self._feed(), strict=True):
                    if len(self._consumed) > 1 and self._are_rows(self._consumed):
                        break
                    self._consumed.clear()
                    done += 1
                    yield row
            except csv.Error:
                pass
            if not self._consumed:
                return
            self._pushed_back.extendleft(reversed(self._consumed[1:]))
            yield self._split_single_line(self._consumed[0], done)
            done += 1

    def _feed(self) -> Iterator[str]:
        while len(self._consumed) < _MAX_LINES_IN_A_CELL:
            line = self._pushed_back.popleft() if self._pushed_back else next(self._lines, None)
            if line is None:
                return
            self._consumed.append(line)
            yield line

    def _are_rows(self, lines: list[str]) -> bool:
        """Whether lines that two quotes join are each a whole row, so that the quotes are stray."""
        separator, width = self._dialect.separator, self._dialect.width
        is_evidence = width > 2 or (width == 2 and separator == "\t")
        return is_evidence and all(line.count(separator) == width - 1 for line in lines)

    def _split_single_line(self, line: str, row: int) -> list[str]:
        dialect, line = self._dialect, line.rstrip("\n")
        if f"\\{dialect.quote}" in line:
            cells = next(dialect.reader([line], escapechar="\\"))
            if len(cells) == dialect.width:
                return cells
        self.stray.append(row)
        quote, mark = dialect.quote, re.escape(dialect.separator)
        # A cell is quoted only if a quote closes it just before a separator.
        cell = rf" *{quote}((?:[^{quote}]|{quote}(?! *{mark}))*){quote} *{mark}|([^{mark}]*){mark}"
        found = re.findall(cell, line + dialect.separator)
        cells = [inside.replace(quote * 2, quote) or bare for inside, bare in found]
        literal = line.split(dialect.separator)
        return literal if len(literal) == dialect.width != len(cells) else cells
