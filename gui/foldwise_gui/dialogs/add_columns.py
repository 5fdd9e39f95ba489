"""Add another file's columns: choose the IDs, see how many rows match, and summarise repeats."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QWidget

from foldwise_core.api.combining import JoinPreview, Part, preview_join, table_title
from foldwise_core.api.deriving import first_rows
from foldwise_core.api.records import Setup, Table
from foldwise_core.recipe import Join, Summary
from foldwise_core.wording import shorten
from foldwise_gui.dialogs.live_preview import LivePreviewDialog, PreviewGrid
from foldwise_gui.widgets.basic import ComboBox, label, link, row

_MOST_KEYS = 4
_SUMMARIES: dict[Summary, str] = {
    "count": "Count",
    "sum": "Sums",
    "mean": "Means",
    "latest": "Latest row",
}


class AddColumns(LivePreviewDialog):
    def __init__(
        self,
        parent: QWidget,
        setup: Setup,
        part: Part,
        keys: Sequence[tuple[str, str]],
        use: Callable[[Part, Table, str | None], None],
    ) -> None:
        table, other = setup.data.table, part.table
        introduction = (
            f"Each row of {table.name} gets the columns of the row of {table_title(other)} that "
            "has the same ID. No row is added or lost."
        )
        super().__init__(parent, "Add columns", introduction, "Add the columns")
        self._setup, self._part, self._use = setup, part, use
        self._found = JoinPreview(matched="")
        self._keys: list[tuple[ComboBox, ComboBox]] = []
        self._shown_keys = max(len(keys), 1)
        offered = [*(keys or [(table.names[0], other.names[0])]), *[(None, None)] * _MOST_KEYS]
        for place in range(_MOST_KEYS):
            self._add_key(place, *offered[place])
        more = link("Match by one more column", self._show_another_key)
        self.form.add("", row(QWidget(), more), when=lambda: self._shown_keys < _MOST_KEYS)
        self.form.add("", self.outcome)
        self._add_summaries(other)
        self._target_chosen = False
        self.target = ComboBox("Column to predict", self._choose_target)
        self.form.add(
            "Column to predict",
            self.target,
            when=lambda: self._found.added and setup.recipe.trains,
        )
        self.grid, self.notes = PreviewGrid(), label(role="muted")
        self.body.addWidget(self.grid, 1)
        self.body.addWidget(self.notes)
        self.resize(720, 540)
        self._change()

    def step(self) -> Join:
        pairs = [(a.value, b.value) for a, b in self._keys if a.value and b.value]
        summaries = tuple(key for key, box in self.summaries.items() if box.isChecked())
        return Join(
            file=table_title(self._part.table),
            on=tuple(mine for mine, _ in pairs),
            other_on=tuple(theirs for _, theirs in pairs),
            summaries=summaries,
            latest_by=self.latest_by.value if "latest" in summaries else None,
            counts_copies=bool(summaries),
        )

    def apply(self) -> None:
        assert self._found.table is not None
        self._use(replace(self._part, join=self.step()), self._found.table, self.target.value)

    def _add_key(self, place: int, mine: str | None, theirs: str | None) -> None:
        number = f" {place + 1}" if place else ""
        ours = ComboBox(f"ID here{number}", lambda name: self._follow(other, name))
        other = ComboBox(f"ID there{number}", lambda name: self._change())
        nothing: dict[str | None, str] = {None: "None"} if place else {}
        ours.offer(nothing | {name: name for name in self._setup.data.table.names}, mine)
        other.offer(nothing | {name: name for name in self._part.table.names}, theirs)
        line = QWidget()
        layout = QHBoxLayout(line)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(ours, 1)
        layout.addWidget(
            label(f"equals, in {shorten(table_title(self._part.table), 28)},", wrap=False)
        )
        layout.addWidget(other, 1)
        self.form.add(
            "and" if place else "Match where", line, when=lambda: place < self._shown_keys
        )
        self._keys.append((ours, other))

    def _add_summaries(self, other: Table) -> None:
        self.why_summarise = label()
        self.summaries = {key: QCheckBox(text) for key, text in _SUMMARIES.items()}
        for box in self.summaries.values():
            box.clicked.connect(self._change)
        ticks = QWidget()
        layout = QHBoxLayout(ticks)
        layout.setContentsMargins(0, 0, 0, 0)
        for box in self.summaries.values():
            layout.addWidget(box)
        layout.addStretch()
        self.form.add("", self.why_summarise, when=lambda: self._found.why_summarise)
        self.form.add("Summary", ticks, when=lambda: self._found.why_summarise or self._ticked())
        dates = [column.name for column in other.columns if column.kind == "date"]
        numbers = [column.name for column in other.columns if column.values.dtype == float]
        orders: dict[str | None, str] = {name: name for name in dates + numbers}
        self.latest_by = ComboBox("Latest by", lambda name: self._change())
        self.latest_by.offer(orders | {None: "The order of the file"}, dates[0] if dates else None)
        self.form.add("Latest by", self.latest_by, when=self.summaries["latest"].isChecked)

    def _ticked(self) -> bool:
        return any(box.isChecked() for box in self.summaries.values())

    def _show_another_key(self) -> None:
        self._shown_keys += 1
        self.form.refresh()

    def _follow(self, other: ComboBox, name: str | None) -> None:
        """The other file's column of the same name is the likely partner."""
        if name and (namesake := self._part.table.match_name(name)) in self._part.table:
            other.setCurrentText(namesake)
        self._change()

    def _choose_target(self, name: str | None) -> None:
        self._target_chosen = True

    def _change(self) -> None:
        self.preview(partial(preview_join, self._setup, self._part.table, self.step()), self._show)

    def _show(self, found: JoinPreview | None) -> None:
        found = self._found = found or JoinPreview(matched="", problem=self.problem.text())
        self.outcome.setText(found.matched)
        self.why_summarise.setText(found.why_summarise)
        self.notes.setText("\n".join(found.notes))
        self.complain(found.problem)
        self.confirm.setEnabled(found.table is not None)
        self.grid.show_columns(
            first_rows(found.table, [*self.step().on, *found.added]) if found.table else {}
        )
        now = ", ".join(self._setup.recipe.targets) or "None"
        choices: dict[str | None, str] = {None: f"{now}, as now"}
        choices |= {name: name for name in found.added}
        keep = self._target_chosen and self.target.value in choices
        self.target.offer(choices, self.target.value if keep else found.target)
        self.form.refresh()
