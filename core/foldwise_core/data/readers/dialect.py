"""Sniff a text file's separator and quote character."""

from __future__ import annotations

import re
from collections import Counter
from io import StringIO

from foldwise_core.data.readers.splitter import Dialect, count_cells, split_cells, standard_blocks

SEPARATORS = {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Vertical bar", " ": "Spaces"}
_NUMBER = re.compile(r"[-+]?[\d.,]*\d([eE][-+]?\d+)?")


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
    dialects = [Dialect(mark, quote, fits[mark][1]) for mark in reversed(tied)]
    return max(dialects, key=lambda each: len(tied) > 1 and _numeric_share(lines, each))


def _score_dialect(lines: list[str], dialect: Dialect) -> tuple[int, int]:
    """How many lines have the usual number of cells, and that number; 0 if they are no table."""
    widths = count_cells(_standard(lines, dialect), dialect)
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
    """The share of cells that are numbers in this dialect, less that of cells with a tab."""
    columns = split_cells("The file", _standard(lines, dialect), dialect).columns
    cells = [cell.strip() for column in columns for cell in column.drop_null().to_pylist()]
    numbers = sum(bool(_NUMBER.fullmatch(cell)) for cell in cells)
    return (numbers - sum("\t" in cell for cell in cells)) / max(len(cells), 1)


def _standard(lines: list[str], dialect: Dialect) -> str:
    return "".join(standard_blocks(StringIO("".join(lines)), dialect, -1, set()))
