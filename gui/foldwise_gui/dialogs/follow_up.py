"""Name the columns and values of time to an event."""

from __future__ import annotations

from typing import Any

from PySide6.QtWidgets import QWidget

from foldwise_core.api.follow_up import event_values, likely_event, likely_follow_up, timed, untimed
from foldwise_core.errors import UserError
from foldwise_core.wording import quote
from foldwise_gui.dialogs.base import FormDialog
from foldwise_gui.state.session import Session


class FollowUpDialog(FormDialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        recipe, table = session.recipe_in_use, session.table
        target = recipe.targets[0]
        introduction = (
            f"Who will have the event in {quote(target, 40)}, and by when? Rows that were watched "
            "only briefly count for as long as they were watched."
        )
        super().__init__(parent, "Time to an event", introduction, "Use these")
        self._session, values = session, event_values(table, target)
        column, start = likely_follow_up(table, target)
        self._chosen: dict[str, Any] = {
            "follow_up": recipe.follow_up or column,
            "start": recipe.start or start,
            "event": recipe.event or (likely_event(table[target]) if values else None),
            "competing": next(iter(recipe.competing), None),
        }
        dates = [c.name for c in table.columns if c.kind == "date"]
        numbers = [c.name for c in table.columns if c.kind == "number" and c.name != target]
        self._is_dated = lambda: self._chosen["follow_up"] in dates
        self._ask(
            "follow_up",
            "Follow-up",
            "How long each row was watched, up to the event if it had one. Or an end date, which "
            "is blank while nothing has happened.",
            [*numbers, *dates],
            "None" if recipe.follow_up else "Choose a column",
        )
        self._ask("start", "Start date", "When watching began.", dates, when=self._is_dated)
        self._ask(
            "event",
            "The event is",
            "Any other value means free of it when last seen.",
            values,
            when=lambda: values,
        )
        self._ask(
            "competing",
            "Competing outcome",
            "One after which the event can no longer happen, as death does for a relapse.",
            values,
            "None",
            lambda: len(values) > 2,
        )

    def _ask(
        self,
        key: str,
        title: str,
        tip: str,
        names: list[str],
        none: str = "Choose",
        when: Any = None,
    ) -> None:
        self.form.choice(
            title,
            tip,
            lambda: {None: none} | {name: name for name in names},
            lambda: self._chosen[key],
            lambda value: self._chosen.update({key: value}),
            when,
        )

    def apply(self) -> None:
        session, chosen, before = self._session, dict(self._chosen), self._session.recipe_in_use
        if chosen["follow_up"] is None and before.follow_up:
            session.use_recipe(untimed(session.recipe, before))
            return
        if chosen["follow_up"] is None or (self._is_dated() and not chosen["start"]):
            raise UserError("Choose the follow-up, and for an end date, the start date too.")
        chosen["start"] = chosen["start"] if self._is_dated() else None
        chosen["competing"] = tuple(filter(None, [chosen["competing"]]))
        if chosen["follow_up"] != before.follow_up:
            chosen["horizon"] = None
        session.use_recipe(timed(session.recipe, before, **chosen))
