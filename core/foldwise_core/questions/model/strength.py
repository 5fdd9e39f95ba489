"""What a stronger model gained, or that none has been tried."""

from __future__ import annotations

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.analysis.recommendation import clearly_differ
from foldwise_core.recipe import ENSEMBLE
from foldwise_core.scoring.format_scores import format_score
from foldwise_core.scoring.metrics.catalogue import METRICS


def untried_sentence(run: Analysis) -> str:
    """Keeps a quick run's score from passing for the limit of the data."""
    trained = run.study.task.has_folds and not run.results.recipe.given
    return "A stronger model may do better." if trained and not _finished_ensembles(run) else ""


def gain_sentence(run: Analysis) -> str:
    """The ensemble against the best other model. Empty unless both were tested to the end."""
    ensembles = _finished_ensembles(run)
    models = {choice.name for choice in run.results.recipe.models if choice.key != ENSEMBLE}
    others = [name for name in run.ranked if name in models and _finished(run, name)]
    if not ensembles or not others:
        return ""
    ensemble, other = ensembles[0], others[0]
    mine, theirs = (format_score(run.score, run.value(name)) for name in (ensemble, other))
    clear = clearly_differ(run, ensemble, other)
    if run.ranked.index(other) < run.ranked.index(ensemble) or (mine == theirs and not clear):
        return "A stronger model found no more."
    noun = "score" if METRICS[run.score.metric].higher_is_better else "error"
    size = "a clear gain" if clear else "which could be luck"
    return f"Trying harder took the {noun} from {theirs} ({run.title(other)}) to {mine}, {size}."


def is_ensemble(run: Analysis, model: str) -> bool:
    return any(c.name == model and c.key == ENSEMBLE for c in run.results.recipe.models)


def _finished_ensembles(run: Analysis) -> list[str]:
    return [name for name in run.ranked if is_ensemble(run, name) and _finished(run, name)]


def _finished(run: Analysis, model: str) -> bool:
    """After Stop, a model may lack folds that others have, or all may lack some."""
    return run.results.state == "complete" or (
        not run.running and len(run.tested[model]) == max(map(len, run.tested.values()))
    )
