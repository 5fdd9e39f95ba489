"""Apply a recipe to the data."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd

from foldwise_core.data.combining.combine import append_table
from foldwise_core.data.combining.parts import line_up_rows
from foldwise_core.data.steps import apply_steps
from foldwise_core.data.table import Table
from foldwise_core.data.values.kinds import convert_kind
from foldwise_core.data.values.labels import to_labels
from foldwise_core.errors import UserError
from foldwise_core.recipe import Derive, Recipe, Unstack, YesNo
from foldwise_core.study.design import Design
from foldwise_core.study.follow_up import FollowUp, read_follow_up, with_horizon
from foldwise_core.study.near_copies import with_copies_together, with_near_copies_together
from foldwise_core.study.ratings import read_ratings
from foldwise_core.study.rows import encode_subjects, hash_rows, rank_times, rank_values
from foldwise_core.study.series.panel import read_panel
from foldwise_core.study.study import Data, Study, no_rows
from foldwise_core.study.systems import read_systems
from foldwise_core.study.targets import TARGET_ENCODERS, EncodedTarget
from foldwise_core.study.weights import read_counts, read_weights, repeat_counted
from foldwise_core.wording import join_words, quote

# The keys of Study.left_out. Each reads on from "12 rows ...".
FILTERED = "do not meet the conditions"
NO_TARGET = "have no target"
NO_TIME = "have no time"
NO_FOLD = "have no fold"
NO_FOLLOW_UP = "have no follow-up"
TOO_RECENT = "are too recent to have their outcome"
NO_COUNT = "have no count"
NO_WEIGHT = "have no weight"
ZERO_WEIGHT = "have a weight of 0"
COPIES = "are copies of other rows"
TRAINED_ON = "were learnt from or tuned on"
NOT_SAMPLED = "are outside the sample"


def with_test_rows(data: Data, recipe: Recipe) -> Table:
    """The data's table, followed by the rows of the test file if the recipe tests on one."""
    if data.test_table is None or recipe.split != "test_file":
        return data.table
    wanted = {c.name for c in data.table.columns if c.kind not in ("id", "empty")}
    optional = (*recipe.ignored, *filter(None, (recipe.count, recipe.weight)))
    test_table = line_up_rows(data.test_table, data.table, data.parts, wanted - {*optional})
    return append_table(data.table, test_table, optional=optional)


def reshape_table(data: Data, recipe: Recipe) -> tuple[Table, np.ndarray]:
    """The table after the recipe's kinds and steps, and whether the steps keep each row."""
    table = with_test_rows(data, recipe)
    if recipe.kinds:
        columns = (convert_kind(c, recipe.kinds.get(c.name, c.kind)) for c in table.columns)
        table = replace(table, columns=tuple(columns))
    return apply_steps(table, recipe.steps, recipe.kinds, len(data.table))


def make_study(data: Data, recipe: Recipe) -> Study:
    """Refuses a recipe that names a missing column or leaves no row with an answer."""
    table, usable = reshape_table(data, recipe)
    if recipe.rating:
        return _rated_study(data, recipe, table, usable)
    if recipe.systems:
        return _compared_study(data, recipe, table, usable)
    if recipe.task.needs_target and not recipe.targets:
        wanted = "that holds what really happened" if recipe.given else "to predict"
        raise UserError(
            f"Choose the column {wanted} from {join_words(map(quote, table.names), 12)}."
        )
    for name in recipe.ignored:
        table[name]  # refuses, and suggests the nearest name
    if not usable.any():
        raise UserError("No row meets the conditions for keeping rows. Remove or loosen one.")
    if recipe.weight and recipe.trains and not recipe.task.has_folds:
        raise UserError("Groups are found without sampling weights. Leave the weights out.")
    read = np.arange(len(table))
    in_test_file = read >= len(data.table)
    numbers = np.where(in_test_file, read - len(data.table), read) + 1
    counts, sources = None, None
    if recipe.count:
        answered = usable & _answers(table, recipe, usable, numbers)[0].known
        counts = read_counts(table[recipe.count], answered if answered.any() else usable, numbers)
        if recipe.trains:
            read, counts = repeat_counted(counts, answered)
            table, sources = table.take(read), read
            usable, in_test_file, numbers = usable[read], in_test_file[read], numbers[read]
    answers, follow_up = _answers(table, recipe, usable, numbers)
    if not (answers.known & usable).any():
        raise UserError(
            f"No row has a value in {join_words(map(quote, recipe.targets))}, so there is nothing "
            "to learn from or to score against. Choose another target, or fill it in."
        )
    times = rank_times(table[recipe.time]) if recipe.time else None
    folds = rank_values(table[recipe.fold_column]) if recipe.fold_column else None
    subjects = encode_subjects(table[recipe.group], recipe.group_stem) if recipe.group else None
    inputs, panel = _inputs(table, recipe), None
    if recipe.forecast:
        panel = read_panel(table, usable, recipe, inputs)
        inputs, times = panel.input_columns, None

    left_out = {_unkept(recipe): int((~usable).sum())}

    def keep_only(wanted: np.ndarray, reason: str) -> None:
        nonlocal usable
        left_out[reason] = int((usable & ~wanted).sum())
        usable = usable & wanted

    keep_only(answers.known, NO_TARGET)
    if times is not None:
        keep_only(times >= 0, NO_TIME)
    if panel and not recipe.given:
        keep_only(panel.dated, NO_TIME)
    if folds is not None:
        keep_only(folds >= 0, NO_FOLD)
    if counts is not None:
        keep_only(~np.isnan(counts), NO_COUNT)
        usable, counts = usable & (counts > 0), np.nan_to_num(counts)
    design = Design(subjects=subjects, times=times, counts=counts, folds=folds)
    if recipe.weight:
        weights = read_weights(table[recipe.weight], usable, numbers)
        keep_only(~np.isnan(weights), NO_WEIGHT)
        keep_only(weights > 0, ZERO_WEIGHT)
        usual = np.average(weights[usable], weights=design.take(usable).counts)
        design = replace(design, sampling=np.where(weights > 0, weights / usual, 1))
    if recipe.settled_by:
        days = table[recipe.settled_by].values.to_numpy().astype("datetime64[D]")
        keep_only(~(days > np.datetime64(recipe.settled_until)), TOO_RECENT)
    sealed = np.isin(read, data.sealed)
    if follow_up:
        keep_only(~np.isnan(follow_up.durations), NO_FOLLOW_UP)
    if recipe.part_column:
        parts = to_labels(table[recipe.part_column]).str.casefold()
        in_test_part = (parts == recipe.test_part.casefold()).to_numpy()
        if recipe.given:
            keep_only(in_test_part, TRAINED_ON)
        else:
            in_test_file = in_test_part & ~sealed
    development = ~sealed & ~in_test_file
    if recipe.drop_duplicates:
        keys = hash_rows(table, (*inputs, *recipe.targets, *filter(None, [recipe.follow_up])))
        keep_only(_first_copies(keys, usable, development), COPIES)
    if recipe.sample:
        pool = np.random.default_rng(recipe.seed).permutation(np.flatnonzero(usable & development))
        keep_only(~np.isin(np.arange(len(table)), pool[recipe.sample :]), NOT_SAMPLED)

    actual = answers.values
    if follow_up:
        follow_up = with_horizon(follow_up, recipe.horizon, usable, counts)
        durations = np.nan_to_num(follow_up.durations) / follow_up.horizon
        design = replace(design, durations=durations, endings=follow_up.endings)
        actual = np.where(answers.known, design.had_event(), -1).astype(np.int32)
    study = Study(
        data,
        recipe,
        table,
        inputs,
        answers.classes,
        actual,
        rows=np.flatnonzero(usable & development),
        test_rows=np.flatnonzero(usable & in_test_file),
        sealed_rows=np.flatnonzero(usable & sealed),
        design=design,
        follow_up=follow_up,
        sources=sources,
        panel=panel,
        left_out={reason: count for reason, count in left_out.items() if count},
    )
    study = with_copies_together(study) if recipe.copies_together else study
    return with_near_copies_together(study) if recipe.near_copies_together else study


def _answers(
    table: Table, recipe: Recipe, usable: np.ndarray, numbers: np.ndarray
) -> tuple[EncodedTarget, FollowUp | None]:
    """With follow-up, the outcomes wait for the horizon."""
    if not recipe.follow_up:
        return TARGET_ENCODERS[recipe.task]([table[name] for name in recipe.targets], usable), None
    follow_up = read_follow_up(table, recipe, usable, numbers)
    return EncodedTarget(follow_up.classes, None, follow_up.endings >= 0), follow_up


def _unkept(recipe: Recipe) -> str:
    unstacked = any(isinstance(step, Unstack) for step in recipe.steps)
    return "are other models' rows, or do not meet the conditions" if unstacked else FILTERED


def _without_model(data: Data, recipe: Recipe, table: Table, usable: np.ndarray) -> Study:
    return Study(
        data=data,
        recipe=recipe,
        table=table,
        inputs=(),
        classes=(),
        actual=None,
        rows=np.flatnonzero(usable),
        test_rows=no_rows(),
        sealed_rows=no_rows(),
        left_out={} if usable.all() else {FILTERED: int((~usable).sum())},
    )


def _rated_study(data: Data, recipe: Recipe, table: Table, usable: np.ndarray) -> Study:
    assert recipe.rating is not None
    ratings = read_ratings(table, usable, recipe.rating, recipe.as_written)
    study = _without_model(data, recipe, table, usable)
    return replace(study, classes=ratings.labels, ratings=ratings)


def _compared_study(data: Data, recipe: Recipe, table: Table, usable: np.ndarray) -> Study:
    systems = read_systems(table, np.flatnonzero(usable), recipe)
    sets = encode_subjects(table[recipe.group]) if recipe.group else None
    if sets is not None and len(np.unique(sets[systems.rows])) < 2:
        raise UserError(
            f"All the items are in one set of {quote(recipe.group)}, so nothing shows how sets "
            "differ. Choose another column for the sets, or none."
        )
    study = _without_model(data, recipe, table, usable)
    return replace(study, design=Design(subjects=sets), systems=systems)


def _inputs(table: Table, recipe: Recipe) -> tuple[str, ...]:
    if recipe.given:
        return ()
    taken = {*recipe.targets, *recipe.ignored, recipe.group, recipe.time, recipe.fold_column}
    taken |= {recipe.part_column, recipe.count, recipe.weight, recipe.follow_up, recipe.start}
    for step in recipe.steps:
        # A target that was made from a column would be given away by it, and the other way round.
        if isinstance(step, YesNo) and {step.name, step.column} & set(recipe.targets):
            taken |= {step.name, step.column}
        elif isinstance(step, Derive) and step.operation == "bands" and step.name in recipe.targets:
            taken.add(step.column)
    return tuple(
        c.name for c in table.columns if c.kind not in ("id", "empty") and c.name not in taken
    )


def _first_copies(keys: np.ndarray, usable: np.ndarray, development: np.ndarray) -> np.ndarray:
    """Development rows come first, so that test rows never decide what is trained on."""
    order = np.r_[np.flatnonzero(usable & development), np.flatnonzero(usable & ~development)]
    first = np.ones(len(keys), dtype=bool)
    first[order] = ~pd.Series(keys[order]).duplicated().to_numpy()
    return first
