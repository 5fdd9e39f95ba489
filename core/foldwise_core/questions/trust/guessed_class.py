"""Whether the class looked for is only a guess."""

from __future__ import annotations

from collections.abc import Iterator

from foldwise_core.analysis.leaderboard import Leaderboard
from foldwise_core.analysis.scored_run import ScoredRun
from foldwise_core.findings import Finding
from foldwise_core.scoring.primary_metric import class_sizes
from foldwise_core.tasks import Task

_SAYS_SO = ("1", "true", "yes")


def class_is_guessed(run: ScoredRun) -> bool:
    """Nobody chose it, and neither its name nor that of a score column points to it."""
    recipe, positive = run.results.recipe, run.scoring.positive
    sizes = {name: size for name, size in class_sizes(run.study).items() if size}
    if recipe.task != Task.CLASSIFICATION or positive not in sizes or len(sizes) < 2:
        return False
    if (
        run.study.follow_up
        or recipe.judging.positive == positive != recipe.judging.guessed_positive
    ):
        return False
    # Foldwise guesses the rarest class, so any other was named by somebody.
    rarest = sizes[positive] == min(sizes.values())
    return rarest and (len(sizes) > 2 or positive.casefold() not in _SAYS_SO)


def guessed_class(run: Leaderboard) -> Iterator[Finding]:
    """With more than two classes, only once a decision hangs on it."""
    sizes = {name: size for name, size in class_sizes(run.study).items() if size}
    if not class_is_guessed(run) or (len(sizes) > 2 and run.scoring.rule == "default"):
        return
    positive = str(run.scoring.positive)
    others = [name for name in sizes if name != positive]
    rarer = all(sizes.get(positive, 0) < sizes[name] for name in others)
    question, rare = "Which class do you want to find?", "rarest"
    if len(others) == 1:
        question, rare = (
            f"Which do you want to find: {run.quote_class(positive)} or "
            f"{run.quote_class(others[0])}?",
            "rarer",
        )
    because = f", as it is the {rare}" if rarer else ""
    yield Finding(
        code="guessed_class",
        level="note",
        seen=f"{question} Foldwise guessed {run.quote_class(positive)}{because}.",
        why="What it finds and misses, the profit and the ranked list are all about that class.",
        advice="Choose under Look for (on the command line, --positive).",
        column=run.results.recipe.targets[0],
    )
