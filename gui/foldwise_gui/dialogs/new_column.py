"""Make a new column from a form, and see its first rows at once."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from foldwise_core.api.deriving import (
    ARITHMETIC,
    DATE_PARTS,
    ColumnPreview,
    complete_step,
    preview_column,
)
from foldwise_core.api.editing import with_step, with_targets
from foldwise_core.errors import UserError
from foldwise_core.recipe import Derive, Operation
from foldwise_gui.dialogs.live_preview import LivePreviewDialog, PreviewGrid
from foldwise_gui.state.session import Session
from foldwise_gui.widgets.basic import ComboBox, label, set_accessible_name

_OPERATIONS: dict[Operation, str] = {
    "over": "A ratio: one number divided by another",
    "minus": "A difference: one number minus another",
    "plus": "A sum: one number plus another",
    "times": "A product: one number times another",
    "days": "The days from one date to another",
    "part": "A part of a date, such as its month",
    "bands": "Bands of a number, such as age groups",
    "earlier": "An earlier row's value, for the same subject",
}
_SECOND: dict[Operation, str] = {
    "over": "Divided by",
    "minus": "Minus",
    "plus": "Plus",
    "times": "Times",
    "days": "Days until",
}


class NewColumn(LivePreviewDialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        introduction = "Work out a column from others. New rows will get it in the same way."
        super().__init__(parent, "New column", introduction, "Add the column")
        self._session, self._table = session, session.table
        self._found: ColumnPreview | None = None
        self._offered: dict[ComboBox, Sequence[str]] = {}
        self.operation = ComboBox("It holds", lambda key: self._offer_columns())
        self.operation.offer(_OPERATIONS, "over")
        self.form.add("It holds", self.operation)
        self.column = self._list("Column", lambda key: True)
        self.seconds = {key: self._list(title, key.__eq__) for key, title in _SECOND.items()}
        self.number = self._line("Number", "such as 12", self._takes_number)
        self.part = self._list("Part", "part".__eq__)
        self.part.offer({key: text.capitalize() for key, text in DATE_PARTS.items()}, "month")
        self.edges = self._line("Bands start at", "such as 18, 30, 65", "bands".__eq__)
        self.subject = self._list("For the same", "earlier".__eq__)
        self.time = self._list("Earlier by", "earlier".__eq__)
        self.name = self._line("Name", "", lambda key: True)
        self.as_target = QCheckBox("Make it the column to predict")
        self.as_target.clicked.connect(self._warn)
        self.form.add("", self.as_target, when=lambda: session.recipe.trains)
        self.grid, self.leak = PreviewGrid(), label(role="warning")
        self.body.addWidget(self.grid, 1)
        self.body.addWidget(self.outcome)
        self.body.addWidget(self.leak)
        self.resize(620, 560)
        self._offer_columns()

    def apply(self) -> None:
        found = self._found
        assert found is not None
        recipe = with_step(self._session.recipe, found.table, found.step)
        if self.as_target.isChecked():
            recipe = with_targets(recipe, found.table, [found.step.name])
        self._session.use_recipe(recipe)

    def _list(self, title: str, applies: Callable[[str], object]) -> ComboBox:
        box = ComboBox(title, lambda value: self._change())
        self.form.add(title, box, when=lambda: applies(self.operation.value))
        return box

    def _line(self, title: str, example: str, applies: Callable[[str], object]) -> QLineEdit:
        line = set_accessible_name(QLineEdit(placeholderText=example), title)
        line.textEdited.connect(self._change)
        self.form.add(title, line, when=lambda: applies(self.operation.value))
        return line

    def _takes_number(self, operation: Operation | str) -> bool:
        return operation in ARITHMETIC and not self.seconds[self.operation.value].value

    def _named(self, *kinds: str) -> list[str]:
        """The columns of these kinds, with the target last, since it is the least likely."""
        names = [c.name for kind in kinds for c in self._table.columns if c.kind == kind]
        return sorted(names, key=lambda name: name in self._session.recipe.targets)

    def _offer_columns(self) -> None:
        def offer(box: ComboBox, names: Sequence[str], first: str | None, other: str = "") -> None:
            choices = {name: name for name in names} | ({"": other} if other else {})
            box.offer(choices, box.value if names == self._offered.get(box) else first)
            self._offered[box] = names

        key, recipe = self.operation.value, self._session.recipe
        names = self._named("date" if key in ("days", "part") else "number")
        if key == "earlier":
            names = self._named("number", "category", "date")
            subjects = self._named("id", "category", "number")
            offer(self.subject, subjects, recipe.group or next(iter(subjects), None))
            times = list(dict.fromkeys([*filter(None, [recipe.time]), *self._named("date")]))
            orders = [*times, *self._named("number")]
            offer(self.time, orders, next(iter(times), ""), "The order of the file")
        offer(self.column, names, next(iter(names), None))
        if key in _SECOND:
            second = next((name for name in names if name != self.column.value), "")
            offer(self.seconds[key], names, second, "A number…" if key in ARITHMETIC else "")
        self._change()

    def _change(self) -> None:
        self.form.refresh()
        key, setup, table = self.operation.value, self._session.setup, self._table
        step = Derive(name=self.name.text().strip(), operation=key, column=self.column.value or "")
        if key in _SECOND:
            step = replace(step, other=self.seconds[key].value or "")
        elif key == "part":
            step = replace(step, part=self.part.value)
        elif key == "earlier":
            step = replace(step, subject=self.subject.value or "", time=self.time.value or "")
        typed = (self.edges if key == "bands" else self.number).text()

        def work() -> ColumnPreview:
            if not step.column or (key == "days" and not step.other):
                wanted = {"days": "two columns of dates", "part": "a column of dates"}
                raise UserError(
                    f"This needs {wanted.get(key, 'a column of numbers')}. If one was read as "
                    "something else, change its kind on the Data page."
                )
            return preview_column(setup, table, complete_step(step, typed))

        self.preview(work, self._show)

    def _show(self, found: ColumnPreview | None) -> None:
        self._found = found
        self.grid.show_columns(found.cells if found else {})
        if found:
            self.outcome.setText(found.summary)
        self.name.setPlaceholderText(found.step.name if found else "")
        self._warn()

    def _warn(self) -> None:
        leak = self._found.leak if self._found and not self.as_target.isChecked() else ""
        self.leak.setText(leak)
        self.leak.setVisible(bool(leak))
