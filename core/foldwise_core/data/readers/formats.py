"""The formats that Foldwise reads. A file is known by its contents, whatever it is called."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass

from foldwise_core.data.readers import arff, delimited, json, markup, parquet, spss_stata, workbook
from foldwise_core.data.readers.grid import Grid
from foldwise_core.data.readers.raw import RawTable
from foldwise_core.data.readers.source import Source
from foldwise_core.data.readers.text import not_a_table
from foldwise_core.data.table import ImportOptions


@dataclass(frozen=True)
class Format:
    """A file format: how it is recognised, and its reader."""

    title: str
    extensions: tuple[str, ...]  # with the dot
    signature: bytes  # a pattern for the start of the file
    read: Callable[[Source, ImportOptions], Grid | RawTable]
    binary: bool = False


_START = rb"(\xef\xbb\xbf|\xff\xfe|\xfe\xff)?\s*"
TEXT = Format(
    title="Text tables",
    extensions=(".csv", ".tsv", ".txt", ".data", ".dat", ".tab", ".gz", ".bz2", ".xz", ".zip"),
    signature=rb"",
    read=delimited.read,
)
MARKUP = Format(
    title="HTML tables and XML spreadsheets",
    extensions=(".html", ".htm", ".xml"),
    signature=_START
    + rb"(?i:<(\?xml|!--|!doctype|(html|head|meta|style|body|div|table|workbook)[\s>]))",
    read=markup.read,
)
FORMATS = (
    Format(
        title="Spreadsheets",
        extensions=(".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"),
        signature=rb"PK\x03\x04|\xd0\xcf\x11\xe0",
        read=workbook.read,
        binary=True,
    ),
    Format(
        title="Parquet",
        extensions=(".parquet",),
        signature=rb"PAR1[\x15\x19]|PARE[^ -~]",
        read=parquet.read,
        binary=True,
    ),
    Format(
        title="SPSS",
        extensions=(".sav", ".zsav"),
        signature=rb"\$FL[23]|.ENCRYPTEDSAV",
        read=spss_stata.read_spss,
        binary=True,
    ),
    Format(
        title="Stata",
        extensions=(".dta",),
        signature=rb"<stata_dta>|[h-s][\x01\x02]\x01",
        read=spss_stata.read_stata,
        binary=True,
    ),
    Format(
        title="ARFF",
        extensions=(".arff",),
        signature=_START + rb"(%[^\r\n]*[\r\n]\s*)*(?i:@relation)",
        read=arff.read,
    ),
    Format(
        title="JSON",
        extensions=(".json", ".jsonl", ".ndjson"),
        signature=_START + rb'(\[\s*)?\{\s*("[^"\n]*"\s*:|\})|\[\s*\]\s*$',
        read=json.read,
    ),
    MARKUP,
    TEXT,
)
_OTHER_FILES = {
    rb"%PDF-": "a PDF document",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "a picture",
    rb"(?i:mime-version:)": "a web archive, which a spreadsheet program can save as a table",
    rb"\{\\rtf": "a text document",
    rb"SQLite format 3": "a database",
    rb"7z\xbc\xaf|Rar!\x1a": "an archive that has to be unpacked first",
}


def detect_format(source: Source) -> Format:
    """The file's format, by its signature and only then by its extension."""
    head, suffix = source.head(65_536), source.path.suffix.lower()
    if not head:
        raise source.empty()
    for signature, what in _OTHER_FILES.items():
        if re.match(signature, head):
            raise not_a_table(source, what)
    wide = head.startswith((b"\xff\xfe", b"\xfe\xff"))
    letters = head.replace(b"\0", b"")  # so that the signatures of text also fit UTF-16
    found = next(f for f in FORMATS if re.match(f.signature, head if f.binary else letters))
    named = next((f for f in FORMATS if suffix in f.extensions), TEXT)
    # A download that went wrong gives a web page, which can have tables of its own.
    if found is MARKUP and suffix in TEXT.extensions and b"schemas-microsoft-com" not in letters:
        raise not_a_table(source, "a web page or an XML document")
    if found is not TEXT or named is TEXT:
        return found
    if not named.binary:
        return named
    # Programs export text under the name of a workbook; anything else so named is broken.
    if not wide and re.search(rb"[\x00-\x08]", head):
        raise source.damaged()
    return MARKUP if re.search(rb"(?is)<table\b.*<t[dh]\b", letters) else TEXT
