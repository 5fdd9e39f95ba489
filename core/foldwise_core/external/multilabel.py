"""Given predictions of several labels for each row."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from foldwise_core.data.labels import labels
from foldwise_core.data.table import Column
from foldwise_core.errors import Refusal
from foldwise_core.external.parsed import Answer, Reading, only_predicted, scored_but_absent
from foldwise_core.external.scores import read_scores
from foldwise_core.external.spelling import matched, respelt
from foldwise_core.findings import Finding
from foldwise_core.recipe import GivenModel
from foldwise_core.study.study import Study
from foldwise_core.study.targets import ANSWERS, natural_order, yes_no
from foldwise_core.wording import counted, listed, quoted

Ticks = dict[str, np.ndarray]  # label: 1, 0 or NaN for each row


def read_labels(study: Study) -> Reading:
    assert study.actual is not None
    findings: list[Finding] = []
    ticks = [_ticks(study, model, findings) for model in study.recipe.given]
    scored = []
    for model in study.recipe.given:
        meant = matched(list(model.class_scores), study.classes)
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
    return Reading(study, answers, tuple(findings))


def _ticks(study: Study, model: GivenModel, findings: list[Finding]) -> Ticks:
    targets, columns = study.recipe.targets, [study.table[name] for name in model.predicted]
    if not columns:
        return {}
    if len(columns) == 1:
        return _tags(study, columns[0], findings)
    if len(targets) == 1:
        meant = matched(model.predicted, study.classes)
        if not meant:
            raise Refusal(
                f"The labels are tags in {quoted(targets[0])}, so the predictions must be one "
                "column of tags, or yes/no columns that are each named as a tag."
            )
        return {meant.get(column.name, column.name): yes_no(column) for column in columns}
    if len(columns) != len(targets):
        raise Refusal(
            f"There are {counted(len(targets), 'actual label')} but "
            f"{counted(len(columns), 'predicted column')}. Give one for each label, in order."
        )
    return {label: yes_no(column) for label, column in zip(targets, columns, strict=True)}


def _tags(study: Study, column: Column, findings: list[Finding]) -> Ticks:
    """A blank is an answer here: the model chose no label."""
    if labels(column).isna().all():
        return {study.classes[0]: np.full(len(study.table), np.nan)}
    tags = ANSWERS[study.recipe.task]([column], np.ones(len(study.table), dtype=bool))
    assert tags.values is not None
    meant = matched(tags.classes, study.classes)
    if not meant:
        raise Refusal(
            f"Column {quoted(column.name)} predicts {listed(map(quoted, tags.classes), 3)}, but "
            f"the labels are {listed(map(quoted, study.classes))}. Give one column of such tags, "
            "or one yes/no column for each label."
        )
    new = [tag for tag in tags.classes if tag not in meant]
    findings += respelt(column.name, meant) + only_predicted(column.name, new)
    if blank := int((~tags.known[study.rows]).sum()):
        seen = f"Column {quoted(column.name)} is blank in {counted(blank, 'row')}."
        why = "Each counts as a prediction of no labels."
        findings.append(Finding("missing_prediction", "note", seen, why, column=column.name))
    ticks: Ticks = {}
    for tag, chosen in zip(tags.classes, tags.values.T, strict=True):
        label = meant.get(tag, tag)
        ticks[label] = np.maximum(ticks.get(label, 0.0), chosen)
    return ticks


def _answer(
    study: Study, model: GivenModel, ticks: Ticks, columns: dict[str, str], findings: list[Finding]
) -> Answer:
    if not ticks and not columns:
        raise Refusal(
            f"{quoted(model.score)} is one score, but there are "
            f"{counted(len(study.classes), 'label')}. Give a score column for each label."
        )
    shape = len(study.table), len(study.classes)
    predicted, known = None, np.ones(shape[0], dtype=bool)
    if ticks:
        said = np.column_stack([ticks.get(label, np.zeros(shape[0])) for label in study.classes])
        predicted, known = said == 1, ~np.isnan(said).any(axis=1)
    if not columns:
        return Answer(predicted, known)
    sources = [study.table[name] for name in columns.values()]
    given, probabilities, notes = read_scores(sources, study.rows)
    findings += notes
    scores = np.full(shape, np.nan)
    scores[:, [study.classes.index(label) for label in columns]] = given
    if predicted is None:
        if unscored := [label for label in study.classes if label not in columns]:
            raise Refusal(
                f"There is no score or prediction for {listed(map(quoted, unscored))}. Give a "
                "score column for each label, or judge only the labels that have one."
            )
        predicted = scores >= 0.5 if probabilities else None
    return Answer(predicted, known & ~np.isnan(given).any(axis=1), scores, probabilities)
