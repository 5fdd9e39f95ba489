"""Tests on the byte buffer of an Arrow string array, which are faster than tests of each text."""

from __future__ import annotations

import numpy as np
import pyarrow as pa

_WORD = 8  # bytes
_LENGTH_MASKS = np.array([256**length - 1 for length in range(_WORD + 1)], np.uint64)
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_BATCH = 16_384  # texts that stay in the processor's cache over several passes


def all_visible_ascii(texts: pa.StringArray) -> bool:
    """Whether every text has several characters, all of them visible ASCII."""
    data, bounds = _bytes_and_offsets(texts)
    return bool(len(texts) and np.diff(bounds).min() > 1 and 32 < data.min() <= data.max() < 127)


def contains_any(texts: pa.StringArray, characters: bytes) -> bool:
    """Whether any text has any of these ASCII characters."""
    data = _bytes_and_offsets(texts)[0]
    return any((data == mark).any() for mark in characters)


def all_distinct(texts: pa.StringArray) -> bool:
    """A one-sided test, by hashes: True proves that the texts differ, and False proves nothing."""
    keys = np.empty(len(texts), np.uint64)
    for first in range(0, len(texts), _BATCH):
        keys[first : first + _BATCH] = _hash_ends(texts[first : first + _BATCH])
    keys.sort()
    return bool((keys[1:] != keys[:-1]).all())


def _hash_ends(texts: pa.StringArray) -> np.ndarray:
    """A hash of each text's first and last eight bytes."""
    data, bounds = _bytes_and_offsets(texts)
    padded = data.tobytes() + bytes(_WORD)
    words = np.ndarray(len(data) + 1, "<u8", padded, strides=1)  # one starts at every byte
    starts, ends = bounds[:-1], bounds[1:]
    own = _LENGTH_MASKS.take(
        ends - starts, mode="clip"
    )  # a short text's word runs into the next text
    return (words[starts] & own) * _HASH_MULTIPLIER + (
        words[np.maximum(starts, ends - _WORD)] & own
    )


def _bytes_and_offsets(texts: pa.StringArray) -> tuple[np.ndarray, np.ndarray]:
    """The data buffer, and the offset of each text in it, followed by the end of the last."""
    texts = texts.cast(pa.string())
    _, offsets, data = texts.buffers()
    bounds = np.frombuffer(offsets, np.int32, len(texts) + 1, 4 * texts.offset)
    return np.frombuffer(data or b"", np.uint8)[bounds[0] : bounds[-1]], bounds - bounds[0]
