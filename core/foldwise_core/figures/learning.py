"""The score against training rows or rounds, and in each fold."""

from __future__ import annotations

import numpy as np

from foldwise_core.analysis.leaderboard import Standings
from foldwise_core.analysis.verdict import MORE_DATA
from foldwise_core.figure import Axis, Figure, Series, View
from foldwise_core.figures.common import (
    Undrawable,
    control,
    model_series,
    offered,
    stacked,
    subject,
)
from foldwise_core.results import Part
from foldwise_core.scoring.format_scores import score_text
from foldwise_core.scoring.learning import Stage, forecast
from foldwise_core.scoring.metrics import METRICS
from foldwise_core.wording import counted

_PARTS: dict[Part, str] = {"test": "On unseen rows", "training": "On its training rows"}


def _columns(s: Standings, stages: list[Stage], rounds: bool, band: bool) -> dict[str, object]:
    value = np.array([stage.value for stage in stages])
    spread = np.array([stage.spread if band else np.nan for stage in stages])
    bounds = METRICS[s.score.metric].bounds
    return {
        "round" if rounds else "training rows": [x.step if rounds else x.rows for x in stages],
        s.score_title: value,
        "low": np.clip(value - spread, *bounds),
        "high": np.clip(value + spread, *bounds),
    }


def _stages(s: Standings, model: str, part: Part, rounds: bool) -> list[Stage]:
    """Folds may stop at different rounds, and a mean over fewer of them would jump."""
    stages = s.stages(model, part, rounds)
    return [x for x in stages if not rounds or len(x.by_fold) >= len(stages[0].by_fold)]


def learning_curve(s: Standings, view: View) -> Figure:
    model, _ = subject(s, view)
    choices = {"model": "This model"}
    if len(s.entrants) > 1:
        choices["all"] = "All models"
    if s.results[model].rounds:
        choices["rounds"] = "Round by round"
    shown = control(view, "learning", "Show", choices)
    rounds, overlaid = shown.chosen == "rounds", shown.chosen == "all"
    if overlaid:
        lines = [(model_series(s, n, model, markers=True), s.stages(n, "test")) for n in s.entrants]
    else:
        colour = s.colour(model)
        lines = [
            (
                Series(part, _PARTS[part], colour, dash, strong=not dash, markers=not rounds),
                _stages(s, model, part, rounds),
            )
            for dash, part in enumerate(_PARTS)
        ]
    lines = [(line, stages) for line, stages in lines if stages]
    if not lines:
        raise Undrawable(_why_not(s, model), offered(shown))
    whose = "all models" if overlaid else s.title(model)
    by = "model" if overlaid else "rows scored"
    pieces = {x.name: _columns(s, stages, rounds, x.strong or not overlaid) for x, stages in lines}
    x = Axis("training rows", "Training rows")
    if rounds:
        x = Axis("round", "Round of training", whole=True)
    return Figure(
        "learning_curve",
        "lines",
        f"{'Round by round' if rounds else 'Learning curve'}: {whose}",
        stacked(by, pieces),
        caption=_caption(s, model, shown.chosen),
        x=x,
        y=Axis(s.score_title, s.score_title),
        low="low",
        high="high",
        by=by,
        series=tuple(line for line, _ in lines),
        hover=(by, x.column, s.score_title),
        controls=offered(shown),
    )


def _why_not(s: Standings, model: str) -> str:
    if s.running:
        return "The learning curve is drawn once the scores are in."
    if not s.results.recipe.learning_curve:
        return "The learning curve is switched off."
    if s.results.state == "stopped":
        return "The run was stopped before the learning curve was drawn."
    return f"There is no learning curve for {s.title(model)}."


def _caption(s: Standings, model: str, shown: str) -> str:
    if shown == "all":
        return "Scores on unseen rows. A model that is ahead on the left learns from less data."
    if shown == "rounds":
        return "Where the score on unseen rows stops improving, further rounds only memorise."
    reading = "A wide gap between the lines is overfitting; bands are the spread over folds."
    outlook = s.outlook(model)
    if outlook is None:
        return reading
    answer = MORE_DATA[outlook].capitalize()
    if outlook == "helps":
        stages = s.stages(model, "test")
        rough = score_text(s.score, forecast(stages, s.score), 2)
        answer += f" (a rough forecast: {rough} at {counted(2 * stages[-1].rows, 'row')})"
    return f"{answer}. {reading}"


def fold_scores(s: Standings, view: View) -> Figure:
    model, card = subject(s, view)
    folds = sorted({fold for name in s.tested for fold in s.card(name).folds})
    number = {fold: place for place, fold in enumerate(folds, start=1)}
    pieces = {}
    for name in s.entrants or s.tested:
        its, values = s.card(name).folds, s.card(name).by_fold(s.score)
        known = [fold for fold, value in zip(its, values, strict=True) if not np.isnan(value)]
        if known:
            pieces[name] = {
                "test": [number[fold] for fold in known],
                "repeat": [repeat + 1 for repeat, _ in known],
                "fold": [fold + 1 for _, fold in known],
                s.score_title: values[~np.isnan(values)],
            }
    if not pieces:
        raise Undrawable(card.note(s.score) or "The score is undefined in every fold.")
    caption = "Each fold is a separate test. Lines that cross often are models too close to call."
    if model in pieces:
        values = card.by_fold(s.score)
        low, high = (score_text(s.score, end(values)) for end in (np.nanmin, np.nanmax))
        caption = f"{s.title(model)} ranges from {low} to {high}. {caption}"
    return Figure(
        "fold_scores",
        "lines",
        f"{s.score_title} in each fold",
        stacked("model", pieces),
        caption=caption,
        x=Axis("test", "Fold" if card.passes == 1 else "Fold, through all repeats", whole=True),
        y=Axis(s.score_title, s.score_title),
        by="model",
        series=tuple(model_series(s, name, model, markers=True) for name in pieces),
        hover=("model", "repeat", "fold", s.score_title),
    )
