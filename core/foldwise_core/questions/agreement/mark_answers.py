"""Whether raters who give amounts agree, how good the one on trial is, and what to review."""

from __future__ import annotations

import numpy as np

from foldwise_core.answer import Answer, AnswerLevel, Heading
from foldwise_core.format_values import format_amount
from foldwise_core.questions.agreement.coefficients import Coefficient
from foldwise_core.questions.agreement.mark_analysis import MarkAnalysis
from foldwise_core.questions.agreement.marks import MarkTrial
from foldwise_core.wording import Noun

EXCELLENT, GOOD, MODERATE = 0.9, 0.75, 0.5  # Koo and Li's bounds for the ICC
GAP_MARGIN = 0.2  # of the others' gap: a rater that is surely no further off does as well as they
_FEWEST_ITEMS = 10  # for any praise


def how_close(run: MarkAnalysis) -> Answer:
    if run.on_trial is None:
        return mark_agreement(
            run.noun, Heading.QUALITY, "The raters", run.overall, run.gap(run.marks)
        )
    name, trial = run.quote_rater(run.on_trial), run.gap_trial(run.on_trial)
    if trial is None:
        text = (
            f"Two marks for one {run.noun} differ by {_amount(run.gap(run.marks))} on average. "
            "Nothing that it marked has marks from two others, to show how well they agree."
        )
        return Answer(Heading.QUALITY, "unknown", f"{name} has no yardstick", text)
    level, headline = _standing(trial)
    text = (
        f"On {run.noun.count(trial.gap.items)}, its mark differs from another rater's by "
        f"{_amount(trial.gap)} on average; theirs differ by {_amount(trial.others_gap)}."
    )
    if level == "good" and not (run.among_others and run.among_others["icc"].value >= GOOD):
        level, text = "caution", f"{text} But the others agree too little for that to mean much."
    numbers = {"gap": trial.gap.value, "others_gap": trial.others_gap.value}
    return Answer(Heading.QUALITY, level, headline.format(name), text, numbers, ("rater_standing",))


def _standing(trial: MarkTrial) -> tuple[AnswerLevel, str]:
    behind, margin = trial.difference, GAP_MARGIN * trial.others_gap.value
    if behind.items >= _FEWEST_ITEMS and behind.high <= margin:
        return "good", "{} agrees as well as the others do"
    if behind.items < _FEWEST_ITEMS or behind.low <= 0:
        return "caution", "Too close to call for {}"
    if behind.value <= margin:
        return "caution", "{} is a little behind the others"
    return "bad", "{} agrees less than the others do"


def mark_agreement(
    noun: Noun, question: Heading, who: str, found: dict[str, Coefficient], gap: Coefficient
) -> Answer:
    icc, text = found["icc"], f"Their marks for one {noun} differ by {_amount(gap)} on average."
    level: AnswerLevel
    if np.isnan(icc.value):
        text += f" The marks never vary, or too few {noun.many} share their raters."
        return Answer(question, "unknown", "Their agreement cannot be measured", text)
    if icc.items < _FEWEST_ITEMS:
        level, headline = "caution", f"Too few {noun.many} to say how well they agree"
    elif icc.low >= GOOD:
        level, headline = "good", f"{who} agree {'very well' if icc.low >= EXCELLENT else 'well'}"
    elif icc.low >= MODERATE:
        how = "fairly well" if icc.value >= GOOD else "only moderately"
        level, headline = "caution", f"{who} agree {how}"
    elif icc.high >= GOOD:
        level, headline = "caution", "It is unclear how well they agree"
    else:
        level = "bad" if icc.high < MODERATE else "caution"
        headline = f"{who} often disagree" if icc.low > 0 else "No clear agreement beyond luck"
    text += (
        f" On a scale from luck (0) to perfect (1), their agreement is {icc.value:.2f}: likely "
        f"{icc.low:.2f} to {icc.high:.2f}."
    )
    numbers = {"icc": icc.value, "gap": gap.value}
    return Answer(question, level, headline, text, numbers, ("pair_marks", "rater_pairs"))


def marks_to_review(run: MarkAnalysis) -> Answer:
    count, limit = len(run.disputed), format_amount(run.dispute_limit, 2)
    lean = _clearest_lean(run)
    if count:
        headline = f"Review {run.noun.count(count, 'disputed')} of {run.rated_twice:,}"
        text = f"Their marks differ by more than {limit} on average. {lean}"
    else:
        headline = "Bring the raters into line" if lean else f"No {run.noun} stands out"
        text = lean or f"On no {run.noun} do the marks differ by more than {limit} on average."
    numbers = {"disputed": float(count)}
    text = f"{run.rated_once} {text}"
    return Answer(Heading.ACTION, "unknown", headline, text.strip(), numbers, ("rater_leniency",))


def _clearest_lean(run: MarkAnalysis) -> str:
    """A rater whose steady lean surely makes up half of the usual gap or more."""
    sure = {
        name: max(lean.low, -lean.high)
        for name, lean in run.leniency.items()
        if lean.items >= _FEWEST_ITEMS
    }
    name = max(sure, key=sure.__getitem__, default=None)
    if name is None or sure[name] <= run.gap(run.marks).value / 2:
        return ""
    lean = run.leniency[name]
    way = "higher" if lean.value > 0 else "lower"
    return f"{run.quote_rater(name)} marks {_amount(lean)} {way} than the rest, on average."


def _amount(found: Coefficient) -> str:
    return format_amount(abs(found.value), 2)
