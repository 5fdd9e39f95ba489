"""Near-duplicate rows: tight clumps, and rows interpolated between two others as SMOTE makes."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import pandas as pd

from foldwise_core.data.table import Column
from foldwise_core.study.neighbours import (
    LEAF_ROWS,
    embed_rows,
    nearest_neighbours,
    standardised,
    tree_leaves,
)
from foldwise_core.study.rows import hash_rows
from foldwise_core.study.study import Study
from foldwise_core.tasks import Task
from foldwise_core.thread_limits import ARRAY_THREADS

INTERPOLATED = "lie between two other rows of their class"  # a key of Study.left_out

_FEWEST_ROWS = 20
_TREES = 3
_LARGEST_CLUMP = 32
_WIDEST_RATIO = 0.8  # of the distance within a clump to that of the nearest row outside it
_LEAST_SURPRISE = 3.5  # minus the log of the chance of such a gap among scattered points
_FIXED_WEIGHT = 100
_SEGMENT_NEIGHBOURS = 48
_SAMPLED = 200  # rows of a class, to tell whether it has interpolated ones
_STRAIGHT = 0.03  # radians; rounding bends an interpolated row's angle by about this much
# A study is made anew at each change of the set-up, and most changes leave the search as it was.
_SEARCHES: dict[bytes, tuple[np.ndarray, np.ndarray]] = {}  # the least recently used first
_SEARCHES_KEPT = 4


@dataclass(frozen=True, eq=False)
class ClosePairs:
    """Rows of one clump, and for each `first` the nearest row outside it."""

    first: np.ndarray
    second: np.ndarray
    outsider: np.ndarray
    searched: np.ndarray  # the rows that were looked at


def find_close_pairs(study: Study, rows: np.ndarray, leaves: int | None = None) -> ClosePairs:
    """Pairs far closer to each other than to the rest, in all or the first leaves of each tree."""
    names = [name for name in study.inputs if name not in study.recipe.places] or study.inputs
    points = embed_rows([study.table[name] for name in names], rows)
    largest = np.full(len(rows), _LARGEST_CLUMP)
    if study.task is Task.CLASSIFICATION and study.actual is not None:
        # A clump that holds much of its class is the class itself.
        largest = np.bincount(study.actual[rows])[study.actual[rows]] // 4

    def search(leaf: np.ndarray) -> np.ndarray:
        found = [_clumps(points[leaf], largest[leaf])]
        # A subject's age and height are the same at each visit, however its readings vary.
        if (fixed := _fixed_in_neighbours(points[leaf])).sum() >= 2:
            found.append(_clumps(points[leaf] * np.where(fixed, _FIXED_WEIGHT, 1), largest[leaf]))
        return leaf[np.hstack(found)]

    seeds = range(_TREES if len(rows) > LEAF_ROWS else 1)
    chosen = [leaf for seed in seeds for leaf in islice(tree_leaves(points, seed), leaves)]
    searched = np.zeros(len(rows), dtype=bool)
    searched[np.concatenate(chosen)] = True
    with ThreadPoolExecutor(ARRAY_THREADS) as pool:  # numpy sorts and multiplies without the GIL
        first, second, outsider = rows[np.hstack(list(pool.map(search, chosen)))]
    return ClosePairs(first=first, second=second, outsider=outsider, searched=rows[searched])


def _fixed_in_neighbours(points: np.ndarray) -> np.ndarray:
    """The many-valued dimensions in which a point often has its nearest neighbour's very value."""
    ordered = np.sort(points, axis=0)
    repeats = ordered[1:] == ordered[:-1]
    by_chance = (points == np.random.default_rng(0).permutation(points)).mean(axis=0)
    fixed = (repeats.mean(axis=0) >= 0.25) & (by_chance < 0.06)
    if fixed.sum() < 2:
        return fixed
    distinct = np.unique(points, axis=0)
    nearest = distinct[nearest_neighbours(distinct, 1)[1][:, 0]]
    return fixed & ((distinct == nearest).mean(axis=0) >= np.maximum(0.2, 8 * by_chance))


def _clumps(points: np.ndarray, largest: np.ndarray) -> np.ndarray:
    """Three lines of places: a point, another of its clump, and the nearest outside the clump."""
    distinct, place, original = np.unique(points, axis=0, return_index=True, return_inverse=True)
    if len(distinct) < _FEWEST_ROWS:
        return np.empty((3, 0), dtype=int)
    count = min(_LARGEST_CLUMP, len(distinct) // 3)
    distances, neighbours = nearest_neighbours(distinct, count)
    # Among scattered points in m dimensions, the ratio of the k-th distance to the next, raised
    # to the power k m, is uniform.
    growth = np.median(np.log(distances[:, -1] / distances[:, count // 2 - 1]))
    dimensions = np.log(2) / max(growth, 0.01)
    ratios, others = distances[:, :-1] / distances[:, 1:], np.arange(1, count)
    surprise = -others * dimensions * np.log(ratios)
    surprise[(ratios > _WIDEST_RATIO) | (others >= largest[place, None])] = 0
    size = np.where(surprise.max(axis=1) > _LEAST_SURPRISE, surprise.argmax(axis=1) + 1, 0)
    first, rank = np.nonzero(np.arange(count) < size[:, None])
    second = neighbours[first, rank]
    mutual = np.isin(first * len(distinct) + second, second * len(distinct) + first)
    first, second = first[mutual], second[mutual]
    outsider = neighbours[np.arange(len(distinct)), size]
    # An exact copy goes with its original, if that is in a clump.
    copies = np.flatnonzero(np.isin(original, first) & (place[original] != np.arange(len(points))))
    of_copies = [copies, place[original[copies]], place[outsider[original[copies]]]]
    return np.hstack([place[np.array([first, second, outsider[first]])], of_copies])


def find_interpolated(study: Study, rows: np.ndarray, leaves: int | None = None) -> np.ndarray:
    """The rows on a straight line between two others of their class, where chance cannot do it."""
    if study.task is not Task.CLASSIFICATION or study.actual is None:
        return rows[:0]
    columns = _continuous([study.table[name] for name in study.inputs], rows)
    if len(columns) < 3:
        return rows[:0]
    points = np.column_stack([standardised(c, rows).astype(np.float32) for c in columns])
    between, actual = np.zeros(len(rows), dtype=bool), study.actual[rows]
    sizes = np.bincount(actual)
    classes = np.flatnonzero(sizes >= _FEWEST_ROWS)
    for label in classes[:: len(classes) // 6 + 1] if leaves else classes:
        members = np.flatnonzero(actual == label)
        first = members[next(tree_leaves(points[members], 0))]
        step = len(first) // _SAMPLED + 1
        straight, bent = _straight_pairs(points[first], step)
        # By chance, a slightly bent pair is at least as common as a straight one.
        if (
            np.count_nonzero(straight) < max(8, 0.05 * len(straight))
            or straight.sum() < 2 * bent.sum()
        ):
            continue
        between[first[::step]] = straight > 0
        for seed in range(0 if leaves else _TREES):  # as rows go, the ends of a line come in reach
            members = members[~between[members]]
            for leaf in tree_leaves(points[members], seed):
                between[members[leaf]] = _straight_pairs(points[members[leaf]])[0] > 0
    return rows[between]


def _continuous(columns: Sequence[Column], rows: np.ndarray) -> list[Column]:
    """Columns with fine steps beside their spread. On a coarse grid, rows line up by chance."""
    numbers = [column for column in columns if column.kind == "number"]
    some, found = rows[:: len(rows) // 2_000 + 1], []
    for column in numbers[:: len(numbers) // 100 + 1]:
        steps = np.diff(np.unique(standardised(column, some)))
        if len(steps) >= _FEWEST_ROWS and steps.min() < 0.02:
            found.append(column)
    return found[:24]


def _straight_pairs(points: np.ndarray, step: int = 1) -> tuple[np.ndarray, np.ndarray]:
    """For each point, the pairs of neighbours on opposite sides of it: straight, and nearly so."""
    if len(points) < 3:
        return np.zeros(len(points), dtype=int), np.zeros(len(points), dtype=int)
    _, neighbours = nearest_neighbours(points, min(_SEGMENT_NEIGHBOURS, len(points) - 1), step)
    steps = points[neighbours] - points[::step, None]
    steps[np.count_nonzero(steps, axis=2) < 3] = 0  # rows that differ in one column all line up
    steps /= np.maximum(np.linalg.norm(steps, axis=2, keepdims=True), 1e-30)
    cosines = steps @ steps.transpose(0, 2, 1)
    straight, either = (
        np.count_nonzero(cosines < -np.cos(angle), axis=(1, 2)) // 2
        for angle in (_STRAIGHT, 2 * _STRAIGHT)
    )
    all_in_line = straight > neighbours.shape[1] ** 2 / 10
    return np.where(all_in_line, 0, straight), either - straight


def with_near_copies_together(study: Study) -> Study:
    """The study without its interpolated rows, and with each clump as one subject.

    Sealed rows have no say in what happens to the others.
    """
    if not study.inputs or not study.task.has_folds:
        return study
    key = _search_key(study)
    known = _SEARCHES.pop(key, None)
    made_up, subjects = _SEARCHES[key] = known or _search(study)
    for old in list(_SEARCHES)[:-_SEARCHES_KEPT]:
        _SEARCHES.pop(old, None)
    return replace(
        study,
        rows=_without(study.rows, made_up),
        test_rows=_without(study.test_rows, made_up),
        sealed_rows=_without(study.sealed_rows, made_up),
        design=replace(study.design, subjects=subjects.copy()),
        left_out=study.left_out | ({INTERPOLATED: len(made_up)} if len(made_up) else {}),
    )


def _without(rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    return np.sort(np.setdiff1d(rows, others, assume_unique=True))


def _search_key(study: Study) -> bytes:
    """A digest of all that a search reads."""
    named = study.table.fingerprint, study.inputs, study.recipe.places, study.task
    digest = hashlib.sha256(repr(named).encode())
    rows = study.rows, study.test_rows, study.sealed_rows
    for array in (study.actual, study.design.subjects, *rows):
        digest.update(b"|" if array is None else np.ascontiguousarray(array).data)
        digest.update(b";")
    return digest.digest()


def _search(study: Study) -> tuple[np.ndarray, np.ndarray]:
    """The interpolated rows, and a subject for each row of the table."""
    seen = np.r_[study.rows, study.test_rows]
    made_up = find_interpolated(study, seen)
    seen = _without(seen, made_up)
    close = find_close_pairs(study, seen)
    groups = _joined(study, close.first, close.second)
    if len(study.sealed_rows):
        every = np.r_[study.rows, study.test_rows, study.sealed_rows]
        made_up = np.union1d(
            made_up, np.intersect1d(find_interpolated(study, every), study.sealed_rows)
        )
        pairs = find_close_pairs(study, _without(every, made_up))
        across = np.isin(pairs.first, study.sealed_rows) & np.isin(pairs.second, seen)
        if study.design.subjects is None:
            groups[pairs.first[across]] = groups[pairs.second[across]]
    return made_up, pd.factorize(groups)[0]


def with_copies_together(study: Study) -> Study:
    """The study with rows of equal inputs, or else wholly equal rows, as one subject."""
    key = pd.factorize(hash_rows(study.table, study.inputs or study.table.names))[0]
    if study.design.subjects is not None:
        first = np.unique(key, return_index=True)[1][key]
        key = pd.factorize(_joined(study, np.arange(len(key)), first))[0]
    return replace(study, design=replace(study.design, subjects=key))


def _joined(study: Study, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """A number for each row of the table, shared by rows that a pair or a subject connects."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    size = len(study.table)
    subjects = np.arange(size) if study.design.subjects is None else study.design.subjects
    links = subjects[first], subjects[second]
    graph = coo_array((np.ones(len(first)), links), shape=(size, size))
    return connected_components(graph, directed=False)[1][subjects]
