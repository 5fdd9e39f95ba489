"""Score columns: their scale, and the class that each is for."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from foldwise_core.data.table import Column
from foldwise_core.errors import UserError
from foldwise_core.external.names import PROBABILITY, class_named, name_contains
from foldwise_core.external.spelling import match_classes
from foldwise_core.findings import Finding, Fix
from foldwise_core.recipe import PredictionColumns
from foldwise_core.results import Results
from foldwise_core.scoring.primary_metric import resolve_scoring
from foldwise_core.study.rows import parse_numbers
from foldwise_core.study.study import Study
from foldwise_core.study.targets import YES
from foldwise_core.tasks import Task
from foldwise_core.wording import join_words, quote, suggest_name

_PERCENT = (PROBABILITY - {"p"}) | {"%", "pct", "percent", "percentage", "chance"}
_ROUNDING = 1e-6  # single precision can leave a probability just over 1


def read_scores(
    columns: Sequence[Column], rows: np.ndarray
) -> tuple[np.ndarray, bool, list[Finding]]:
    """One model's scores side by side, whether they are probabilities, and what was assumed."""
    scores = np.column_stack([parse_numbers(column, "scores") for column in columns])
    seen = scores[rows][~np.isnan(scores[rows]).any(axis=1)]
    if not len(seen) or seen.min() < -_ROUNDING or seen.max() > 100:
        return scores, False, []
    signed = any(map(_has_percent_signs, columns))
    if seen.max() <= 1 + _ROUNDING and not signed:
        return scores, True, []
    shares = len(columns) > 1 and np.allclose(seen.sum(axis=1), 100, atol=len(columns) / 2)
    named = seen.max() > 2 and all(name_contains(column.name, _PERCENT) for column in columns)
    if not (signed or shares or named):
        return scores, False, []
    note = Finding(
        "percent_scores",
        "note",
        f"The scores in {join_words(quote(column.name) for column in columns)} were read as "
        "percentages: 70 is a probability of 0.7.",
        column=columns[0].name,
    )
    return scores / 100, True, [note]


def _has_percent_signs(column: Column) -> bool:
    written = column.values if column.written is None else column.written
    return written.dtype == "category" and any("%" in c for c in written.cat.categories[:50])


def class_called(name: str, classes: Sequence[str]) -> str:
    label = match_classes([name], classes).get(name)
    if label is None:
        raise UserError(f"There is no class called {quote(name)}. {suggest_name(name, classes)}")
    return label


def present_classes(study: Study) -> list[str]:
    assert study.actual is not None
    return [study.classes[index] for index in np.unique(study.actual[study.rows])]


def scored_class(study: Study, column: str) -> str | None:
    """The class that a lone score is for. None where there are many and nothing says which."""
    positive = study.recipe.judging.positive
    named = class_named(column, study.classes)
    if named is not None or positive is not None:
        return named or class_called(str(positive), study.classes)
    present = present_classes(study)
    if len(present) == 1:  # rows that are all 0 do not make a score one for 0
        return next((label for label in study.classes if label.casefold() in YES), present[0])
    if len(present) > 2 and (present[0], present[-1]) == ("0", "1"):  # the others are draws
        return "1"
    return resolve_scoring(study).positive if len(present) == 2 else None


def for_class(model: PredictionColumns, label: str, column: str) -> PredictionColumns:
    return replace(model, score=None, class_scores={label: column})


def other_class_fix(results: Results, name: str) -> Fix | None:
    """Read a model's scores as those of the other of two classes."""
    study, test = results.study, results[name].test
    model = next((given for given in study.recipe.given if given.name == name), None)
    if model is None or test is None or test.scores is None or test.scores.ndim != 2:
        return None
    scored = np.flatnonzero(~np.isnan(test.scores[0]))
    if study.recipe.task != Task.CLASSIFICATION or len(scored) != 2:
        return None
    columns = [model.score] if model.score else list(model.class_scores.values())
    if len(columns) == 2:
        label = f"Swap the classes of {join_words(map(quote, columns))}"
        swapped = dict(zip(model.class_scores, reversed(columns), strict=True))
        turned = replace(model, class_scores=swapped)
    else:
        # The class looked for may have changed since, so the scores themselves say which it was.
        raw = parse_numbers(study.table[columns[0]], "scores")[test.row]
        rise = test.scores[raw.argmax(), scored] - test.scores[raw.argmin(), scored]
        other = test.classes[scored[rise.argmin()]]
        label = f"Read {quote(columns[0])} as the score for {quote(other)}"
        turned = for_class(model, other, columns[0])
    given = tuple(turned if each is model else each for each in study.recipe.given)
    return Fix(label, settings={"given": given})
