"""One page: its answers, over its docks."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QVBoxLayout, QWidget

from foldwise_core.answer import Answer, Heading
from foldwise_core.api.catalogue import FIGURES
from foldwise_core.figure import Figure
from foldwise_gui.panels.answers import AnswerStrip
from foldwise_gui.panels.figure_view import FigureView
from foldwise_gui.shell.dock import Dock
from foldwise_gui.shell.docks import Docks
from foldwise_gui.shell.pages import ROWS, PageSpec
from foldwise_gui.shell.panel_catalogue import PANELS, PanelContext
from foldwise_gui.widgets.basic import link

_ON_REQUEST = {"cut_off", "added_value"}


class Page(QWidget):
    def __init__(self, spec: PageSpec, context: PanelContext) -> None:
        super().__init__()
        self.spec, self._context, self._results = spec, context, context.results
        self.views: dict[str, FigureView] = {}
        self.strip = AnswerStrip(2)
        self.strip.chosen.connect(context.actions.apply_fix)
        self._question = spec.question
        self._opened_for: object = None
        self._led_for: object = None
        self.docks = Docks(spec, context.session.preferences)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(4)
        column.addWidget(self.strip)
        column.addWidget(self.docks, 1)
        if spec.next_step:
            command = context.commands[spec.next_step]
            step = link(command.text().replace("&", ""), command.trigger)
            self.strip.cards[0].add_button(step)
            step.setVisible(command.isEnabled())
            command.enabledChanged.connect(step.setVisible)

    def build(self) -> Iterator[None]:
        """In short steps, between which the window goes on answering."""
        for key in self.spec.keys:
            yield
            self.docks.add(self._dock(key))
        if self.views:
            self.views[ROWS] = FigureView()
            self.docks.add(Dock(ROWS, "Rows", self.views[ROWS]))
        yield
        self.docks.lay_out()
        self._results.drawn.connect(self._draw)
        self._results.answered.connect(self._answer)
        self._results.tried.connect(self._show_answers)
        self._context.session.opened.connect(self._forget)

    def refresh(self) -> bool:
        """Offer the docks that apply. Returns whether there are any."""
        session, summary = self._context.session, self._results.summary
        keys = {key for key in self.spec.keys if session.project and self._applies(key)}
        if summary is None:
            self.strip.show_answers(())
        elif ROWS in self.views and self.views[ROWS].figure is not None:
            keys.add(ROWS)
        self.docks.offer(keys)
        self.compute_if_due()
        return bool(keys)

    def compute_if_due(self) -> None:
        """Start the page's own measurements, once it is in view and nothing else is going on."""
        session, summary = self._context.session, self._results.summary
        if not (self.spec.on_open and self.isVisible() and summary and summary.complete):
            return
        if session.project is None or session.activity or session.stale or not summary.chosen:
            return
        shown = session.project.shown, summary.chosen
        if shown != self._opened_for and self._results.up_to_date:
            self._opened_for = shown
            self.spec.on_open(self._context.actions)

    def showEvent(self, event: QShowEvent) -> None:
        if self._question:
            self._results.watch(self, self._question, True)

    def hideEvent(self, event: QHideEvent) -> None:
        if self._question:
            self._results.watch(self, self._question, False)

    def _applies(self, key: str) -> bool:
        summary = self._results.summary
        if key in PANELS and (applies := PANELS[key].applies):
            return bool(applies(self._context.session, summary))
        return summary is not None and key in summary.charts

    def _dock(self, key: str) -> Dock:
        before, spec = set(self.views), PANELS.get(key)
        panel = spec.make(replace(self._context, view=self._view)) if spec else self._view(key)
        dock = Dock(key, (spec and spec.title) or FIGURES[key].title, panel)
        for name in self.views.keys() - before:
            dock.visibilityChanged.connect(partial(self._results.watch, self.views[name], name))
        return dock

    def _view(self, key: str) -> FigureView:
        view = self.views[key] = self._context.view(key)
        if FIGURES[key].behind:
            view.picked.connect(partial(self._picked, view))
        return view

    def _draw(self, key: str, figure: Figure) -> None:
        if key in self.views:
            self.views[key].show_figure(figure)

    def _show_answers(self, question: Heading, answers: tuple[Answer, ...]) -> None:
        if question == self._question:
            self.strip.show_answers(answers)

    def _answer(self, question: Heading, answers: tuple[Answer, ...]) -> None:
        self._show_answers(question, answers)
        if question == self._question:
            project, summary = self._context.session.project, self._results.summary
            # Once for each run, so that no dock goes away while it is being used; and again when
            # the user has asked a further question, whose answer comes first.
            asked = set(answers[0].figures if answers else ()) & _ON_REQUEST
            if project and summary and summary.complete and (project.shown, asked) != self._led_for:
                self._led_for = project.shown, asked
                first = answers[:1] if answers and answers[0].choices else answers[:2]
                self.docks.lead_with([key for answer in first for key in answer.figures])

    def _picked(self, view: FigureView, picked: list[int]) -> None:
        if view.figure is not None and picked:
            self._results.find_rows(view.figure, picked, self._show_rows)

    def _show_rows(self, figure: Figure) -> None:
        self.views[ROWS].show_figure(figure)
        self.refresh()
        self.docks.bring_up(ROWS)

    def _forget(self) -> None:
        """No chart of the closed work may be taken for one of the new."""
        self._opened_for = self._led_for = None
        self.docks.lead_with(())
        for view in self.views.values():
            view.show_message("")
