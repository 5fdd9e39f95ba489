"""The button beside the answer that adds the ensemble."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtWidgets import QPushButton

from foldwise_core.recipe import ENSEMBLE
from foldwise_core.wording import format_duration
from foldwise_gui.state.session import Session
from foldwise_gui.widgets.basic import link

_TIP = "Add a blend of six very different models, and see whether it does better."


def try_harder_button(session: Session, act: Callable[[], None]) -> QPushButton:
    """It shows, with the wait, while there are results and the ensemble could still be added."""
    button = link("Try harder", act, _TIP)

    def refresh() -> None:
        preflight = session.preflight
        seconds = preflight.plan.estimate.seconds if preflight and preflight.plan.estimate else {}
        added = any(choice.key == ENSEMBLE for choice in session.recipe.models)
        idle = session.evaluation is not None and session.activity is None
        button.setVisible(idle and not added and ENSEMBLE in seconds)
        if ENSEMBLE in seconds:
            button.setText(f"Try harder (about {format_duration(seconds[ENSEMBLE])})")

    for signal in (session.changed, session.results_changed, session.activity_changed):
        signal.connect(refresh)
    button.hide()
    return button
