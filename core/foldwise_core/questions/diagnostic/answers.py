"""Where to cut a marker, and how good a test that makes."""

from __future__ import annotations

from collections.abc import Iterator

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.answer import Answer, AnswerLevel, Decision, Heading, KeyFigure
from foldwise_core.questions.diagnostic.cut_off import (
    CutOff,
    cut_off_of,
    describe_cut_off,
    has_cut_off,
    is_marker,
)
from foldwise_core.questions.diagnostic.figures import cut_off_ends, format_ends
from foldwise_core.questions.quality.standing import SOLID_LEAD
from foldwise_core.scoring.format_scores import (
    format_rate,
    format_whole,
)
from foldwise_core.scoring.thresholds.amounts import Amounts

_FIGURES = ("cut_off", "threshold")


def _strength(cut: CutOff) -> tuple[AnswerLevel, str]:
    """By Youden's index on new rows, once either result clearly changes the odds."""
    found, cleared = cut.measure("recall"), cut.measure("specificity")
    if not (
        cut.measure("lr_positive").low > 1
        or cut.measure("lr_negative").high < 1
        or found.low + cleared.low > 1
    ):
        return "bad", " At this cut-off it is not clearly better than guessing."
    if found.expected + cleared.expected - 1 < SOLID_LEAD:
        return "caution", " At this cut-off it is a weak test."
    return "good", ""


def how_good_a_test(run: Analysis) -> Iterator[Answer]:
    model, scoring, noun = run.model, run.scoring, run.noun
    asked = has_cut_off(run) and (scoring.rule != "fixed" or is_marker(run, model))
    if not asked or (cut := cut_off_of(run, model)) is None:
        return
    c, name = cut.counts, run.quote_class(scoring.positive, 24)
    marker = run.title(model) if run.results.recipe.given else "a score"
    if not c.tp + c.fp:
        text = f"It flags no {noun}. Choose another threshold, or another rule for it."
        yield Answer(Heading.ACTION, "bad", "This cut-off finds nothing", text, figures=_FIGURES)
        return
    ppv = "precision_in_population" if scoring.prevalence else "precision"
    where = f" at the real share of {format_rate(scoring.prevalence)}" if scoring.prevalence else ""
    found, cleared, right = map(cut.measure, ("recall", "specificity", ppv))
    text = (
        f"That finds {format_whole(c.tp)} of the {format_whole(c.tp + c.fn)} {name} {noun.many} "
        f"(sensitivity {format_rate(found.value)}) and clears {format_whole(c.tn)} of the "
        f"{format_whole(c.tn + c.fp)} others (specificity {format_rate(cleared.value)}). "
        f"{format_rate(right.value).capitalize()} of its flags are right{where} (PPV)."
    )
    if cut.picked:
        text += (
            f" On new {noun.many}, expect it to find {format_rate(found.expected)} and clear "
            f"{format_rate(cleared.expected)}."
        )
    level, doubt = _strength(cut)
    reach, ends = describe_cut_off(run, model), cut_off_ends(run, model, cut)
    figures = (
        KeyFigure("Cut-off", reach, ends and f"could be {ends}"),
        KeyFigure("Sensitivity", format_rate(found.value), format_ends("recall", found)),
        KeyFigure("Specificity", format_rate(cleared.value), format_ends("specificity", cleared)),
        KeyFigure("PPV", format_rate(right.value), format_ends(ppv, right)),
    )
    title = f"How good a test for {name} is {run.title(model)}?"
    # A list, or a profit, is the decision that opens the brief.
    leads = level != "bad" and not (run.new_rows or Amounts.of(scoring).priced)
    yield Answer(
        question=Heading.ACTION,
        level=level,
        headline=f"Do not rely on flagging {marker} of {reach}"
        if level == "bad"
        else f"Flag {noun.many} with {marker} of {reach}",
        text=text + doubt,
        numbers={"threshold": cut.level, "sensitivity": found.value, "specificity": cleared.value},
        figures=_FIGURES,
        decision=Decision(title, figures) if leads else None,
    )
