"""The file that a table was read from, and how to know it again without its path."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

_HASHED = 2**20  # bytes. With the size, enough to tell files apart at no cost


@dataclass(frozen=True)
class SourceFile:
    name: str
    size: int = 0
    sha256: str = ""  # of its start; empty where only the name is known
    path: str = ""  # where it is on this computer, if that is known. It is never stored

    @staticmethod
    def of(path: Path) -> SourceFile:
        with path.open("rb") as file:
            digest = hashlib.sha256(file.read(_HASHED)).hexdigest()
        return SourceFile(path.name, path.stat().st_size, digest, os.path.realpath(path))

    def has_content_of(self, path: Path) -> bool:
        try:
            same_size = path.is_file() and path.stat().st_size == self.size
            return same_size and SourceFile.of(path).sha256 == self.sha256
        except (OSError, ValueError):
            return False

    def found_in(self, folders: Iterable[Path]) -> SourceFile:
        """With its path, if one of the folders has a file of this name and content."""
        paths = (folder / Path(self.name).name for folder in folders)
        found = next((os.path.realpath(path) for path in paths if self.has_content_of(path)), "")
        return replace(self, path=found)
