"""Given predictions of one class for each row."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd

from foldwise_core.data.values.labels import to_labels
from foldwise_core.errors import UserError
from foldwise_core.external.names import class_named
from foldwise_core.external.parsed import (
    ParsedPredictions,
    ParsedTable,
    only_predicted,
    scored_but_absent,
)
from foldwise_core.external.scores import class_called, present_classes, read_scores, scored_class
from foldwise_core.external.spelling import match_classes, respelling_findings
from foldwise_core.findings import Finding
from foldwise_core.recipe import PredictionColumns
from foldwise_core.scoring.primary_metric import resolve_scoring
from foldwise_core.study.study import Study
from foldwise_core.study.targets import MOST_CLASSES, natural_order
from foldwise_core.wording import join_words, pluralise, quote

_OPPOSITES = (("0", "1"), ("no", "yes"), ("No", "Yes"), ("false", "true"), ("FALSE", "TRUE"))


def read_classes(study: Study) -> ParsedTable:
    present = present_classes(study)
    findings: list[Finding] = []
    predicted = [_labels(study, model, present, findings) for model in study.recipe.given]
    scored = [_scored_classes(model, present) for model in study.recipe.given]
    names = set(present).union(*(said.cat.categories for said in predicted if said is not None))
    absent = sorted({label for columns in scored for label in columns} - set(present))
    findings += scored_but_absent(absent)
    names |= set(absent)
    if len(names) == 1 and any(model.score or model.class_scores for model in study.recipe.given):
        names.add(_opposite(present[0], study.recipe.judging.positive))
    study = _with_positive(_with_classes(study, names), scored)
    answers = tuple(
        _answer(study, model, said, columns, findings)
        for model, said, columns in zip(study.recipe.given, predicted, scored, strict=True)
    )
    return ParsedTable(study, answers, tuple(findings))


def _labels(
    study: Study, model: PredictionColumns, present: list[str], findings: list[Finding]
) -> pd.Series | None:
    """The predicted column, spelt as the actual one is."""
    if not model.predicted:
        return None
    column = study.table[model.predicted[0]]
    values = to_labels(column)
    used = [str(label) for label in values.iloc[study.rows].dropna().unique()]
    meant = match_classes(used[: 2 * MOST_CLASSES], present)
    new = sorted(set(used) - set(meant), key=natural_order)
    fractions = column.kind == "number" and any("." in label for label in new)
    if fractions or len(new) > MOST_CLASSES or (new and not meant and len(present) > 1):
        remedy = (
            "If it holds scores, choose it as the score; if amounts, predict a number."
            if fractions
            else "Rename its values to match, or choose another column."
        )
        raise UserError(
            f"Column {quote(column.name)} predicts {join_words(map(quote, new), 3)}, but the "
            f"classes in {quote(study.recipe.targets[0])} are {join_words(map(quote, present))}. "
            f"{remedy}"
        )
    findings += respelling_findings(column.name, meant) + only_predicted(column.name, new)
    return values.map({label: meant.get(label, label) for label in used}).astype("category")


def _scored_classes(model: PredictionColumns, present: list[str]) -> dict[str, str]:
    meant = match_classes(list(model.class_scores), present)
    if model.class_scores and not meant and len(present) > 1:
        class_called(next(iter(model.class_scores)), present)  # refuses, and offers the nearest
    return {meant.get(label, label): column for label, column in model.class_scores.items()}


def _opposite(label: str, wanted: str | None) -> str:
    """A second class for a file whose rows all have one outcome, so that a score can say no."""
    if wanted is not None and not match_classes([wanted], [label]):
        return wanted
    pair = next((pair for pair in _OPPOSITES if label in pair), (label, f"not {label}"))
    return pair[pair[0] == label]


def _with_classes(study: Study, names: set[str]) -> Study:
    assert study.actual is not None
    classes = tuple(sorted(names, key=natural_order))
    indices = np.append(pd.Index(classes).get_indexer(list(study.classes)), -1).astype(np.int32)
    return replace(study, classes=classes, actual=indices[study.actual])


def _with_positive(study: Study, scored: list[dict[str, str]]) -> Study:
    """Unless the user chose a class to look for, a lone score column names it."""
    positive = study.recipe.judging.positive
    if positive is not None:
        positive = class_called(positive, study.classes)
    else:
        named = [
            class_named(model.score, study.classes) if model.score else next(iter(columns))
            for model, columns in zip(study.recipe.given, scored, strict=True)
            if model.score or len(columns) == 1
        ]
        positive = next((label for label in named if label is not None), None)
    return replace(study, recipe=study.recipe.with_scoring(positive=positive))


def _answer(
    study: Study,
    model: PredictionColumns,
    said: pd.Series | None,
    columns: dict[str, str],
    findings: list[Finding],
) -> ParsedPredictions:
    predicted, known = None, np.ones(len(study.table), dtype=bool)
    if said is not None:
        indices = pd.Index(study.classes).get_indexer(said.cat.categories)
        predicted = np.append(indices, -1).astype(np.int32)[said.cat.codes.to_numpy()]
        known = predicted >= 0
    if model.score and not columns:
        label = scored_class(study, model.score)
        if label is None:
            findings.append(_score_without_class(study, model.score, refuse=predicted is None))
        else:
            columns = {label: model.score}
    if not columns:
        return ParsedPredictions(predicted, known)

    sources = [study.table[name] for name in columns.values()]
    given, probabilities, notes = read_scores(sources, study.rows)
    findings += notes
    known &= ~np.isnan(given).any(axis=1)
    rows = study.rows[known[study.rows]]
    scored = [study.classes.index(label) for label in columns]
    scores = np.full((len(known), len(study.classes)), np.nan)
    scores[:, scored] = given
    present = [study.classes.index(label) for label in present_classes(study)]
    pair = present if len(present) == 2 else list(range(len(study.classes)))
    if len(scored) == 1 and len(pair) == 2 and scored[0] in pair:
        mine, other, score = scored[0], sum(pair) - scored[0], given[:, 0]
        if predicted is not None and probabilities and _is_confidence(score[rows], predicted[rows]):
            score = np.where(predicted == mine, score, 1 - score)
            findings.append(_confidence_note(sources[0].name))
        scores[:, mine], scores[:, other] = score, 1 - score if probabilities else -score
        if predicted is None and probabilities:
            predicted = np.where(score >= 0.5, mine, other).astype(np.int32)
    elif set(present) <= set(scored):
        if probabilities:
            findings += _not_adding_up(list(columns.values()), given[rows])
        if predicted is None:
            predicted = _highest(study, scores)
    return ParsedPredictions(predicted, known, scores, probabilities)


def _highest(study: Study, scores: np.ndarray) -> np.ndarray:
    """Of two classes, a tie goes to the positive one, as a probability of 0.5 does."""
    filled = np.nan_to_num(scores, nan=-np.inf)
    best = filled.argmax(axis=1).astype(np.int32)
    if len(study.classes) == 2 and (positive := resolve_scoring(study).positive) is not None:
        best[filled[:, 0] == filled[:, 1]] = study.classes.index(positive)
    return best


def _is_confidence(score: np.ndarray, predicted: np.ndarray) -> bool:
    """The probability of whichever class was predicted is never under a half, and is high for both.

    A score for one class is instead split by some threshold between the two predictions.
    """
    sides = [score[predicted == index] for index in np.unique(predicted)]
    if len(sides) != 2 or score.min() < 0.5:
        return False
    return bool(sides[0].max() > sides[1].min() and sides[1].max() > sides[0].min())


def _confidence_note(column: str) -> Finding:
    return Finding(
        "confidence_scores",
        "note",
        f"Column {quote(column)} is at least 0.5 whichever class is predicted, so it was read as "
        "the probability of the predicted class.",
        column=column,
    )


def _score_without_class(study: Study, column: str, refuse: bool) -> Finding:
    finding = Finding(
        "score_not_used",
        "warning",
        f"There are {pluralise(len(present_classes(study)), 'class', 'classes')}, and nothing says "
        f"which of them {quote(column)} is a score for.",
        "It cannot be judged without that.",
        "Choose the class to look for, or give one score column for each class.",
        column,
    )
    if refuse:
        raise UserError(finding.message)
    return finding


def _not_adding_up(columns: list[str], scores: np.ndarray) -> list[Finding]:
    off = np.abs(scores.sum(axis=1) - 1) > 0.005 * len(columns) + 0.001  # allows two decimals
    if not off.any():
        return []
    return [
        Finding(
            "scores_not_adding_up",
            "warning",
            f"In {pluralise(off.sum(), 'row')}, {join_words(map(quote, columns))} do not add up to "
            "1.",
            "They are used as given, so log loss, the Brier score and calibration may mislead.",
            "Check that every class has its column.",
            columns[0],
        )
    ]
