"""What to forecast and how far, and how its rows become series."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from PySide6.QtGui import QAction

from foldwise_core.api.forecasting import UNITS, Panel, with_forecast
from foldwise_core.recipe import ForecastOptions
from foldwise_gui.actions.actions import Actions
from foldwise_gui.panels.setup.judge import given_form
from foldwise_gui.state.session import Session
from foldwise_gui.widgets.form import Form, FormLine, NumberBox

_AUTOMATIC = {None: "Automatic"}


def _options(session: Session) -> ForecastOptions:
    return session.recipe.forecast or ForecastOptions()


def _panel(session: Session) -> Panel | None:
    return session.preflight.study.panel if session.preflight and session.preflight.study else None


def _edit(session: Session, **changes: Any) -> None:
    session.use_recipe(with_forecast(session.recipe, **changes))


def _add_horizon(form: Form, session: Session, name: str, explanation: str) -> NumberBox:
    def shown() -> int:
        panel = _panel(session)
        return _options(session).horizon or (panel.horizon if panel else 1)

    box = NumberBox(name, 1, 9_999)
    return form.number(box, explanation, shown, lambda periods: _edit(session, horizon=periods))


def _add_period(form: Form, session: Session) -> None:
    def shown() -> str | None:
        panel = _panel(session)
        return _options(session).period or (panel.timeline.unit.name if panel else None)

    form.choice(
        "Period",
        "It is worked out from the dates. Choose a longer one to add up days into weeks or months.",
        lambda: {name: f"{name}s" for name in UNITS},
        shown,
        lambda name: _edit(session, period=name, horizon=None),
        shown_as="",
    )


def forecast_form(actions: Actions) -> Form:
    session, form = actions.session, FormLine()
    form.choice(
        "Amount",
        "The column of numbers to forecast.",
        lambda: {c.name: c.name for c in session.table.columns if c.kind == "number"},
        lambda: next(iter(session.recipe.targets), None),
        lambda name: session.use_recipe(replace(session.recipe, targets=(name,))),
        shown_as="",
    )
    _add_horizon(form, session, "for the next", "How many periods to forecast.")
    _add_period(form, session)
    return form


def judged_form(actions: Actions) -> Form:
    form = given_form(actions)
    _add_horizon(
        form,
        actions.session,
        "Periods ahead",
        "How long before its date each forecast was made. The rivals know no more than it did.",
    )
    return form


def dates_form(actions: Actions, commands: Mapping[str, QAction]) -> Form:
    session, form = actions.session, Form()

    def others() -> list[str]:
        return [name for name in session.table.names if name not in session.recipe.targets]

    def series_choices(place: int) -> dict[str | None, str]:
        taken = (_options(session).time, *_options(session).series[:place])
        return {None: "Nothing", **{name: name for name in others() if name not in taken}}

    def choose_series(place: int, name: str | None) -> None:
        before = _options(session).series
        names = (*before[:place], name, *before[place + 1 :])
        _edit(session, series=tuple(dict.fromkeys(filter(None, names))))

    def add_series(place: int) -> None:
        form.choice(
            "A series for each" if place == 0 else "and each",
            "A column such as the store or the product. With none, all rows make one series.",
            lambda: series_choices(place),
            lambda: next(iter(_options(session).series[place:]), None),
            lambda name: choose_series(place, name),
            lambda: len(_options(session).series) >= place and len(series_choices(place)) > 1,
        )

    form.choice(
        "Dates",
        "The column that says when each amount happened.",
        lambda: {name: name for name in others()},
        lambda: _options(session).time,
        lambda name: _edit(session, time=name),
    )
    for place in range(3):
        add_series(place)
    return form


def periods_form(actions: Actions, commands: Mapping[str, QAction]) -> Form:
    session, form = actions.session, Form()

    form.choice(
        "Several rows",
        "Amounts such as orders are added up. Levels such as prices are averaged.",
        lambda: {**_AUTOMATIC, "sum": "Add them up", "mean": "Average them"},
        lambda: _options(session).combine,
        lambda how: _edit(session, combine=how),
    )
    form.choice(
        "No row",
        "What a period with no row in the file stands for.",
        lambda: {**_AUTOMATIC, "zero": "Counts as 0", "unknown": "Is unknown"},
        lambda: _options(session).gaps,
        lambda how: _edit(session, gaps=how),
    )
    form.tick(
        "The last period is complete",
        "Tick it to learn from the last period even if it looks unfinished.",
        lambda: _options(session).keep_last,
        lambda ticked: _edit(session, keep_last=ticked),
    )
    return form
