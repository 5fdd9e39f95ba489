"""Scores along a curve of training sizes or rounds, and whether more rows would help."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from foldwise_core.results import Part, Predictions, concat_predictions
from foldwise_core.scoring.estimates import t_quantile
from foldwise_core.scoring.intervals import corrected_standard_error
from foldwise_core.scoring.metrics.catalogue import METRICS, MetricKey
from foldwise_core.scoring.scorecard import Scorecard

Outlook = Literal["helps", "unclear", "level"]
_PARTS = 5
_WORTHWHILE = 0.01  # of a score that runs to 1; for an error, twice this share of it


@dataclass(frozen=True, eq=False)
class CurvePoint:
    step: int
    rows: int
    value: float
    by_fold: dict[tuple[int, int], float]
    passes: float

    @property
    def spread(self) -> float:
        known = [value for value in self.by_fold.values() if not np.isnan(value)]
        return float(np.std(known, ddof=1)) if len(known) > 1 else np.nan


def score_curve(
    pieces: Sequence[Predictions],
    part: Part,
    score: MetricKey,
    card_for: Callable[[Predictions], Scorecard],
) -> list[CurvePoint]:
    """One for each step at which the score is defined."""
    by_step: dict[int, list[Predictions]] = {}
    for piece in pieces:
        if piece.part == part and len(piece):
            by_step.setdefault(piece.step, []).append(piece)
    found = []
    for step, same in sorted(by_step.items()):
        card = card_for(concat_predictions(same))
        by_fold = dict(zip(card.folds, card.by_fold(score).tolist(), strict=True))
        rows = round(sum(piece.size for piece in same) / len(same))
        found.append(CurvePoint(step, rows, card.value(score), by_fold, card.passes))
    return [stage for stage in found if not np.isnan(stage.value)]


def in_parts(pieces: Sequence[Predictions]) -> list[Predictions]:
    """For a curve of one large fold: parts of its rows, with subjects whole, stand in for folds."""
    units = ((p, p.row if p.design.subjects is None else p.design.subjects) for p in pieces)
    return [replace(p, fold=(pd.util.hash_array(u) % _PARTS).astype(np.int32)) for p, u in units]


def more_data_outlook(curve: Sequence[CurvePoint], score: MetricKey) -> Outlook | None:
    """Judged on the gain, fold by fold, since the curve had about half of the rows."""
    if len(curve) < 3:
        return None
    metric, last = METRICS[score.metric], curve[-1]
    half = min(curve[:-1], key=lambda stage: abs(stage.rows - last.rows / 2))
    sign = 1 if metric.higher_is_better else -1
    gains = sign * np.array([v - half.by_fold.get(k, np.nan) for k, v in last.by_fold.items()])
    error, freedom = corrected_standard_error(gains, last.passes)
    gain = sign * (last.value - half.value) if np.isnan(error) else float(np.nanmean(gains))
    margin = t_quantile(freedom) * error
    worthwhile = _WORTHWHILE * (1 if metric.bounds[1] == 1 else 2 * abs(last.value))
    room = metric.bounds[1] - last.value if metric.higher_is_better else np.inf
    if min(gain, room) > worthwhile:
        return "helps" if gain > margin else "unclear"
    # One test set gives no spread, so it cannot show that nothing is left to gain.
    most = room if np.isnan(margin) else min(gain + margin, room)
    return "unclear" if most > 4 * worthwhile else "level"


def extrapolate_score(curve: Sequence[CurvePoint], score: MetricKey) -> float:
    """A rough score at twice the rows, from the power law that fits the curve best."""
    rows = np.array([stage.rows for stage in curve], dtype=float) / curve[-1].rows
    values = np.array([stage.value for stage in curve])
    fits = []
    for power in np.linspace(0.2, 1.5, 14):
        design = np.column_stack([np.ones(len(rows)), rows**-power])
        level, slope = np.linalg.lstsq(design * rows[:, None], values * rows)[0]
        fits.append((rows**2 @ (design @ [level, slope] - values) ** 2, slope * (2**-power - 1)))
    return float(np.clip(values[-1] + min(fits)[1], *METRICS[score.metric].bounds))
