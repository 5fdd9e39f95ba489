"""Weka's ARFF, dense and sparse, with the labels that Mulan and MEKA declare.

Of the Python libraries, one rejects dates and the other sparse rows, so the format is read here.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from xml.etree import ElementTree

import pyarrow as pa
import pyarrow.compute as pc

from foldwise_core.data.column_names import tidy_name
from foldwise_core.data.limits import check_shape
from foldwise_core.data.readers.grid import rows_to_columns
from foldwise_core.data.readers.raw import RawColumn, RawTable
from foldwise_core.data.readers.source import Source
from foldwise_core.data.readers.text import detect_encoding, open_text
from foldwise_core.data.table import ImportOptions
from foldwise_core.errors import UserError
from foldwise_core.recipe import Kind
from foldwise_core.wording import join_words, pluralise, quote

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)", re.I)
_TOKEN = re.compile(rf"{_QUOTED}|%.*|[^\s,%]+|,")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
_JAVA_DATE = {"yyyy": "%Y", "yy": "%y", "MMM": "%b", "MM": "%m", "dd": "%d", "HH": "%H"}
_JAVA_DATE |= {"mm": "%M", "ss": "%S", "M": "%m", "d": "%d", "'": ""}


@dataclass(frozen=True)
class _Attribute:
    name: str
    kind: Kind | None
    omitted: str  # what a sparse row means by leaving it out
    date_format: str = ""


def read(source: Source, options: ImportOptions) -> RawTable:
    encoding, findings = detect_encoding(source, options.encoding)
    with open_text(source, encoding) as file:
        total = sum(1 for _ in file)
        file.seek(0)
        stripped = ((number, line.strip()) for number, line in enumerate(file, 1))
        lines = ((number, line) for number, line in stripped if line and line[0] != "%")
        relation, attributes = _parse_header(source, lines)
        check_shape(source.name, total - 2 * len(attributes) - 1000, len(attributes))
        rows = (_parse_row(source, number, line, attributes) for number, line in lines)
        cells = rows_to_columns(source, rows, total)
    columns = [_to_raw_column(*pair) for pair in zip(attributes, cells, strict=False)]
    names = [attribute.name for attribute in attributes]
    targets = _mulan_labels(source, names) or _meka_labels(relation, names)
    return RawTable(
        columns=columns,
        options=ImportOptions(encoding=encoding),
        targets=targets,
        findings=findings,
    )


def _parse_header(source: Source, lines: Iterator[tuple[int, str]]) -> tuple[str, list[_Attribute]]:
    relation = ""
    attributes: list[_Attribute] = []
    for number, line in lines:
        if line.lower().startswith("@data"):
            return relation, attributes
        if line.lower().startswith("@relation"):
            relation = line
        elif found := _ATTRIBUTE.match(line):
            attributes.append(_parse_attribute(source, tidy_name(_unquote(found[1])), found[2]))
        elif line.startswith("@"):
            raise source.damaged(f"line {number:,} is not a declaration that ARFF knows")
    raise source.damaged("it has no @data line")


def _parse_attribute(source: Source, name: str, declared: str) -> _Attribute:
    if declared.startswith("{"):
        values = _split_values(declared[1:].rpartition("}")[0] or declared[1:])
        return _Attribute(name=name, kind="category", omitted=values[0] if values else "")
    word, *rest = declared.split(maxsplit=1)
    if word.lower().startswith(("numeric", "real", "integer")):
        return _Attribute(name=name, kind="number", omitted="0")
    if word.lower() == "date":
        return _Attribute(
            name=name, kind="date", omitted="", date_format=_unquote(rest[0]) if rest else ""
        )
    if word.lower() == "string":
        return _Attribute(name=name, kind=None, omitted="")
    raise UserError(
        f"Column {quote(name)} of {source.name} has the type {quote(word)}, which is not a "
        "single value. Save the data as a flat table and open that."
    )


def _unquote(token: str) -> str:
    if len(token) < 2 or token[0] not in "'\"" or token[-1] != token[0]:
        return token
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), token[1:-1])


def _split_values(text: str) -> list[str]:
    return [_unquote(token) for token in _TOKEN.findall(text) if token[0] not in ",%"]


def _parse_row(source: Source, number: int, line: str, attributes: list[_Attribute]) -> list[str]:
    if line.endswith("}") and re.search(r",\s*\{[\d.]+\}$", line):
        raise UserError(
            f"Line {number:,} of {source.name} gives its row a weight, which Foldwise cannot "
            "honour. Save the data without weights."
        )
    if not line.startswith("{"):
        plain = not re.search(r"['\"%]", line) and line.count(",") == len(attributes) - 1
        row = line.split(",") if plain else _split_values(line)
        if len(row) != len(attributes):
            raise source.damaged(
                f"line {number:,} has {pluralise(len(row), 'value')} "
                f"for {pluralise(len(attributes), 'column')}"
            )
        return row
    inside, closed, _ = line[1:].rpartition("}")
    tokens, row = _split_values(inside), [attribute.omitted for attribute in attributes]
    indices = [int(t) if t.isdecimal() and len(t) < 9 else len(row) for t in tokens[::2]]
    if not closed or len(tokens) % 2 or max(indices, default=0) >= len(row):
        raise source.damaged(f"line {number:,} is not a whole sparse row")
    for index, value in zip(indices, tokens[1::2], strict=True):
        row[index] = value
    return row


def _to_raw_column(attribute: _Attribute, cells: pa.ChunkedArray) -> RawColumn:
    if attribute.date_format:
        pattern = re.sub("|".join(_JAVA_DATE), lambda m: _JAVA_DATE[m[0]], attribute.date_format)
        dates = pc.strptime(pc.utf8_trim_whitespace(cells), pattern, "us", error_is_null=True)
        cells = pc.coalesce(pc.cast(dates, pa.string()), cells)
    return RawColumn(attribute.name, cells, attribute.kind)


def _mulan_labels(source: Source, names: list[str]) -> tuple[str, ...]:
    """From the XML file of the same name, which a training and a test file share."""
    stems = (source.path.stem, re.sub(r"[-_](train|test)\d*$", "", source.path.stem))
    path = next(
        (p for stem in stems if (p := source.path.with_name(f"{stem}.xml")).is_file()), None
    )
    if path is None:
        return ()
    remedy = f"Correct it, or move it away from {source.name}."
    try:
        entries = ElementTree.parse(path).iterfind(".//{*}label")
    except ElementTree.ParseError as error:
        raise UserError(f"The list of labels, {path.name}, is damaged. {remedy}") from error
    wanted = {tidy_name(entry.get("name", "")) for entry in entries}
    if unknown := sorted(wanted - set(names)):
        odd = join_words(map(quote, unknown))
        raise UserError(f"{path.name} lists labels that are not columns: {odd}. {remedy}")
    return tuple(name for name in names if name in wanted)


def _meka_labels(relation: str, names: list[str]) -> tuple[str, ...]:
    """-C 6 means the first six columns, and -C -6 the last six."""
    found = re.search(r"[:\s]-C\s+(-?\d{1,6})\b", relation)
    count = int(found[1]) if found else 0
    if abs(count) >= len(names):
        return ()
    return tuple(names[:count] if count >= 0 else names[count:])
