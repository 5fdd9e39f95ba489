"""Did it hold? A recheck has questions of its own, and a run shows those of its latest as one."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.analysis.question import AnswerSpec, CheckSpec, FigureSpec, Question, TableSpec
from foldwise_core.answer import Answer, Heading
from foldwise_core.figure import Figure, View
from foldwise_core.questions.failure.question import FAILURE
from foldwise_core.questions.forecast.forecast_analysis import ForecastAnalysis
from foldwise_core.questions.promise import answers, figures, forecast_answers
from foldwise_core.questions.promise.recheck_analysis import RecheckAnalysis
from foldwise_core.questions.trust.question import TRUST
from foldwise_core.tasks import CLASSES, NUMBERS, SUPERVISED
from foldwise_core.wording import shorten

_FIGURES = (
    FigureSpec("rechecks", "Rechecks", SUPERVISED, figures.rechecks),
    FigureSpec("promised_and_came", "Promised and came", SUPERVISED, figures.promised_and_came),
    FigureSpec("what_changed", "What changed", SUPERVISED, figures.what_changed),
    FigureSpec(
        "remedies", "Remedies", SUPERVISED, figures.remedies, lambda run: len(run.remedies) > 1
    ),
    FigureSpec(
        key="recheck_findings",
        title="Things to check",
        tasks=SUPERVISED,
        draw=figures.findings,
        applies=lambda run: bool(run.findings),
        lists_rows=True,
    ),
)


def _borrowed(question: Question, key: str) -> Question:
    """One figure of another question and its table, drawn from the later rows' outcomes."""
    figure = next(spec for spec in question.figures if spec.key == key)
    table = next(spec for spec in question.tables if spec.stem == key)
    return Question(
        heading=question.heading,
        figures=(replace(figure, applies=lambda run: bool(run.tested) and figure.applies(run)),),
        tables=(replace(table, make=lambda run: table.make(run) if run.tested else None),),
    )


_OF_A_RECHECK = (
    Question(
        heading=Heading.PROMISE,
        main=answers.did_it_hold,
        checks=(CheckSpec(answers.review_findings, SUPERVISED),),
        figures=_FIGURES[:2],
        tables=(
            TableSpec("promise", figures.promise_table, SUPERVISED),
            TableSpec("scores", lambda run: run.scores if run.tested else None, SUPERVISED),
        ),
    ),
    Question(
        heading=Heading.WHY,
        answers=(AnswerSpec(answers.what_changed, SUPERVISED, in_verdict=True),),
        figures=_FIGURES[2:3],
    ),
    Question(
        heading=Heading.ACTION,
        answers=(
            AnswerSpec(answers.what_to_do, SUPERVISED, in_verdict=True),
            AnswerSpec(answers.what_acting_did, CLASSES, in_verdict=True),
        ),
        figures=_FIGURES[3:4],
    ),
    Question(
        heading=Heading.TRUST,
        answers=(
            AnswerSpec(answers.things_to_check, SUPERVISED),
            AnswerSpec(answers.rest_of_promise, SUPERVISED),
        ),
        figures=_FIGURES[4:],
    ),
    _borrowed(TRUST, "calibration"),
    _borrowed(FAILURE, "groups"),
)


_FORECAST_FIGURES = (
    FigureSpec(
        "forecast_and_came",
        "Forecast and what happened",
        NUMBERS,
        forecast_answers.forecast_and_came,
    ),
    *_FIGURES[:2],
    *_FIGURES[4:],
)
_OF_A_FORECAST = (
    Question(
        heading=Heading.PROMISE,
        main=forecast_answers.did_forecast_hold,
        figures=_FORECAST_FIGURES,
        tables=(TableSpec("promise", figures.promise_table),),
    ),
    Question(Heading.WHY, answers=(AnswerSpec(forecast_answers.how_it_missed, NUMBERS, True),)),
    Question(Heading.ACTION, answers=(AnswerSpec(forecast_answers.forecast_anew, NUMBERS, True),)),
    Question(Heading.TRUST, answers=(AnswerSpec(answers.things_to_check, NUMBERS),)),
)


def latest_recheck(run: Analysis) -> RecheckAnalysis | None:
    if not run.results.rechecks:
        return None
    questions = _OF_A_FORECAST if isinstance(run, ForecastAnalysis) else _OF_A_RECHECK
    return run.cached("recheck", lambda: RecheckAnalysis(run, questions))


def _latest_answers(run: Analysis) -> Iterator[Answer]:
    """The run's own brief takes only the first, and is not led by it."""
    if latest := latest_recheck(run):
        first, *rest = sorted(latest.all_answers, key=lambda a: a.question == Heading.TRUST)
        yield replace(first.after(f"On {shorten(latest.later.table.name, 40)}: "), decision=None)
        yield from (replace(a, question=Heading.PROMISE, in_brief=False) for a in rest)


def _of_latest(spec: FigureSpec) -> FigureSpec:
    def draw(run: Analysis, view: View) -> Figure:
        latest = latest_recheck(run)
        assert latest is not None
        return replace(spec.draw(latest, view), source=latest.source)

    return replace(
        spec,
        draw=draw,
        applies=lambda run: bool(run.results.rechecks) and spec.applies(latest_recheck(run)),
    )


PROMISE = Question(
    heading=Heading.PROMISE,
    answers=(AnswerSpec(_latest_answers, SUPERVISED),),
    figures=tuple(map(_of_latest, _FIGURES)),
)
FORECAST_PROMISE = replace(PROMISE, figures=tuple(map(_of_latest, _FORECAST_FIGURES)))
