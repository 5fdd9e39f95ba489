"""Vectors that a model has made before, on disk, each under a digest of its text."""

from __future__ import annotations

import hashlib
import uuid
import zipfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np

_MOST_BYTES = 400e6  # for one model; the oldest files go first
_DIGEST = 16  # bytes


def text_digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=_DIGEST).digest()


class VectorCache:
    """A file that is damaged, or a folder that cannot be written, only costs time."""

    def __init__(self, model_folder: Path) -> None:
        self._folder = model_folder / "vectors"

    def find(self, wanted: set[bytes]) -> dict[bytes, np.ndarray]:
        found: dict[bytes, np.ndarray] = {}
        for path in self._folder.glob("*.npz"):
            with (
                suppress(OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile),
                np.load(path, allow_pickle=False) as stored,
            ):
                digests = stored["digests"].view(f"V{_DIGEST}").tolist()
                if places := [place for place, each in enumerate(digests) if each in wanted]:
                    vectors = stored["vectors"][places]
                    found.update(zip((digests[p] for p in places), vectors, strict=True))
            if len(found) == len(wanted):
                break
        return found

    def add(self, vectors: Mapping[bytes, np.ndarray]) -> None:
        if not vectors:
            return
        with suppress(OSError):
            self._folder.mkdir(exist_ok=True)
            np.savez(
                self._folder / f"{uuid.uuid4().hex}.npz",
                digests=np.frombuffer(b"".join(vectors), np.uint8),
                vectors=np.array(list(vectors.values())),
            )
            kept = 0
            for path in sorted(self._folder.iterdir(), key=lambda p: -p.stat().st_mtime):
                kept += path.stat().st_size
                if kept > _MOST_BYTES:
                    path.unlink()
