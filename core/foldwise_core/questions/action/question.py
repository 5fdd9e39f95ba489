"""What should I do?"""

from foldwise_core.analysis.question import AnswerSpec, FigureSpec, Question, TableSpec
from foldwise_core.answer import Heading
from foldwise_core.questions.action import (
    answers,
    decision_curve,
    decision_figures,
    gains,
    list_answers,
    profit_answers,
    profit_figure,
    threshold_figures,
)
from foldwise_core.questions.action.answers import unless_doubted
from foldwise_core.questions.conditions import (
    has_scores,
)
from foldwise_core.questions.trust.calibration_figures import has_probabilities
from foldwise_core.tasks import CLASSES, LABELS, NUMBERS

_FIGURES = (
    FigureSpec(
        key="profit",
        title="Profit",
        tasks=CLASSES,
        draw=profit_figure.profit,
        variants={"profit": {"profit_of": "list"}, "profit_tested": {"profit_of": "tested"}},
    ),
    FigureSpec(
        key="sure_rows",
        title="Sure rows",
        tasks=CLASSES,
        draw=decision_figures.sure_rows,
        applies=has_scores,
    ),
    FigureSpec(
        key="threshold",
        title="Threshold",
        tasks=CLASSES,
        draw=threshold_figures.threshold,
        applies=has_scores,
    ),
    FigureSpec(
        key="decision_curve",
        title="Decision curve",
        tasks=CLASSES,
        draw=decision_curve.decision_curve,
        applies=has_probabilities,
    ),
    FigureSpec(
        key="gains",
        title="Gains",
        tasks=CLASSES,
        draw=gains.gains,
        applies=has_scores,
        variants={"gains": {"gains": "gains"}, "lift": {"gains": "lift"}},
    ),
)

ACTION = Question(
    heading=Heading.ACTION,
    answers=(
        AnswerSpec(unless_doubted(profit_answers.best_plan), CLASSES, in_verdict=True),
        AnswerSpec(unless_doubted(list_answers.unpriced_list), CLASSES, in_verdict=True),
        AnswerSpec(list_answers.held_back, CLASSES),
        AnswerSpec(list_answers.who_is_picked, CLASSES),
        AnswerSpec(unless_doubted(answers.limited_list), CLASSES),
        AnswerSpec(unless_doubted(answers.cost_of_mistakes), CLASSES, in_verdict=True),
        AnswerSpec(unless_doubted(list_answers.sure_rows), CLASSES),
        AnswerSpec(answers.ask_for_amounts, CLASSES),
        AnswerSpec(unless_doubted(answers.range_of_numbers), NUMBERS),
        AnswerSpec(unless_doubted(answers.least_sure_label), LABELS),
    ),
    figures=_FIGURES,
    tables=(TableSpec("decision", profit_answers.decision_table, CLASSES),),
)
