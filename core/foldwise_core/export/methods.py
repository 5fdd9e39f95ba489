"""The methods paragraph, ready to paste into a paper or a memo."""

from __future__ import annotations

import platform
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib import metadata

import numpy as np

from foldwise_core import __version__
from foldwise_core.analysis.base import BaseAnalysis
from foldwise_core.export.sendable import sendable_step
from foldwise_core.jobs.catalogue import describe
from foldwise_core.tasks import Task
from foldwise_core.wording import join_words, pluralise, quote

LIBRARIES = ("scikit-learn", "lightgbm", "statsmodels", "numpy", "scipy", "pandas")
_AIMS = {
    Task.CLASSIFICATION: "The outcome was the category in {}.",
    Task.MULTILABEL: "The outcome was the labels in {}.",
    Task.REGRESSION: "The outcome was the number in {}.",
    Task.CLUSTERING: "Clusters were compared with the known grouping in {}, which was not an "
    "input.",
}


@cache
def versions() -> dict[str, str]:
    """Read from the packages' records, since importing them takes seconds."""
    found = {"foldwise": __version__, "python": platform.python_version()}
    for name in LIBRARIES:
        with suppress(metadata.PackageNotFoundError):
            found[name] = metadata.version(name)
    return found


def methods_paragraph(analysis: BaseAnalysis) -> str:
    libraries = [f"{name} {versions()[name]}" for name in LIBRARIES if name in versions()]
    software = join_words([f"Python {versions()['python']}", *libraries], 9)
    methods = describe(analysis).methods
    made_with = f"The analysis was made with Foldwise {__version__} ({software})."
    return " ".join([*_data(analysis), analysis.test_sentence, *methods, made_with])


def _data(analysis: BaseAnalysis) -> Iterator[str]:
    study = analysis.study
    data, recipe = study.data, study.recipe
    sheet = f", sheet {quote(data.table.options.sheet)}" if data.table.options.sheet else ""
    yield f"The data was {data.table.name}{sheet} ({pluralise(len(data.table), 'row')})."
    if recipe.targets:
        yield _AIMS[recipe.task].format(join_words(map(quote, recipe.targets), 6))
    if recipe.steps:
        steps = (sendable_step(analysis, step) for step in recipe.steps)
        yield f"These steps were applied first. {'. '.join(steps)}."
    if study.left_out:
        reasons = (f"those that {reason} ({n:,})" for reason, n in study.left_out.items())
        yield f"The rows left out were {join_words(reasons, 9)}."
    if len(study.sealed_rows):
        yield f"A final test set of {pluralise(len(study.sealed_rows), 'row')} was set aside."
    if (left := int(np.count_nonzero(np.bincount(study.as_read(study.rows))))) < len(data.table):
        yield f"That left {pluralise(left, 'row')}."
    if study.design.counts is not None:
        cases = pluralise(study.design.counts[study.rows].sum(), "case")
        yield f"The rows stood for {cases}, as counted in {quote(recipe.count)}."
    if recipe.weight:
        yield (
            f"The sampling weights in {quote(recipe.weight)}, scaled to a mean of 1, were used in "
            "every fit and score. Intervals rest on the rows that were drawn."
        )
