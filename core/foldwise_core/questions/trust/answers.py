"""Can it be trusted? How many findings need a look, and the first of them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.answer import Answer, Heading
from foldwise_core.questions.trust.overfitting import (
    overfitting_gap,
    rules_out_overfitting,
    training_gap,
)
from foldwise_core.scoring.format_scores import format_score
from foldwise_core.tasks import Task
from foldwise_core.wording import join_words, pluralise, quote


def can_it_be_trusted(run: Analysis) -> Answer:
    serious = run.serious
    warnings = [finding for finding in run.findings if finding.level == "warning"]
    answer = Answer(
        question=Heading.TRUST,
        level="good",
        headline="The checks raised no warning",
        text=_limits(run),
        numbers={"serious": float(len(serious)), "warnings": float(len(warnings))},
        detail=" ".join(filter(None, _details(run))),
    )
    asking = next((finding for finding in run.findings if finding.question), None)
    if asking and not run.running and (not serious or serious[0] is asking):
        return replace(
            answer,
            level="bad" if serious else "caution",
            headline=asking.question,
            text=asking.advice
            if serious
            else f"{asking.seen} {asking.advice}",  # else the first has it
            findings=(asking,),
            choices=asking.choices,
        )
    if serious:  # the first answer says what was seen
        headline = f"{pluralise(len(serious), 'serious problem')} to deal with"
        text = serious[0].advice or serious[0].why
        return replace(answer, level="bad", headline=headline, text=text)
    if run.running:
        text = "The results are checked when the run ends."
        return replace(answer, level="unknown", headline="Still testing", text=text)
    if run.results.state == "stopped":
        text = "The scores rest on the part that finished. Run again for the whole test."
        return replace(answer, level="caution", headline="The run was stopped", text=text)
    if not warnings:
        return answer
    # A decline changes what the score itself means, so it goes before the others.
    first = run.found("score_decline") or warnings[0]
    headline = f"{pluralise(len(warnings), 'thing')} to check"
    return replace(answer, level="caution", headline=headline, text=first.seen, findings=(first,))


def _details(run: Analysis) -> Iterator[str]:
    for place, finding in enumerate(run.serious):
        yield from (finding.seen if place else "", finding.evidence)
    if run.finished:
        if gaps := dict.fromkeys(f.column for f in run.findings if f.code == "group_gap"):
            yield f"Its errors differ by {join_words((quote(name, 30) for name in gaps), 3)}."
        yield _overfitting(run, run.model)


def _overfitting(run: Analysis, model: str) -> str:
    if found := training_gap(run, model):
        score, seen, _ = found
        does = "overfits" if overfitting_gap(run, model) else "may overfit"
        name = "" if score == run.score else f"{run.title_of(score)} "
        return f"It {does} ({name}{format_score(score, seen, 2)} on its training {run.noun.many})."
    return "It shows no clear overfitting." if rules_out_overfitting(run, model) else ""


def _limits(run: Analysis) -> str:
    """What no check of the file can show."""
    if run.results.recipe.given:
        return f"They cannot tell whether the model had already seen these {run.noun.many}."
    if run.study.task is Task.CLUSTERING:
        return "They cannot tell whether the groups are useful to you."
    return (
        f"It was scored on {run.noun.many} that it did not learn from. The score holds for others "
        "like them, if every input is known in time."
    )
