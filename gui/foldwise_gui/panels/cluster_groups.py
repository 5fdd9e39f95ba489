"""Each cluster's size and description, under a name that can be edited."""

from __future__ import annotations

from functools import partial

from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QLineEdit, QVBoxLayout, QWidget

from foldwise_core.api.cluster_naming import LONGEST_NAME, rename_clusters
from foldwise_core.figure import Figure
from foldwise_core.wording import Noun
from foldwise_gui.state.results_model import ResultsModel
from foldwise_gui.state.session import Session
from foldwise_gui.widgets.basic import clear, label, row, scrolling, set_accessible_name

KEY = "cluster_groups"
_MOST_LISTED = 100


class ClusterGroupsPanel(QWidget):
    def __init__(self, session: Session, results: ResultsModel) -> None:
        super().__init__()
        self._session, self._results = session, results
        self._noun = Noun()
        self._fields: dict[int, QLineEdit] = {}
        self._listed: list[tuple[object, ...]] = []
        self.hint, self.problem = label(role="muted"), label(role="serious")
        self.problem.hide()
        content = QWidget()
        self._list = QVBoxLayout(content)
        self._list.setContentsMargins(0, 0, 6, 0)
        self._list.setSpacing(2)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(8, 4, 2, 4)
        layout.addWidget(self.hint)
        layout.addWidget(self.problem)
        layout.addWidget(scrolling(content), 1)
        results.drawn.connect(self._show)

    def showEvent(self, event: QShowEvent) -> None:
        self._results.watch(self, KEY, True)

    def hideEvent(self, event: QHideEvent) -> None:
        self._results.watch(self, KEY, False)

    def _show(self, key: str, figure: Figure) -> None:
        if key != KEY:
            return
        self.hint.setText(figure.empty or f"Type over a name to change it. {figure.caption}")
        self._noun = self._results.summary.noun if self._results.summary else Noun()
        clusters = list(figure.table.head(_MOST_LISTED).itertuples(index=False))
        # A new name alone leaves the fields in place, so that typing can go on in the next.
        if (
            listed := [(number, self._noun, *facts) for number, _, *facts in clusters]
        ) != self._listed:
            self._listed, self._fields = listed, {}
            clear(self._list)
            for cluster in clusters:
                self._add(*cluster)
            self._list.addStretch()
        for number, name, *_ in clusters:
            if not self._fields[number].isModified():
                self._fields[number].setText(name)

    def _add(self, number: int, name: str, rows: int, share: str, description: str) -> None:
        field = self._fields[number] = QLineEdit(maxLength=LONGEST_NAME)
        set_accessible_name(field, f"Name of cluster {number}")
        field.setEnabled(number > 0)  # noise is no cluster
        field.editingFinished.connect(partial(self._rename, number, field))
        self._list.addWidget(row(field, label(f"{self._noun.count(rows)} ({share})", wrap=False)))
        self._list.addWidget(label("\n".join(description.split("; "))))
        self._list.addSpacing(8)

    def _rename(self, number: int, field: QLineEdit) -> None:
        if not field.isModified():
            return
        field.setModified(False)
        self.problem.hide()
        opened, names = self._session.open_project, {str(number): field.text()}
        self._results.queue.submit(
            lambda job: rename_clusters(opened.analysis, names),
            lambda renamed: self._session.set_scoring(cluster_names=renamed),
            self._refuse,
        )

    def _refuse(self, text: str) -> None:
        self.problem.setText(text)
        self.problem.show()
