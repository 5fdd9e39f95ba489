"""How many cases would narrow an interval, or show a difference."""

from __future__ import annotations

import math

from scipy.special import ndtri

from foldwise_core.scoring.estimates import Z

POWER = 0.8


def round_up(number: float) -> int:
    """To two significant digits, as a forecast deserves."""
    step = 10 ** max(0, math.floor(math.log10(max(number, 1))) - 1)
    return int(math.ceil(number / step - 1e-9) * step)


def cases_for_margin(cases: float, margin: float, wanted: float, floor: float = 0.0) -> float:
    """In all, for an interval of that half-width. No number of cases takes it under `floor`."""
    if wanted <= floor:
        return math.inf
    return cases * (margin**2 - floor**2) / (wanted**2 - floor**2)


def cases_to_detect(cases: float, margin: float, difference: float, level: float) -> float:
    """In all, for a two-sided test at that level to show a real difference, with POWER."""
    wanted = abs(difference) * Z / float(ndtri(1 - level / 2) + ndtri(POWER))
    return cases_for_margin(cases, margin, wanted)
