"""Given predictions of several labels for each row."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from foldwise_core.data.table import Column
from foldwise_core.data.values.labels import to_labels
from foldwise_core.errors import UserError
from foldwise_core.external.parsed import (
    ParsedPredictions,
    ParsedTable,
    only_predicted,
    scored_but_absent,
)
from foldwise_core.external.scores import read_scores
from foldwise_core.external.spelling import match_classes, respelling_findings
from foldwise_core.findings import Finding
from foldwise_core.recipe import PredictionColumns
from foldwise_core.study.study import Study
from foldwise_core.study.targets import TARGET_ENCODERS, encode_yes_no, natural_order
from foldwise_core.wording import join_words, pluralise, quote

Indicators = dict[str, np.ndarray]  # label: 1, 0 or NaN for each row


def read_labels(study: Study) -> ParsedTable:
    assert study.actual is not None
    findings: list[Finding] = []
    ticks = [_ticks(study, model, findings) for model in study.recipe.given]
    scored = []
    for model in study.recipe.given:
        meant = match_classes(list(model.class_scores), study.classes)
        scored.append({meant.get(label, label): c for label, c in model.class_scores.items()})
    absent = {label for columns in scored for label in columns} - set(study.classes)
    findings += scored_but_absent(sorted(absent))
    new = sorted(absent.union(*ticks) - set(study.classes), key=natural_order)
    actual = np.pad(study.actual, ((0, 0), (0, len(new))))
    study = replace(study, classes=(*study.classes, *new), actual=actual)
    answers = tuple(
        _answer(study, model, said, columns, findings)
        for model, said, columns in zip(study.recipe.given, ticks, scored, strict=True)
    )
    return ParsedTable(study, answers, tuple(findings))


def _ticks(study: Study, model: PredictionColumns, findings: list[Finding]) -> Indicators:
    targets, columns = study.recipe.targets, [study.table[name] for name in model.predicted]
    if not columns:
        return {}
    if len(columns) == 1:
        return _tags(study, columns[0], findings)
    if len(targets) == 1:
        meant = match_classes(model.predicted, study.classes)
        if not meant:
            raise UserError(
                f"The labels are tags in {quote(targets[0])}, so the predictions must be one "
                "column of tags, or yes/no columns that are each named as a tag."
            )
        return {meant.get(column.name, column.name): encode_yes_no(column) for column in columns}
    if len(columns) != len(targets):
        raise UserError(
            f"There are {pluralise(len(targets), 'actual label')} but "
            f"{pluralise(len(columns), 'predicted column')}. Give one for each label, in order."
        )
    return {label: encode_yes_no(column) for label, column in zip(targets, columns, strict=True)}


def _tags(study: Study, column: Column, findings: list[Finding]) -> Indicators:
    """A blank is an answer here: the model chose no label."""
    if to_labels(column).isna().all():
        return {study.classes[0]: np.full(len(study.table), np.nan)}
    tags = TARGET_ENCODERS[study.recipe.task]([column], np.ones(len(study.table), dtype=bool))
    assert tags.values is not None
    meant = match_classes(tags.classes, study.classes)
    if not meant:
        raise UserError(
            f"Column {quote(column.name)} predicts {join_words(map(quote, tags.classes), 3)}, but "
            f"the labels are {join_words(map(quote, study.classes))}. Give one column of such "
            "tags, or one yes/no column for each label."
        )
    new = [tag for tag in tags.classes if tag not in meant]
    findings += respelling_findings(column.name, meant) + only_predicted(column.name, new)
    if blank := int((~tags.known[study.rows]).sum()):
        seen = f"Column {quote(column.name)} is blank in {pluralise(blank, 'row')}."
        why = "Each counts as a prediction of no labels."
        findings.append(Finding("missing_prediction", "note", seen, why, column=column.name))
    ticks: Indicators = {}
    for tag, chosen in zip(tags.classes, tags.values.T, strict=True):
        label = meant.get(tag, tag)
        ticks[label] = np.maximum(ticks.get(label, 0.0), chosen)
    return ticks


def _answer(
    study: Study,
    model: PredictionColumns,
    ticks: Indicators,
    columns: dict[str, str],
    findings: list[Finding],
) -> ParsedPredictions:
    if not ticks and not columns:
        raise UserError(
            f"{quote(model.score)} is one score, but there are "
            f"{pluralise(len(study.classes), 'label')}. Give a score column for each label."
        )
    shape = len(study.table), len(study.classes)
    predicted, known = None, np.ones(shape[0], dtype=bool)
    if ticks:
        said = np.column_stack([ticks.get(label, np.zeros(shape[0])) for label in study.classes])
        predicted, known = said == 1, ~np.isnan(said).any(axis=1)
    if not columns:
        return ParsedPredictions(predicted, known)
    sources = [study.table[name] for name in columns.values()]
    given, probabilities, notes = read_scores(sources, study.rows)
    findings += notes
    scores = np.full(shape, np.nan)
    scores[:, [study.classes.index(label) for label in columns]] = given
    if predicted is None:
        if unscored := [label for label in study.classes if label not in columns]:
            raise UserError(
                f"There is no score or prediction for {join_words(map(quote, unscored))}. Give a "
                "score column for each label, or judge only the labels that have one."
            )
        predicted = scores >= 0.5 if probabilities else None
    return ParsedPredictions(predicted, known & ~np.isnan(given).any(axis=1), scores, probabilities)
