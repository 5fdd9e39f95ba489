"""A file of predictions with a block of rows for each model, as Foldwise's own export is."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from foldwise_core.data.table import Column
from foldwise_core.data.unstack import rows_by_case
from foldwise_core.data.values.labels import to_labels
from foldwise_core.design.columns import ID_WORDS
from foldwise_core.design.context import CheckContext
from foldwise_core.errors import UserError
from foldwise_core.external.names import split_name, word_set
from foldwise_core.findings import Finding, Fix
from foldwise_core.recipe import BASELINES, Keep, PredictionColumns, Unstack
from foldwise_core.wording import join_words, pluralise, quote

_MODELS = word_set(
    "model algorithm method classifier learner estimator system vendor supplier provider version "
    "scorecard"
)
_MOST_MODELS = 30
_LEAST_SHARED = 0.8  # of the cases, predicted by every model


def stacked_models(context: CheckContext) -> Iterator[Finding]:
    study, recipe = context.study, context.recipe
    if any(isinstance(step, Unstack) for step in recipe.steps):
        return
    columns = [c for c in study.table.columns if _named_as_model(c.name)]
    for column in [study.table[recipe.model_column]] if recipe.model_column else columns:
        sizes = to_labels(column).iloc[context.rows].value_counts(sort=False)
        names = tuple(name for name in sizes.index[sizes > 0] if name not in BASELINES)
        several = 1 < np.count_nonzero(sizes) <= _MOST_MODELS and bool(names)
        step = _unstacking(context, column, names) if several else None
        if step is None and recipe.model_column and np.count_nonzero(sizes) > 1:
            raise UserError(
                f"The models in {quote(column.name)} cannot be compared: there must be at most "
                f"{_MOST_MODELS}, with the same cases and outcomes for each. Add a column of IDs, "
                "or put each model's rows in the same order."
            )
        if step is not None:
            given = tuple(_own(step, each, name) for name in names for each in recipe.given)
            settings = {"given": given, "model_column": column.name}
            fix = Fix("Compare the models", steps=(step,), settings=settings)
        elif several and "model" in split_name(column.name) and sizes[sizes > 0].nunique() == 1:
            fix = Fix(f"Judge only {quote(names[0])}", steps=(Keep(column.name, "=", names[0]),))
        else:
            continue
        yield Finding(
            code="stacked_models",
            level="serious",
            seen=f"Column {quote(column.name)} splits the rows among "
            f"{pluralise(len(names), 'model')}: {join_words(map(quote, names))}.",
            why="Judged together, they give a score that belongs to none of them.",
            advice="Judge each model on its own.",
            column=column.name,
            fix=fix,
        )
        return


def _named_as_model(name: str) -> bool:
    said = [word for word in split_name(name) if word not in ID_WORDS and word != "name"]
    return bool(said) and said[-1] in _MODELS


def _unstacking(context: CheckContext, column: Column, models: tuple[str, ...]) -> Unstack | None:
    """The cases are matched by the column with most values that will do, or else by their order."""
    study = context.study
    predictions = tuple(dict.fromkeys(n for each in study.recipe.given for n in each.columns))
    taken = {column.name, *predictions, *study.recipe.targets}
    sizes = {c.name: c.values.nunique() for c in study.table.columns if c.name not in taken}
    likely = (name for name in sizes if len(context.rows) / 1_000 < sizes[name] < len(context.rows))
    kept = np.isin(np.arange(len(study.table)), context.rows)
    for case in (*sorted(likely, key=lambda name: -sizes[name])[:3], ""):
        step = Unstack(column.name, models, predictions, case)
        cases = rows_by_case(study.table, step, kept)
        shared = cases[(cases >= 0).all(axis=1)]
        if len(shared) >= (_LEAST_SHARED if case else 1) * len(cases) and (
            study.actual is None or (study.actual[shared] == study.actual[shared[:, :1]]).all()
        ):
            return step
    return None


def _own(step: Unstack, columns: PredictionColumns, model: str) -> PredictionColumns:
    only = set(step.columns) == set(columns.columns)
    return replace(
        columns,
        name=model if only else f"{model}, {columns.name}",
        predicted=tuple(step.name(name, model) for name in columns.predicted),
        score=columns.score and step.name(columns.score, model),
        class_scores={
            label: step.name(name, model) for label, name in columns.class_scores.items()
        },
    )
