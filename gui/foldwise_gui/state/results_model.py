"""Asks the engine for the figures that are in view, off the window's thread."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from foldwise_core.answer import Answer, Heading
from foldwise_core.api.catalogue import job_of
from foldwise_core.api.deciding import Amounts, preview_plan, preview_profit
from foldwise_core.api.grouping import groupings
from foldwise_core.api.records import Analysis, Verdict
from foldwise_core.api.viewing import (
    at_threshold,
    make_figure,
    rows_behind,
)
from foldwise_core.figure import Figure, View
from foldwise_core.findings import Finding
from foldwise_core.recipe import ScoringOptions
from foldwise_core.wording import Noun
from foldwise_gui.state.session import Session
from foldwise_gui.state.task_queue import TaskHandle, TaskQueue

T = TypeVar("T")

# During a run, redrawing rests this many times as long as it took, to leave the cores to the fits.
_REST = 5


@dataclass(frozen=True, eq=False)
class ResultSummary:
    """What the window shows around the charts."""

    job: str  # its key
    noun: Noun
    verdict: Verdict
    answers: tuple[Answer, ...]  # one for each main question
    findings: tuple[Finding, ...]
    scoring: ScoringOptions
    models: dict[str, str]
    chosen: str | None
    score: str
    classes: tuple[str, ...]
    metrics: dict[str, str]
    charts: frozenset[str]
    compared: frozenset[str]  # the titles of the groupings that the report holds
    complete: bool

    @staticmethod
    def of(analysis: Analysis) -> ResultSummary:
        seen = analysis.overview
        return ResultSummary(
            job=job_of(analysis.results.recipe).key,
            noun=analysis.noun,
            verdict=analysis.verdict,
            answers=analysis.main_answers,
            findings=analysis.findings,
            scoring=analysis.scoring,
            models=seen.models,
            chosen=seen.chosen,
            score=f"{seen.chosen_title}, {seen.score}" if seen.chosen else "",
            classes=seen.classes,
            metrics=seen.metrics,
            charts=frozenset(analysis.figures),
            compared=frozenset(by.title for by in groupings(analysis) if seen.models),
            complete=not analysis.running,
        )


class ResultsModel(QObject):
    summary_changed = Signal()
    drawn = Signal(str, object)  # a chart's key and its figure
    answered = Signal(str, object)  # a question, and all of its answers
    tried = Signal(str, object)  # the same, under amounts that are still being typed
    dragged = Signal(float, str)  # a threshold, and what follows from it

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.summary: ResultSummary | None = None
        self.options: dict[str, dict[str, str]] = {}  # by chart
        self._analysis: Analysis | None = None
        self._in_view: dict[object, str] = {}  # for each viewer, a figure's key or a question
        self._fresh: set[str] = set()  # the charts that show the present analysis
        self._outdated = self._analysing = False
        self._opening = 0  # tells figures of closed work from those of the open work
        self.queue = TaskQueue(self)
        self.queue.refused.connect(session.refused)
        self.queue.settled.connect(self._rest)
        self._began = 0.0
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._fetch)
        session.opened.connect(self._forget)
        session.results_changed.connect(self._results_changed)

    @property
    def settled(self) -> bool:
        return not (self.queue.busy or self._outdated or self._wanted())

    @property
    def up_to_date(self) -> bool:
        """Whether `summary` describes the session's present results."""
        return not (self._outdated or self._analysing)

    def view(self, key: str) -> View:
        """The choices made on that chart."""
        return View(None, dict(self.options.get(key, {})))

    def watch(self, viewer: object, key: str, in_view: bool) -> None:
        """Only the figures and questions that someone can see are worked out."""
        if in_view:
            self._in_view[viewer] = key
        else:
            self._in_view.pop(viewer, None)
        self._soon()

    def choose(self, key: str, option: str, value: str) -> None:
        self.options.setdefault(key, {})[option] = value
        self._fresh.discard(key)
        self._soon()

    def find_rows(self, figure: Figure, picked: list[int], show: Callable[[Figure], None]) -> None:
        analysis, view = self._analysis, self.view(figure.key)
        if analysis is not None:
            self.queue.submit(lambda job: rows_behind(analysis, figure, picked, view), show)

    def ask(
        self, work: Callable[[Analysis], T], done: Callable[[T], None], replaceable: bool = False
    ) -> None:
        """Work something out from the results on display, off the window's thread."""
        if (analysis := self._analysis) is not None:
            self.queue.submit(lambda job: work(analysis), done, replaceable=replaceable)

    def try_amounts(self, amounts: Amounts, show: Callable[[Figure], None]) -> None:
        """The profit chart, and then the answers above it."""
        analysis, view = self._analysis, self.view("profit")
        if analysis is None:
            return

        def work(job: TaskHandle) -> None:
            job.post(show, preview_profit(analysis, amounts, view))
            job.post(self.tried.emit, Heading.ACTION, preview_plan(analysis, amounts))

        self.queue.submit(work, replaceable=True)

    def drag(self, threshold: float) -> None:
        analysis, view = self._analysis, self.view("confusion")
        if analysis is None:
            return

        def work(job: TaskHandle) -> None:
            moved = at_threshold(analysis, threshold, view)
            job.post(self.drawn.emit, "confusion", moved.confusion)
            job.post(self.dragged.emit, threshold, moved.summary)

        self.queue.submit(work, replaceable=True)

    def close(self) -> None:
        self._timer.stop()
        self.queue.close()

    def _forget(self) -> None:
        self._opening += 1
        self.options.clear()
        self._head(None, None)

    def _results_changed(self) -> None:
        self._outdated = True
        if self._session.live is None:
            self._timer.stop()
        self._soon()

    def _wanted(self) -> set[str]:
        known = self.summary.charts | set(Heading) if self.summary else frozenset()
        return (set(self._in_view.values()) & known) - self._fresh

    def _soon(self) -> None:
        if not (self.queue.busy or self._timer.isActive()):
            self._timer.start(0)

    def _rest(self) -> None:
        resting = self._session.live is not None and not self._wanted()
        self._timer.start(round(1000 * _REST * (time.monotonic() - self._began)) if resting else 0)

    def _fetch(self) -> None:
        if self.queue.busy or self.settled:
            return
        session, opening = self._session, self._opening
        self._began = time.monotonic()

        def if_current(listener: Callable[..., None], *news: object) -> None:
            if opening == self._opening:
                listener(*news)

        if self._outdated:
            self._outdated, self._analysing = False, True
            live, evaluation, recipe = session.live, session.evaluation, session.recipe

            def analyse(job: TaskHandle) -> None:
                so_far = live() if live else evaluation
                analysis = so_far.analysis(recipe) if so_far else None
                job.post(if_current, self._head, analysis, analysis and ResultSummary.of(analysis))

            self.queue.submit(analyse, lambda _: self._draw(if_current))
        else:
            self._draw(if_current)

    def _draw(self, if_current: Callable[..., None]) -> None:
        analysis, views = self._analysis, {key: self.view(key) for key in sorted(self._wanted())}
        if analysis is None or not views:
            return
        self._fresh |= set(views)

        def work(job: TaskHandle) -> None:
            for key, view in views.items():
                if isinstance(key, Heading):
                    job.post(if_current, self.answered.emit, key, analysis.answers_to(key))
                else:
                    job.post(if_current, self.drawn.emit, key, make_figure(analysis, key, view))

        self.queue.submit(work)

    def _head(self, analysis: Analysis | None, summary: ResultSummary | None) -> None:
        self._analysis, self.summary = analysis, summary
        self._analysing = False
        self._fresh.clear()
        if analysis is not None and not analysis.running and not self._outdated:
            self._session.note_outcome(analysis)
        self.summary_changed.emit()
