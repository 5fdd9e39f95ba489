"""How many rows would narrow an interval that is too wide to decide?"""

from __future__ import annotations

from collections.abc import Callable, Iterator

import pandas as pd

from foldwise_core.analysis.base import BaseAnalysis
from foldwise_core.analysis.question import AnswerSpec, FigureSpec, Question, Run
from foldwise_core.answer import Answer, Heading
from foldwise_core.figure import Control, Figure
from foldwise_core.questions.drawing import unused_name
from foldwise_core.questions.sample_size.precision import Precision
from foldwise_core.tasks import SUPERVISED

KEY = "rows_needed"


def rows_needed(wide_intervals: Callable[[Run], list[Precision]]) -> Question:
    """The question for a job whose wide intervals that function lists, the main one first."""

    def wide(run: BaseAnalysis) -> list[Precision]:
        if not run.finished or run.serious:
            return []
        return run.cached(KEY, lambda: [each for each in wide_intervals(run) if each.margin > 0])

    return Question(
        heading=Heading.TRUST,
        answers=(AnswerSpec(lambda run: _answers(run, wide(run)), SUPERVISED),),
        figures=(
            FigureSpec(
                key=KEY,
                title="How many more?",
                tasks=SUPERVISED,
                draw=lambda run, view: _figure(run, wide(run)),
                applies=lambda run: _can_narrow(run, wide(run)),
            ),
        ),
    )


def _can_narrow(run: BaseAnalysis, wide: list[Precision]) -> bool:
    return bool(wide and (run.scoring.margin or wide[0].needed(wide[0].round_margins[0])))


def _wanted(run: BaseAnalysis, main: Precision) -> float:
    """The user's margin, or else the round one that is nearest to half the present one."""
    return run.scoring.margin or min(main.round_margins, key=lambda m: abs(m - main.margin / 2))


def _answers(run: BaseAnalysis, wide: list[Precision]) -> Iterator[Answer]:
    if not wide or (wide[0].told and run.scoring.margin is None):
        return
    main, wanted = wide[0], _wanted(run, wide[0])
    noun, goal, cases = main.noun, main.worded(wanted), main.needed(wanted)
    text = f"With {noun.count(main.cases)}, {main.what} is known to {main.worded(main.margin)}."
    numbers = {"margin": main.margin, "wanted": wanted}
    if wanted >= main.margin:
        headline = f"There are enough {noun.many} for {goal}"
    elif cases is None:
        headline = f"This file is too small for {goal}"
    else:
        headline = f"About {noun.count(cases)} would narrow the range to {goal}"
        numbers["rows"] = cases
        if main.rarer:
            numbers["rarer"] = rarer = main.of_rarer(cases)
            text += f" Of the {cases:,}, about {rarer:,} would have to be {main.rarer[0]}."
    yield Answer(Heading.TRUST, "unknown", headline, text, numbers, (KEY,))


def _figure(run: BaseAnalysis, wide: list[Precision]) -> Figure:
    main, wanted = wide[0], _wanted(run, wide[0])
    margins = sorted({*main.round_margins, wanted}, reverse=True)
    lines = [(main, margin) for margin in margins] + [(each, wanted) for each in wide[1:]]
    needed = [(each, m, each.needed(m)) for each, m in lines if m < each.margin]
    table = pd.DataFrame(
        {
            "To know": [each.what for each, _, _ in needed],
            "Now": [each.worded(each.margin) for each, _, _ in needed],
            "To within": [each.worded(margin) for each, margin, _ in needed],
        }
    )
    table[unused_name(main.noun.heading, list(table))] = [float(n or "nan") for _, _, n in needed]
    if main.rarer:
        rarer = [each.of_rarer(n) if n else float("nan") for each, _, n in needed]
        table[f"Of them {main.rarer[0]}"] = rarer
    short = " A dash means more than the file has." if any(n is None for *_, n in needed) else ""
    choices = {repr(margin): main.worded(margin) for margin in margins}
    return Figure(
        key=KEY,
        shape="table",
        title=f"How many {main.noun.many} would narrow the range",
        table=table,
        caption=f"Rough totals, with the {main.cases:,.0f} so far, if more are like them.{short}",
        controls=(Control("margin", "Narrow it to", choices, repr(wanted)),),
    )
