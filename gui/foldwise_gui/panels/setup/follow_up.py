"""Time to an event: its horizon in the set-up, and the way to its columns."""

from __future__ import annotations

from foldwise_core.api.follow_up import timed, unit_of
from foldwise_core.tasks import Task
from foldwise_gui.actions.actions import Actions
from foldwise_gui.dialogs.follow_up import FollowUpDialog
from foldwise_gui.state.session import Session
from foldwise_gui.widgets.basic import button
from foldwise_gui.widgets.form import Form, NumberBox


def ask_for_follow_up(actions: Actions) -> None:
    if actions.session.recipe.targets:
        FollowUpDialog(actions.window, actions.session).open()


def add_horizon(form: Form, session: Session) -> None:
    box = NumberBox("Horizon", 0, 1e9, 3)
    box.setSpecialValueText("Usual")
    box.setFixedWidth(19 * box.fontMetrics().averageCharWidth())

    def show() -> None:
        recipe, study = session.recipe_in_use, session.preflight and session.preflight.study
        usual = study.follow_up.horizon if study and study.follow_up else 0
        horizon = recipe.horizon or usual
        unit = "day" if recipe.start else unit_of(str(recipe.follow_up))
        box.show_number(horizon)
        if (suffix := unit and f" {unit}{'' if horizon == 1 else 's'}") != box.suffix():
            box.setSuffix(suffix)

    def put() -> None:
        session.use_recipe(timed(session.recipe, session.recipe_in_use, horizon=box.number or None))

    box.valueChanged.connect(put)
    tip = "The horizon: the time by which the risk is judged, in the unit of the follow-up."
    form.add("within", box, tip, show, lambda: session.recipe_in_use.follow_up)


def add_follow_up(form: Form, actions: Actions) -> None:
    session = actions.session
    form.add(
        "",
        button("Time to an event…", lambda: ask_for_follow_up(actions)),
        "Where rows were watched for different lengths of time: the follow-up, the event, and any "
        "competing outcome.",
        when=lambda: session.recipe.task is Task.CLASSIFICATION and session.recipe.targets,
    )
