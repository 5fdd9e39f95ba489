"""An interval that is too wide, and the rows that would narrow it."""

from __future__ import annotations

import math
from dataclasses import dataclass

from foldwise_core.format_values import format_amount
from foldwise_core.questions.phrases import format_gap
from foldwise_core.scoring.sample_size import cases_for_margin, round_up
from foldwise_core.wording import Noun

WIDE = 0.05  # the margin of a score that runs up to 1
_STEPS = 5


@dataclass(frozen=True)
class Precision:
    what: str  # reads on from "to know ..."
    margin: float  # half the interval's width
    cases: float  # that it rests on
    noun: Noun
    is_share: bool = False  # its margin is worded in points
    rarer: tuple[str, float] | None = None  # the rarest class, in quotation marks, and its share
    floor: float = 0.0  # the margin that no number of cases removes
    most: float = math.inf  # cases that there are to be had
    told: bool = False  # another answer says what more cases would do

    def needed(self, wanted: float) -> int | None:
        """Cases in all; None where there are not so many."""
        cases = cases_for_margin(self.cases, self.margin, wanted, self.floor)
        return (
            None
            if math.isinf(cases) or cases > self.most
            else min(round_up(cases), round(min(self.most, 1e18)))
        )

    def of_rarer(self, cases: int) -> int:
        return round_up(cases * self.rarer[1]) if self.rarer else 0

    def worded(self, margin: float) -> str:
        return f"±{format_gap([margin], True) if self.is_share else format_amount(margin, 2)}"

    @property
    def round_margins(self) -> list[float]:
        """Those that are clearly narrower than its own, widest first."""
        top = math.floor(math.log10(self.margin))
        every = (float(f"{digit}e{top - down}") for down in range(4) for digit in (5, 3, 2, 1))
        return [each for each in every if each < 0.85 * self.margin][:_STEPS]
