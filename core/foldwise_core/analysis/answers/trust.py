"""Can it be trusted? How many findings need a look, and the first of them."""

from __future__ import annotations

from collections.abc import Iterator

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.analysis.answers.phrases import plain_finding
from foldwise_core.answer import Answer, Question
from foldwise_core.wording import pluralise

_MOST_WORDS = 30


def can_it_be_trusted(run: Analysis) -> Iterator[Answer]:
    serious = [finding for finding in run.findings if finding.level == "serious"]
    warnings = [finding for finding in run.findings if finding.level == "warning"]
    numbers = {"serious": float(len(serious)), "warnings": float(len(warnings))}
    if serious:  # the first answer says what was seen
        headline = f"{pluralise(len(serious), 'serious problem')} to deal with"
        yield Answer(Question.TRUST, "bad", headline, serious[0].advice or serious[0].why, numbers)
    elif run.running:
        yield Answer(
            Question.TRUST,
            "unknown",
            "Still testing",
            "The results are checked when the run ends.",
            numbers,
        )
    elif run.results.state == "stopped":
        text = "The scores rest on the part that finished. Run again for the whole test."
        yield Answer(Question.TRUST, "caution", "The run was stopped", text, numbers)
    elif warnings:
        headline = f"{pluralise(len(warnings), 'thing')} to check"
        # A decline changes what the score itself means, so it goes before the others.
        first = next((each for each in warnings if each.code == "score_decline"), warnings[0])
        yield Answer(
            Question.TRUST, "caution", headline, plain_finding(first, _MOST_WORDS), numbers
        )
    else:
        yield Answer(Question.TRUST, "good", "The checks raised no warning", _limits(run), numbers)


def _limits(run: Analysis) -> str:
    """What no check of the file can show."""
    if run.results.recipe.given:
        return "They cannot tell whether the model had already seen these rows."
    if not run.study.task.has_folds:
        return "They cannot tell whether the groups are useful to you."
    return (
        "It was scored on rows that it did not learn from. The score holds for rows like these, "
        "if every input is known in time."
    )
