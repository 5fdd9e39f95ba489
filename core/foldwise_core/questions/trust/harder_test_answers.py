"""What the harder tests say: the lower score where one failed, and that the others held."""

from __future__ import annotations

from collections.abc import Iterator

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.answer import Answer, Heading
from foldwise_core.questions.trust.harder_tests import (
    describe_condition,
    describe_failure,
    describe_plainly,
    harder_tests,
    is_serious,
    plain_scores,
    reported_failures,
)
from foldwise_core.tasks import Task


def lower_score(run: Analysis) -> Answer | None:
    """The first answer, if the chosen model failed a harder test and nothing worse was found."""
    if run.running or run.chosen is None:
        return None
    failed = [test for test in reported_failures(run, run.chosen) if test.model == run.chosen]
    test = max(failed, key=lambda test: (is_serious(test), test.fall), default=None)
    if test is None or (not is_serious(test) and any(f.level == "serious" for f in run.findings)):
        return None
    harder, _ = plain_scores(run, test)
    start = "Off by" if run.study.task is Task.REGRESSION else "Falls to"
    return Answer(
        question=Heading.QUALITY,
        level="bad" if is_serious(test) else "caution",
        headline=f"{start} {harder} in a harder test",
        text=describe_failure(run, test),
        numbers={"harder": test.card.value(run.score), "usual": run.value(test.model)},
        figures=("harder_tests",),
    )


def tests_that_held(run: Analysis) -> Iterator[Answer]:
    """A test that failed is a finding, so only a clean sheet is an answer of its own."""
    tests = harder_tests(run, run.model)
    if tests and not any(test.failed for test in tests):
        test = max(tests, key=lambda test: test.fall)
        yield Answer(
            question=Heading.TRUST,
            level="good",
            headline="No large, clear fall in a harder test",
            text=f"{describe_condition(test.sign)}, {run.title(test.model)} "
            f"{describe_plainly(run, test, 'against')}.",
            numbers={"harder": test.card.value(run.score), "usual": run.value(test.model)},
            figures=("harder_tests",),
            in_brief=False,
        )
