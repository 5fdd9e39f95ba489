"""JSON records and JSON Lines."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from foldwise_core.data.readers.grid import cell_text, rows_to_columns
from foldwise_core.data.readers.raw import RawColumn, RawTable
from foldwise_core.data.readers.source import Source
from foldwise_core.data.readers.text import detect_encoding, not_a_table, open_text
from foldwise_core.data.table import ImportOptions

_SPACE = re.compile(r"\s*")


def read(source: Source, options: ImportOptions) -> RawTable:
    encoding, findings = detect_encoding(source, options.encoding)
    with open_text(source, encoding) as file:
        text = file.read()
    names: dict[str, None] = {}

    def rows(records: Iterable[Any]) -> Iterator[list[str | None]]:
        for record in records:
            if not isinstance(record, dict):
                raise not_a_table(source, "JSON without a list of records")
            cells = dict(_flatten(record))
            names.update(dict.fromkeys(cells))
            yield [cells.get(name) for name in names]

    try:
        records = _find_records(source, list(_decode_documents(source, text)))
        columns = rows_to_columns(source, rows(records), len(records))
    except json.JSONDecodeError as error:
        raise source.damaged(f"its JSON breaks off in line {error.lineno:,}") from error
    except (RecursionError, ValueError) as error:
        raise not_a_table(source, "JSON that is too deep or has endless numbers") from error
    raw = [RawColumn(name, cells) for name, cells in zip(names, columns, strict=True)]
    return RawTable(columns=raw, options=ImportOptions(encoding=encoding), findings=findings)


def _decode_documents(source: Source, text: str) -> Iterator[Any]:
    def pause(record: dict[str, Any]) -> dict[str, Any]:
        source.report_progress(0)  # running any Python also lets the window's thread in
        return record

    decoder, index = json.JSONDecoder(object_hook=pause), 0
    while (space := _SPACE.match(text, index)) and space.end() < len(text):
        document, index = decoder.raw_decode(text, space.end())
        yield document


def _find_records(source: Source, documents: list[Any]) -> list[Any]:
    if len(documents) != 1:
        return documents
    (whole,) = documents
    if isinstance(whole, list):
        return whole
    if isinstance(whole, dict) and whole:
        parts = list(whole.values())
        if lists := [p for p in parts if isinstance(p, list) and p and isinstance(p[0], dict)]:
            return max(lists, key=len)  # {"data": [...]}, as web services answer
        # The forms that pandas writes: names beside rows, and one entry for each column.
        names, rows = whole.get("columns"), whole.get("data")
        if isinstance(names, list) and isinstance(rows, list):
            if all(isinstance(row, list) and len(row) == len(names) for row in rows):
                return [dict(zip(map(str, names), row, strict=True)) for row in rows]
        elif all(isinstance(part, list) and len(part) == len(parts[0]) for part in parts):
            return [dict(zip(whole, row, strict=True)) for row in zip(*parts, strict=True)]
        elif all(isinstance(part, dict) and part.keys() == parts[0].keys() for part in parts):
            if all(key.isdigit() for key in parts[0]):
                return [{name: part[key] for name, part in whole.items()} for key in parts[0]]
            return parts
    raise not_a_table(source, "JSON without a list of records")


def _flatten(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{key}.")
        elif isinstance(value, list):
            yield prefix + key, json.dumps(value, ensure_ascii=False)
        else:
            yield prefix + key, cell_text(value)
