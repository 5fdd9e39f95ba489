"""Which rows train and which test."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from foldwise_core.errors import UserError
from foldwise_core.recipe import COX
from foldwise_core.results import Scheme
from foldwise_core.splitting.consecutive import assign_consecutive_folds
from foldwise_core.splitting.fold_count import fold_count
from foldwise_core.splitting.stratify import SplitConstraints, assign_folds, assign_folds_by_time
from foldwise_core.study.study import Study, no_rows
from foldwise_core.tasks import Task
from foldwise_core.wording import join_words, pluralise, quote

MOST_FOLDS = 5_000  # over all repeats, and for leave-one-out
_HANDS = 3
_LEAST_PAST = 0.1  # of the rows, before the middle subject arrives


@dataclass(frozen=True, eq=False)
class Split:
    """Training rows are worked out on request: leave-one-out would hold the square of the rows."""

    repeat: int
    fold: int
    test: np.ndarray
    pool: np.ndarray  # the training rows, perhaps with the test rows among them
    pending: np.ndarray = field(default_factory=no_rows)  # to predict, but without an outcome
    curve_share: float = 1.0  # of the test rows, on which curves are scored

    @property
    def train(self) -> np.ndarray:
        return self.pool[~np.isin(self.pool, self.test, kind="table")]

    @property
    def curve_places(self) -> np.ndarray:
        """The places in `test` of the rows on which curves are scored."""
        draws = np.random.default_rng(0).random(len(self.test))
        return np.flatnonzero(draws < self.curve_share)


def split_constraints(study: Study) -> SplitConstraints:
    recipe, times = study.recipe, study.design.times
    if times is None and recipe.split == "time":
        times = np.arange(len(study.table))
    stratified = recipe.stratified and study.task.has_classes
    return SplitConstraints(study.actual if stratified else None, study.design.subjects, times)


def make_shuffled_folds(
    rows: np.ndarray, constraints: SplitConstraints, folds: int, seed: int, repeat: int = 0
) -> list[Split]:
    """Fewer folds where there are fewer subjects or rows."""
    mine = constraints.take(rows)
    folds = min(folds, len(rows) if mine.subjects is None else len(np.unique(mine.subjects)))
    random = np.random.default_rng([seed, repeat])
    parts = assign_folds(mine, len(rows), np.full(folds, 1 / folds), random)
    return [Split(repeat, fold, rows[parts == fold], rows) for fold in range(folds)]


def make_time_folds(rows: np.ndarray, constraints: SplitConstraints, folds: int) -> list[Split]:
    """Each fold tests on a stretch of time, and trains on other subjects' earlier rows."""
    if not _come_in_turn(constraints.take(rows)):
        return _crossed_folds(rows, constraints, folds)
    parts = assign_folds_by_time(constraints.take(rows), np.full(folds + 1, 1 / (folds + 1)))
    return [
        Split(
            0,
            fold,
            rows[parts == fold + 1],
            drop_future_rows(rows[parts <= fold], rows[parts == fold + 1], constraints),
        )
        for fold in range(parts.max())
    ]


def _come_in_turn(constraints: SplitConstraints) -> bool:
    """Whether subjects arrive over time, so that the later ones can be the test."""
    subjects, times = constraints.subjects, constraints.times
    if subjects is None or times is None:
        return True
    starts = np.full(subjects.max() + 1, times.max())
    np.minimum.at(starts, subjects, times)
    return bool(np.mean(times < np.median(starts[subjects])) >= _LEAST_PAST)


def _hands(rows: np.ndarray, constraints: SplitConstraints) -> np.ndarray:
    """For each row, one of a few parts that whole subjects are dealt into."""
    shares = np.full(_HANDS, 1 / _HANDS)
    return assign_folds(constraints.take(rows), len(rows), shares, np.random.default_rng(0))


def _crossed_folds(rows: np.ndarray, constraints: SplitConstraints, folds: int) -> list[Split]:
    """For snapshots of the same subjects: some subjects' later rows, after the others' earlier."""
    hand = np.full(rows.max() + 1, -1)
    hand[rows] = _hands(rows, constraints)
    stretches = make_time_folds(rows, replace(constraints, subjects=None), max(folds // _HANDS, 1))
    pairs = [
        (each.test[hand[each.test] == part], each.pool[hand[each.pool] != part])
        for each in stretches
        for part in range(_HANDS)
    ]
    usable = (pair for pair in pairs if all(map(len, pair)))
    return [Split(0, fold, test, pool) for fold, (test, pool) in enumerate(usable)]


def choose_holdout(
    rows: np.ndarray, constraints: SplitConstraints, share: float, seed: int
) -> np.ndarray:
    """That share of the rows: the latest where there are times, else at random."""
    if not 0 < share < 1:
        raise UserError("The share of rows to test on must be above 0% and below 100%.")
    mine, shares = constraints.take(rows), np.array([1 - share, share])
    if not _come_in_turn(mine):
        late = min(_HANDS * share, 0.5)
        stretch = assign_folds_by_time(replace(mine, subjects=None), np.array([1 - late, late]))
        return rows[(stretch == 1) & (_hands(rows, constraints) == 0)]
    if constraints.times is not None:
        return rows[assign_folds_by_time(mine, shares) == 1]
    return rows[assign_folds(mine, len(rows), shares, np.random.default_rng(seed)) == 1]


def drop_future_rows(
    train: np.ndarray, test: np.ndarray, constraints: SplitConstraints
) -> np.ndarray:
    if constraints.times is None or not len(test):
        return train
    return train[constraints.times[train] < constraints.times[test].min()]


def drop_shared_subjects(
    train: np.ndarray, test: np.ndarray, constraints: SplitConstraints
) -> np.ndarray:
    """The training rows whose subject is not tested."""
    if constraints.subjects is None:
        return train
    return train[~np.isin(constraints.subjects[train], constraints.subjects[test])]


def _kfold(study: Study, constraints: SplitConstraints) -> list[Split]:
    recipe = study.recipe
    folds = _checked_folds(study, recipe.repeats)
    return [
        split
        for repeat in range(recipe.repeats)
        for split in make_shuffled_folds(study.rows, constraints, folds, recipe.seed, repeat)
    ]


def _holdout(study: Study, constraints: SplitConstraints) -> list[Split]:
    test = choose_holdout(study.rows, constraints, study.recipe.test_share, study.recipe.seed)
    pool = drop_future_rows(study.rows, test, constraints)
    if constraints.times is not None:
        pool = drop_shared_subjects(pool, test, constraints)
    return [Split(0, 0, test, pool)]


def _one_out(study: Study, constraints: SplitConstraints) -> list[Split]:
    units = study.rows if constraints.subjects is None else constraints.subjects[study.rows]
    return _by_value(study, units, "Leave-one-out")


def _time(study: Study, constraints: SplitConstraints) -> list[Split]:
    return make_time_folds(study.rows, constraints, _checked_folds(study))


def _blocks(study: Study, constraints: SplitConstraints) -> list[Split]:
    return _by_value(study, assign_consecutive_folds(study, _checked_folds(study)), "The file")


def _column(study: Study, constraints: SplitConstraints) -> list[Split]:
    if study.design.folds is None:
        raise UserError("Choose the column that holds each row's fold, or test in another way.")
    name = f"Column {quote(study.recipe.fold_column)}"
    splits = _by_value(study, study.design.folds[study.rows], name)
    if len(splits) < 2:
        raise UserError(
            f"{name} has only one value, so it cannot give folds. Choose another column."
        )
    return [
        replace(split, pool=drop_shared_subjects(split.pool, split.test, constraints))
        for split in splits
    ]


def _test_file(study: Study, constraints: SplitConstraints) -> list[Split]:
    if not len(study.test_rows):
        raise UserError(
            "There is no test file, or none of its rows has an answer. "
            "Choose a test file, or test in another way."
        )
    return [
        Split(0, 0, study.test_rows, drop_shared_subjects(study.rows, study.test_rows, constraints))
    ]


def _by_value(study: Study, values: np.ndarray, name: str) -> list[Split]:
    sizes = np.unique(values, return_counts=True)[1]
    if len(sizes) > MOST_FOLDS:
        raise UserError(
            f"{name} would make {len(sizes):,} folds, and the limit is {MOST_FOLDS:,}. "
            "Use 10 folds: with this many rows they tell as much."
        )
    tests = np.split(study.rows[np.argsort(values, kind="stable")], np.cumsum(sizes)[:-1])
    return [Split(0, fold, test, study.rows) for fold, test in enumerate(tests)]


def _checked_folds(study: Study, repeats: int = 1) -> int:
    folds = fold_count(study)
    if folds < 2 or repeats < 1 or folds * repeats > MOST_FOLDS:
        raise UserError(
            f"Use at least 2 folds and 1 repeat, and at most {MOST_FOLDS:,} folds over all repeats."
        )
    if len(study.rows) < folds:
        raise UserError(
            f"There are only {pluralise(len(study.rows), 'usable row')}, fewer than the {folds} "
            "folds. Use fewer folds or leave-one-out, or add rows."
        )
    return folds


def _say_kfold(study: Study, splits: list[Split]) -> str:
    recipe = study.recipe
    kind = "stratified " if split_constraints(study).strata is not None else ""
    again = f", repeated {recipe.repeats} times" if recipe.repeats > 1 else ""
    return f"{splits[-1].fold + 1}-fold {kind}cross-validation{again}"


def _say_holdout(study: Study, splits: list[Split]) -> str:
    share = f"{len(splits[0].test) / len(study.rows):.0%}"
    if study.design.times is not None:
        return f"hold-out of the latest {share} of the rows"
    kind = "stratified " if split_constraints(study).strata is not None else ""
    return f"{kind}hold-out of {share} of the rows"


def _say_time(study: Study, splits: list[Split]) -> str:
    order = quote(study.recipe.time) if study.recipe.time else "the order of the file"
    return f"{pluralise(len(splits), 'time-ordered fold')} by {order}"


def _say_test_file(study: Study, splits: list[Split]) -> str:
    if study.recipe.part_column:
        return f"the test rows that {quote(study.recipe.part_column)} marks"
    assert study.data.test_table is not None
    return f"a separate test file, {study.data.test_table.name}"


@dataclass(frozen=True)
class _Method:
    make: Callable[[Study, SplitConstraints], list[Split]]
    say: Callable[[Study, list[Split]], str]
    scheme: Scheme


_METHODS = {
    "kfold": _Method(_kfold, _say_kfold, "folds"),
    "holdout": _Method(_holdout, _say_holdout, "single"),
    "loo": _Method(_one_out, lambda study, splits: "leave-one-out cross-validation", "loo"),
    "time": _Method(_time, _say_time, "folds"),
    "blocks": _Method(
        _blocks, lambda study, splits: f"{len(splits)} folds of consecutive rows", "folds"
    ),
    "column": _Method(
        _column,
        lambda study, splits: f"{len(splits)} folds given by {quote(study.recipe.fold_column)}",
        "folds",
    ),
    "test_file": _Method(_test_file, _say_test_file, "single"),
}


def make_splits(study: Study) -> list[Split]:
    """In rows of the study's table. Clustering has one, which learns from and labels every row."""
    _check(study)
    if study.task is Task.CLUSTERING:
        return [Split(0, 0, study.rows, study.rows)]
    splits = _METHODS[study.recipe.split].make(study, split_constraints(study))
    # Only a pool that is little more than its test rows can leave none to train on.
    if not splits or any(
        not len(s.test) or (len(s.pool) <= len(s.test) and not len(s.train)) for s in splits
    ):
        recipe = study.recipe
        columns = join_words(quote(name) for name in (recipe.group, recipe.time) if name)
        raise UserError(
            f"Splitting by {columns or 'these rules'} leaves no rows to train on or none to test: "
            "a subject or a moment cannot be on both sides. Choose another column, or test in "
            "another way."
        )
    return splits


def split_scheme(study: Study, splits: list[Split]) -> Scheme:
    return "single" if len(splits) == 1 else _METHODS[study.recipe.split].scheme


def describe_split(study: Study, splits: list[Split] | None = None) -> str:
    """'10-fold stratified cross-validation, seed 0'."""
    recipe = study.recipe
    if study.task is Task.CLUSTERING:
        return f"all rows grouped together, seed {recipe.seed}"
    words = _METHODS[recipe.split].say(study, splits or make_splits(study))
    grouped = f", grouped by {quote(recipe.group)}" if recipe.group else ""
    if recipe.near_copies_together or recipe.copies_together:
        grouped += f", {'near ' if recipe.near_copies_together else ''}copies kept together"
    return f"{words}{grouped}, seed {recipe.seed}"


def _check(study: Study) -> None:
    recipe = study.recipe
    if not study.inputs:
        raise UserError(
            "No column is left to learn from: each is the target, an ID, empty or ignored. "
            "Make at least one column an input."
        )
    if not study.follow_up and any(choice.key == COX for choice in recipe.models):
        raise UserError(
            "Cox regression needs each row's follow-up. Name that column, or choose another model."
        )
    if len(study.rows) < 3:
        raise UserError(
            f"With {pluralise(len(study.rows), 'usable row')} there is too little to learn from. "
            "Add rows."
        )
    if not 0 <= recipe.seed < 2**31:
        raise UserError(f"The seed must be a whole number from 0 to {2**31 - 1:,}.")
    sizes = (recipe.select, recipe.components, recipe.max_words)
    if any(size is not None and size < 1 for size in sizes):
        raise UserError("The number of inputs, components or words to keep must be at least 1.")
    if study.task is Task.CLUSTERING:
        if recipe.clusters is not None and not 2 <= recipe.clusters < len(study.rows):
            raise UserError(f"Ask for between 2 and {len(study.rows) - 1:,} clusters.")
        return
    assert study.actual is not None
    actual = study.actual[study.rows]
    if (actual == actual[0]).all():
        one_class = study.task is Task.CLASSIFICATION
        what = f"only one class, {quote(study.classes[actual[0]])}" if one_class else "one value"
        raise UserError(
            f"{join_words(map(quote, recipe.targets))} has {what} in every usable row, so there is "
            "nothing to tell apart. Choose another target, or add rows with other answers."
        )
