"""Bytes to text."""

from __future__ import annotations

import codecs
import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO

from charset_normalizer import CharsetMatch, from_bytes

from foldwise_core.data.source import BLOCK, Source
from foldwise_core.findings import Finding
from foldwise_core.refusal import Refusal
from foldwise_core.wording import quoted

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
_CANDIDATES = [*ENCODINGS, "utf-16-le", "utf-16-be", "utf-32"]


def encoding_of(source: Source, asked: str | None) -> tuple[str, tuple[Finding, ...]]:
    """The encoding, with a notice if it is a guess."""
    if asked:
        try:
            "".encode(asked)
        except LookupError as error:
            raise Refusal(
                f"{quoted(asked)} is not a known encoding. Try utf-8, cp1252 or utf-16."
            ) from error
        return codecs.lookup(asked).name, ()
    matches = from_bytes(_telling_part(source), cp_isolation=_CANDIDATES, threshold=math.inf)
    match = min(matches, key=_unlikeliness, default=None)
    if match is None:
        raise not_a_table(source)
    same = (match.encoding, *match.could_be_from_charset)
    encoding = codecs.lookup("cp1252" if "cp1252" in same else match.encoding).name
    if encoding.startswith("utf"):
        return encoding, ()
    words = str(match).translate(str.maketrans(',;|"', "    ")).split()
    example = next((word for word in words if not word.isascii()), "")
    seen = f"The text was read as {ENCODINGS[encoding]}, which gives {quoted(example, 30)}."
    advice = "If that looks wrong, choose another encoding in the import options."
    return encoding, (Finding("assumed_encoding", "note", seen, advice=advice),)


def _unlikeliness(match: CharsetMatch) -> tuple[bool, CharsetMatch]:
    """Bytes are hardly ever valid UTF-8 by chance, however odd the text looks to the library."""
    return match.encoding != "utf_8" or str(match).count("\0") > len(match.raw) / 8, match


def _telling_part(source: Source) -> bytes:
    """Whole lines from where the file stops being plain ASCII, which every candidate reads alike."""
    with source.path.open("rb") as file:
        first = block = file.read(BLOCK)
        while block and block.isascii() and b"\0" not in first:
            source.advance(0)
            block = file.read(BLOCK)
        if not block:
            return b"plain"
        if len(block) < BLOCK:
            return block
    end = max(block.rfind(b"\n"), block.rfind(b"\r"))
    return block[: end - end % 4] if b"\0\n" in block or b"\n\0" in block else block[:end]


@contextmanager
def opened(source: Source, encoding: str) -> Iterator[TextIO]:
    try:
        with source.path.open(encoding="utf-8-sig" if encoding == "utf-8" else encoding) as file:
            yield file
    except UnicodeError as error:
        raise Refusal(
            f"Part of {source.name} is not {ENCODINGS.get(encoding, encoding)} text. Choose another "
            "encoding in the import options, or save the file again as CSV UTF-8."
        ) from error


def not_a_table(source: Source, what: str = "") -> Refusal:
    return Refusal(
        f"{source.name} is not a table{what and ': it is '}{what}. "
        "Open a spreadsheet, a CSV file or another file of rows and columns."
    )
