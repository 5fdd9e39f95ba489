"""Which model to use, and why."""

from __future__ import annotations

from dataclasses import replace

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.analysis.recommendation import clearly_differ
from foldwise_core.answer import Answer, AnswerLevel, Heading
from foldwise_core.questions.model.strength import gain_sentence, is_ensemble, untried_sentence
from foldwise_core.questions.phrases import describe_correction
from foldwise_core.recipe import BASELINE
from foldwise_core.scoring.comparison import least_change
from foldwise_core.scoring.format_scores import format_score
from foldwise_core.wording import join_words


def which_model(run: Analysis) -> Answer:
    answer = Answer(Heading.MODEL, *_choice(run), figures=("leaderboard",), detail=_details(run))
    return replace(answer, in_brief=len(run.candidates) > 1)


def _details(run: Analysis) -> str:
    if not run.finished or run.best is None or run.best == run.chosen:
        return ""
    top = format_score(run.score, run.value(run.best))
    return f"{run.title(run.best)} has {top}{describe_correction(run)}."


def _choice(run: Analysis) -> tuple[AnswerLevel, str, str]:
    model, recommended = run.chosen, run.recommended
    if model is None or recommended is None:
        return "unknown", "Too early to say" if run.running else "No model has a score", ""
    title = run.title(model)
    if run.running:
        return "unknown", f"So far, {title}", "Models are compared when the run ends."
    if model != recommended:
        clear = clearly_differ(run, model, recommended) and _ahead(run, recommended, model)
        gap = (
            "scores clearly better" if clear else "would be recommended, but is not clearly better"
        )
        return (
            "caution" if clear else "unknown",
            f"{title} is in use",
            f"{run.title(recommended)} {gap}.",
        )
    if run.serious:
        return (
            "unknown",
            "Choose after the fix",
            f"As it stands it would be {title}, but the problem may be what it scores by.",
        )
    if run.found("no_better_than_baseline", "no_better_than_last_value", "no_structure"):
        return (
            "bad",
            "No model to recommend",
            _with_strength(run, f"{title} is shown, but it has not been shown to add anything."),
        )
    if len(run.candidates) > 1 and run.found("ordered_classes"):
        return (
            "unknown",
            "First say whether the classes have an order",
            f"As it stands it would be {title}, but a near miss counts as much as a far one.",
        )
    if run.behind_baseline(model):
        return (
            "caution",
            "Rank by another score",
            f"By {run.score_title} alone, {run.title(BASELINE)} comes first.",
        )
    others = [name for name in run.ranked if name != model and name in run.candidates]
    if not others:
        alone = _with_strength(run, "There is no other model to compare it with.")
        return "unknown", f"Only {title} was tested", alone
    if gain := gain_sentence(run):
        if is_ensemble(run, model):
            return "good", f"Use {title}", gain
        if is_ensemble(run, str(run.best)):
            return "good", f"Use {title}", f"{gain} {title} is simpler."
    return "good", f"Use {title}", _with_strength(run, _reason(run, model, others))


def _with_strength(run: Analysis, text: str) -> str:
    return f"{text} {gain_sentence(run) or untried_sentence(run)}".strip()


def _reason(run: Analysis, model: str, others: list[str]) -> str:
    if run.best is not None and run.best != model:
        if run.study.task.has_folds:
            return f"{run.title(run.best)} is no clear gain, and this one is simpler."
        return f"{run.title(run.best)} scores about the same, but its groups are less steady."
    close = [run.title(name) for name in others if not clearly_differ(run, model, name)]
    if not close:
        beaten = run.title(others[0]) if len(others) == 1 else "the others"
        value = run.value(model)
        if min(abs(value - run.value(name)) for name in others) < least_change(run.score, value):
            return f"Its lead over {beaten} is small, but more than luck."
        return f"It scores clearly better than {beaten}."
    verb = "is" if len(close) == 1 else "are"
    return f"It scores best, though {join_words(close, 2)} {verb} too close to call."


def _ahead(run: Analysis, first: str, second: str) -> bool:
    return run.ranked.index(first) < run.ranked.index(second)
