"""The measures of a cut-off, under the real share that its predictive values are for."""

from __future__ import annotations

from foldwise_core.api import questions
from foldwise_gui.panels.figure_view import FigureView
from foldwise_gui.state.session import Session
from foldwise_gui.widgets.form import FormLine, NumberBox


def cut_off_panel(session: Session, view: FigureView) -> FigureView:
    form = FormLine()
    box = form.number(
        NumberBox("Real share (prevalence)", 0, 99.999, 3),
        "How common the class is where the test will be used. PPV and NPV depend on it.",
        lambda: round(100 * (session.recipe.judging.prevalence or 0), 3),
        lambda percent: session.use_recipe(questions.with_real_share(session.recipe, percent)),
    )
    box.setSuffix("%")
    box.setSpecialValueText("As in the file")
    view.add_control(form)
    session.changed.connect(form.refresh)
    return view
