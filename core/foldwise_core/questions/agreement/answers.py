"""How good the rater on trial is, whether the raters agree, and which labels to review."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from foldwise_core.answer import Answer, AnswerLevel, Heading
from foldwise_core.questions.agreement.coefficients import Coefficient, RaterTrial
from foldwise_core.questions.agreement.consensus import coincidences
from foldwise_core.questions.agreement.mark_analysis import MarkAnalysis
from foldwise_core.questions.agreement.mark_answers import (
    how_close,
    mark_agreement,
    marks_to_review,
)
from foldwise_core.questions.agreement.rater_analysis import RaterAnalysis
from foldwise_core.questions.phrases import per_hundred
from foldwise_core.questions.sample_size.precision import WIDE, Precision
from foldwise_core.wording import Noun, pluralise

RELIABLE, TENTATIVE = 0.8, 0.667  # Krippendorff's bounds for alpha
MARGIN = 0.05  # of kappa: a rater that is surely no further behind does as well as the others
_FEWEST_CLASHES = 5  # for a pair of labels to be named


def how_good(run: RaterAnalysis) -> Answer:
    return replace(_how_good(run), detail=" ".join(run.details()))


def _how_good(run: RaterAnalysis) -> Answer:
    if first := run.serious[:1]:
        headline = "The labels cannot be compared yet"
        return Answer(Heading.QUALITY, "bad", headline, first[0].seen, findings=first)
    if isinstance(run, MarkAnalysis):
        return how_close(run)
    if run.on_trial is None:
        return _agreement(run, Heading.QUALITY, "The raters", run.overall)
    name, trial = run.quote_rater(run.on_trial), run.trial_of(run.on_trial)
    if trial is None:
        share = per_hundred(run.overall["observed"].value)
        text = (
            f"It matches another rater on {share} {run.noun.many}. No {run.noun} has labels from "
            "two others, so nothing shows how well they agree with each other."
        )
        return Answer(Heading.QUALITY, "unknown", f"{name} has no yardstick", text)
    level, headline, remark = _standing(trial)
    if level == "good" and not trial.others_kappa.value >= TENTATIVE:
        level, remark = "caution", "But the others agree too little for that to mean much."
    return Answer(
        question=Heading.QUALITY,
        level=level,
        headline=headline.format(name),
        text=f"On {run.noun.count(trial.kappa.items)}, it matches another rater "
        f"{per_hundred(trial.matches)} times; they match each other "
        f"{per_hundred(trial.others_match)} times. {remark}".strip(),
        numbers={"matches": trial.matches, "others_match": trial.others_match},
        figures=("rater_standing",),
    )


def _standing(trial: RaterTrial) -> tuple[AnswerLevel, str, str]:
    gap = trial.difference
    if np.isnan(gap.value):
        return "unknown", "{} cannot be judged", "The others only ever gave one label."
    if gap.low > -MARGIN:
        return "good", "{} agrees as well as the others do", ""
    if gap.high >= 0:
        return "caution", "Too close to call for {}", "More labels would show if it keeps up."
    lucky = trial.others_match - trial.matches < 0.02
    remark = "More of its matches are luck, as it leans on the commonest label." if lucky else ""
    if gap.value > -MARGIN:
        return "caution", "{} is a little behind the others", remark
    return "bad", "{} agrees less than the others do", remark


def _agreement(
    run: RaterAnalysis, question: Heading, who: str, found: dict[str, Coefficient]
) -> Answer:
    alpha, observed = found["krippendorff_alpha"], found["observed"]
    text = f"Two of them give {run.noun.any} the same label {per_hundred(observed.value)} times."
    level: AnswerLevel
    if np.isnan(alpha.value):
        level, headline = "unknown", f"{who} only ever gave one label"
        return Answer(question, level, headline, "That shows nothing about their care.")
    if alpha.low >= TENTATIVE:
        level, how = ("good", "well") if alpha.value >= RELIABLE else ("caution", "fairly well")
        headline = f"{who} agree {how}"
    elif alpha.high >= RELIABLE:
        level, headline = "caution", f"Too few {run.noun.many} to say how well they agree"
    elif alpha.value >= TENTATIVE:
        level, headline = "caution", f"{who} agree only moderately"
    else:
        level = "bad" if alpha.high < TENTATIVE else "caution"
        headline = f"{who} often disagree" if observed.value < 0.8 else "Much of it could be luck"
        headline = headline if alpha.low > 0 else "No clear agreement beyond luck"
    near = ", and near misses get credit" if run.order else ""
    text += (
        f" On a scale from luck (0) to perfect (1), that is {alpha.value:.2f}{near}: likely "
        f"{alpha.low:.2f} to {alpha.high:.2f}."
    )
    numbers = {"observed": observed.value, "krippendorff_alpha": alpha.value}
    return Answer(question, level, headline, text, numbers, ("rater_pairs",))


def can_it_be_trusted(run: RaterAnalysis) -> Answer:
    """With a rater on trial, the others' agreement is what its verdict rests on."""
    if doubts := [finding for finding in run.findings if finding.level != "note"]:
        level: AnswerLevel = "bad" if doubts[0].level == "serious" else "caution"
        text = doubts[0].advice if level == "bad" else doubts[0].seen
        headline = f"{pluralise(len(doubts), 'thing')} to check"
        return Answer(Heading.TRUST, level, headline, text, findings=(doubts[0],))
    if run.on_trial and run.among_others:
        if isinstance(run, MarkAnalysis):
            gap = run.gap(run.counted)
            return mark_agreement(run.noun, Heading.TRUST, "The others", run.among_others, gap)
        return _agreement(run, Heading.TRUST, "The others", run.among_others)
    text = "They cannot tell whether the raters worked apart. Raters who agree may all be wrong."
    return Answer(Heading.TRUST, "good", "The checks raised no warning", text)


def what_to_review(run: RaterAnalysis) -> Answer:
    if isinstance(run, MarkAnalysis):
        return marks_to_review(run)
    consensus = run.consensus
    count, ties = int((consensus.disputed | run.overruled).sum()), int(consensus.tied.sum())
    if not count:
        text = run.rated_once or "There is nothing to review."
        return Answer(Heading.ACTION, "good", "No label is disputed", text)
    voters = "the others' vote" if run.on_trial else "the vote"
    parts = [f"On {ties:,} of them, {voters} is tied."] if ties else []
    if run.on_trial and (alone := int(run.overruled.sum())):
        parts.append(
            f"On {alone:,}, {run.quote_rater(run.on_trial)} differs from the others' choice."
        )
    clashes = np.triu(coincidences(run.votes_without(None)), 1)
    a, b = np.unravel_index(clashes.argmax(), clashes.shape)
    if len(clashes) > 2 and clashes[a, b] >= _FEWEST_CLASHES:
        first, second = (run.quote_class(run.ratings.labels[i], 24) for i in (a, b))
        parts.append(f"{first} and {second} are mixed up most often.")
    told = " ".join(parts) or "Each has a label that most raters chose, which may still be wrong."
    return Answer(
        question=Heading.ACTION,
        level="unknown",
        headline=f"Review {run.noun.count(count, 'disputed')} of {run.rated_twice:,}",
        text=f"{run.rated_once} {told}".strip(),
        numbers={"disputed": float(count), "tied": float(ties)},
        figures=("label_agreement",),
    )


def wide_agreement(run: RaterAnalysis) -> list[Precision]:
    """The agreement of all raters, if its interval is wide or the user wants a margin."""
    found = run.overall["icc" if isinstance(run, MarkAnalysis) else "krippendorff_alpha"]
    margin = (found.high - found.low) / 2
    if not (np.isfinite(margin) and (margin > WIDE or run.scoring.margin)):
        return []
    noun = Noun(f"shared {run.noun.one}", f"shared {run.noun.many}")
    return [Precision("their agreement", margin, found.items, noun)]
