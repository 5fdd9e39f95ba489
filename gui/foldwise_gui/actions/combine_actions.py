"""Bring in further files: for their rows, for their columns, or for new rows to predict."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from foldwise_core.api import combining
from foldwise_core.api.combining import Part, parts_of, table_title, with_parts
from foldwise_core.api.editing import with_targets
from foldwise_core.api.records import ImportOptions, Setup, Table
from foldwise_core.wording import pluralise
from foldwise_gui.actions import load_jobs
from foldwise_gui.dialogs.add_columns import AddColumns
from foldwise_gui.dialogs.add_rows import AddRows, ChooseOne, ChooseSheets
from foldwise_gui.dialogs.files import ask_for_file, ask_for_files
from foldwise_gui.dialogs.messages import ask
from foldwise_gui.dialogs.new_column import NewColumn
from foldwise_gui.state.session import Session
from foldwise_gui.state.task_queue import TaskHandle
from foldwise_gui.widgets.notice import Notice

Begin = Callable[[Sequence[Part], Callable[[], None]], None]  # open these rows, then go on
Renewed = list[tuple[Part, Table]]


class CombineActions:
    def __init__(self, window: QWidget, session: Session, notice: Notice, begin: Begin) -> None:
        self._window, self._session, self._notice, self._begin = window, session, notice, begin

    def open_together(self, paths: Sequence[Path]) -> None:
        """Files with the same columns give rows. Of others, one is chosen and the rest joined."""

        def sort_out(parts: list[Part]) -> None:
            if all(combining.same_layout(parts[0].table, part.table) for part in parts):
                self._begin(parts, partial(self._tell_of_stack, parts))
            else:
                self._choose_main(parts, stack=True)

        self._read([(p, ImportOptions()) for p in combining.in_time_order(paths)], (), sort_out)

    def add_rows(self) -> None:
        def read(paths: list[Path]) -> None:
            asked = replace(self._session.setup.data.first_table.asked, sheet=None)
            self._add_rows_of([(path, asked) for path in combining.in_time_order(paths)])

        ask_for_files(self._window, self._session.preferences, "Open the files to add", read)

    def add_sheets(self) -> None:
        setup = self._session.setup
        first, path = setup.data.first_table, Path(setup.source)

        def read(names: list[str]) -> None:
            self._add_rows_of([(path, replace(first.asked, sheet=name)) for name in names])

        ChooseSheets(self._window, combining.unused_sheets(setup, first), read).open()

    def add_columns(self) -> None:
        def read(path: Path) -> None:
            self._read([(path, ImportOptions())], (), lambda parts: self._join_each(parts))

        ask_for_file(self._window, self._session.preferences, "Open the file to add", read)

    def new_column(self) -> None:
        NewColumn(self._window, self._session).open()

    def _read(
        self,
        files: Sequence[tuple[Path, ImportOptions]],
        beside: Sequence[Part],
        then: Callable[[list[Part]], None],
    ) -> None:
        def work(job: TaskHandle) -> list[Part]:
            return combining.read_parts(files, beside, partial(load_jobs.read, self._session, job))

        self._session.start(f"Reading {files[0][0].name}", work, then)

    def _tell_of_stack(self, parts: Sequence[Part]) -> None:
        first, last = (table_title(part.table) for part in (parts[0], parts[-1]))
        self._notice.say(
            f"The rows of {len(parts)} files are one table, from {first} to {last}.",
            {
                "Change the order…": partial(self._arrange_rows, ()),
                "Match them by ID instead…": partial(self._choose_main, parts, stack=False),
            },
        )

    def _choose_main(self, parts: Sequence[Part], stack: bool) -> None:
        def use(main: Part) -> None:
            alike = {Path(p.path): p for p in parts if combining.same_layout(main.table, p.table)}
            rows = [alike[path] for path in combining.in_time_order([*alike])] if stack else [main]
            begin = partial(self._begin_then_join, others=[p for p in parts if p not in rows])
            if len(rows) > 1:
                AddRows(self._window, rows, begin).open()
            else:
                begin(rows)

        question = (
            "Which file has one row for each case that you want to predict? The columns of the "
            "other files are then added to it, matched by ID."
        )
        titles = {p: f"{table_title(p.table)}: {pluralise(len(p.table), 'row')}" for p in parts}
        ChooseOne(self._window, question, "Main file", titles, use).open()

    def _begin_then_join(self, rows: Sequence[Part], others: Sequence[Part]) -> None:
        self._begin(rows, partial(self._join_each, others))

    def _add_rows_of(self, files: Sequence[tuple[Path, ImportOptions]]) -> None:
        rows = [part for part in parts_of(self._session.setup) if not part.join]
        self._read(files, rows, self._arrange_rows)

    def _arrange_rows(self, new: Sequence[Part]) -> None:
        setup = self._session.setup
        rows = [part for part in parts_of(setup) if not part.join]
        joins = [part for part in parts_of(setup) if part.join]
        sealed = len(setup.data.sealed)

        def use(parts: list[Part]) -> None:
            self._notice.hide()
            same_order = parts[: len(rows)] == rows
            now = self._session.setup if same_order else self._session.setup.unsealed()
            load_jobs.change_setup(
                self._session, "Adding the rows", lambda job: with_parts(now, [*parts, *joins])
            )

        caution = "This releases the sealed final test set." if sealed else ""
        AddRows(self._window, [*rows, *new], use, caution).open()

    def _join_each(self, parts: Sequence[Part]) -> None:
        if not parts:
            return
        (part, *rest), setup = parts, self._session.setup
        table = part.table
        if len(table.sheets) > 1 and table.asked.sheet is None:

            def read(sheet: str) -> None:
                files = [(Path(part.path), ImportOptions(sheet=sheet))]
                self._read(files, (), lambda chosen: self._join_each([*chosen, *rest]))

            sheets = {
                name: name for name in (*combining.unused_sheets(setup, table), *table.sheets)
            }
            question = f"Which sheet of {table.name} has the columns to add?"
            ChooseOne(self._window, question, "Sheet", sheets, read).open()
            return

        def use(joined: Part, combined: Table, target: str | None) -> None:
            new: Setup = with_parts(setup, [*parts_of(setup), joined], combined)
            if target is not None:
                new = replace(new, recipe=with_targets(new.recipe, combined, [target]))
            self._session.use_setup(new)
            self._join_each(rest)

        def find_keys(job: TaskHandle) -> tuple[Part, list[tuple[str, str]]]:
            read = combining.read_beside(part, parts_of(setup))
            return read, combining.likely_keys(setup.data.table, read.table)

        self._session.start(
            "Looking for the ID",
            find_keys,
            lambda found: AddColumns(self._window, setup, *found, use).open(),
        )


def ask_for_newer_files(
    window: QWidget,
    session: Session,
    joined: Sequence[Part],
    then: Callable[[Renewed], None],
    renewed: Sequence[tuple[Part, Table]] = (),
) -> None:
    """For each joined file that new rows need, take a newer one or keep the project's copy."""
    if not joined:
        then(list(renewed))
        return
    part, *rest = joined
    go_on = partial(ask_for_newer_files, window, session, rest, then)

    def read(path: Path) -> None:
        session.start(
            f"Reading {path.name}",
            lambda job: combining.read_like(
                path, part.table.asked, partial(load_jobs.read, session, job)
            ),
            lambda table: go_on([*renewed, (part, table)]),
        )

    name = table_title(part.table)
    choose = partial(ask_for_file, window, session.preferences, f"Open the newer {name}", read)
    ask(
        window,
        f"The model needs columns from {name}. Is there a newer file like it for these rows?",
        {"Choose a newer file…": choose, "Use the project's copy": partial(go_on, renewed)},
    )
