"""Seasonal adjustment: take the scale, seasons, inputs, closed days and outliers out of series."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from foldwise_core.models.forecasting.history import KnownPast

LAPS_TO_LEARN = 1.25  # of a season, before its pattern is taken out
_LAPS_FOR_CURVE = 2.5  # with fewer, a bending trend cannot be told from the season
_PASSES = 3
_MOST_ZEROS = 0.1  # the share beyond which a series is intermittent, and is taken as it is
_HALF_LIFE = 8  # seasons, after which a period counts half as much towards the pattern
_OUTLYING = 3.0  # robust standard deviations
_CLOSED_LAPS = 4
_FEWEST_POOLED = 4  # series


@dataclass(frozen=True, eq=False)
class Adjusted:
    """`values + pattern` is each series on its working scale: logs, or shares of its mean."""

    values: np.ndarray  # cleaned and filled in; NaN only before a series starts
    outliers: np.ndarray  # what the cleaning took away
    pattern: np.ndarray  # the seasons and the inputs' effects, for the horizon too
    first_season: np.ndarray  # the part of `pattern` that the shortest season makes
    closed: np.ndarray  # of the horizon's periods
    intermittent: np.ndarray
    logged: np.ndarray
    scale: np.ndarray
    shift: np.ndarray
    smearing: np.ndarray  # Duan's correction, so that totals stay right on a log scale
    never_negative: np.ndarray

    def restore(self, forecast: np.ndarray, series: slice) -> np.ndarray:
        """A forecast of `values`, in the user's units."""
        whole = forecast + self.pattern[series, self.values.shape[1] :]
        unlogged = np.exp(np.minimum(whole, 30)) * self.smearing[series] - self.shift[series]
        amounts = np.where(self.logged[series], unlogged, whole) * self.scale[series]
        amounts = np.where(self.never_negative[series], np.maximum(amounts, 0), amounts)
        return np.where(self.closed[series], 0, amounts)


def adjust(past: KnownPast) -> Adjusted:
    """Every series needs a value."""
    periods = past.values.shape[1]
    started = np.maximum.accumulate(~np.isnan(past.values), axis=1)
    closed = _closed(past)
    amounts = np.where(closed[:, :periods], np.nan, past.values)
    known = ~np.isnan(amounts)
    scale = _mean(np.abs(amounts), known)
    scale[scale == 0] = 1
    zeros = _mean(amounts == 0, known)
    never_negative = _mean(amounts < 0, known) == 0
    intermittent = zeros > _MOST_ZEROS
    logged = never_negative & ~intermittent
    shift = np.where(zeros > 0, 0.25, 0.0)
    working = np.where(
        logged, np.log(np.where(logged, amounts / scale + shift, 1)), amounts / scale
    )

    parts = _patterns(working, past, ~intermittent)
    pattern = parts.sum(axis=0)
    values = _interpolated(working - pattern[:, :periods])
    usual = ndimage.median_filter(values, size=(1, 7), mode="mirror")
    limit = _OUTLYING * _spread(np.diff(values, prepend=values[:, :1]), known) / np.sqrt(2)
    cleaned = np.clip(values, usual - limit, usual + limit)
    # At the very end, a jump cannot be told from a lasting change.
    cleaned[:, -2:] = (cleaned + values)[:, -2:] / 2
    cleaned = np.where(intermittent | (limit == 0), values, cleaned)
    noise = values - ndimage.uniform_filter1d(cleaned, 7, mode="nearest")
    return Adjusted(
        values=np.where(started, cleaned, np.nan),
        outliers=values - cleaned,
        pattern=pattern,
        first_season=parts[0],
        closed=closed[:, periods:],
        intermittent=intermittent,
        logged=logged,
        scale=scale,
        shift=shift,
        smearing=np.maximum(_mean(np.exp(np.clip(noise, -3, 3)), known), 1),
        never_negative=never_negative,
    )


def _mean(values: np.ndarray, weight: np.ndarray) -> np.ndarray:
    total = weight.sum(axis=1, keepdims=True)
    return (np.nan_to_num(values) * weight).sum(axis=1, keepdims=True) / np.maximum(total, 1e-12)


def _spread(values: np.ndarray, known: np.ndarray) -> np.ndarray:
    """A robust standard deviation about 0."""
    sizes = np.sort(np.where(known, np.abs(values), np.inf), axis=1)
    return 1.4826 * np.take_along_axis(sizes, (known.sum(axis=1)[:, None] - 1) // 2, axis=1)


def _by_phase(values: np.ndarray, season: int) -> np.ndarray:
    """Totals over the laps of a season."""
    laps = np.pad(values, ((0, 0), (0, -values.shape[1] % season)))
    return laps.reshape(len(values), -1, season).sum(axis=1)


def _closed(past: KnownPast) -> np.ndarray:
    """Periods of a season that are nearly always 0, in a series whose others seldom are."""
    rows, periods = past.values.shape
    closed = np.zeros((rows, periods + past.horizon), dtype=bool)
    for season in past.seasons:
        recent = np.arange(periods) >= periods - 3 * _CLOSED_LAPS * season
        seen = _by_phase(~np.isnan(past.values) & recent, season)
        zeros = _by_phase((past.values == 0) & recent, season)
        shut = (seen >= _CLOSED_LAPS) & (zeros >= 0.9 * seen)
        others = (seen * ~shut).sum(axis=1, keepdims=True)
        shut &= (zeros * ~shut).sum(axis=1, keepdims=True) < 0.3 * others
        closed |= shut[:, np.arange(closed.shape[1]) % season]
    return closed


def _interpolated(values: np.ndarray) -> np.ndarray:
    filled, place = values.copy(), np.arange(values.shape[1])
    for row in np.flatnonzero(np.isnan(values).any(axis=1)):
        known = ~np.isnan(values[row])
        filled[row] = np.interp(place, place[known], values[row, known])
    return filled


def _moving_average(values: np.ndarray, width: int) -> np.ndarray:
    """Centred, and continued at each end so that a straight line stays straight."""
    half = width // 2
    weights = np.ones(2 * half + 1)
    weights[[0, -1]] = 1 if width % 2 else 0.5
    padded = np.pad(values, ((0, 0), (half, half)), mode="reflect", reflect_type="odd")
    return ndimage.convolve1d(padded, weights / width)[:, half:-half]


def _straight_trend(values: np.ndarray, season: int) -> np.ndarray:
    """With the slope of the changes over a whole season, which its pattern cannot sway."""
    changes = values[:, season:] - values[:, :-season]
    line = _mean(changes, ~np.isnan(changes)) / season * np.arange(values.shape[1])
    return line + _mean(values - line, ~np.isnan(values))


def _patterns(working: np.ndarray, past: KnownPast, robust: np.ndarray) -> np.ndarray:
    """Each season's part and then the inputs', by backfitting with Huber's weights."""
    rows, periods = working.shape
    known = ~np.isnan(working)
    seasons = [season for season in past.seasons if periods >= LAPS_TO_LEARN * season]
    parts = np.zeros((len(seasons) + 1, rows, periods + past.horizon))
    width, weight = max([*seasons, 4 if seasons else 9]), known.astype(float)
    for _ in range(_PASSES):
        rest = working - parts.sum(axis=0)[:, :periods]
        short = seasons and periods < _LAPS_FOR_CURVE * width
        rest -= (
            _straight_trend(rest, width) if short else _moving_average(_interpolated(rest), width)
        )
        for part, season in zip(parts, [*seasons, 0], strict=True):
            rest += part[:, :periods]
            if season:
                indices = _seasonal_indices(np.nan_to_num(rest), weight, season)
                part[:] = indices[:, np.arange(part.shape[1]) % season]
            elif past.inputs.shape[2]:
                part[:] = _effects(rest, part[:, :periods], known, past.inputs, width)
            rest -= part[:, :periods]
        limit = 2 * _spread(rest, known)
        huber = limit / np.maximum(np.abs(np.nan_to_num(rest)), np.maximum(limit, 1e-12))
        weight = known * np.where(robust & (limit > 1e-9), huber, 1)
    return parts


def _seasonal_indices(rest: np.ndarray, weight: np.ndarray, season: int) -> np.ndarray:
    """Recent seasons count more. What noise alone could make of them is shrunk away."""
    periods = rest.shape[1]
    weight = weight * 0.5 ** (np.arange(periods)[::-1] / (_HALF_LIFE * season))
    total = np.maximum(_by_phase(weight, season), 1e-12)
    raw = _by_phase(weight * rest, season) / total
    laps = np.maximum(total**2 / np.maximum(_by_phase(weight**2, season), 1e-24), 1)
    laps = laps.mean(axis=1, keepdims=True)
    variance = _mean((rest - raw[:, np.arange(periods) % season]) ** 2, weight)
    noise = variance / np.maximum(laps - 1, 1e-9)
    raw -= raw.mean(axis=1, keepdims=True)

    def shrunk(indices: np.ndarray, noise: np.ndarray) -> np.ndarray:
        signal = np.maximum((indices**2).mean(axis=1, keepdims=True), 1e-18)
        return indices * np.clip(1 - noise / signal, 0, 1) * (laps > 1.2)

    common = np.zeros_like(raw)
    if len(raw) >= _FEWEST_POOLED:  # group seasonal indices, as far as each series follows them
        common[:] = shape = raw.mean(axis=0)
        common *= (raw @ shape / max(shape @ shape, 1e-18))[:, None] * (laps > 1.2)
        common = shrunk(common, noise * (1 / len(raw) + 1 / season))
    own = raw - common
    if season < 24:
        return common + shrunk(own, noise)
    smooth = ndimage.uniform_filter1d(own, 5, mode="wrap")
    return common + shrunk(smooth, noise / 5) + shrunk(own - smooth, noise * 4 / 5)


def _effects(
    rest: np.ndarray, before: np.ndarray, known: np.ndarray, inputs: np.ndarray, width: int
) -> np.ndarray:
    """A ridge regression for each series, on how the inputs differ from their own trend."""
    rows, periods = rest.shape
    centred = inputs - inputs[:, :periods].mean(axis=1, keepdims=True)
    spread = centred[:, :periods].std(axis=1, keepdims=True)
    centred = np.where(spread > 1e-9, centred / np.maximum(spread, 1e-9), 0)
    flat = centred[:, :periods].transpose(0, 2, 1).reshape(-1, periods)
    x = (flat - _moving_average(flat, width)).reshape(rows, -1, periods) * known[:, None]
    y = np.nan_to_num(rest - _moving_average(before, width))
    gram = x @ x.transpose(0, 2, 1) + np.eye(x.shape[1])
    return (centred @ np.linalg.solve(gram, x @ y[:, :, None]))[:, :, 0]
