"""Rolling forecast origins: the dates from which a forecast is tested."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from foldwise_core.errors import UserError
from foldwise_core.study.series.panel import Panel

FEWEST_KNOWN = 6  # periods of a series before an origin
FEWEST_ORIGINS = 3
_USUAL_ORIGINS = (6, 24)  # for very many series, and for a few
_SERIES_FITS = 160


@dataclass(frozen=True, eq=False)
class OriginPlan:
    origins: np.ndarray  # each is the first period that is forecast, earliest first
    kept: np.ndarray  # the series that are tested and forecast
    short: np.ndarray
    ended: np.ndarray


def plan_origins(panel: Panel) -> OriginPlan:
    """Each test covers the whole horizon, and the last ends with the data."""
    periods, horizon, unit = panel.periods, panel.horizon, panel.timeline.unit
    last = periods - horizon
    if last - FEWEST_ORIGINS + 1 < max(FEWEST_KNOWN, horizon // 2):
        room = periods - FEWEST_ORIGINS + 1
        longest = min(room - FEWEST_KNOWN, 2 * room // 3)
        remedy = f"Forecast at most {unit.count(longest)}, or add" if longest > 0 else "Add"
        raise UserError(
            f"The file covers {unit.count(periods)}, which is too short to test a forecast of "
            f"{unit.count(horizon)}. {remedy} earlier {unit.name}s."
        )
    # A test that knows much less than the real forecast will says little about it.
    first = max(periods // 2, 2 * panel.season, FEWEST_KNOWN)
    first = max(min(first, last - _USUAL_ORIGINS[0] + 1), FEWEST_KNOWN)
    # Origins much closer than the horizon would only repeat each other's errors.
    wanted = min(_SERIES_FITS // len(panel.names), (last - first) // -(-horizon // 3) + 1)
    count = min(int(np.clip(wanted, *_USUAL_ORIGINS)), last - first + 1)
    origins = last - min((last - first) // (count - 1), horizon) * np.arange(count)[::-1]

    known = ~np.isnan(panel.values)
    ended = ~known[:, -max(horizon, 4) - panel.last_doubted :].any(axis=1)
    short = ~ended & ((known[:, :last].sum(axis=1) < FEWEST_KNOWN) | ~known[:, last:].any(axis=1))
    if (ended | short).all():
        raise UserError(
            f"No series is long enough to test a forecast of {unit.count(horizon)}: that takes "
            f"{unit.count(horizon + FEWEST_KNOWN)} with an amount. Choose a shorter horizon or "
            "another column for the series."
        )
    kept = ~(ended | short)
    origins = origins[
        [known[kept, :origin].sum(axis=1).max() >= FEWEST_KNOWN for origin in origins]
    ]
    return OriginPlan(origins, *map(np.flatnonzero, (kept, short, ended)))
