"""Nearest neighbours among a table's rows, at a cost that grows linearly with the rows."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from foldwise_core.data.table import Column

LEAF_ROWS = 1_500  # up to this many rows, the search is exact
_MOST_DIMENSIONS = 48
_ROWS_AT_ONCE = 4_096
_CATEGORY_DIMENSIONS = 8


def standardised(column: Column, rows: np.ndarray) -> np.ndarray:
    """Numbers or dates as z-scores, with 0 where a cell is missing."""
    values = column.values.to_numpy()[rows]
    if values.dtype.kind == "M":
        values = np.where(np.isnat(values), np.nan, values.astype(np.int64))
    known = np.isfinite(values)
    if not known.any() or values[known].min() == values[known].max():
        return np.zeros(len(rows))
    values = values / np.abs(values[known]).max()  # the square of a huge number would overflow
    return np.where(known, (values - values[known].mean()) / values[known].std(), 0.0)


def embed_rows(columns: Sequence[Column], rows: np.ndarray) -> np.ndarray:
    """A point for each row. Another category lies as far off as an unrelated number does.

    Rows that are close in every column are close in any, so a wide table gives only some.
    """
    random, blocks, width = np.random.default_rng(0), [], 0
    columns = columns[:: len(columns) // _MOST_DIMENSIONS + 1]
    for column in sorted(columns, key=lambda column: column.values.dtype == "category"):
        if column.values.dtype != "category":
            block = standardised(column, rows)[:, None]
        else:
            codes, levels = pd.factorize(column.values.array.codes[rows], sort=True)
            if len(levels) <= 2:
                corners = np.sqrt(2) * np.arange(2)[:, None]
            elif len(levels) <= _CATEGORY_DIMENSIONS:
                corners = np.eye(len(levels))
            else:
                corners = random.normal(size=(len(levels), _CATEGORY_DIMENSIONS))
                corners /= np.linalg.norm(corners, axis=1, keepdims=True)
            block = corners.astype(np.float32).take(codes, axis=0)
        blocks.append(block.astype(np.float32, copy=False))
        width += block.shape[1]
        if width >= _MOST_DIMENSIONS:
            break
    points = np.empty((len(rows), width), np.float32)
    for start in range(0, len(rows), _ROWS_AT_ONCE):  # so that they are laid out in the cache
        part = slice(start, start + _ROWS_AT_ONCE)
        np.concatenate([block[part] for block in blocks], axis=1, out=points[part])
    return points


def tree_leaves(points: np.ndarray, seed: int) -> Iterator[np.ndarray]:
    """The leaves of a random projection tree: sets of points that lie in one region."""
    random, waiting = np.random.default_rng(seed), [np.arange(len(points))]
    while waiting:
        places = waiting.pop()
        if len(places) <= LEAF_ROWS:
            yield places
            continue
        direction = random.standard_normal(points.shape[1], dtype=np.float32)
        half = len(places) // 2
        within = points if len(places) == len(points) else points.take(places, axis=0)
        order = places[np.argpartition(within @ direction, half)]
        waiting += [order[:half], order[half:]]


def nearest_neighbours(
    points: np.ndarray, count: int, step: int = 1
) -> tuple[np.ndarray, np.ndarray]:
    """For every `step`-th point of a leaf, its nearest others' distances and places."""
    centred = points - points.mean(axis=0, dtype=float)
    lengths = (centred**2).sum(axis=1)
    squares = centred[::step] @ (-2 * centred.T)
    squares += lengths
    np.fill_diagonal(squares[:, ::step], np.inf)
    if count == 1:
        places = squares.argmin(axis=1, keepdims=True)
    else:
        places = np.argpartition(squares, count - 1, axis=1)[:, :count]
    nearest = np.take_along_axis(squares, places, axis=1) + lengths[::step, None]
    order = np.argsort(nearest, axis=1, kind="stable")
    distances = np.sqrt(np.maximum(np.take_along_axis(nearest, order, axis=1), 1e-18))
    return distances, np.take_along_axis(places, order, axis=1)
