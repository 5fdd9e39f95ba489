"""How far a model is ahead of its rival, decided once for every answer that says so."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from foldwise_core.analysis.leaderboard import Leaderboard
from foldwise_core.findings import Finding
from foldwise_core.questions.quality.last_value import beats_last_value, last_value_is_rival
from foldwise_core.recipe import LAST_VALUE
from foldwise_core.scoring.format_scores import format_interval
from foldwise_core.scoring.metrics.catalogue import MetricKey

SOLID_LEAD = 0.4  # of the way from the rival to perfect: an AUC of 0.7, or an R² of 0.4


@dataclass(frozen=True)
class Standing:
    """For a series that moves slowly, the last value takes the place of guessing."""

    rival: Literal["guessing", "repeating the last value"]
    lead: Literal["behind", "unproven", "small", "solid"]

    @property
    def beaten(self) -> bool:
        return self.lead in ("small", "solid")


def standing(run: Leaderboard, model: str) -> Standing | None:
    """None during a run, or where no score can be set against guessing."""
    if run.running:
        return None
    if last_value_is_rival(run):
        if not beats_last_value(run, model):
            return Standing("repeating the last value", "unproven")
        own, rival = (run.card(name).value(MetricKey("mse")) for name in (model, LAST_VALUE))
        solid = own <= (1 - SOLID_LEAD) * rival
        return Standing("repeating the last value", "solid" if solid else "small")
    if (test := run.against_guessing(model)) is None:
        return None
    if not test.beaten:
        return Standing("guessing", "behind" if test.high < test.chance else "unproven")
    solid = test.value - test.chance >= SOLID_LEAD * (1 - test.chance)
    return Standing("guessing", "solid" if solid else "small")


def no_better_than_guessing(run: Leaderboard) -> Iterator[Finding]:
    test = run.against_guessing(run.model)
    if test is not None and not test.beaten:
        yield Finding(
            code="no_better_than_baseline",
            level="warning",
            seen=f"{run.title(run.model)} is not clearly better than guessing.",
            evidence=f"Its {run.title_of(test.score)} is "
            f"{format_interval(test.score, test.value, test.low, test.high)}, and guessing scores "
            f"{test.chance:g}.",
            why="Its other scores could be luck, or only reflect what is commonest.",
            advice="Do not rely on it. Look for more telling inputs, or for more rows.",
        )
