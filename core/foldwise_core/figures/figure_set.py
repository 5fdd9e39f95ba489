"""The figures of an analysis: which apply, each one drawn, and the rows behind it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.figure import Control, Figure, View
from foldwise_core.figures import rows, threshold
from foldwise_core.figures.catalogue import FIGURES
from foldwise_core.figures.common import Undrawable, make_control
from foldwise_core.figures.raters import RATER_FIGURES
from foldwise_core.figures.threshold import AtThreshold
from foldwise_core.scoring.format_scores import percent_titles

_DEFAULT_VIEW = View()
_ROWS = "test_rows"


def figure_keys(analysis: Analysis) -> tuple[str, ...]:
    """The figures that can apply to these results, in the catalogue's order."""
    if analysis.study.ratings:
        return tuple(spec.key for spec in RATER_FIGURES if spec.applies(analysis))
    task = analysis.study.task
    return tuple(key for key, f in FIGURES.items() if task in f.tasks and f.applies(analysis))


def make_figure(analysis: Analysis, key: str, view: View = _DEFAULT_VIEW) -> Figure:
    """A figure that has nothing to draw is blank, and carries the reason."""

    def make() -> Figure:
        shown, control = _rows_shown(analysis, key, view)
        try:
            figure = FIGURES[key].draw(shown, view)
        except Undrawable as reason:
            blank = Figure.blank(key, FIGURES[key].title, str(reason))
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

    view = _known_view(analysis, view)
    options = sorted(view.options.items())
    return analysis.cached(("figure", key, analysis.viewed(view), *options), make)


def exported_figures(analysis: Analysis, view: View = _DEFAULT_VIEW) -> dict[str, Figure]:
    """The figures that an export holds, by the stem of their files."""
    found = {}
    for key in figure_keys(analysis):
        for stem, options in (FIGURES[key].variants or {key: {}}).items():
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
    model, behind = analysis.viewed(_known_view(analysis, view)), FIGURES[figure.key].behind
    if behind is None or model is None or model not in analysis.tested or not len(picked):
        return Figure.blank("rows", "Rows", "Nothing is selected.")
    wanted, title = behind(analysis, model, figure, list(picked))
    return replace(rows.rows_figure(analysis, model, wanted, title), source=analysis.source)


def at_threshold(analysis: Analysis, level: float, view: View = _DEFAULT_VIEW) -> AtThreshold:
    """The confusion matrix and its summary under a drag. Only the first call sorts the rows."""
    try:
        found = threshold.at_threshold(analysis, _known_view(analysis, view), level)
    except Undrawable as reason:
        return AtThreshold(make_figure(analysis, "confusion", view), str(reason))
    return replace(found, confusion=replace(found.confusion, source=analysis.source))


def _rows_shown(analysis: Analysis, key: str, view: View) -> tuple[Analysis, tuple[Control, ...]]:
    """After a final test, its model's figures show the sealed rows unless asked for the others."""
    final = analysis.final_test
    if final is None or not FIGURES[key].on_final_test or analysis.viewed(view) != final.chosen:
        return analysis, ()
    control = make_control(view, _ROWS, "Test", {"final": "Final", "development": "Before it"})
    return final if control.chosen == "final" else analysis, (control,)


def _known_view(analysis: Analysis, view: View) -> View:
    """A selection left over from another run means the chosen model."""
    known = any(model.name == view.model for model in analysis.results.models)
    return view if known else replace(view, model=None)
