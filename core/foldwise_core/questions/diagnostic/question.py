"""How good is this test?"""

from __future__ import annotations

from functools import partial

from foldwise_core.analysis.question import AnswerSpec, FigureSpec, Question, TableSpec
from foldwise_core.answer import Heading
from foldwise_core.questions.action.answers import unless_doubted
from foldwise_core.questions.diagnostic import answers, figures
from foldwise_core.questions.diagnostic.cut_off import (
    has_cut_off,
)
from foldwise_core.tasks import CLASSES

_figure = partial(FigureSpec, tasks=CLASSES, applies=has_cut_off)

DIAGNOSTIC = Question(
    heading=Heading.ACTION,
    answers=(AnswerSpec(unless_doubted(answers.how_good_a_test), CLASSES, in_verdict=True),),
    figures=(
        _figure(key="cut_off", title="This cut-off", draw=figures.cut_off, on_final_test=True),
        _figure(
            key="markers",
            title="Each score",
            draw=figures.markers,
            applies=lambda run: has_cut_off(run) and len(run.candidates) > 1,
        ),
        _figure(key="cutoffs", title="Other cut-offs", draw=figures.cutoffs),
        _figure(key="predictive_values", title="PPV by share", draw=figures.predictive_values),
    ),
    tables=(TableSpec("cutoffs", figures.cutoffs_table, CLASSES),),
)
