"""What training rows say about each number and category column."""

from __future__ import annotations

from dataclasses import dataclass, fields

import numpy as np
from scipy import sparse

FEW_VALUES = 12  # up to here, even a value that was seen once is kept
RARE = 5  # above it, values with fewer rows share one slot
MOST_VALUES = 1_000
_FAR = 1e6  # standard deviations; beyond it float32 sums overflow or lose every other column
_PRIOR_ROWS = 10
# An embedding is stretched as a whole. With each of its hundreds of dimensions standardised, it
# would drown every other column.
EMBEDDING_LENGTH = 6.0


@dataclass(frozen=True, eq=False)
class NumericScaler:
    """One entry for each number column that varies in the training rows."""

    kept: np.ndarray
    fill: np.ndarray
    centre: np.ndarray
    spread: np.ndarray
    low: np.ndarray
    gaps: np.ndarray  # whether any was missing
    binary: np.ndarray  # only 0 and 1

    @classmethod
    def fit(cls, lines: np.ndarray, is_embedding: np.ndarray) -> NumericScaler:
        missing = np.isnan(lines)
        gaps = missing.any(axis=1)
        low, high = np.fmin.reduce(lines, axis=1), np.fmax.reduce(lines, axis=1)
        varies = (high > low) | (gaps & (high == low))
        centre, spread = lines.mean(axis=1), lines.std(axis=1)
        fill = centre.copy()
        for i in np.flatnonzero(gaps & varies):
            fill[i] = np.median(lines[i][~missing[i]])
            filled = np.where(missing[i], fill[i], lines[i])
            centre[i], spread[i] = filled.mean(), filled.std()
        binary = ((lines == 0) | (lines == 1) | missing).all(axis=1)
        # Scaling a column of ticks would make its rarest ticks count the most.
        spread[binary | (high == low) | (spread == 0)] = 1
        spread[is_embedding] = 1 / EMBEDDING_LENGTH
        return cls(np.arange(len(lines)), fill, centre, spread, low, gaps, binary).only(varies)

    def only(self, wanted: np.ndarray) -> NumericScaler:
        return NumericScaler(*(getattr(self, field.name)[wanted] for field in fields(self)))

    @property
    def width(self) -> int:
        return len(self.kept) + int(self.gaps.sum())

    def standard(self, lines: np.ndarray) -> np.ndarray:
        """Rows by columns, with NaN where missing."""
        values = lines[self.kept]
        values -= self.centre[:, None]
        values /= self.spread[:, None]
        return values.clip(-_FAR, _FAR, out=values).astype(np.float32).T

    def scaled(self, lines: np.ndarray) -> np.ndarray:
        """Gaps filled with the median; then a mark for each column that had gaps."""
        values = self.standard(lines)
        missing = np.isnan(values)
        np.copyto(values, (self.fill - self.centre) / self.spread, where=missing)
        return np.hstack([values, missing[:, self.gaps]])

    def for_trees(self, lines: np.ndarray) -> np.ndarray:
        """Missing lies below every value, so that one split sets it apart."""
        values = lines[self.kept]
        np.copyto(values, self.fill[:, None], where=np.isnan(values) & ~self.gaps[:, None])
        values -= self.low[:, None]
        values /= np.minimum(self.spread, 1)[:, None]  # trees take values 1e-7 apart for equal
        values.clip(0, 1e30, out=values)
        values[np.isnan(values)] = -1
        return values.astype(np.float32).T


@dataclass(frozen=True, eq=False)
class CategoryEncoder:
    """A category column's values as slots, commonest first. Missing is a value like any other."""

    line: int
    slots: np.ndarray  # by code. Rare and unseen values have the slot `size`
    size: int
    has_rare: bool

    @classmethod
    def fit(cls, line: int, codes: np.ndarray) -> CategoryEncoder:
        rows = np.bincount(codes)
        seen = np.count_nonzero(rows)
        size = int(seen if seen <= FEW_VALUES else min((rows >= RARE).sum(), MOST_VALUES))
        slots = np.full(len(rows) + 1, size, dtype=np.int32)
        slots[np.argsort(-rows, kind="stable")[:size]] = np.arange(size)
        return cls(line, slots, size, bool(size < seen))

    @property
    def count(self) -> int:
        """The slots that training rows fill."""
        return self.size + self.has_rare

    def of(self, codes: np.ndarray) -> np.ndarray:
        return self.slots.take(codes[self.line], mode="clip")

    def totals(self, codes: np.ndarray, targets: TargetMatrix) -> tuple[np.ndarray, np.ndarray]:
        """For each slot: its rows, and how far their answers sum above the average."""
        slots = self.of(codes)
        rows = np.bincount(slots, minlength=self.size + 1)
        return rows, targets.sums(slots, self.size + 1) - np.outer(rows, targets.mean)

    def ranks(self, codes: np.ndarray, targets: TargetMatrix) -> np.ndarray:
        """Slots in the order of their answers, so that one split of a tree parts high from low."""
        rows, above = self.totals(codes, targets)
        effect = above / (rows + _PRIOR_ROWS)[:, None]
        if effect.shape[1] > 2:  # the direction in which the values differ most
            weighted = effect * np.sqrt(rows)[:, None]
            effect = effect @ np.linalg.svd(weighted, full_matrices=False)[2][:1].T
        ranks = np.argsort(np.argsort(effect[:, -1], kind="stable")).astype(np.float32)
        if self.size and not self.has_rare:
            # In a place of its own, an unseen value would lie on a split and always go left.
            ranks[-1] = ranks[np.abs(effect[:-1, -1]).argmin()]
        return ranks


class TargetMatrix:
    """The answers as a matrix: a column for each class or label, or one of numbers."""

    def __init__(self, y: np.ndarray, classes: int) -> None:
        if y.ndim > 1 or not classes:
            values = y.reshape(len(y), -1)
            self.matrix = sparse.csr_matrix(values if classes else values - y.mean(), dtype=float)
        else:
            cells = np.ones(len(y)), y, np.arange(len(y) + 1)
            self.matrix = sparse.csr_matrix(cells, shape=(len(y), classes))
        self.mean = np.asarray(self.matrix.sum(axis=0)).ravel() / len(y)
        self._cell_rows = np.repeat(np.arange(len(y)), np.diff(self.matrix.indptr))

    @property
    def variance(self) -> np.ndarray:
        squares = np.asarray(self.matrix.power(2).sum(axis=0)).ravel()
        return squares / self.matrix.shape[0] - self.mean**2

    def sums(self, slots: np.ndarray, size: int) -> np.ndarray:
        width = self.matrix.shape[1]
        cells = slots[self._cell_rows] * width + self.matrix.indices
        return np.bincount(cells, self.matrix.data, size * width).reshape(size, width)
