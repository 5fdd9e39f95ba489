"""How far a model's score, and the other columns, move from one period to another."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from foldwise_core.data.table import Column
from foldwise_core.questions.failure.breakdown import Breakdown
from foldwise_core.questions.failure.group_estimates import FEWEST_ROWS
from foldwise_core.results import Predictions
from foldwise_core.scoring.comparison import SIGNIFICANT, holm_adjust
from foldwise_core.scoring.curves import thin_evenly
from foldwise_core.scoring.estimates import design_effect, estimate_mean
from foldwise_core.scoring.groups.group_columns import columns_to_split_by, is_time
from foldwise_core.scoring.groups.grouping import MISSING
from foldwise_core.scoring.groups.psi import population_stability
from foldwise_core.scoring.metrics.sufficient_stats import get_y_pred, get_y_true, is_class
from foldwise_core.study.design import Design
from foldwise_core.study.study import Study

LEAST_PSI = 0.1
_LEAST_RATIO = 1.2
_REFERENCE_ROWS = 500
_MOST_ROWS = 20_000
_MOST_COLUMNS = 200


@dataclass(frozen=True, eq=False)
class ScoreDrift:
    """The PSI of each period's scores against those of the user's period, or else the first."""

    against: str  # those periods, without the name of any that has few people
    psi: np.ndarray
    moved: np.ndarray  # at least LEAST_PSI, beyond chance, and not the model's own doing
    notes: tuple[str, ...]
    caveat: str  # where some periods differ and none is called moved, why not


def model_output(p: Predictions, label: str | None) -> np.ndarray:
    """The score for a class, else whether it is predicted; for a number, the prediction."""
    if label not in p.classes:
        return get_y_pred(p)
    index = p.classes.index(str(label))
    if p.scores is not None and not np.isnan(p.scores[0, index]):
        return p.scores[:, index]
    return np.zeros(len(p)) if p.predicted is None else is_class(p.predicted, index).astype(int)


def _sample(p: Predictions, members: np.ndarray) -> np.ndarray:
    """Up to _MOST_ROWS cases from some rows: a row that counts for many appears as often."""
    return thin_evenly(p.design.in_proportion(members, _MOST_ROWS), _MOST_ROWS)


def _stability(
    values: np.ndarray, before: np.ndarray, after: np.ndarray, design: Design
) -> tuple[float, float]:
    """Stretches play no part: values that wander from one to the next have really moved."""
    both, effect = np.r_[before, after], 1.0
    design = replace(design, stretches=None, sampling=None)
    if not design.independent:
        ranks = pd.Series(values[both]).rank(na_option="top").to_numpy()
        effect = design_effect(ranks, design.take(both), np.ones(len(both)))
    return population_stability(values[before], values[after], effect=effect)


def reference_periods(periods: Breakdown) -> list[str]:
    """Those with enough rows to be compared."""
    every = zip(
        periods.groups.names, periods.scored_cases, periods.scored_groups.members(), strict=True
    )
    return [
        name
        for name, cases, members in every
        if name != MISSING and cases >= FEWEST_ROWS
        if not periods.run.people.too_few(periods.scored.row[members])
    ]


def score_drift(periods: Breakdown) -> ScoreDrift:
    key = ("score drift", periods.model, periods.by, periods.period)
    return periods.run.cached(key, lambda: _score_drift(periods))


def _score_drift(periods: Breakdown) -> ScoreDrift:
    p, names, cases = periods.scored, periods.groups.names, periods.scored_cases
    output, members = model_output(p, periods.run.scoring.positive), periods.scored_groups.members()
    enough = min(_REFERENCE_ROWS, cases.sum() / 4)
    reference = range(int(np.searchsorted(np.cumsum(cases), enough)) + 1)
    comparable = reference_periods(periods)
    if (chosen := periods.by.reference) is not None and chosen in comparable:
        reference = range(names.index(chosen), names.index(chosen) + 1)
    earliest = _sample(p, np.concatenate([members[period] for period in reference]))
    psi, p_values = np.full((2, len(names)), np.nan)
    for period in map(names.index, comparable):
        if period not in reference:
            current = _sample(p, members[period])
            psi[period], p_values[period] = _stability(output, earliest, current, p.design)
    differs = (psi >= LEAST_PSI) & (holm_adjust(p_values) < SIGNIFICANT)
    moved, study = differs.copy(), periods.run.study
    if cause := _cause_in_the_model(study):
        inputs = [column for column in _comparable(study) if column.name in study.inputs]
        for later in np.flatnonzero(differs):
            rows = p.row[_sample(p, members[later])]
            moved[later] = bool(_moved(study, inputs, p.row[earliest], rows))

    def note(period: int) -> str:
        if period in reference:
            return "The starting point."
        if np.isnan(psi[period]):
            return "These rows have no date." if names[period] == MISSING else "Too few rows."
        if moved[period]:
            return "The scores have moved."
        if differs[period]:
            return f"{cause}, which could explain this."
        return "Chance could explain this." if psi[period] >= LEAST_PSI else ""

    notes = tuple(map(note, range(len(names))))
    unclaimed = differs.any() and not moved.any()
    caveat = f"{cause}, which can move the scores by itself." if unclaimed else ""
    named = [names[period] for period in reference if names[period] in comparable]
    against = " to ".join(dict.fromkeys(named[:1] + named[-1:])) or "the first periods"
    return ScoreDrift(against=against, psi=psi, moved=moved, notes=notes, caveat=caveat)


def _cause_in_the_model(study: Study) -> str:
    """Why a trained model's scores may move although its rows stay alike."""
    if study.recipe.given:
        return ""
    if study.recipe.split in ("time", "blocks", "column"):
        return "The model is fitted anew for each fold"
    dated = any(is_time(study.table[name], study.recipe) for name in study.inputs)
    return "A date is an input" if dated else ""


def _comparable(study: Study) -> list[Column]:
    columns = [c for c in columns_to_split_by(study).values() if not is_time(c, study.recipe)]
    return [c for c in columns if c.name != study.recipe.fold_column][:_MOST_COLUMNS]


def _moved(study: Study, columns: list[Column], before: np.ndarray, after: np.ndarray) -> list[str]:
    found = np.zeros((len(columns), 2))
    for index, column in enumerate(columns):
        values = column.values.cat.codes if column.kind == "category" else column.values
        found[index] = _stability(values.to_numpy(), before, after, study.design)
    clear = (found[:, 0] >= LEAST_PSI) & (holm_adjust(found[:, 1]) < SIGNIFICANT)
    return [columns[i].name for i in np.argsort(-found[:, 0]) if clear[i]]


def moved_columns(periods: Breakdown, since: int) -> tuple[list[str], int]:
    """The columns that clearly differ before and since a period, most moved first, and how many
    were compared."""
    study, p, codes = periods.run.study, periods.tested, periods.groups.codes
    settled = periods.settled[codes]
    before, after = (
        p.row[_sample(p, np.flatnonzero(settled & side))]
        for side in (codes < since, codes >= since)
    )
    columns = _comparable(study)
    return _moved(study, columns, before, after), len(columns)


def outcome_shift(periods: Breakdown, since: int) -> tuple[float, float] | None:
    """The class's share, or a number's mean size, before and since a period, if clearly changed."""
    p, codes, label = periods.tested, periods.groups.codes, periods.run.scoring.positive
    y_true = get_y_true(p)
    outcome = is_class(y_true, p.classes.index(str(label))) if label in p.classes else abs(y_true)
    sides = np.where(periods.settled[codes], codes >= since, 2).astype(np.intp)
    seen = estimate_mean(outcome * 1.0, p.design, group=sides, groups=3)
    before, after = seen.value[:2]
    apart = seen.low[:2].max() > seen.high[:2].min()
    return (
        (before, after)
        if apart and max(before, after) >= _LEAST_RATIO * min(before, after)
        else None
    )
