"""The findings, each with its fix."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QPushButton, QVBoxLayout, QWidget

from foldwise_core.findings import Finding, Fix
from foldwise_core.wording import pluralise
from foldwise_gui.actions import run_jobs
from foldwise_gui.panels.banner import open_findings
from foldwise_gui.state.results_model import ResultsModel
from foldwise_gui.state.session import Session
from foldwise_gui.widgets.basic import allow, button, clear, label, scrolling

_MOST = 40
# The level is said in a word as well as a colour.
_LEVELS = {"serious": ("Serious", "serious"), "warning": ("Check", "warning"), "note": ("Note", "")}


class ChecksPanel(QWidget):
    def __init__(self, session: Session, results_model: ResultsModel) -> None:
        super().__init__()
        self._session, self._results_model = session, results_model
        self._shown: object = None
        self._buttons: list[QPushButton] = []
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
            undo = button("Undo the fix", partial(run_jobs.undo, session))
            self._card(fixed[0], "heading", fixed[1], undo)
        for finding in findings[:_MOST]:
            self._finding(finding)
        if len(findings) > _MOST:
            more = pluralise(len(findings) - _MOST, "more finding")
            self._cards.addWidget(label(f"The exported findings.csv lists {more}.", "muted"))
        if not findings and session.preflight and not session.preflight.problem:
            self._cards.addWidget(label("The checks found nothing to report.", "muted"))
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
        return f"Fixed: {fix.label}", scores

    def _finding(self, finding: Finding) -> None:
        word, role = _LEVELS[finding.level]
        fix = finding.fix
        act = button(fix.label, partial(self._apply, fix)) if fix else None
        self._card(
            f"{word}: {finding.seen_with_examples}",
            role,
            f"{finding.why} {finding.advice}".strip(),
            act,
        )

    def _card(self, title: str, role: str, text: str, act: QPushButton | None) -> None:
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
            act.setMinimumWidth(1)
            self._buttons.append(act)
            column.addWidget(act, alignment=Qt.AlignmentFlag.AlignLeft)
        self._cards.addWidget(card)

    def _allow_fixes(self) -> None:
        for act in self._buttons:
            allow(act, "Wait for the present job, or press Stop." if self._session.activity else "")

    def _apply(self, fix: Fix) -> None:
        summary = self._results_model.summary
        run_jobs.apply_fix(self._session, fix, summary.score if summary else "")
