"""The brief: one page for a manager, with the answers, two charts at most, and the caveats."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from foldwise_core.analysis.base import BaseAnalysis
from foldwise_core.answer import Answer, Heading
from foldwise_core.export.contents import ReportContents
from foldwise_core.export.renderer import Document
from foldwise_core.export.sendable import sendable_step
from foldwise_core.export.templates import fill_template, to_document
from foldwise_core.figure import Figure
from foldwise_core.recipe import Keep
from foldwise_core.wording import pluralise

MOST_WORDS = 400  # on the page, those of its charts included
_FOR_CHARTS = 70  # words that further answers must leave for a chart
_MOST_CAVEATS = 3
_MOST_CHARTS = 2
_MOST_LINES = 5  # of a ranking. Any other chart is shown whole or not at all
_RANKINGS = ("leaderboard", "main_drivers", "segments", "label_agreement", "rater_pairs")
_MAIN_ANSWERS = 3
_SPARE_CHARTS = ("gains", "leaderboard", "label_agreement")
_TICKS = 24  # words along the axes of a plot
# Where not all fit, the answers to these questions come first.
_PRIORITY = (
    Heading.ACTION,
    Heading.FAILURE,
    Heading.WHY,
    Heading.TRUST,
    Heading.QUALITY,
    Heading.MODEL,
)


def brief_document(analysis: BaseAnalysis, report: ReportContents) -> Document:
    main = list(analysis.main_answers)
    further = [
        a
        for q in _PRIORITY
        for a in report.answers
        if a.question == q and a.in_brief and a not in main
    ]
    page: dict[str, object] = {
        "title": report.question,
        "subtitle": _subtitle(analysis, report),
        "caveats": list(_caveats(analysis, main + further)),
        "assumptions": list(dict.fromkeys(text for a in report.answers for text in a.assumptions)),
    }
    room = MOST_WORDS - _count_words(_html(page, main, {}))
    answers = list(main)
    drivers_ended = False  # or the third could follow the first
    for answer in _in_turn(further):
        cost = _count_words(f"{answer.question} {answer.full_text}") + 2
        is_driver = answer.question == Heading.WHY
        if cost <= room - _FOR_CHARTS and not (is_driver and drivers_ended):
            answers.append(answer)
            room -= cost
        elif is_driver:
            drivers_ended = True
    charts = _charts(report, answers, room)
    answers.sort(key=report.answers.index)
    return to_document(str(page["title"]), _html(page, answers, charts), charts, one_page=True)


def _html(page: dict[str, object], answers: list[Answer], charts: dict[str, Figure]) -> str:
    return fill_template("brief.html", **page, answers=answers, charts=charts)


def _in_turn(answers: list[Answer]) -> list[Answer]:
    """Each question's first answer, then the three main drivers, and then the rest."""

    def turn(answer: Answer) -> int:
        number = [a for a in answers if a.question == answer.question].index(answer)
        return min(number, 1) if answer.question == Heading.WHY and number < 3 else 2 * number

    return sorted(answers, key=turn)


def _subtitle(analysis: BaseAnalysis, report: ReportContents) -> str:
    study = analysis.study
    rows = study.design.cases(study.rows)
    conditions = [
        sendable_step(analysis, step) for step in study.recipe.steps if isinstance(step, Keep)
    ]
    kept = [*conditions[:2], *([f"{len(conditions) - 2} more"] if conditions[2:] else [])]
    return " · ".join([study.data.table.name, *kept, pluralise(rows, "row"), report.date])


def _caveats(analysis: BaseAnalysis, answers: list[Answer]) -> Iterator[str]:
    """The findings that no answer has told yet, and what holds for any score."""
    told = [finding for answer in answers for finding in answer.findings]
    untold = [f.seen for f in analysis.findings if f.level != "note" and f not in told]
    yield from untold[:_MOST_CAVEATS]
    if more := len(untold[_MOST_CAVEATS:]):
        yield f"The full report lists {pluralise(more, 'more warning')}."
    yield "These figures come from past rows. They vary by luck, and may not hold if things change."


def _charts(report: ReportContents, answers: list[Answer], room: int) -> dict[str, Figure]:
    """The chart of any decision, of the first answer, and of the others, as far as they fit."""
    if report.doubted:  # a chart would lend weight to a score that is not to be trusted
        return {}
    drawn = {
        exhibit.stem.removesuffix("_chart"): exhibit.figure
        for exhibit in report.exhibits
        if exhibit.png
    }
    further = answers[_MAIN_ANSWERS:]
    decisions = [answer for answer in further if answer.question == Heading.ACTION][:1]
    backed = [*decisions, answers[0], *further]
    keys = [*(key for answer in backed for key in answer.figures[:1]), *_SPARE_CHARTS]
    charts: dict[str, Figure] = {}
    for key in keys:
        figure = drawn.get(f"final_test_{key}") or drawn.get(key)
        if figure is not None and key not in charts and len(charts) < _MOST_CHARTS:
            figure = _for_brief(figure)
            if (cost := _chart_words(figure)) <= room:
                charts[key] = figure
                room -= cost
    return charts


def _for_brief(figure: Figure) -> Figure:
    """Without what only a specialist reads: the method, further scores and other models' lines."""
    figure = replace(figure, source="", extras=(), caption="")
    if figure.key in _RANKINGS and (lines := len(figure.table)) > _MOST_LINES:
        caption = f"The first {_MOST_LINES} of {lines:,} are shown."
        return replace(figure, table=figure.table.head(_MOST_LINES), caption=caption)
    if figure.shape == "lines" and figure.by == "model":
        strong = tuple(series for series in figure.series if series.strong) or figure.series
        table = figure.table[figure.table["model"].isin([series.name for series in strong])]
        return replace(figure, series=strong, table=table.reset_index(drop=True))
    return figure


def _chart_words(figure: Figure) -> int:
    """A little more than a reader would count in the chart."""
    table = figure.table
    texts: list[object] = [figure.title, figure.caption, figure.x.label, figure.y.label]
    texts += [series.legend for series in figure.series] + [g.legend for g in figure.guides]
    if figure.shape == "heatmap":
        texts += [*table[figure.x.column].unique(), *table[figure.y.column].unique()]
        return _count_all([*texts, *table.get(figure.text, ())]) + 2
    if figure.shape == "ranges":
        return _count_all([*texts, *table[figure.y.column]]) + 4 * len(table) + _TICKS // 2
    return _count_all(texts) + _TICKS


def _count_all(texts: Iterable[object]) -> int:
    return sum(len(str(text).split()) for text in texts)


def _count_words(html: str) -> int:
    return len(re.sub(r"<[^>]*>", " ", html).split())
