"""What is the true rate? Its answer, its chart and rate.csv."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import astuple, replace

import numpy as np
import pandas as pd

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.analysis.question import FigureSpec, Question, TableSpec
from foldwise_core.answer import Answer, Decision, Heading, KeyFigure
from foldwise_core.figure import NEUTRAL, Axis, Figure, Series, View
from foldwise_core.findings import Finding
from foldwise_core.questions.rate.true_rate import TrueRate, true_rate
from foldwise_core.questions.sample_size.precision import Precision
from foldwise_core.scoring.format_scores import format_number, format_rate
from foldwise_core.scoring.sample_size import round_up
from foldwise_core.tasks import CLASSES, NUMBERS, Task
from foldwise_core.wording import Noun, quote

_TASKS = (*CLASSES, *NUMBERS)
_LEAST_UNCHECKED = 0.5  # of the rows, for the true rate to be what the user came for
_CHECK = Noun("check", "checks")


def leading_rate(run: Analysis) -> TrueRate | None:
    """Outcomes that are merely not in yet raise no such question."""
    rate = true_rate(run, run.chosen) if run.study.task in _TASKS and run.finished else None
    if rate is None or rate.bias == "dates" or rate.checks > (1 - _LEAST_UNCHECKED) * rate.cases:
        return None
    return rate


def _is_rate(run: Analysis) -> bool:
    return run.study.task is Task.CLASSIFICATION


def _subject(run: Analysis) -> str:
    if _is_rate(run):
        return f"share of {run.quote_class(run.scoring.positive)}"
    return f"mean of {quote(run.target)}"


def rate_precision(run: Analysis) -> list[Precision]:
    if (rate := leading_rate(run)) is None or (found := rate.corrected) is None:
        return []
    margin = (found.high - found.low) / 2
    rarer = None
    if _is_rate(run) and found.value < 0.5:
        rarer = run.quote_class(run.scoring.positive), found.value
    elif _is_rate(run) and len(others := set(run.study.classes) - {run.scoring.positive}) == 1:
        rarer = run.quote_class(others.pop()), 1 - found.value
    return [
        Precision(
            what=f"the true {_subject(run)}",
            margin=margin,
            cases=rate.checks,
            noun=_CHECK,
            is_share=_is_rate(run),
            rarer=rarer,
            floor=min(found.floor, margin),
            most=rate.cases,
            told=True,
        )
    ]


def _answer(run: Analysis) -> Answer | None:
    if (rate := leading_rate(run)) is None or run.serious:
        return None
    show = format_rate if _is_rate(run) else format_number
    judge, says = run.title(str(run.chosen)), show(rate.predicted[0])
    if (found := rate.corrected) is None:
        return Answer(
            question=Heading.RATE,
            level="caution",
            headline=f"The {run.noun.many} with an outcome are no random sample",
            text=f"{judge} says {show(rate.predicted_on_checked)} of those, and {says} of all. So "
            f"they cannot give the true {_subject(run)}. Check some that are picked at random.",
            figures=("true_rate",),
        )
    likely = f"{show(found.low)} to {show(found.high)}"
    # The lean is named only where the checked rows and the corrected figure both show it.
    high = rate.lean[1] > 0 and rate.predicted[0] > found.value
    low = rate.lean[2] < 0 and rate.predicted[0] < found.value
    lean = "too high" if high else "too low" if low else "not clearly off"
    (precision,) = rate_precision(run)
    needed = precision.needed(precision.margin / 2)
    others = "" if run.study.design.subjects is None else ", which allows for new subjects"
    more = f"Even checking them all would not halve the range{others}."
    if needed is not None:
        more = (
            f"About {_CHECK.count(round_up(needed - rate.checks), 'more')} would halve the range."
        )
    assumed = f"It assumes that the {rate.checks:,.0f} checked were picked at random."
    if rate.in_a_block:
        assumed = (
            f"The {rate.checks:,.0f} checked lie together, so the file's order must be random."
        )
    key_figures = (
        KeyFigure(f"True {_subject(run)}", show(found.value), f"likely {likely}"),
        KeyFigure(f"{judge} says", says, lean),
        KeyFigure("Checked", f"{rate.checks:,.0f}", f"of {run.noun.count(rate.cases)}"),
    )
    deciding = run.scoring.action_cost is not None  # then the brief is about that
    return Answer(
        question=Heading.RATE,
        level="caution" if rate.in_a_block or high or low else "unknown",
        headline=f"The true {_subject(run)} is about {show(found.value)}",
        text=f"It is likely {likely}. {judge} says {says} on all {run.noun.count(rate.cases)}, "
        f"which is {lean}. {more}",
        numbers={"corrected": found.value, "predicted": rate.predicted[0]}
        | ({} if needed is None else {"checks_to_halve": needed}),
        figures=("true_rate",),
        assumptions=(assumed,),
        detail=f"The checked {run.noun.many} alone give {show(rate.checked[0])} "
        f"({show(rate.checked[1])} to {show(rate.checked[2])}); the correction is PPI++.",
        decision=None if deciding else Decision(f"What is the true {_subject(run)}?", key_figures),
    )


def _reworded(run: Analysis, finding: Finding) -> Finding:
    """Rows with no outcome are no fault in a file that was only meant to be checked in part."""
    rate = leading_rate(run) if finding.code == "missing_target" else None
    if rate is None or rate.corrected is None:
        return finding
    seen = (
        f"Only {rate.checks:,.0f} of the {run.noun.count(rate.cases)} have an outcome. The scores "
        f"rest on those, and the true {_subject(run)} on all."
    )
    return replace(finding, level="note", seen=seen, why="", advice="")


def _methods(rate: TrueRate) -> dict[str, tuple[float, ...]]:
    corrected = astuple(rate.corrected)[:3] if rate.corrected else (np.nan,) * 3
    return {"checked": rate.checked, "predicted": rate.predicted, "corrected": corrected}


def _table(run: Analysis) -> pd.DataFrame | None:
    rows = [
        (model, method, *found)
        for model in run.candidates
        if (rate := true_rate(run, model))
        for method, found in _methods(rate).items()
    ]
    return pd.DataFrame(rows, columns=["model", "method", "value", "low", "high"]) if rows else None


def _figure(run: Analysis, view: View) -> Figure:
    rate = leading_rate(run)
    assert rate is not None
    names = {
        "corrected": "Corrected",
        "checked": f"The {rate.checks:,.0f} checked alone",
        "predicted": f"{run.title(str(run.chosen))} alone",
    }
    found, title = _methods(rate), _subject(run)[0].upper() + _subject(run)[1:]
    rows = [(method, name, *found[method]) for method, name in names.items()]
    for model in (model for model in run.ranked if model != run.chosen):
        if other := true_rate(run, model):
            rows.append(("predicted", f"{run.title(model)} alone", *other.predicted))
    table = pd.DataFrame(rows, columns=["method", "estimate", "value", "low", "high"])
    return Figure(
        key="true_rate",
        shape="ranges",
        title=f"{title}, by each method",
        table=table.assign(note=np.where(table["value"].isna(), "No random sample", "")),
        caption="The checked rows correct the predictions for all. Whiskers are 95% ranges; that "
        "of the predictions alone takes no account of their lean.",
        x=Axis("value", title),
        y=Axis("estimate"),
        low="low",
        high="high",
        by="method",
        series=(
            Series("corrected", strong=True),
            *(Series(method, colour=NEUTRAL) for method in ("checked", "predicted")),
        ),
        percents=("value",) if _is_rate(run) else (),
    )


def rate_methods(run: Analysis) -> Iterator[str]:
    if (rate := leading_rate(run)) and rate.corrected:
        yield (
            f"The true {_subject(run)} was estimated by prediction-powered inference with a tuned "
            f"weight (PPI++), from {rate.checks:,.0f} rows with an outcome, taken to be a random "
            f"sample of the {rate.cases:,.0f} with a prediction. Its interval has two imagined "
            "mistakes to each side."
        )


RATE = Question(
    heading=Heading.RATE,
    main=_answer,
    reword=_reworded,
    figures=(
        FigureSpec("true_rate", "True rate", _TASKS, _figure, lambda run: bool(leading_rate(run))),
    ),
    tables=(TableSpec("rate", _table, _TASKS),),
)
