"""The figures of an analysis: which apply, each one drawn, and the rows behind it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.analysis.base import BaseAnalysis
from foldwise_core.analysis.question import FigureSpec
from foldwise_core.figure import Control, Figure, View
from foldwise_core.questions import rows
from foldwise_core.questions.action import threshold_figures as threshold
from foldwise_core.questions.action.threshold_figures import AtThreshold
from foldwise_core.questions.drawing import Undrawable, make_control
from foldwise_core.scoring.format_scores import percent_titles

_DEFAULT_VIEW = View()
_ROWS = "test_rows"


def make_figure(analysis: BaseAnalysis, key: str, view: View = _DEFAULT_VIEW) -> Figure:
    """A figure that has nothing to draw is blank, and carries the reason."""

    def make() -> Figure:
        shown, control = _rows_shown(analysis, key, view)
        try:
            figure = _spec(analysis, key).draw(shown, view)
        except Undrawable as reason:
            blank = Figure.blank(key, _spec(analysis, key).title, str(reason))
            figure = replace(blank, controls=reason.controls)
        if shown is not analysis:
            figure = replace(figure, title=f"Final test. {figure.title}", threshold=None)
        elif analysis.final_test is not None and figure.caption:
            figure = replace(figure, caption=f"Before the final test. {figure.caption}")
        return replace(
            figure,
            source=figure.source or shown.source,
            percents=(*figure.percents, *percent_titles()),
            controls=(*control, *figure.controls),
        )

    view = replace(view, model=analysis.viewed(view))
    options = sorted(view.options.items())
    return analysis.cached(("figure", key, view.model, *options), make)


def exported_figures(analysis: BaseAnalysis, view: View = _DEFAULT_VIEW) -> dict[str, Figure]:
    """The figures that an export holds, by the stem of their files."""
    found = {}
    for key, spec in analysis.figures.items():
        for stem, options in (spec.variants or {key: {}}).items():
            wanted = view.options | options | {_ROWS: "development"}
            figure = make_figure(analysis, key, replace(view, options=wanted))
            offered = {control.key: control.chosen for control in figure.controls}
            # A variant that these results lack falls back on the first, which is there already.
            if not figure.empty and (stem == key or options.items() <= offered.items()):
                found[stem] = figure
        final = replace(view, options=view.options | {_ROWS: "final"})
        if _rows_shown(analysis, key, final)[0] is not analysis:
            found[f"final_test_{key}"] = make_figure(analysis, key, final)
    return found


def rows_behind(
    analysis: Analysis, figure: Figure, picked: Sequence[int], view: View = _DEFAULT_VIEW
) -> Figure:
    """The data's own rows behind some cells, points or lines of a pickable figure."""
    analysis = _rows_shown(analysis, figure.key, view)[0]
    model, behind = analysis.viewed(view), _spec(analysis, figure.key).behind
    if behind is None or model is None or model not in analysis.tested or not len(picked):
        return Figure.blank("rows", "Rows", "Nothing is selected.")
    wanted, title = behind(analysis, model, figure, list(picked))
    return replace(rows.rows_figure(analysis, model, wanted, title), source=analysis.source)


def at_threshold(analysis: Analysis, level: float, view: View = _DEFAULT_VIEW) -> AtThreshold:
    """The confusion matrix and its summary under a drag. Only the first call sorts the rows."""
    try:
        found = threshold.at_threshold(analysis, view, level)
    except Undrawable as reason:
        return AtThreshold(make_figure(analysis, "confusion", view), str(reason))
    return replace(found, confusion=replace(found.confusion, source=analysis.source))


def _rows_shown(analysis: BaseAnalysis, key: str, view: View) -> tuple[Any, tuple[Control, ...]]:
    """After a final test, its model's figures show the sealed rows unless asked for the others."""
    final = analysis.final_test
    if (
        final is None
        or not _spec(analysis, key).on_final_test
        or analysis.viewed(view) != final.chosen
    ):
        return analysis, ()
    control = make_control(view, _ROWS, "Test", {"final": "Final", "development": "Before it"})
    return final if control.chosen == "final" else analysis, (control,)


def _spec(analysis: BaseAnalysis, key: str) -> FigureSpec:
    return next(s for question in analysis.questions for s in question.figures if s.key == key)
