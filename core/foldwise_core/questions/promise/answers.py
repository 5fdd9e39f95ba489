"""Did it hold? If not, what changed, and what to do about it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import astuple, replace
from functools import partial
from math import isnan

from foldwise_core.answer import Answer, AnswerLevel, Decision, Heading, KeyFigure
from foldwise_core.findings import Finding, Fix
from foldwise_core.questions.action.format_money import describe_success
from foldwise_core.questions.promise.acting import FEWEST_HELD
from foldwise_core.questions.promise.changes import LinkChange
from foldwise_core.questions.promise.claims import Claim
from foldwise_core.questions.promise.format_claims import (
    claim_title,
    describe_claim,
    format_claimed,
    format_range,
)
from foldwise_core.questions.promise.recheck_analysis import RecheckAnalysis
from foldwise_core.questions.promise.remedies import RECALIBRATE, REMEDIES, best_remedy
from foldwise_core.scoring.format_scores import (
    format_interval,
    format_number,
    format_percent,
    format_rate,
    format_whole,
)
from foldwise_core.scoring.thresholds.amounts import Amounts
from foldwise_core.tasks import Task
from foldwise_core.wording import join_words, pluralise, quote, shorten

_KEY_FIGURES = ("hit_rate", "accuracy", "profit", "range_coverage", "oe_ratio")
_PARTS = {  # what no longer holds, where the headline score still does
    "profit": "the gain fell short",
    "hit_rate": "fewer of its picks were right",
    "accuracy": "it was right less often",
    "oe_ratio": "its probabilities are off",
    "calibration_slope": "its probabilities are off",
    "mean_error": "its predictions now lean one way",
    "range_coverage": "its ranges are too narrow",
}
USUAL_HOLD_BACK = 0.1


def did_it_hold(run: RecheckAnalysis) -> Answer:
    review, claim = run.review, run.review.headline
    shown = [*(c for c in review.claims[1:] if c.metric in _KEY_FIGURES[:2]), claim]
    shown += [c for c in review.claims[1:] if c.metric in _KEY_FIGURES[2:]]
    level, headline, text = _conclusion(run, shown)
    promised, came = (
        format_interval(review.score, *astuple(m)) for m in (claim.promised, claim.came)
    )
    judged = [c for c in shown if c.kept is not None]
    return Answer(
        question=Heading.PROMISE,
        level=level,
        headline=headline,
        text=text,
        numbers={"promised": claim.promised.value, "came": claim.came.value},
        figures=("rechecks", "promised_and_came" if judged else "what_changed"),
        findings=tuple(f for f in run.findings if f.code == "drift" and review.state == "waiting"),
        detail=f"{review.run.score_title}: promised {promised}"
        + (f", came {came}." if judged else "."),
        decision=Decision(
            f"{run.target}: did the promise come true?",
            tuple(
                KeyFigure(
                    claim_title(run, c),
                    format_claimed(run, c, c.came.value),
                    f"promised {format_claimed(run, c, c.promised.value)}",
                )
                for c in judged
            ),
        ),
    )


def _conclusion(run: RecheckAnalysis, shown: list[Claim]) -> tuple[AnswerLevel, str, str]:
    review, claim, many = run.review, run.review.headline, run.noun.many
    if review.state == "waiting":
        return "caution" if run.changes.mix_moved else "unknown", *_without_outcomes(run)
    if review.state == "unjudged":
        text = (
            f"{review.run.score_title} cannot be worked out from these {run.size}, whose outcomes "
            "are too few or all alike. Give every outcome, whichever it was."
        )
        return "caution", "These outcomes cannot judge the model", text
    broken = [c for c in review.claims if c.kept is False]
    told = [c for c in shown if c.metric != "oe_ratio"]
    told += [c for c in broken[:2] if c not in told and claim.kept]
    luck = "" if claim.kept else " That is more than luck."
    if review.state == "unsure":
        luck = f" By luck alone it could be {format_range(run, claim, claim.came)}."
    said = (
        describe_claim(run, c) + (luck if c is claim else "") for c in told if c.kept is not None
    )
    text = " ".join(said)
    if review.state == "acted":
        return "caution", "Short of the promise, but acting on the list may be why", text
    if review.state == "broken" and claim.kept:
        part = next(
            words for metric, words in _PARTS.items() if any(c.metric == metric for c in broken)
        )
        return "bad", f"The main score holds, but {part}", text
    if review.state == "broken":
        return "bad", "The model no longer holds", text
    if review.state == "unsure":
        return "caution", f"No clear fall, but too few {many} to be sure", text
    if doubts := [f for f in run.findings if f.doubts_score]:
        return "caution", "The score is as promised, but is in doubt", f"{text} {doubts[0].seen}"
    return "good", "The model still holds", text


def _without_outcomes(run: RecheckAnalysis) -> tuple[str, str]:
    review, changes, many = run.review, run.changes, run.noun.many
    claim, expected = review.headline, review.expected
    text = f"They are too unlike the tested {many} to say what score to expect."
    if not isnan(expected.value):
        text = (
            f"Going by its predictions, expect {review.run.score_title} of about "
            f"{format_claimed(run, claim, expected.value)}, against a promise of "
            f"{format_claimed(run, claim, claim.promised.value)}."
        )
    text += (
        f" This cannot see a change in what leads to {run.target}, so nothing is kept or broken "
        "until the outcomes are in."
    )
    if changes.mix_moved:
        return f"No outcomes yet, but the {many} have changed{_in_columns(changes.moved)}", text
    return f"No outcomes yet, and no clear change in the {many}", text


def _in_columns(names: Sequence[str]) -> str:
    return f" in {join_words((quote(name, 30) for name in names), 3)}" if names else ""


def what_changed(run: RecheckAnalysis) -> Iterator[Answer]:
    """The likeliest cause first."""
    review, changes, many = run.review, run.changes, run.noun.many
    if review.state != "broken":
        return
    answer = partial(Answer, Heading.WHY, "unknown", figures=("what_changed",))
    if not any(c.kept is False and c.metric != "profit" for c in review.claims):
        return  # the model did its part, and the answer on acting tells the rest
    if links := changes.links:
        where = _in_columns([link.column for link in links])
        yield answer(f"The link to {run.target} has changed{where}", _describe_link(run, links[0]))
    if changes.explained_by_mix:
        expected = format_claimed(run, review.headline, changes.explained_by_mix.value)
        text = f"Such {many} scored about {expected} in the test too, which accounts for the fall."
        yield answer(f"The mix of {many} has changed{_in_columns(changes.moved)}", text)
    elif not links and not review.headline.kept and not _rate_explains(run):
        text = f"The predictions follow {run.target} less closely, and no one column shows why."
        yield answer(f"The link to {run.target} has weakened", text)
    if rate := changes.rate:
        show: Callable[[float], str] = (
            format_rate if rate.label else lambda x: run.money(format_number(x))
        )
        what = f"rate of {run.quote_class(rate.label)}" if rate.label else f"average {run.target}"
        mix = (
            f" The mix of {many} would make it {show(rate.expected)}." if changes.mix_moved else ""
        )
        text = f"It is {show(rate.came)}, against {show(rate.before)} in the test.{mix}"
        yield answer(
            f"The {what} is {'higher' if rate.came > rate.expected else 'lower'} than expected",
            text,
        )
    if changes.mix_moved and not changes.explained_by_mix:
        yield answer(f"The mix of {many} has changed{_in_columns(changes.moved)}")


def _rate_explains(run: RecheckAnalysis) -> bool:
    """A change of rate moves every score but those of the ranking."""
    return bool(run.changes.rate) and run.review.score.metric not in ("roc_auc", "gini", "ks")


def _describe_link(run: RecheckAnalysis, link: LinkChange) -> str:
    if not link.group:
        return ""
    where = f"Where {shorten(link.column, 30)} is {shorten(link.group, 40)}"
    if run.study.task is Task.REGRESSION:
        said, came = (run.money(format_number(x)) for x in (link.said, link.came))
        return f"{where}, the model said {said} on average, and it was {came}."
    said, came = format_rate(link.said), format_rate(link.came)
    if link.of_losses:
        return f"{where}, {came} of its answers were wrong, against {said} in the test."
    name = run.quote_class(run.review.positive)
    return f"{where}, the model expected {said} to be {name}, and {came} were."


def what_to_do(run: RecheckAnalysis) -> Iterator[Answer]:
    review = run.review
    if not run.remedies or not any(c.kept is False and c.metric != "profit" for c in review.claims):
        return
    saved, *others = run.remedies
    best = best_remedy(others, review.score)
    show = partial(format_claimed, run, review.headline)
    gains = [
        f"{REMEDIES[each.key].replace('Train', 'training')}, {show(each.score)}"
        for each in others
        if each.key != RECALIBRATE
    ]
    text = ""
    if gains:
        text = (
            f"On later {run.noun.many} that were held out, {review.run.score_title} is "
            f"{show(saved.score)} as it stands; after {'; after '.join(gains)}. "
        )
    for each in others:
        if each.key == RECALIBRATE:
            cut = format_percent(1 - each.brier / saved.brier) if each.gains_brier else ""
            gain = f"cuts the error of the probabilities by {cut}" if cut else "gains nothing clear"
            text += f"Recalibrating {gain}{', and leaves the ranking as it is' if cut else ''}."
    headline = REMEDIES[best.key] if best else "No remedy that was tried would clearly have helped"
    if (
        review.run.results.recipe.given
        and not review.headline.kept
        and not (best and best.gains_score)
    ):
        headline = "Ask whoever makes the predictions to train again"
    yield Answer(Heading.ACTION, "unknown", headline, text.strip(), figures=("remedies",))


def what_acting_did(run: RecheckAnalysis) -> Iterator[Answer]:
    review, many = run.review, run.noun.many
    effect, amounts = review.effect, Amounts.of(review.run.scoring)
    if effect is None:
        if count := int((review.acted & review.known).sum()):
            yield from _without_a_trial(run, count)
        return
    name, prevented = run.quote_class(review.positive), effect.prevented
    text = (
        f"{run.target} was {name} for {format_rate(effect.acted.value)} of the "
        f"{run.noun.count(effect.acted_rows)} acted on, and {format_rate(effect.held.value)} of "
        f"the {format_whole(effect.held_rows)} kept off the list at random. The model is judged on "
        f"the {many} that were left alone."
    )
    answer = Answer(Heading.ACTION, "unknown", f"Acting made {name} commoner", text)
    if effect.added:
        yield answer
        return
    if not prevented.low > 0:
        most = f" It prevents at most {format_percent(prevented.high)} of cases."
        yield replace(
            answer, level="caution", headline="Acting made no clear difference", text=text + most
        )
    else:
        ends = f"{format_percent(prevented.low)} to {format_percent(prevented.high)}"
        guess = f" You had assumed {format_rate(amounts.success_rate)}." if amounts.priced else ""
        headline = f"Acting works {format_percent(prevented.value)} of the time ({ends})"
        yield replace(
            answer, headline=headline, text=text + guess, numbers={"works": prevented.value}
        )
    rate, now = round(max(prevented.value, 0), 2), run.promised_by.scoring.success_rate
    telling = prevented.low > 0 or prevented.high < now
    if amounts.priced and telling and not isnan(rate) and rate != now:
        yield Answer(
            question=Heading.ACTION,
            level="unknown",
            headline=f"Plan with the measured {format_percent(rate)} from now on",
            text=f"The plan assumes that {describe_success(replace(amounts, success_rate=now))}.",
            choices=(Fix(f"Use {format_percent(rate)}", judging={"success_rate": rate}),),
            in_brief=False,
        )


def _without_a_trial(run: RecheckAnalysis, count: int) -> Iterator[Answer]:
    review = run.review
    text = f"If you acted on them, that may have changed {run.target}, and so these figures."
    if review.state == "acted" and (review.known & ~review.acted).any():
        text += " The others show no clear fall."
    if review.held.any():
        text += (
            f" It takes the outcomes of {FEWEST_HELD} that were kept off the list to measure that."
        )
    yield Answer(
        Heading.ACTION, "unknown", f"The list picked {count:,} of these {run.noun.many}", text
    )
    if not run.promised_by.scoring.hold_back:
        yield Answer(
            question=Heading.ACTION,
            level="unknown",
            headline="Keep a random few off the next list",
            text="The next recheck can then measure how often acting works.",
            choices=(Fix("Keep 1 in 10 off", judging={"hold_back": USUAL_HOLD_BACK}),),
            in_brief=False,
        )


def rest_of_promise(run: RecheckAnalysis) -> Iterator[Answer]:
    """Calibration, where the first answer has not told of it."""
    claims = [
        c for c in run.review.claims if c.metric in ("oe_ratio", "calibration_slope", "mean_error")
    ]
    off = any(claim.kept is False for claim in claims)
    if claims and claims[0].kept is not None and not (off and run.review.headline.kept):
        what = "The probabilities" if run.study.task.has_classes else "The averages"
        yield Answer(
            question=Heading.TRUST,
            level="caution" if off else "unknown",
            headline=f"{what} are off too" if off else f"{what} show no clear change",
            text=" ".join(
                filter(None, (describe_claim(run, c) for c in claims if c.kept is not None))
            ),
            figures=("promised_and_came",),
        )


def things_to_check(run: RecheckAnalysis) -> Iterator[Answer]:
    if warnings := [finding for finding in run.findings if finding.level != "note"]:
        yield Answer(
            question=Heading.TRUST,
            level="caution",
            headline=f"{pluralise(len(warnings), 'thing')} to check",
            text=warnings[0].seen,
            figures=("recheck_findings",),
            in_brief=False,  # it lists the warnings itself
        )


def review_findings(run: RecheckAnalysis) -> Iterator[Finding]:
    review, many = run.review, run.noun.many
    if waiting := int((~review.answered).sum()) if review.known.any() else 0:
        unlike = (
            f" Those that have one are unlike the rest, so the promise is that of tested {many} "
            "like them."
        )
        yield Finding(
            code="missing_target",
            level="warning" if review.selective else "note",
            seen=f"There is no outcome to judge for {run.noun.count(waiting)}."
            + (unlike if review.selective else ""),
        )
    if review.sampled:
        yield Finding(
            code="balanced_classes",
            level="warning",
            seen="The classes are mixed as in the project's sample, so they were weighted to its "
            f"real share of {format_rate(review.run.scoring.prevalence or 0)}.",
            why="A sampled file cannot show whether that share still holds.",
            advice="To check it, recheck on rows that were not picked by their class.",
        )
