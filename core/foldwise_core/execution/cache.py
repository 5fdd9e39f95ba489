"""Finished fits, so that none is repeated."""

from __future__ import annotations

from collections.abc import Collection

from foldwise_core.training.jobs import FitJob, FitResult

SPARE_BYTES = 24_000_000  # for fits that the latest run did not use
_BYTES_PER_PIECE = 2_000

Key = tuple[str, FitJob]


class FitCache:
    def __init__(self) -> None:
        self._fits: dict[Key, tuple[FitResult, int]] = {}  # the least recently used first

    @property
    def bytes(self) -> int:
        return sum(size for _, size in self._fits.values())

    def get(self, key: Key) -> FitResult | None:
        if key not in self._fits:
            return None
        self._fits[key] = self._fits.pop(key)
        return self._fits[key][0]

    def put(self, key: Key, result: FitResult) -> None:
        """A failure is not kept: it may have been a want of memory."""
        if not result.error:
            self._fits[key] = result, _weight(result)

    def trim(self, needed: Collection[Key]) -> None:
        spare = 0
        for key, (_, size) in reversed(list(self._fits.items())):
            if key not in needed:
                spare += size
                if spare > SPARE_BYTES:
                    del self._fits[key]


def _weight(result: FitResult) -> int:
    pieces = [result.test, result.training, *result.curve, *result.rounds, *result.resamples]
    arrays = (each for piece in pieces if piece is not None for each in piece.columns().values())
    sizes = {id(array): array.nbytes for array in arrays}
    tables = sum(int(table.memory_usage().sum()) for table in result.tables.values())
    return sum(sizes.values()) + tables + _BYTES_PER_PIECE * len(pieces)
