"""What a run must have for a figure to apply."""

from __future__ import annotations

from foldwise_core.analysis.leaderboard import Leaderboard
from foldwise_core.analysis.scored_run import ScoredRun


def is_trained(run: Leaderboard) -> bool:
    return not run.results.recipe.given


def has_scores(run: Leaderboard) -> bool:
    return is_trained(run) or any(run.tested[name].scores is not None for name in run.candidates)


def has_several_folds(run: Leaderboard) -> bool:
    if is_trained(run):
        recipe = run.results.recipe
        return recipe.split not in ("loo", "holdout", "test_file") or recipe.repeats > 1
    return any(len(run.card(name).folds) > 1 for name in run.candidates)


def has_curve(run: Leaderboard) -> bool:
    return is_trained(run) and (
        run.results.recipe.learning_curve or any(model.rounds for model in run.results.models)
    )


def has_points(run: Leaderboard) -> bool:
    return is_trained(run) or any(p.points is not None for p in run.tested.values())


def limits_rows(run: ScoredRun) -> bool:
    scoring = run.scoring
    return scoring.rule in ("top", "top_threshold") or scoring.budget is not None
