"""The three questions that only the user can answer. One that is not answered is not shown."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.answer import Answer, AnswerLevel, Heading
from foldwise_core.scoring.format_scores import format_rate
from foldwise_core.wording import join_words, quote

KNOWN = "Would you have these columns when predicting?"
BALANCED = "Were rows sampled or added to balance the classes?"
PICKED = "Were the inputs picked by looking at all the rows?"


def _answer(level: AnswerLevel, headline: str, text: str, assumption: str = "") -> Answer:
    return Answer(
        question=Heading.TRUST,
        level=level,
        headline=headline,
        text=text,
        assumptions=(assumption,) if assumption else (),
        in_brief=False,
    )


def _named(columns: Sequence[str]) -> str:
    return join_words(quote(name, 40, among=columns) for name in columns)


def known_in_time(run: Analysis) -> Iterator[Answer]:
    scoring, inputs = run.scoring, run.study.inputs
    known, late = (
        [name for name in said if name in inputs]
        for said in (scoring.known_inputs, scoring.late_inputs)
    )
    groups = (("No for", late), ("Yes for", known))
    text = " ".join([KNOWN, *(f"{start} {_named(names)}." for start, names in groups if names)])
    said = f"You would have {_named(known)} when predicting." if known else ""
    if late:
        yield _answer("bad", "An input comes too late", text, said)
    elif known:
        yield _answer("good", "You say that these inputs are known in time", text, said)


def class_balance(run: Analysis) -> Iterator[Answer]:
    how, real = run.scoring.balancing, real_share(run)
    if how == "added":
        text = f"{BALANCED} Yes: rows were copied or made up. {real}"
        yield _answer("bad", "Rows were added", text.strip(), real)
    elif how == "no":
        said = "The mix of classes in the data is the real one."
        yield _answer("good", "You say that the mix of classes is real", f"{BALANCED} No.", said)
    elif real:
        text = f"{BALANCED} {'Yes: they were sampled by class. ' if how else ''}{real}"
        yield _answer("caution", "You gave the real share of the class", text, real)
    elif how == "sampled":
        text = f"{BALANCED} Yes: they were sampled by class. The real share is not given."
        yield _answer("caution", "The real share is not given", text)


def real_share(run: Analysis) -> str:
    """The user's assumption as a sentence, or nothing."""
    share, positive = run.scoring.prevalence, str(run.scoring.positive)
    if share is None:
        return ""
    name = run.quote_class(positive)
    return f"In the real world, {format_rate(share)} of {run.noun.many} are {name}."


def picked_inputs(run: Analysis) -> Iterator[Answer]:
    if run.scoring.inputs_picked:
        yield _answer("bad", "The inputs were picked on these rows", f"{PICKED} Yes.")
    elif run.scoring.inputs_picked is not None:
        said = "The inputs were not picked by looking at the rows that test the model."
        yield _answer("good", "You say that the inputs were picked fairly", f"{PICKED} No.", said)
