"""A look at the bytes of all texts at once, which spares a million IDs the slower tests."""

from __future__ import annotations

import numpy as np
import pyarrow as pa

_WORD = 8  # bytes
_KEPT = np.array([256**length - 1 for length in range(_WORD + 1)], np.uint64)
_ODD = np.uint64(0x9E3779B97F4A7C15)
_CACHED = 16_384  # texts that stay in the processor's cache over several passes


def are_bare(texts: pa.StringArray) -> bool:
    """Whether every text has several characters, all of them visible ASCII."""
    data, bounds = _laid_out(texts)
    return bool(len(texts) and np.diff(bounds).min() > 1 and 32 < data.min() <= data.max() < 127)


def may_hold(texts: pa.StringArray, marks: bytes) -> bool:
    """False if no text has any of these ASCII characters."""
    data = _laid_out(texts)[0]
    return any((data == mark).any() for mark in marks)


def all_differ(texts: pa.StringArray) -> bool:
    """True is certain, because equal texts start and end alike. False proves nothing."""
    keys = np.empty(len(texts), np.uint64)
    for first in range(0, len(texts), _CACHED):
        keys[first : first + _CACHED] = _keys(texts[first : first + _CACHED])
    keys.sort()
    return bool((keys[1:] != keys[:-1]).all())


def _keys(texts: pa.StringArray) -> np.ndarray:
    data, bounds = _laid_out(texts)
    padded = data.tobytes() + bytes(_WORD)
    words = np.ndarray(len(data) + 1, "<u8", padded, strides=1)  # one starts at every byte
    starts, ends = bounds[:-1], bounds[1:]
    own = _KEPT.take(ends - starts, mode="clip")  # a short text's word runs into the next text
    return (words[starts] & own) * _ODD + (words[np.maximum(starts, ends - _WORD)] & own)


def _laid_out(texts: pa.StringArray) -> tuple[np.ndarray, np.ndarray]:
    """All the bytes; and where each text starts in them, followed by where the last one ends."""
    texts = texts.cast(pa.string())
    _, offsets, data = texts.buffers()
    bounds = np.frombuffer(offsets, np.int32, len(texts) + 1, 4 * texts.offset)
    return np.frombuffer(data or b"", np.uint8)[bounds[0] : bounds[-1]], bounds - bounds[0]
