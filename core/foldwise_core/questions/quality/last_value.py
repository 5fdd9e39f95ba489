"""Whether a forecast beats repeating the last value."""

from __future__ import annotations

from collections.abc import Iterator

from foldwise_core.analysis.leaderboard import Leaderboard
from foldwise_core.analysis.scored_run import ScoredRun
from foldwise_core.findings import Finding
from foldwise_core.recipe import BASELINE, LAST_VALUE
from foldwise_core.scoring.comparison import SIGNIFICANT
from foldwise_core.scoring.format_scores import format_score


def last_value_is_rival(run: ScoredRun) -> bool:
    """Where it does worse than guessing the average, beating it proves nothing more."""
    ranked = run.ranked
    return LAST_VALUE in ranked and BASELINE not in ranked[: ranked.index(LAST_VALUE)]


def beats_last_value(run: ScoredRun, model: str) -> bool:
    """This one comparison is planned, so it is one-sided, and not adjusted for the other pairs."""
    return any(
        (pair.model_a, pair.model_b) == (model, LAST_VALUE) and pair.p_value / 2 < SIGNIFICANT
        for pair in run.pairs
    )


def no_better_than_last_value(run: Leaderboard) -> Iterator[Finding]:
    model = run.model
    if not last_value_is_rival(run) or model not in run.ranked or beats_last_value(run, model):
        return
    behind = run.ranked.index(model) > run.ranked.index(LAST_VALUE)
    own, rival = (format_score(run.score, run.value(name)) for name in (model, LAST_VALUE))
    yield Finding(
        code="no_better_than_last_value",
        level="warning",
        seen=f"{run.title(model)} is {'no' if behind else 'not clearly'} better than repeating "
        f"the last value of {run.target}.",
        evidence=f"Its {run.score_title} is {own}, against {rival}.",
        why="A series that moves slowly is easy to follow, so beating the average proves little.",
        advice="If the last value is known when you predict, use that, or look for inputs that "
        "foretell the change. If you predict further ahead, it is not a fair rival.",
    )
