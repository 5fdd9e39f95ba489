"""Judge the harder tests of a run: does the score fall once a suspicion is acted on?"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import isnan

import numpy as np

from foldwise_core.analysis.leaderboard import Leaderboard
from foldwise_core.analysis.scored_run import ScoredRun
from foldwise_core.design.signs import Sign
from foldwise_core.findings import Finding, Level
from foldwise_core.questions.trust.stored_signs import read_retest, read_signs
from foldwise_core.results import Predictions
from foldwise_core.scoring.format_scores import format_number, format_percent, format_score
from foldwise_core.scoring.metrics.catalogue import METRICS, MetricKey
from foldwise_core.scoring.scorecard import Scorecard
from foldwise_core.tasks import Task
from foldwise_core.wording import join_words, quote

# Falls are measured in skill, which is 0 for guessing and 1 for no mistakes.
_LARGE_FALL = 0.1
_SMALL_FALL = 0.04  # counts only where it adds half to what the model gets wrong
_LEAK_SHARE = 1 / 3  # of the lead over guessing
_SORTED_SHARE = 1 / 2
_ONE_SIDED_Z = 1.645

_WHY = {
    "near_copies": "A model that has learnt one of them is tested on another, so it scores by "
    "memory.",
    "duplicates": "A model that has seen one copy is tested on another, so it scores by memory.",
    "row_order": "That is typical of rows in time order, or of several rows for each subject. "
    "Shuffled folds let a model learn from each test row's neighbours.",
    "possible_leak": "That is typical of something recorded after the outcome, but a strong and "
    "honest input looks the same.",
}
_ADVICE = {
    "near_copies": "Unless new rows will be as close to these, go by the lower score.",
    "duplicates": "Keep one copy of each, unless they really are separate cases.",
    "row_order": "For later rows, or new subjects or places, go by the lower score.",
    "possible_leak": "If you would have it at the moment of predicting, the higher score holds. "
    "If not, leave it out.",
}


@dataclass(frozen=True, eq=False)
class HarderTest:
    """One model, tested again because of one sign."""

    sign: Sign
    model: str
    card: Scorecard
    fall: float  # in skill
    failed: bool


def harder_test(run: ScoredRun, model: str, sign: Sign) -> HarderTest | None:
    """None if the model did not take the test, or if either score is undefined."""

    def judge() -> HarderTest | None:
        predictions = read_retest(run.results, model, sign)
        if predictions is None:
            return None
        card = judged = run.card_for(predictions, model)
        if sign.sorted_by_input:  # within one stretch, that input hardly varies
            judged = Scorecard(replace(predictions, fold=0 * predictions.fold, scheme="single"))
        (usual, usual_error), (harder, error) = _skill(run, run.card(model)), _skill(run, judged)
        if isnan(usual + harder):
            return None
        fall = usual - max(harder, 0)
        if sign.code == "possible_leak":
            lead, left = (_youden_index(p) for p in (run.tested[model], predictions))
            large = fall >= _LARGE_FALL and max(fall / usual, 1 - left / lead) > _LEAK_SHARE
        elif sign.sorted_by_input:
            large = fall > max(_SORTED_SHARE * usual, _LARGE_FALL)
        else:
            large = fall >= _LARGE_FALL or fall >= max(_SMALL_FALL, (1 - usual) / 2)
        clear = usual - harder > _ONE_SIDED_Z * np.hypot(usual_error, error)
        if sign.code == "duplicates":  # copies count as harmful until they are shown not to be
            large = clear = usual - harder >= _SMALL_FALL
        plain = _plain_score(run)
        drop = run.card(model).value(plain) - card.value(plain)
        shows = drop > 0 if METRICS[plain.metric].higher_is_better else drop < 0
        return HarderTest(sign, model, card, fall, failed=bool(large and clear and shows))

    return run.cached(("harder test", model, sign), judge)


def _skill(run: ScoredRun, card: Scorecard) -> tuple[float, float]:
    """R², or twice the ROC AUC less one, and its standard error. No threshold moves either."""
    score, chance = MetricKey("roc_auc", "macro"), 0.5
    if run.study.task is Task.REGRESSION:
        score, chance = MetricKey("r2"), 0.0
    elif run.two_classes:
        score = MetricKey("roc_auc", label=run.scoring.positive)
    if isnan(card.value(score)):
        return np.nan, np.nan
    return (card.value(score) - chance) / (1 - chance), float(
        np.nanstd(card.resampled(score)) / (1 - chance)
    )


def _youden_index(predictions: Predictions) -> float:
    """The lead over guessing in balanced accuracy, at each class's best threshold.

    Near its ceiling, ROC AUC hides how much one column adds.
    """
    assert predictions.scores is not None and predictions.actual is not None
    leads = []
    for label in np.unique(predictions.actual):
        score, own = predictions.scores[:, label], predictions.actual == label
        inside, outside = np.sort(score[own]), np.sort(score[~own])
        false_alarms = 1 - np.searchsorted(outside, inside) / max(len(outside), 1)
        leads.append((1 - np.searchsorted(inside, inside) / len(inside) - false_alarms).max())
    return float(np.mean(leads))


def harder_tests(run: ScoredRun, chosen: str) -> list[HarderTest]:
    """For each sign, the chosen model's test, or else that of the best model that took it."""
    models = [chosen, *(name for name in run.ranked if name != chosen)]
    each = (
        next(filter(None, (harder_test(run, model, sign) for model in models)), None)
        for sign in read_signs(run.results)
    )
    return list(filter(None, each))


def reported_failures(run: ScoredRun, chosen: str) -> list[HarderTest]:
    """Copies, or subjects in runs, fail several tests. The rest are tried again after one fix."""
    failed = [test for test in harder_tests(run, chosen) if test.failed]
    alike = [test for test in failed if test.sign.code != "possible_leak"]
    alike.sort(key=lambda test: (test.sign.code == "duplicates", test.fall))
    return [test for test in failed if test not in alike[:-1]]


def is_serious(test: HarderTest) -> bool:
    """Only the user knows if a column comes too late, or if a sorted input will leave its range."""
    if test.sign.code == "possible_leak" or test.sign.sorted_by_input:
        return False
    return test.fall >= _LARGE_FALL or test.sign.code == "duplicates"


def describe_condition(sign: Sign) -> str:
    """How the harder test differs, as it opens a sentence."""
    if sign.code == "possible_leak":
        return f"Without {join_words((quote(name, 30, sign.columns) for name in sign.columns), 2)}"
    if sign.code == "row_order" and sign.columns:
        return "On later rows"
    return {
        "near_copies": "With no near copies to learn from",
        "duplicates": "With one copy of each row",
        "row_order": "On unseen stretches of the file",
    }[sign.code]


def _plain_score(run: ScoredRun) -> MetricKey:
    """A score that can be put in everyday words."""
    if run.study.task is Task.REGRESSION:
        return MetricKey("mae")
    if run.two_classes:
        return MetricKey("roc_auc", label=run.scoring.positive)
    if run.study.task is Task.MULTILABEL:
        return MetricKey("roc_auc", "macro")
    return MetricKey("balanced_accuracy")


def plain_scores(run: ScoredRun, test: HarderTest) -> tuple[str, str]:
    """The harder and the usual score, as a share or in the target's units."""
    score = _plain_score(run)
    show = format_number if score.metric == "mae" else format_percent
    return show(test.card.value(score)), show(run.card(test.model).value(score))


def describe_plainly(run: ScoredRun, test: HarderTest, contrast: str) -> str:
    """Both scores in everyday words, the harder first: 'is off by 12 on average, not 3'."""
    score, (harder, usual) = _plain_score(run), plain_scores(run, test)
    if score.metric == "mae":
        return f"is off by {harder} on average, {contrast} {usual}"
    if score.metric == "balanced_accuracy":
        return f"finds {harder} of each class on average, {contrast} {usual}"
    rows = f"{run.quote_class(score.label, 20)} rows" if score.label else "a label's rows"
    return f"ranks {rows} above others {harder} of the time, {contrast} {usual}; guessing gets 50%"


def describe_failure(run: ScoredRun, test: HarderTest) -> str:
    does = describe_plainly(run, test, "not")
    return f"{describe_condition(test.sign)}, {run.title(test.model)} {does}. {test.sign.seen}"


def describe_scores(run: ScoredRun, test: HarderTest) -> str:
    """Both values of the headline score."""
    harder = format_score(run.score, test.card.value(run.score))
    usual = format_score(run.score, run.value(test.model))
    return f"{run.score_title} is {harder} in the harder test and {usual} in the usual one."


def harder_test_findings(run: Leaderboard) -> Iterator[Finding]:
    """A finding for each test that failed, or that should have been run and was not."""
    chosen = run.model
    tests = {test.sign: test for test in harder_tests(run, chosen)}
    for sign in read_signs(run.results):
        if sign not in tests:
            if sign.code != "duplicates":
                seen = f"{sign.seen} The harder test that measures this has no result."
                yield _finding(sign, "warning", seen, "The score may be too good.")
        elif (test := tests[sign]) in reported_failures(run, chosen):
            level: Level = "serious" if is_serious(test) else "warning"
            yield _finding(sign, level, describe_failure(run, test), describe_scores(run, test))
        elif not test.failed:
            yield from _others_fall(run, test)


def _others_fall(run: ScoredRun, held: HarderTest) -> Iterator[Finding]:
    """The chosen model holds up, but the leaderboard flatters another."""
    others = (harder_test(run, model, held.sign) for model in run.ranked)
    if test := next((other for other in others if other and other.failed), None):
        seen = describe_failure(run, test)
        holds = f"The score of {run.title(held.model)} does not clearly fall."
        yield _finding(held.sign, "warning", seen, f"{describe_scores(run, test)} {holds}")


def _finding(sign: Sign, level: Level, seen: str, scores: str) -> Finding:
    return Finding(
        code=sign.code,
        level=level,
        seen=seen,
        why=" ".join(filter(None, (sign.detail, _WHY[sign.code], scores))),
        advice=_ADVICE[sign.code],
        column=next(iter(sign.columns), ""),
        fix=sign.fix,
    )


def without_measured(
    run: ScoredRun, chosen: str | None, checked: Sequence[Finding]
) -> list[Finding]:
    """The checks of the data, with the serious finding of copies settled by its harder test."""
    tests = [] if chosen is None else harder_tests(run, chosen)
    test = next((test for test in tests if test.sign.code == "duplicates"), None)
    if test is None:
        return list(checked)
    found = [f for f in checked if (f.code, f.seen) != ("duplicates", test.sign.detail)]
    if any(t and t.failed for t in (harder_test(run, m, test.sign) for m in run.candidates)):
        return found
    harmless = Finding(
        code="duplicates",
        level="warning",
        seen=test.sign.detail,
        why=f"Without them the score does not clearly fall: {describe_scores(run, test)} But each "
        "counts as fresh evidence, so the intervals are too narrow.",
        advice=_ADVICE["duplicates"],
        fix=test.sign.fix,
    )
    return [*found, harmless]
