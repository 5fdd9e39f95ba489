"""What does each column do to the odds, and does it add anything to the others?"""

from __future__ import annotations

from foldwise_core.analysis.question import AnswerSpec, FigureSpec, Question, TableSpec
from foldwise_core.answer import Heading
from foldwise_core.questions.action.answers import unless_doubted
from foldwise_core.questions.odds import added_value, ratios
from foldwise_core.tasks import CLASSES

ADDED_VALUE = Question(
    heading=Heading.WHY,
    answers=(AnswerSpec(unless_doubted(added_value.does_it_add), CLASSES, in_verdict=True),),
    figures=(
        FigureSpec(
            key="added_value",
            title="What it adds",
            tasks=CLASSES,
            draw=added_value.added_value_figure,
            applies=added_value.is_asked,
        ),
    ),
)
ODDS = Question(
    heading=Heading.WHY,
    answers=(AnswerSpec(ratios.plain_formula, CLASSES),),
    figures=(
        FigureSpec(
            key="odds_ratios",
            title="Odds ratios",
            tasks=CLASSES,
            draw=ratios.odds_ratios,
            applies=ratios.has_odds,
        ),
    ),
    tables=(TableSpec("odds_ratios", ratios.odds_ratios_table, CLASSES),),
)
