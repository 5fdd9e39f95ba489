"""The findings, each with its fix."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QVBoxLayout, QWidget

from foldwise_core.findings import Finding, Fix
from foldwise_core.wording import pluralise
from foldwise_gui.actions import run_jobs
from foldwise_gui.panels.banner import open_findings
from foldwise_gui.state.results_model import ResultsModel
from foldwise_gui.state.session import Session
from foldwise_gui.widgets.basic import allow, clear, label, link, scrolling
from foldwise_gui.widgets.choice_buttons import ChoiceButtons

_MOST = 40
# The level is said in a word as well as a colour.
_LEVELS = {"serious": ("Serious", "serious"), "warning": ("Check", "warning"), "note": ("Note", "")}


class ChecksPanel(QWidget):
    def __init__(
        self, session: Session, results_model: ResultsModel, apply: Callable[[Fix], None]
    ) -> None:
        super().__init__()
        self._session, self._results_model = session, results_model
        self._apply = apply
        self._shown: object = None
        self._unfolded = False
        self._buttons: list[QWidget] = []
        content = QWidget()
        self._cards = QVBoxLayout(content)
        self._cards.setContentsMargins(4, 4, 4, 4)
        self._cards.setSpacing(4)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(scrolling(content))
        session.changed.connect(self._refresh)
        results_model.summary_changed.connect(self._refresh)
        session.activity_changed.connect(self._allow_fixes)

    def _refresh(self) -> None:
        session = self._session
        findings, fixed = open_findings(session, self._results_model), self._fixed()
        shown = (findings, fixed, session.preflight is None)
        if shown == self._shown:
            return
        self._shown = shown
        clear(self._cards)
        self._buttons.clear()
        if fixed:
            undo = ChoiceButtons(lambda _: run_jobs.undo(session), [Fix("Undo that")])
            self._card(fixed[0], "heading", fixed[1], undo)
        done = [finding for finding in findings if finding.done]
        findings = tuple(finding for finding in findings if not finding.done)
        for finding in findings[:_MOST]:
            self._finding(finding)
        if len(findings) > _MOST:
            more = pluralise(len(findings) - _MOST, "more finding")
            self._cards.addWidget(label(f"The exported findings.csv lists {more}.", "muted"))
        if not findings and session.preflight and not session.preflight.problem:
            self._cards.addWidget(label("Nothing needs your attention.", "muted"))
        if done:
            self._fold_together(done)
        self._cards.addStretch()
        self._allow_fixes()

    def _fixed(self) -> tuple[str, str] | None:
        session, summary = self._session, self._results_model.summary
        fix = session.applied_fix
        if fix is None:
            return None
        scores = ""
        if fix.before:
            final = summary and summary.complete and not session.stale
            after = summary.score if summary and final else "not known until the run ends"
            scores = f"Before: {fix.before}\nAfter: {after}"
        return f"You chose: {fix.label}", scores

    def _finding(self, finding: Finding) -> None:
        word, role = _LEVELS[finding.level]
        title, text = f"{word}: {finding.seen_with_examples}", f"{finding.why} {finding.advice}"
        if finding.question:
            title, text = f"{finding.question}?", f"{finding.seen_with_examples} {text}"
        choices = finding.choices or ((finding.fix,) if finding.fix else ())
        self._card(
            title, role, text.strip(), ChoiceButtons(self._apply, choices) if choices else None
        )

    def _fold_together(self, done: list[Finding]) -> None:
        lines = (f"{finding.seen_with_examples} {finding.advice}" for finding in done[:_MOST])
        text = label("\n\n".join(lines), "muted")
        text.setContentsMargins(8, 0, 8, 0)
        text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)

        def fold(unfolded: bool) -> None:
            self._unfolded = unfolded
            text.setVisible(unfolded)
            sign = "▾" if unfolded else "▸"
            title.setText(f"Foldwise has dealt with {pluralise(len(done), 'thing')} {sign}")

        title = link("", lambda: fold(not self._unfolded))
        self._cards.addWidget(title, alignment=Qt.AlignmentFlag.AlignLeft)
        self._cards.addWidget(text)
        fold(self._unfolded)

    def _card(self, title: str, role: str, text: str, act: QWidget | None) -> None:
        card = QFrame()
        card.setProperty("card", True)
        column = QVBoxLayout(card)
        column.setContentsMargins(8, 6, 8, 6)
        column.setSpacing(3)
        for words, style in ((title, role), (text, "muted")):
            if words:
                line = label(words, style)
                line.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
                column.addWidget(line)
        if act is not None:
            self._buttons.append(act)
            column.addWidget(act)
        self._cards.addWidget(card)

    def _allow_fixes(self) -> None:
        for act in self._buttons:
            allow(act, "Wait for the present job, or press Stop." if self._session.activity else "")
