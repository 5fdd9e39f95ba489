"""Bytes to text."""

from __future__ import annotations

import codecs
import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO

from charset_normalizer import CharsetMatch, from_bytes

from foldwise_core.data.source import BLOCK, Source
from foldwise_core.errors import UserError
from foldwise_core.findings import Finding
from foldwise_core.wording import quote

# Those that spreadsheets save in. Any other that Python knows can be asked for by name.
ENCODINGS = {
    "utf-8": "Unicode (UTF-8)",
    "utf-16": "Unicode (UTF-16)",
    "cp1252": "Western European (Windows)",
    "cp1250": "Central European (Windows)",
    "cp1251": "Cyrillic (Windows)",
    "cp1253": "Greek (Windows)",
    "cp1254": "Turkish (Windows)",
    "cp1255": "Hebrew (Windows)",
    "cp1256": "Arabic (Windows)",
    "cp932": "Japanese (Shift JIS)",
    "gb18030": "Simplified Chinese",
    "big5": "Traditional Chinese",
    "cp949": "Korean",
}
_WIDE = ["utf-16", "utf-16-le", "utf-16-be", "utf-32"]
_NARROW = [name for name in ENCODINGS if name not in _WIDE]


def encoding_of(source: Source, asked: str | None) -> tuple[str, tuple[Finding, ...]]:
    """The encoding, with a notice if it is a guess."""
    if asked:
        try:
            "".encode(asked)
        except LookupError as error:
            raise UserError(
                f"{quote(asked)} is not a known encoding. Try utf-8, cp1252 or utf-16."
            ) from error
        return codecs.lookup(asked).name, ()
    start = source.head(BLOCK // 16)
    wide = start.count(0) > len(start) / 8 or start.startswith((b"\xff\xfe", b"\xfe\xff"))
    sample, candidates = (start, _WIDE) if wide else (_telling_lines(source), _NARROW)
    matches = from_bytes(sample, cp_isolation=candidates, threshold=math.inf)
    match = min(matches, key=_unlikeliness, default=None)
    if match is None:
        raise not_a_table(source)
    encoding = "cp1252" if _is_western(match) else codecs.lookup(match.encoding).name
    if encoding.startswith("utf"):
        return encoding, ()
    words = str(match).translate(str.maketrans(',;|"', "    ")).split()
    example = next((word for word in words if not word.isascii()), "")
    seen = f"The text was read as {ENCODINGS[encoding]}, which gives {quote(example, 30)}."
    advice = "If that looks wrong, choose another encoding in the import options."
    return encoding, (Finding("assumed_encoding", "note", seen, advice=advice),)


def _unlikeliness(match: CharsetMatch) -> tuple[bool, float, bool]:
    """Bytes are hardly ever valid UTF-8 by chance. Among equals, the commonest encoding wins."""
    return match.encoding != "utf_8", match.chaos, not _is_western(match)


def _is_western(match: CharsetMatch) -> bool:
    return not match.encoding.startswith("utf") and "cp1252" in match.could_be_from_charset


def _telling_lines(source: Source) -> bytes:
    """The first lines that are not plain ASCII, which all the candidates read alike."""
    with source.path.open("rb") as file:
        while block := file.read(BLOCK):
            source.advance(0)
            if not block.isascii():
                lines = (block + file.readline()).splitlines(keepends=True)
                return b"".join(line for line in lines if not line.isascii())
    return b"plain"


@contextmanager
def opened(source: Source, encoding: str) -> Iterator[TextIO]:
    try:
        with source.path.open(encoding="utf-8-sig" if encoding == "utf-8" else encoding) as file:
            yield file
    except UnicodeError as error:
        raise UserError(
            f"Part of {source.name} is not {ENCODINGS.get(encoding, encoding)} text. Choose "
            "another encoding in the import options, or save the file again as CSV UTF-8."
        ) from error


def not_a_table(source: Source, what: str = "") -> UserError:
    return UserError(
        f"{source.name} is not a table{what and ': it is '}{what}. "
        "Open a spreadsheet, a CSV file or another file of rows and columns."
    )
