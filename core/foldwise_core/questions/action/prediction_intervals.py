"""90% ranges for predicted numbers: conformal prediction intervals from held-out errors."""

from __future__ import annotations

from math import floor

import numpy as np
import pandas as pd

from foldwise_core.results import Predictions
from foldwise_core.scoring.metrics.sufficient_stats import get_y_pred, get_y_true
from foldwise_core.thread_limits import single_threaded_import

FEWEST_ROWS = 19  # with fewer errors, even the widest of them do not span 90%
_TAIL = 0.05
_ROWS_IN_BAND = 100
_MOST_BANDS = 30
_FEWEST_FOR_SCALE = 600
_MOST_FOR_SCALE = 20_000


def prediction_interval(
    tested: Predictions,
    predicted: np.ndarray,
    inputs: tuple[pd.DataFrame, pd.DataFrame] | None = None,
    heed_skew: bool = True,
) -> tuple[np.ndarray, np.ndarray] | None:
    """The low and high end for each new prediction; None where too few rows were tested.

    The errors are those of tested rows with a like prediction. `inputs` holds the numeric inputs
    of the tested and of the new rows, by which a range also widens where errors are larger.
    """
    once = np.random.default_rng(0).permutation(np.unique(tested.row, return_index=True)[1])
    once = tested.design.in_proportion(once, len(once))
    if len(once) < FEWEST_ROWS:
        return None
    actual, made = get_y_true(tested)[once], get_y_pred(tested)[once]
    at, (_, bias, _) = _band_quantiles(made, actual - made)
    error = actual - made - np.interp(made, at, bias)
    scale = np.ones(len(predicted))
    if inputs is not None and len(once) >= _FEWEST_FOR_SCALE:
        # Some rows show where errors are large, and the others how many times that size they are.
        learn = min(len(once) // 2, _MOST_FOR_SCALE)
        known = np.column_stack([made, inputs[0].to_numpy(dtype=float)[once]])
        new = np.column_stack([predicted, inputs[1].to_numpy(dtype=float)])
        sizes = _error_sizes(known[:learn], error[:learn], np.vstack([known[learn:], new]))
        known_scale, scale = np.split(sizes, [len(once) - learn])
        made, error = made[learn:], error[learn:] / known_scale
    centre = predicted + np.interp(predicted, at, bias)
    at, (below, _, above) = _band_quantiles(made, error)
    low, high = (centre + scale * np.interp(predicted, at, end) for end in (below, above))
    if actual.min() >= 0:
        low = np.maximum(low, 0)
    elif heed_skew and actual.max() <= 0:
        high = np.minimum(high, 0)
    return np.minimum(low, predicted), np.maximum(high, predicted)


def shortfall_on_later_rows(tested: Predictions) -> float | None:
    """For folds in time order: the share of later rows that ranges from earlier folds held.

    None unless it is clearly under 85%. Conformal ranges assume that errors do not drift.
    """
    held = []
    for fold in np.unique(tested.fold)[1:]:
        later = tested.take(tested.fold == fold)
        if ends := prediction_interval(tested.take(tested.fold < fold), get_y_pred(later)):
            held.append((ends[0] <= get_y_true(later)) & (get_y_true(later) <= ends[1]))
    if not held:
        return None
    share, rows = float(np.concatenate(held).mean()), sum(map(len, held))
    error = np.sqrt(2 * 0.9 * 0.1 / rows)  # the rows that set the ranges are a sample too
    return share if share < min(0.85, 0.9 - 2.5 * error) else None


def _band_quantiles(predicted: np.ndarray, error: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The middle of each band of predictions, and its low, median and high error."""
    bands = int(np.clip(len(predicted) // _ROWS_IN_BAND, 1, _MOST_BANDS))
    order = np.argsort(predicted, kind="stable")
    # Equal predictions stay in one band, as a new row could not be told which of two it is in.
    firsts = predicted[order].searchsorted(predicted[order][:: -(-len(order) // bands)])
    edges = [e for e in np.unique(firsts) if e and len(order) - e >= FEWEST_ROWS]
    starts = [e for e, before in zip(edges, [0, *edges], strict=False) if e - before >= FEWEST_ROWS]
    middles, quantiles = [], []
    for rows in np.split(order, starts):
        errors, outside = np.sort(error[rows]), floor((len(rows) + 1) * _TAIL + 1e-9)
        middles.append(np.median(predicted[rows]))
        quantiles.append((errors[outside - 1], np.median(errors), errors[-outside]))
    return np.array(middles), np.array(quantiles).T


def _error_sizes(inputs: np.ndarray, error: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """The mean absolute error to expect at each wanted row, in units of the overall one."""
    with single_threaded_import():
        from sklearn.ensemble import HistGradientBoostingRegressor

    if not (usual := np.abs(error).mean()):
        return np.ones(len(wanted))
    filled = ~np.isnan(inputs).all(axis=0)
    model = HistGradientBoostingRegressor(
        loss="gamma",
        max_iter=60,
        max_depth=4,
        min_samples_leaf=50,
        early_stopping=True,
        validation_fraction=0.2,
        random_state=0,
    )
    model.fit(inputs[:, filled], np.abs(error) / usual + 1e-3)
    return np.asarray(model.predict(wanted[:, filled]))
