"""Detect the encoding of a text file, and open it."""

from __future__ import annotations

import codecs
import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO

from charset_normalizer import from_bytes

from foldwise_core.data.readers.source import BLOCK, Source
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
    "cp1257": "Baltic (Windows)",
    "cp874": "Thai (Windows)",
    "mac-roman": "Western European (Mac)",
}
_NEVER_GUESSED = ["cp1257", "cp874", "mac-roman"]
_WIDE = ["utf-16", "utf-16-le", "utf-16-be", "utf-32"]


def detect_encoding(source: Source, requested: str | None) -> tuple[str, tuple[Finding, ...]]:
    """The file's encoding, with a notice if it is a guess."""
    if requested:
        try:
            "".encode(requested)
        except LookupError as error:
            raise UserError(
                f"{quote(requested)} is not a known encoding. Try utf-8, cp1252 or utf-16."
            ) from error
        return codecs.lookup(requested).name, ()
    sample, candidates = _sample(source)
    matches = from_bytes(sample, cp_isolation=candidates, threshold=math.inf)
    if not matches:
        raise not_a_table(source)
    # The library's best() reads Spanish and € as other code pages; chardet and chardetng do so
    # with £. Bytes are hardly ever valid UTF-8 by chance, and among equals Western is commonest.
    match = min(
        matches,
        key=lambda m: (m.encoding != "utf_8", m.chaos, "cp1252" not in m.could_be_from_charset),
    )
    encoding = codecs.lookup(match.encoding).name
    if encoding.startswith("utf"):
        return encoding, ()
    if "cp1252" in match.could_be_from_charset:
        encoding = "cp1252"
    example = next((word for word in re.split(r'[\s,;|"]', str(match)) if not word.isascii()), "")
    notice = Finding(
        code="assumed_encoding",
        level="note",
        seen=f"The text was read as {ENCODINGS[encoding]}.",
        examples=f"That gives {quote(example, 30)}.",
        advice="If that looks wrong, choose another encoding in the import options.",
    )
    return encoding, (notice,)


def _sample(source: Source) -> tuple[bytes, list[str]]:
    """Bytes on which encodings differ, and the candidate encodings for them."""
    start = source.head(BLOCK // 16)
    if start.count(0) > len(start) / 8 or start.startswith((b"\xff\xfe", b"\xfe\xff")):
        return start, _WIDE
    with source.path.open("rb") as file:
        while (block := file.read(BLOCK)) and block.isascii():
            source.report_progress(0)
        lines = (block + file.readline()).splitlines(keepends=True)
    sample = b"".join(line for line in lines if not line.isascii())
    return sample, [name for name in ENCODINGS if name not in _WIDE + _NEVER_GUESSED]


@contextmanager
def open_text(source: Source, encoding: str) -> Iterator[TextIO]:
    """Open the file as text. A decoding error becomes a UserError."""
    try:
        with source.path.open(encoding="utf-8-sig" if encoding == "utf-8" else encoding) as file:
            yield file
    except UnicodeError as error:
        raise UserError(
            f"Part of {source.name} is not {ENCODINGS.get(encoding, encoding)} text. Choose "
            "another encoding in the import options, or save the file again as CSV UTF-8."
        ) from error


def not_a_table(source: Source, what: str = "") -> UserError:
    """The error for a file that holds something other than a table."""
    cause = f": it is {what}" if what else ""
    return UserError(
        f"{source.name} is not a table{cause}. "
        "Open a spreadsheet, a CSV file or another file of rows and columns."
    )
