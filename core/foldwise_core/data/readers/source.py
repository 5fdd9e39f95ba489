"""A file that is ready to read: found, unpacked, and within the size limit."""

from __future__ import annotations

import bz2
import gzip
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from io import BufferedIOBase
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import IO

from foldwise_core.data.limits import check_size
from foldwise_core.errors import UserError
from foldwise_core.wording import quote, suggest_name

BLOCK = 1 << 20
ZIP = b"PK\x03\x04"
_PACKERS: dict[bytes | tuple[bytes, ...], Callable[[IO[bytes]], BufferedIOBase]] = {
    b"\x1f\x8b": lambda file: gzip.GzipFile(fileobj=file),
    tuple(b"BZh%d1AY" % level for level in range(1, 10)): bz2.BZ2File,
    b"\xfd7zXZ": lzma.LZMAFile,
}
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_NOT_DATA = (".xml", ".md", ".pdf", ".names", ".html", ".png", ".jpg", ".docx")


@dataclass(frozen=True)
class Source:
    """An input file, with its display name and its progress callback."""

    name: str  # what the user opened, for messages
    path: Path  # the unpacked file
    report_progress: Callable[
        [float], None
    ]  # reports the share that has been read, or raises Cancelled
    max_rows: int | None = None  # a preview needs no more, so a reader may stop there
    members: tuple[str, ...] = ()  # the data files of a zip that has several
    member: str | None = None

    def head(self, size: int = 4096) -> bytes:
        with self.path.open("rb") as file:
            return file.read(size)

    def damaged(self, detail: str = "") -> UserError:
        cause = f": {detail}" if detail else ""
        return UserError(
            f"{self.name} is damaged or cut short{cause}. Save, copy or download it again."
        )

    def empty(self) -> UserError:
        return UserError(f"{self.name} is empty. Check that it is the file that you meant.")

    def locked(self) -> UserError:
        return UserError(
            f"{self.name} is protected by a password. Save a copy without one and open that."
        )


@contextmanager
def unpack(source: Source, member: str | None) -> Iterator[Source]:
    """Decompress into a temporary file if need be, so that oversized data never reaches memory."""
    check_size(source.name, source.path.stat().st_size)
    head = source.head()
    packer = next((opener for magic, opener in _PACKERS.items() if head.startswith(magic)), None)
    if not packer and not head.startswith(ZIP):
        yield source
        return
    with TemporaryDirectory(prefix="foldwise-") as folder:
        try:
            if packer:
                with source.path.open("rb") as file:
                    target = Path(folder, source.path.stem)
                    _copy(source, packer(file), target, file)
                source = replace(source, path=target)
            else:
                source = _unzip(source, Path(folder), member)
        except (EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
            raise source.damaged() from error
        except NotImplementedError as error:
            raise UserError(
                f"{source.name} is packed in an unusual way. Unpack it and open the file inside."
            ) from error
        except OSError as error:
            if error.errno is None:  # how gzip and bz2 report bad data
                raise source.damaged() from error
            raise
        yield source


def _unzip(source: Source, folder: Path, member: str | None) -> Source:
    with source.path.open("rb") as file, zipfile.ZipFile(file) as archive:
        entries = {entry.filename: entry for entry in archive.infolist() if not entry.is_dir()}
        if any(entry.flag_bits & 1 for entry in entries.values()):
            raise source.locked()
        if _WORKBOOK_PARTS & set(entries):
            check_size(source.name, sum(entry.file_size for entry in entries.values()))
            return source
        names = [name for name in entries if _may_hold_data(PurePosixPath(name))]
        if not names or "[Content_Types].xml" in entries:
            raise UserError(f"{source.name} holds no table. Open a spreadsheet or a CSV file.")
        if len(names) == 1 or member is None:
            member = max(names, key=lambda name: entries[name].file_size)
        if member not in names:
            hint = suggest_name(member, names)
            raise UserError(f"{source.name} holds no file called {quote(member)}. {hint}")
        # Only the extension of a name inside the archive is used, so it cannot point elsewhere.
        suffix = PurePosixPath(member).suffix
        target = folder / f"table{suffix if suffix[1:].isalnum() else ''}"
        label_list = str(PurePosixPath(member).with_suffix(".xml"))
        for name, path in ((member, target), (label_list, target.with_suffix(".xml"))):
            if name in entries:
                check_size(source.name, entries[name].file_size)
                _copy(source, archive.open(name), path, file)
    if len(names) == 1:
        return replace(source, path=target)
    return replace(source, path=target, members=tuple(names), member=member)


def _may_hold_data(path: PurePosixPath) -> bool:
    hidden = path.name.startswith(".") or "__MACOSX" in path.parts
    note = path.stem.casefold() in ("readme", "license", "licence")
    return not hidden and not note and path.suffix.casefold() not in _NOT_DATA


def _copy(
    source: Source, stream: IO[bytes] | BufferedIOBase, target: Path, file: IO[bytes]
) -> None:
    packed = source.path.stat().st_size
    with stream, target.open("wb") as copy:
        while block := stream.read(BLOCK):
            copy.write(block)
            check_size(source.name, copy.tell())
            source.report_progress(0.2 * file.tell() / packed)
