"""The score against training rows or rounds."""

from __future__ import annotations

import numpy as np

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.analysis.leaderboard import Leaderboard
from foldwise_core.figure import Axis, Figure, Series, View
from foldwise_core.questions.drawing import (
    Undrawable,
    make_control,
    model_series,
    offered_controls,
    stack_series,
    viewed_model,
)
from foldwise_core.results import Part
from foldwise_core.scoring.format_scores import (
    format_score,
)
from foldwise_core.scoring.learning import CurvePoint, extrapolate_score
from foldwise_core.scoring.metrics.catalogue import METRICS
from foldwise_core.splitting.fold_count import curve_share
from foldwise_core.wording import pluralise

_PARTS: dict[Part, str] = {"test": "On unseen rows", "training": "On its training rows"}


_OVERFITTING = "A dashed line far above the other means overfitting."


def _columns(
    run: Leaderboard, stages: list[CurvePoint], rounds: bool, band: bool
) -> dict[str, object]:
    value = np.array([stage.value for stage in stages])
    spread = np.array([stage.spread if band else np.nan for stage in stages])
    bounds = METRICS[run.score.metric].bounds
    return {
        "round" if rounds else "training rows": [x.step if rounds else x.rows for x in stages],
        run.score_title: value,
        "low": np.clip(value - spread, *bounds),
        "high": np.clip(value + spread, *bounds),
    }


def _stages(run: Leaderboard, model: str, part: Part, rounds: bool) -> list[CurvePoint]:
    """Folds may stop at different rounds, and a mean over fewer of them would jump."""
    stages = run.stages(model, part, rounds)
    return [x for x in stages if not rounds or len(x.by_fold) >= len(stages[0].by_fold)]


def learning_curve(run: Analysis, view: View) -> Figure:
    model, _ = viewed_model(run, view)
    choices = {"model": "This model"}
    if len(run.candidates) > 1:
        choices["all"] = "All models"
    # Only some models learn in rounds, so those of another are shown where this one has none.
    by_rounds = [name for name in (model, *run.ranked) if run.results[name].rounds]
    if by_rounds:
        choices["rounds"] = "Round by round"
    shown = make_control(view, "learning", "Show", choices)
    rounds, overlaid = shown.chosen == "rounds", shown.chosen == "all"
    model = by_rounds[0] if rounds else model
    if overlaid:
        lines = [
            (model_series(run, n, model, markers=True), run.stages(n, "test"))
            for n in run.candidates
        ]
    else:
        colour = run.colour(model)
        lines = [
            (
                Series(part, _PARTS[part], colour, dash, strong=not dash, markers=not rounds),
                _stages(run, model, part, rounds),
            )
            for dash, part in enumerate(_PARTS)
        ]
    lines = [(line, stages) for line, stages in lines if stages]
    if not lines:
        raise Undrawable(_why_not(run, model), offered_controls(shown))
    whose = "all models" if overlaid else run.title(model)
    by = "model" if overlaid else "rows scored"
    pieces = {
        x.name: _columns(run, stages, rounds, x.strong or not overlaid) for x, stages in lines
    }
    x = Axis("training rows", "Training rows")
    if rounds:
        x = Axis("round", "Round of training", whole=True)
    return Figure(
        "learning_curve",
        "lines",
        f"{'Round by round' if rounds else 'Learning curve'}: {whose}",
        stack_series(by, pieces),
        caption=_caption(run, model, shown.chosen),
        x=x,
        y=Axis(run.score_title, run.score_title),
        low="low",
        high="high",
        by=by,
        series=tuple(line for line, _ in lines),
        hover=(by, x.column, run.score_title),
        controls=offered_controls(shown),
    )


def _why_not(run: Leaderboard, model: str) -> str:
    if run.running:
        return "The learning curve is drawn once the scores are in."
    if not run.results.recipe.learning_curve:
        return "The learning curve is switched off."
    if run.results.state == "stopped":
        return "The run was stopped before the learning curve was drawn."
    return f"There is no learning curve for {run.title(model)}."


def _caption(run: Analysis, model: str, shown: str) -> str:
    if shown == "all":
        return "Scores on unseen rows. A model that is ahead on the left learns from less data."
    if shown == "rounds":
        return "Where the score on unseen rows stops improving, further rounds only memorise."
    reading = f"{_why_it_ends_elsewhere(run, model)}{_OVERFITTING}"
    outlook = run.outlook(model)
    if outlook is None or run.serious:  # a false score gives a false forecast
        return reading
    answer = MORE_DATA[outlook].capitalize()
    if outlook == "helps":
        stages = run.stages(model, "test")
        rough = format_score(run.score, extrapolate_score(stages, run.score), 2)
        answer += f" (a rough forecast: {rough} at {pluralise(2 * stages[-1].rows, 'row')})"
    return f"{answer}. {reading}"


def _why_it_ends_elsewhere(run: Leaderboard, model: str) -> str:
    stages = run.stages(model, "test")
    if run.running or not stages:
        return ""
    if format_score(run.score, stages[-1].value) == format_score(run.score, run.value(model)):
        return ""
    used, folds = len(stages[-1].by_fold), len(run.card(model).folds)
    tests = f"{used} of the {folds} folds" if used < folds else "folds of its own"
    if curve_share(run.study) < 1:
        tests = f"a sample of the {run.noun.many}"
    return f"The curve uses {tests}, so it can differ from the leaderboard. "


MORE_DATA = {
    "helps": "more data would probably help",
    "unclear": "it is unclear whether more data would help",
    "level": "more data is unlikely to help this model much",
}
