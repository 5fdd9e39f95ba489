"""Put the classes in order, so that a near miss counts for less than a far one."""

from __future__ import annotations

from PySide6.QtWidgets import QDialogButtonBox, QHBoxLayout, QListWidget, QVBoxLayout, QWidget

from foldwise_core.api.questions import orderable_classes, suggested_order, with_order
from foldwise_gui.dialogs.base import FormDialog
from foldwise_gui.state.session import Session
from foldwise_gui.widgets.basic import button, set_accessible_name


class OrderClasses(FormDialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        introduction = (
            "Put the lowest class at the top, by dragging or with the buttons. The score is "
            "then quadratic kappa, under which one step out is a small mistake and the far end of "
            "the scale a large one."
        )
        super().__init__(parent, "Order of the classes", introduction, "Use this order")
        classes = orderable_classes(session.preflight)
        self._session, self._classes = session, classes
        self.classes = set_accessible_name(QListWidget(), "Classes, lowest first")
        self.classes.setDragDropMode(QListWidget.DragDropMode.InternalMove)
        self.classes.addItems(suggested_order(session.recipe, classes))
        self.classes.setCurrentRow(0)
        moves, both = QVBoxLayout(), QHBoxLayout()
        moves.addWidget(button("Move up", lambda: self._move(-1)))
        moves.addWidget(button("Move down", lambda: self._move(1)))
        moves.addStretch()
        both.addWidget(self.classes, 1)
        both.addLayout(moves)
        self.body.addLayout(both)
        if session.recipe.judging.order:
            forget = button("They have no order", self._forget)
            self.buttons.addButton(forget, QDialogButtonBox.ButtonRole.ResetRole)

    def _move(self, step: int) -> None:
        row = self.classes.currentRow()
        if row >= 0 and 0 <= row + step < self.classes.count():
            self.classes.insertItem(row + step, self.classes.takeItem(row))
            self.classes.setCurrentRow(row + step)

    def _forget(self) -> None:
        self._session.use_recipe(with_order(self._session.recipe, (), self._classes))
        self.accept()

    def apply(self) -> None:
        order = [self.classes.item(row).text() for row in range(self.classes.count())]
        self._session.use_recipe(with_order(self._session.recipe, order, self._classes))
