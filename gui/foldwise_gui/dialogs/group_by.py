"""Choose how rows are grouped: a column, its bands, a second column and the reference group."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtWidgets import QLineEdit, QWidget

from foldwise_core.api import grouping
from foldwise_core.errors import UserError
from foldwise_core.recipe import GroupBy
from foldwise_gui.dialogs.base import FormDialog
from foldwise_gui.state.session import Session
from foldwise_gui.widgets.basic import ComboBox, set_accessible_name

_BANDS = "The lowest value of each band. Leave it empty to cut the rows into fifths."


class GroupByDialog(FormDialog):
    """Edits the grouping of that title. `show` is given the title of the one to look at next."""

    def __init__(
        self, parent: QWidget, session: Session, title: str, show: Callable[[str], object]
    ) -> None:
        introduction = (
            "Compare the model's errors between groups of rows. The column need not be an input, "
            "and nothing is trained again. The comparison goes into the report."
        )
        super().__init__(parent, "Compare groups", introduction, "Add to the report")
        self._session, self._show = session, show
        table, recipe = session.table, session.recipe
        chosen = grouping.chosen_group_by(recipe, title)
        names = {
            column.name: column.name
            for column in table.columns
            if column.kind != "empty" and column.name not in recipe.targets
        }
        start = chosen or GroupBy(column=title if title in names else next(iter(names)))
        self.column = ComboBox("Group by", lambda _: self._refresh())
        self.crossed = ComboBox("Crossed with", lambda _: self._refresh())
        self.reference = ComboBox("Reference group")
        self.column.offer(names, start.column)
        self.crossed.offer({None: "Nothing", **names}, start.crossed)
        self.bands = self._bands_field("Bands start at", start.edges)
        self.crossed_bands = self._bands_field("Its bands start at", start.crossed_edges)
        self.form.add("Group by", self.column)
        self.form.add(
            "Bands start at", self.bands, _BANDS, when=lambda: self._is_number(self.column)
        )
        self.form.add("Crossed with", self.crossed, "Each pair of values is then a group.")
        self.form.add(
            "Its bands start at",
            self.crossed_bands,
            _BANDS,
            when=lambda: self._is_number(self.crossed),
        )
        self.form.add("Reference group", self.reference, "Other groups are shown as ratios to it.")
        self._offer_references(start.reference)

    def _bands_field(self, name: str, edges: tuple[float, ...]) -> QLineEdit:
        field = QLineEdit(grouping.format_edges(edges), placeholderText="such as 30, 50, 65")
        field.editingFinished.connect(self._refresh)
        return set_accessible_name(field, name)

    def _is_number(self, box: ComboBox) -> bool:
        return box.value is not None and self._session.table[box.value].kind == "number"

    def _typed(self) -> GroupBy:
        edges, crossed_edges = (
            grouping.parse_edges(field.text()) if self._is_number(box) else ()
            for box, field in ((self.column, self.bands), (self.crossed, self.crossed_bands))
        )
        return GroupBy(
            column=self.column.value,
            edges=edges,
            crossed=self.crossed.value,
            crossed_edges=crossed_edges,
        )

    def _refresh(self) -> None:
        self.form.refresh()
        self._offer_references(self.reference.value)

    def _offer_references(self, wanted: str | None) -> None:
        names: tuple[str, ...] = ()
        try:
            names = grouping.reference_choices(
                self._session.recipe, self._session.table, self._typed()
            )
            self.complain("")
        except UserError as refusal:
            self.complain(str(refusal))
        choices = {name: name or "The largest" for name in (None, *names)}
        self.reference.offer(choices, wanted if wanted in names else None)

    def apply(self) -> None:
        self._refresh()
        session, by = self._session, replace(self._typed(), reference=self.reference.value)
        session.use_recipe(grouping.with_group_by(session.recipe, session.table, by))
        self._show(by.title)
