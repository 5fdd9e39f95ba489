"""Clusters that were found elsewhere."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from foldwise_core.data.values.labels import to_labels
from foldwise_core.errors import UserError
from foldwise_core.external.parsed import ParsedPredictions, ParsedTable
from foldwise_core.findings import Finding
from foldwise_core.study.study import Study
from foldwise_core.study.targets import MOST_CLASSES, natural_order
from foldwise_core.wording import join_words, pluralise, quote

_NOISE = ("-1", "noise", "outlier")


def read_clusters(study: Study) -> ParsedTable:
    names = [model.predicted[0] if model.predicted else model.score for model in study.recipe.given]
    findings: list[Finding] = []
    answers = tuple(_clusters(study, str(name), findings) for name in names)
    if study.actual is not None:
        return ParsedTable(study, answers, tuple(findings))
    recipe = study.recipe
    taken = {*names, *recipe.ignored, recipe.count, recipe.weight, recipe.group, recipe.fold_column}
    inputs = tuple(
        column.name
        for column in study.table.columns
        if column.kind == "number" and column.name not in taken and column.values.nunique() > 1
    )
    if not inputs:
        raise UserError(
            "There is nothing to judge the clusters by. Choose a column with the known grouping, "
            "or use a file that also has the number columns that the clusters were found from."
        )
    note = Finding(
        "cluster_inputs",
        "note",
        f"With no known grouping, the clusters are judged by {join_words(map(quote, inputs))}.",
        "That is fair only if they were found from these columns.",
        "Leave out any column that they were not found from.",
    )
    return ParsedTable(replace(study, inputs=inputs), answers, (*findings, note))


def points(study: Study) -> np.ndarray | None:
    """The inputs of the study's rows on one scale, with a blank at its column's mean."""
    if not study.inputs:
        return None
    values = np.column_stack([study.table[name].values.to_numpy() for name in study.inputs])
    spread = np.nanstd(values, axis=0)
    return np.nan_to_num((values[study.rows] - np.nanmean(values, axis=0)) / spread)


def _clusters(study: Study, name: str, findings: list[Finding]) -> ParsedPredictions:
    values = to_labels(study.table[name])
    written = [str(label) for label in values.cat.categories]
    clusters = sorted((c for c in written if c.casefold() not in _NOISE), key=natural_order)
    if len(clusters) > MOST_CLASSES:
        raise UserError(
            f"Column {quote(name)} has {pluralise(len(clusters), 'different value')}, and the "
            f"limit is {MOST_CLASSES:,} clusters. Choose the column that holds each row's cluster."
        )
    index = {label: number for number, label in enumerate(clusters)}
    if any(label != str(number + 1) for label, number in index.items()):
        numbering = join_words((f"{n + 1} is {quote(label)}" for label, n in index.items()), 12)
        seen = f"The clusters of {quote(name)} are shown by number."
        key = f"Cluster {numbering}."
        findings.append(Finding("cluster_numbers", "note", seen, column=name, examples=key))
    codes = values.cat.codes.to_numpy()
    indices = np.array([*(index.get(label, -1) for label in written), -1], dtype=np.int32)
    return ParsedPredictions(indices[codes], codes >= 0)
