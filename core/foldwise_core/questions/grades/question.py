"""Do the grades hold?"""

from __future__ import annotations

from functools import partial

from foldwise_core.analysis.question import AnswerSpec, CheckSpec, FigureSpec, Question, TableSpec
from foldwise_core.answer import Heading
from foldwise_core.questions.action.answers import unless_doubted
from foldwise_core.questions.grades import answers, figures
from foldwise_core.questions.grades.backtest import (
    grade_column,
)
from foldwise_core.tasks import CLASSES

_figure = partial(FigureSpec, tasks=CLASSES, applies=lambda run: bool(grade_column(run)))

GRADES = Question(
    heading=Heading.GRADES,
    checks=(CheckSpec(answers.failed_grades, CLASSES),),
    answers=(AnswerSpec(unless_doubted(answers.do_grades_hold), CLASSES, in_verdict=True),),
    figures=(
        _figure(key="grade_summary", title="Gini and KS", draw=figures.grade_summary),
        _figure(key="grade_table", title="Each grade", draw=figures.grade_table),
        _figure(key="grades", title="Stated and observed", draw=figures.grades),
    ),
    tables=(TableSpec("grades", figures.grades_table, CLASSES),),
)
