"""The line above the pages: what to check, why it cannot run, or that the results are stale."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QHBoxLayout, QVBoxLayout

from foldwise_core.findings import Finding
from foldwise_core.wording import pluralise
from foldwise_gui.state.results_model import ResultsModel
from foldwise_gui.state.session import Session
from foldwise_gui.widgets.basic import button, label


def open_findings(session: Session, results_model: ResultsModel) -> tuple[Finding, ...]:
    """Those of the results while they answer the set-up, else those of the set-up."""
    if results_model.summary is not None and not session.stale:
        return results_model.summary.findings
    return session.preflight.findings if session.preflight else ()


def things_to_check(findings: Iterable[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.level != "note" and not finding.done]


class Banner(QFrame):
    def __init__(
        self, session: Session, results_model: ResultsModel, show_checks: Callable[[], None]
    ) -> None:
        super().__init__()
        self._session, self._results_model = session, results_model
        self.setProperty("card", True)
        self.setAccessibleName("State of the set-up")
        self.stale = label(role="warning")
        self.warning, self.text = label(role="serious"), label()
        self.checks = button("", show_checks, "Show what the checks found.")
        words = QVBoxLayout()
        words.setSpacing(2)
        for line in (self.stale, self.warning, self.text):
            line.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            words.addWidget(line)
        row = QHBoxLayout(self)
        row.setContentsMargins(12, 6, 10, 6)
        row.addLayout(words, 1)
        row.addWidget(self.checks)
        self.hide()
        session.changed.connect(self._refresh)
        results_model.summary_changed.connect(self._refresh)

    def _refresh(self) -> None:
        session, summary = self._session, self._results_model.summary
        if session.project is None:
            return
        findings = things_to_check(open_findings(session, self._results_model))
        problem = session.preflight.problem if session.preflight else ""
        warnings, text = [], ""
        if summary is None:
            warnings = [
                finding.seen_with_examples for finding in findings if finding.level == "serious"
            ][:2]
            if findings and not (problem or warnings):
                first = findings[0]
                text = f"{first.question}? {first.seen}" if first.question else first.seen
        outdated = "The set-up has changed, so the results below are out of date."
        self.stale.setText(outdated if problem else f"{outdated} Press Run.")
        self.stale.setVisible(session.stale)
        for line, words in ((self.warning, problem or " ".join(warnings)), (self.text, text)):
            line.setText(words)
            line.setVisible(bool(words))
        self.checks.setText(f"{pluralise(len(findings), 'thing')} to check")
        self.checks.setVisible(bool(findings))
        self.setVisible(session.stale or bool(problem or warnings or text))
