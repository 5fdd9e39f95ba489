"""Every source of answers, in the order in which a question shows them."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.analysis.answers import (
    action,
    failure,
    harder_tests,
    model_choice,
    probabilities,
    profit,
    quality,
    questions,
    trust,
    why,
)
from foldwise_core.analysis.answers.raters import rater_answers
from foldwise_core.analysis.raters import RaterAnalysis
from foldwise_core.answer import Answer, Question
from foldwise_core.tasks import ALL_TASKS, SUPERVISED, Task


@dataclass(frozen=True)
class AnswerSpec:
    """Apart from the first of each main question, it is asked only of a finished, chosen model."""

    question: Question
    make: Callable[[Analysis], Iterable[Answer]]
    tasks: tuple[Task, ...] = ALL_TASKS


_MAIN = (
    AnswerSpec(Question.QUALITY, quality.how_good),
    AnswerSpec(Question.TRUST, trust.can_it_be_trusted),
    AnswerSpec(Question.MODEL, model_choice.which_model),
)

_CLASSES = (Task.CLASSIFICATION,)

ANSWERS = (
    *_MAIN,
    AnswerSpec(Question.FAILURE, failure.where_it_fails, SUPERVISED),
    AnswerSpec(Question.ACTION, action.unless_doubted(profit.best_plan), _CLASSES),
    AnswerSpec(Question.ACTION, action.unless_doubted(action.limited_list), _CLASSES),
    AnswerSpec(Question.ACTION, action.unless_doubted(action.cost_of_mistakes), _CLASSES),
    AnswerSpec(Question.ACTION, action.unless_doubted(action.sure_rows), _CLASSES),
    AnswerSpec(Question.ACTION, action.ask_for_amounts, _CLASSES),
    AnswerSpec(Question.ACTION, action.unless_doubted(action.range_of_numbers), (Task.REGRESSION,)),
    AnswerSpec(Question.ACTION, action.unless_doubted(action.least_sure_label), (Task.MULTILABEL,)),
    AnswerSpec(Question.WHY, why.main_drivers, SUPERVISED),
    AnswerSpec(Question.WHY, why.largest_clusters, (Task.CLUSTERING,)),
    AnswerSpec(Question.TRUST, probabilities.do_probabilities_hold, (Task.CLASSIFICATION,)),
    AnswerSpec(Question.TRUST, questions.known_in_time, SUPERVISED),
    AnswerSpec(Question.TRUST, questions.class_balance, (Task.CLASSIFICATION,)),
    AnswerSpec(Question.TRUST, questions.picked_inputs, SUPERVISED),
    AnswerSpec(Question.TRUST, harder_tests.tests_that_held, SUPERVISED),
)


def main_answers(analysis: Analysis) -> tuple[Answer, ...]:
    """The three answers that head the results. They are quick enough to follow a run."""
    if isinstance(analysis, RaterAnalysis):
        return rater_answers(analysis)
    return tuple(_made(analysis, spec)[0] for spec in _MAIN)


def answers_to(analysis: Analysis, question: Question) -> tuple[Answer, ...]:
    if isinstance(analysis, RaterAnalysis):
        return tuple(answer for answer in rater_answers(analysis) if answer.question == question)
    finished = not analysis.running and analysis.chosen is not None
    return tuple(
        answer
        for spec in (ANSWERS if finished else _MAIN)
        if spec.question == question and analysis.study.task in spec.tasks
        for answer in _made(analysis, spec)
    )


def all_answers(analysis: Analysis) -> tuple[Answer, ...]:
    return tuple(answer for question in Question for answer in answers_to(analysis, question))


def _made(analysis: Analysis, spec: AnswerSpec) -> tuple[Answer, ...]:
    return analysis.cached(("answers", spec), lambda: tuple(spec.make(analysis)))
