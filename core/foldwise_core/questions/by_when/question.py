"""Who will have the event by when? It adds to How good, where rows have follow-up."""

from __future__ import annotations

from foldwise_core.analysis.question import AnswerSpec, FigureSpec, Question
from foldwise_core.answer import Heading
from foldwise_core.questions.by_when import answers, figures
from foldwise_core.tasks import CLASSES

BY_WHEN = Question(
    heading=Heading.QUALITY,
    answers=(AnswerSpec(answers.risks_by_level, CLASSES, in_verdict=True),),
    figures=tuple(
        FigureSpec(
            key=draw.__name__,
            title=title,
            tasks=CLASSES,
            draw=draw,
            applies=lambda run: run.study.follow_up is not None,
            on_final_test=True,
        )
        for draw, title in ((figures.risk_curves, "Risk over time"), (figures.horizons, "Horizons"))
    ),
)
