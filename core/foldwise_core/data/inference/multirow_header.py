"""Headers of several rows: survey exports, and group names above column names."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

from foldwise_core.data.inference.header import BodySample, RowText

# Qualtrics writes these under its rows of names and of question wording.
_IMPORT_ID = re.compile(r"""\{\s*["']ImportId["']""")
# SurveyMonkey writes these under a question that has one answer.
_PLACEHOLDER = re.compile(
    r"(open[- ]ended )?response|respuesta( abierta)?|réponse( ouverte)?|(offene )?antwort|"
    r"resposta( aberta)?|risposta( aperta)?|(open )?antwoord",
    re.I,
)
_JOINT = " - "


def find_multirow_header(
    rows: list[RowText], after_gap: list[bool], body: BodySample, latest: int
) -> range | None:
    """The rows of a header that takes more than one, and starts no later than row `latest`."""
    for index, row in enumerate(rows[: latest + 3]):
        if index and _is_import_row(row):
            has_wording = index > 1 and body.is_wide(rows[index - 2]) and not after_gap[index - 1]
            return range(index - 2 if has_wording else index - 1, index + 1)
    for start in range(latest + 1):
        stop = start + 1
        while (
            stop < min(start + 3, len(rows) - 1)
            and not after_gap[stop]
            and _extends_header(rows[start:stop], rows[stop], rows[stop + 1 :], body)
        ):
            stop += 1
        if stop > start + 1:
            return range(start, stop)
        # In three levels, the middle one need not name every column either.
        if start + 3 < len(rows) and not any(after_gap[start + 1 : start + 3]):
            middle, bottom = rows[start + 1 : start + 3]
            lower = [b or a for a, b in zip(middle, bottom, strict=True)]
            if (
                "" in middle
                and _are_names(middle, body)
                and _extends_header([rows[start]], lower, rows[start + 3 :], body)
            ):
                return range(start, start + 3)
    return None


def join_header(rows: Sequence[RowText]) -> RowText:
    """One name for each column, from the rows of a header."""
    if len(rows) == 1:
        return rows[0]
    top, *_, bottom = rows
    if _is_import_row(bottom) or (
        _names_every_column(top, bottom)
        and (_restates(top, bottom) or any("?" in cell for cell in bottom))
    ):
        return top
    paths = _name_paths(rows)
    # Where the last row names every column, nothing shows how far a group name above it reaches.
    uses = Counter(bottom)
    if any(map(_PLACEHOLDER.fullmatch, bottom)) or any(
        upper and lower in ("", upper) for upper, lower in zip(top, bottom, strict=True)
    ):
        return [_JOINT.join(path) for path in paths]
    grouped = not _names_every_column(top, bottom)
    return [
        name if grouped and uses[name] == 1 else _JOINT.join(path)
        for name, path in zip(bottom, paths, strict=True)
    ]


def _name_paths(rows: Sequence[RowText]) -> list[list[str]]:
    """Each column's names from the top down. A group name carries on over blanks to its right."""
    paths, previous = [], [""] * len(rows)
    for cells in zip(*rows, strict=True):
        first = next((level for level, cell in enumerate(cells) if cell), 0)
        previous = [*previous[:first], *cells[first:]]
        parts = [part for part in dict.fromkeys(previous) if part]
        paths.append(parts[:1] + [part for part in parts[1:] if not _PLACEHOLDER.fullmatch(part)])
    return paths


def _is_import_row(row: RowText) -> bool:
    filled = [cell for cell in row if cell]
    return sum(bool(_IMPORT_ID.match(cell)) for cell in filled) > len(filled) / 2


def _is_same_name(upper: str, lower: str) -> bool:
    return bool(upper) and "".join(upper.casefold().split()) == "".join(lower.casefold().split())


def _restates(upper: RowText, lower: RowText) -> bool:
    return any(map(_is_same_name, upper, lower))


def _names_every_column(upper: RowText, lower: RowText) -> bool:
    """Whether the upper row alone gives a name of its own to each column that either row names."""
    names = [a for a, b in zip(upper, lower, strict=True) if a or b]
    return all(names) and len(set(names)) == len(names)


def _extends_header(
    header: list[RowText], lower: RowText, data: list[RowText], body: BodySample
) -> bool:
    """Whether the row under a header is more of the header, rather than data or the real one."""
    upper = header[-1]
    if lower == upper or len(set(upper) - {""}) < 2:
        return False
    below = [set(cells) - {""} for cells in zip(*data, strict=True)]
    pairs = list(zip(upper, lower, below, strict=True))
    named = [any(cells) for *cells, values in zip(*header, lower, below, strict=True) if values]
    if sum(named) < 0.9 * len(named) or any(a in values for a, _, values in pairs):
        return False
    values, words = body.count_types(lower)
    placeholders = sum(
        bool(a and _PLACEHOLDER.fullmatch(b)) and b not in seen for a, b, seen in pairs
    )
    if placeholders > 1 or (placeholders and not values):
        return True
    # The column of a tick box holds nothing but the name of its option.
    options = sum(seen == {b} for _, b, seen in pairs)
    is_data = any(b in seen and len(seen) > 1 for _, b, seen in pairs)
    years = sum(bool(re.fullmatch(r"(19|20)\d\d", b)) for b in lower)
    if is_data or values > years or not _are_names(upper, body):
        return False
    if _names_every_column(upper, lower):
        questions = sum(
            "?" in b[1:] and not any("?" in cell for cell in seen) for _, b, seen in pairs
        )
        is_wording = _restates(upper, lower) or questions > 1 or bool(questions and words)
        return is_wording and not values and len(header) == 1
    if _names_every_column(lower, upper) and not _restates(upper, lower):
        return False  # group names above a whole header, which needs none
    spans = any(
        upper[index - 1]
        and upper[index] in ("", upper[index - 1])
        and all(lower[index - 1 : index + 1])
        for index in range(1, len(upper))
    )
    return spans and bool(words or years or options > 1 or not body.value_columns.any())


def _are_names(row: RowText, body: BodySample) -> bool:
    """Whether the row holds no numbers where data does, other than years."""
    return not body.count_types([re.sub(r"^(19|20)\d\d$", "", cell) for cell in row])[0]
