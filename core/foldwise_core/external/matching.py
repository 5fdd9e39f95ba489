"""How well one column's values would serve as predictions of another's."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from foldwise_core.data.combining.keys import take_rows
from foldwise_core.data.table import Column, Table
from foldwise_core.data.values.labels import to_labels
from foldwise_core.external.spelling import match_classes
from foldwise_core.scoring.curves import thin_evenly

LEAST_KAPPA, LEAST_CONCORDANCE = 0.2, 0.4
_MOST_ROWS, _MOST_LABELS = 5_000, 1_000
_BANDS = 5
_OFF = 0.15  # the calibration error, in standard deviations of the outcome, that halves a match


@dataclass(frozen=True)
class ValueMatch:
    strength: float = 0.0  # from 0 to 1
    clear: bool = False  # more than chance would give
    holds: bool = False  # the values themselves come true, and not only their order
    lead: float = 0.0  # of scores: Somers' D, which goes by their order alone


def some_rows(table: Table) -> Table:
    return replace(table, columns=tuple(map(_thinned, table.columns)))


def _thinned(column: Column) -> Column:
    if len(column.values) <= _MOST_ROWS:
        return column
    return take_rows(column, thin_evenly(np.arange(len(column.values)), _MOST_ROWS), column.name)


def is_within(column: Column, top: float) -> bool:
    values = column.values
    return values.dtype == float and bool(values.min() >= 0 and values.max() <= top + 1e-6)


def has_fractions(column: Column) -> bool:
    return column.values.dtype == float and bool((column.values % 1 > 0).any())


def could_be_probability(column: Column) -> bool:
    """Apart from a few codes, such as -1 for no score."""
    if column.kind != "number" or column.values.nunique() <= 3:
        return False
    return bool(column.values.dropna().between(0, 1 + 1e-6).mean() >= 0.8)


def agreement(actual: Column, guess: Column) -> float:
    """Lin's concordance for numbers, or else Cohen's kappa: above 0 where it beats chance."""
    actual, guess = _thinned(actual), _thinned(guess)
    a, b = actual.values, guess.values
    if a.dtype == float and b.dtype == float and max(a.nunique(), b.nunique()) > 2:
        a, b = a.where(b.notna()), b.where(a.notna())
        spread = a.var() + b.var() + (a.mean() - b.mean()) ** 2
        return float(np.nan_to_num(1 - ((a - b) ** 2).mean() / spread)) if spread > 0 else 0.0
    if (pairs := _paired_labels(actual, guess)) is None:
        return 0.0
    a, b = pairs
    chance = (a.value_counts() * b.value_counts()).sum() / len(a) ** 2
    return float(((a == b).mean() - chance) / (1 - chance)) if chance < 1 else 0.0


def match_values(actual: Column, guess: Column, as_labels: bool) -> ValueMatch | None:
    """None where the guess cannot be one of that column, however poor."""
    numeric, values = guess.kind == "number", actual.values.nunique()
    if as_labels and not has_fractions(guess) and _paired_labels(actual, guess) is not None:
        kappa = agreement(actual, guess)
        return ValueMatch(max(kappa, 0), kappa >= LEAST_KAPPA, kappa >= LEAST_KAPPA)
    if numeric and (event := _two_way(actual)) is not None:
        return _match_scores(event, guess)
    if as_labels and numeric and actual.kind == "number" and values > 2:
        near = agreement(actual, guess)
        return ValueMatch(max(near, 0), near >= LEAST_CONCORDANCE, near >= LEAST_CONCORDANCE)
    return None


def _paired_labels(actual: Column, guess: Column) -> tuple[pd.Series, pd.Series] | None:
    """The rows that have both, spelt alike, if most of the guesses are among the actual values."""
    if max(actual.values.nunique(), guess.values.nunique()) > _MOST_LABELS:
        return None
    a, b = to_labels(actual).astype(object), to_labels(guess).astype(object)
    both = a.notna() & b.notna()
    b = b[both].map(match_classes(list(b.dropna().unique()), list(a.dropna().unique())))
    return (a[both], b) if both.any() and b.notna().mean() >= 0.5 else None


def _two_way(column: Column) -> pd.Series | None:
    """1 and 0 for the two values that nearly all rows have. Others, such as draws, are missing."""
    counts = column.values.value_counts()
    counts = counts[counts > 0]
    if not 2 <= len(counts) <= 4 or counts.iloc[2:].sum() > 0.1 * counts.sum():
        return None
    return column.values.astype(object).map({counts.index[0]: 0.0, counts.index[1]: 1.0})


def _match_scores(event: pd.Series, score: Column) -> ValueMatch:
    """Somers' D, less for probabilities that do not come true.

    An input of the model can follow its scores more closely than the outcome does, but only the
    outcome happens as often as they say.
    """
    known = event.notna() & score.values.notna()
    happened, scores = event[known].to_numpy(dtype=bool), score.values[known]
    if happened.all() or not happened.any():
        return ValueMatch()
    ranks = scores.rank(pct=True).to_numpy()
    lead = 2 * float(ranks[happened].mean() - ranks[~happened].mean())
    error = np.sqrt((1 / happened.sum() + 1 / (~happened).sum()) / 3)
    clear = bool(abs(lead) > max(3 * error, 0.1))
    if not could_be_probability(score):
        return ValueMatch(abs(lead), clear, lead=abs(lead))
    inside = scores.between(0, 1 + 1e-6).to_numpy()
    gaps = ((happened if lead > 0 else ~happened) - scores.to_numpy())[inside]
    bands = np.minimum((ranks[inside] * _BANDS).astype(int), _BANDS - 1)
    off = np.abs(np.bincount(bands, gaps)).sum() / max(len(gaps), 1) / happened.std()
    off = max(off - np.sqrt(_BANDS / len(scores)), 0)  # so much is chance
    holds = clear and bool(off < _OFF)
    return ValueMatch(abs(lead) / (1 + (off / _OFF) ** 2), clear, holds, abs(lead))
