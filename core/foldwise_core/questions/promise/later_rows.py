"""Later rows under a study's own: through its steps, with their outcomes and their Design."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from foldwise_core.data.combining.combine import append_table
from foldwise_core.data.combining.parts import line_up_rows
from foldwise_core.data.table import Column, Table
from foldwise_core.data.values.labels import to_labels
from foldwise_core.errors import UserError
from foldwise_core.external.spelling import match_classes
from foldwise_core.findings import Finding
from foldwise_core.questions.promise.waiting import too_recent, with_later_follow_up
from foldwise_core.recipe import Keep, Recipe, Unstack
from foldwise_core.scoring.groups.group_columns import columns_to_split_by
from foldwise_core.splitting.new_rows import needed_columns
from foldwise_core.study.build import reshape_table, with_test_rows
from foldwise_core.study.conditions import conditions, source_columns
from foldwise_core.study.design import Design
from foldwise_core.study.lineage import outcome_columns
from foldwise_core.study.rows import encode_subjects, rank_values
from foldwise_core.study.study import Data, Study, no_rows
from foldwise_core.study.targets import TARGET_ENCODERS
from foldwise_core.study.weights import read_counts, read_weights
from foldwise_core.wording import join_words, pluralise, quote


@dataclass(frozen=True, eq=False)
class LaterStudy:
    """`study` has the rows that were learnt from as `rows`, and the later ones from `start` on."""

    study: Study
    start: int
    design: Design  # of the later rows alone, like the two masks
    kept: np.ndarray  # by the conditions, counts and weights
    known: np.ndarray  # the outcome is in, and is one that can be judged
    findings: tuple[Finding, ...]

    @property
    def actual(self) -> np.ndarray:
        assert self.study.actual is not None
        return self.study.actual[self.start :]


def columns_to_apply(study: Study) -> set[str]:
    """The columns that a later file needs: the model's inputs, or the predictions."""
    recipe = study.recipe
    needed = needed_columns(study)[0]
    if study.panel and not recipe.given:  # a forecast has used its inputs already
        needed = source_columns(recipe, study.panel.roles)
    needed |= source_columns(recipe, [name for model in recipe.given for name in model.columns])
    for step in recipe.steps:
        if isinstance(step, Unstack):
            needed |= {step.column, *step.columns}
    return needed & set(study.data.table.names)


def outcome_sources(study: Study) -> list[str]:
    """The file's columns that the outcome is read from."""
    outcomes = {*outcome_columns(study.recipe), study.recipe.follow_up}
    return [name for name in study.data.table.names if name in outcomes]


def join_later_rows(study: Study, later: Table) -> LaterStudy:
    """Refuses a file that lacks a needed column, or whose columns hold something else."""
    recipe, own, needed = study.recipe, study.data.table, columns_to_apply(study)
    if not len(later):
        raise UserError(f"{later.name} has no rows to recheck.")
    later = line_up_rows(later, own, study.data.parts, needed)
    if lacking := [name for name in own.names if name in needed and name not in later]:
        strangers = [quote(name) for name in later.names if name not in own]
        has = f" It has {join_words(strangers)}, which the project does not." if strangers else ""
        raise UserError(
            f"{later.name} lacks {pluralise(len(lacking), 'column')} that the recheck needs: "
            f"{join_words(map(quote, lacking), 12)}.{has} Use the same names as in {own.name}."
        )
    filled = {column.name for column in later.columns if column.kind != "empty"}
    sources = outcome_sources(study)
    answered = not sources or (all(name in later for name in sources) and bool(filled & {*sources}))
    required = needed | set(sources if answered else ())
    checked = [s for s in conditions(recipe) if source_columns(recipe, [s.column]) <= filled]
    table, kept = _shaped(study, later, required, checked)
    start = len(study.table)
    rows = np.arange(start, len(table))
    actual, known, findings = _outcomes(
        study, table, rows, answered and not study.follow_up, later.name
    )
    if recipe.given and recipe.part_column in filled:
        parts = to_labels(table[str(recipe.part_column)]).str.casefold()
        kept &= (parts == recipe.test_part.casefold()).to_numpy()[rows]
    design, weighed = _design(recipe, table, rows, kept)
    if study.follow_up:
        design, known, findings = with_later_follow_up(
            study, table.take(rows), design, kept & answered
        )
        actual = np.where(known, design.had_event(), -1).astype(np.int32)
    known &= ~too_recent(study, table, start)
    of_outcome = [s for s in recipe.steps if isinstance(s, Keep) and s not in conditions(recipe)]
    if of_outcome and answered:
        known &= _shaped(study, later, required, checked + of_outcome)[1]
    assert study.actual is not None
    longer = replace(
        study,
        table=table,
        inputs=study.inputs or _compared_columns(study, filled),
        actual=np.concatenate([study.actual, actual]),
        rows=np.sort(np.r_[study.rows, study.test_rows, study.sealed_rows]),
        test_rows=no_rows(),
        sealed_rows=no_rows(),
        panel=None,
        design=_whole_design(study, table, design),
        sources=None
        if study.sources is None
        else np.r_[study.sources, study.rows_read + rows - start],
    )
    return LaterStudy(longer, start, design, kept & weighed, known, findings)


def _shaped(
    study: Study, later: Table, required: set[str], keep: list[Keep]
) -> tuple[Table, np.ndarray]:
    """The study's table followed by the later rows, and whether `keep` keeps each of those."""
    own = with_test_rows(study.data, study.recipe)
    steps = tuple(s for s in study.recipe.steps if not isinstance(s, Keep) or s in keep)
    optional = tuple(name for name in own.names if name not in required)
    recipe = replace(study.recipe, steps=steps, split="test_file", ignored=optional)
    data, rows = Data(own, later), len(own) + np.arange(len(later))
    if any(isinstance(step, Unstack) for step in steps):  # the two files' cases must not pair up
        table, kept = reshape_table(Data(with_test_rows(data, recipe).take(rows)), recipe)
        return append_table(study.table, table, table.names), kept
    table, kept = reshape_table(data, recipe)
    return table if study.sources is None else table.take(np.r_[study.sources, rows]), kept[rows]


def _outcomes(
    study: Study, table: Table, rows: np.ndarray, answered: bool, name: str
) -> tuple[np.ndarray, np.ndarray, tuple[Finding, ...]]:
    """Encoded with the study's own classes, and whether each is known."""
    assert study.actual is not None
    columns = [table[target].at(rows) for target in study.recipe.targets]
    blank = {"i": -1, "f": np.nan, "b": False}[study.actual.dtype.kind]
    actual = np.full((len(rows), *study.actual.shape[1:]), blank, study.actual.dtype)
    if not answered or all(column.values.isna().all() for column in columns):
        return actual, np.zeros(len(rows), dtype=bool), ()
    read = TARGET_ENCODERS[study.task](columns, np.ones(len(rows), dtype=bool))
    assert read.values is not None
    if not study.task.has_classes:
        return read.values, read.known.copy(), ()
    meant = match_classes(read.classes, study.classes)
    places = pd.Index(study.classes).get_indexer([meant.get(label) for label in read.classes])
    if actual.ndim == 1:
        actual[:] = np.append(places, -1)[read.values]
        strange = read.known & (actual < 0)
    else:
        actual[:, places[places >= 0]] = read.values[:, places >= 0]
        strange = read.known & read.values[:, places < 0].any(axis=1)
    known = read.known & ~strange
    if not strange.any():
        return actual, known, ()
    target = quote(columns[0].name)
    labels = join_words(quote(label) for label in read.classes if label not in meant)
    if strange.sum() > known.sum():
        raise UserError(
            f"In {name}, {target} holds {labels}, but the model knows only "
            f"{join_words(map(quote, study.classes), 8)}. Write the outcomes as they were written "
            "before, and leave blank those that are not in yet."
        )
    finding = Finding(
        code="unseen_class",
        level="warning",
        seen=f"In {pluralise(strange.sum(), 'row')}, {target} is a class that the model never saw. "
        "Those are left out of the recheck.",
        examples=f"It is {labels}.",
        why="The model cannot be right about them, so in use it does worse than this.",
        advice="Correct the spelling, leave an open outcome blank, or train again with the class.",
        column=columns[0].name,
        doubts_score=True,
    )
    return actual, known, (finding,)


def _design(
    recipe: Recipe, table: Table, rows: np.ndarray, kept: np.ndarray
) -> tuple[Design, np.ndarray]:
    """From the project's own columns, where the file fills them; and which rows then count."""

    def given(name: str | None) -> Column | None:
        column = table[name].at(rows) if name else None
        return column if column is not None and column.values.notna().any() else None

    design, numbers = Design(), np.arange(1, len(rows) + 1)
    if (subjects := given(recipe.group)) is not None:
        design = Design(subjects=encode_subjects(subjects, recipe.group_stem))
    if (column := given(recipe.count)) is not None and kept.any():
        counts = read_counts(column, kept, numbers)
        design, kept = replace(design, counts=np.where(counts > 0, counts, 1)), kept & (counts > 0)
    if (column := given(recipe.weight)) is not None and kept.any():
        weights = read_weights(column, kept, numbers)
        kept = kept & (weights > 0)
        design = design.with_sampling(np.where(kept, weights, np.nanmean(weights)))
    return design, kept


def _whole_design(study: Study, table: Table, later: Design) -> Design:
    """For fits on both files' rows."""
    old, recipe, start = study.design, study.recipe, len(study.table)
    added = np.arange(len(table) - start)

    def stacked(first: np.ndarray | None, second: np.ndarray | None) -> np.ndarray | None:
        ones = np.ones(len(added))
        return None if first is None else np.r_[first, ones if second is None else second]

    subjects = times = None
    if recipe.group:
        subjects = encode_subjects(table[recipe.group], recipe.group_stem)
    elif old.subjects is not None:
        subjects = np.r_[old.subjects, old.subjects.max() + 1 + added]
    if recipe.time:
        times = rank_values(table[recipe.time])
        times[start:] = np.where(times[start:] < 0, times.max() + 1, times[start:])
    counts, sampling = stacked(old.counts, later.counts), stacked(old.sampling, later.sampling)
    durations, endings = (
        stacked(old.durations, later.durations),
        stacked(old.endings, later.endings),
    )
    return Design(
        subjects=subjects,
        times=times,
        counts=counts,
        sampling=sampling,
        durations=durations,
        endings=endings,
    )


def _compared_columns(study: Study, filled: set[str]) -> tuple[str, ...]:
    """Existing predictions have no inputs, so they and the columns beside them stand in."""
    recipe = study.recipe
    beside = filled - outcome_columns(recipe) - {recipe.follow_up, recipe.fold_column, recipe.group}
    given = (name for model in recipe.given for name in model.columns)
    return tuple(dict.fromkeys((*given, *(n for n in columns_to_split_by(study) if n in beside))))
