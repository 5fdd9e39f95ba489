"""What the brief says: the decision or the main answer, why, one chart, and what it rests on."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from foldwise_core.analysis.base import BaseAnalysis
from foldwise_core.answer import Answer, Heading, KeyFigure
from foldwise_core.export.contents import ReportContents
from foldwise_core.export.sendable import sendable_step
from foldwise_core.figure import Figure
from foldwise_core.recipe import Keep
from foldwise_core.wording import pluralise

_MOST_WORDS = 340  # of text, without the user's note, up to which further answers are added
_MOST_CAVEATS = _MAIN_DRIVERS = 3
_MOST_LINES = 5  # of a ranking. Any other chart is shown whole
_MOST_CELLS = 36  # of a matrix
_NO_PROMISE = "The figures vary by luck, and may not hold if things change."
_RELIANCE = "How far can you rely on it?"
# The section of each question, in the order of the page.
_SECTIONS = {
    Heading.ACTION: "What to do",
    Heading.WHY: "What lies behind it",
    Heading.BEST: _RELIANCE,
    Heading.RATE: _RELIANCE,
    Heading.PROMISE: _RELIANCE,
    Heading.QUALITY: _RELIANCE,
    Heading.GRADES: _RELIANCE,
    Heading.MODEL: _RELIANCE,
    Heading.TRUST: _RELIANCE,
    Heading.FAILURE: _RELIANCE,
}


@dataclass(frozen=True, eq=False)
class BriefSection:
    heading: str = ""
    answers: tuple[Answer, ...] = ()
    sentences: tuple[str, ...] = ()
    chart: Figure | None = None


@dataclass(frozen=True, eq=False)
class Brief:
    """The same page, whether it becomes a PDF or a Word document."""

    title: str
    subtitle: str
    note: str
    lead: Answer
    key_figures: tuple[KeyFigure, ...]
    sections: tuple[BriefSection, ...]


def make_brief(analysis: BaseAnalysis, report: ReportContents) -> Brief:
    answers, own = [a for a in report.answers if a.in_brief], analysis.results.recipe.judging
    lead = next((a for a in answers if a.decision), analysis.main_answers[0])
    main = (
        a
        for a in analysis.main_answers
        if a.in_brief and not (lead.decision and a.question == Heading.MODEL)
    )
    drivers = [answer for answer in answers if answer.question == Heading.WHY][:_MAIN_DRIVERS]
    shown = [lead, *(answer for answer in (*main, *drivers) if answer != lead)]
    further = [answer for answer in _in_turn(answers) if answer not in shown]
    assumptions = dict.fromkeys(text for a in report.answers for text in a.assumptions)
    brief = Brief(
        title=own.title or (lead.decision.title if lead.decision else report.question),
        subtitle=_subtitle(analysis, report),
        note=own.note or "",
        lead=lead,
        key_figures=lead.decision.key_figures if lead.decision else (),
        sections=(
            BriefSection("Assumptions", sentences=(*assumptions, report.design, _NO_PROMISE)),
        ),
    )
    room = _MOST_WORDS - _count_words(
        [brief.title, brief.subtitle, *set(_SECTIONS.values()), *brief.sections[0].sentences]
        + [f"{each.label} {each.value} {each.remark}" for each in brief.key_figures]
        + [f"{answer.level} {answer.full_text}" for answer in shown]
        + list(_caveats(analysis, shown))
    )
    closed = set()  # once an answer does not fit, no later one to its question follows
    for answer in further:
        cost = _count_words([answer.level, answer.full_text])
        needed = answer.level == "bad" or answer.question == Heading.ACTION
        if needed or (cost <= room and answer.question not in closed):
            shown.append(answer)
            room -= cost
        else:
            closed.add(answer.question)
    rest = [a for q in _SECTIONS for a in answers if a.question == q and a in shown and a != lead]
    rest = [a for a in rest if not _told_again(a, shown)]
    parts = {h: tuple(a for a in rest if _SECTIONS[a.question] == h) for h in _SECTIONS.values()}
    action, why, reliance = (BriefSection(heading, some) for heading, some in parts.items())
    sections = (
        replace(action, heading="") if lead.question == Heading.ACTION else action,
        why,
        BriefSection(
            chart=_chart(
                report, sorted([lead, *rest], key=lambda a: not (a.decision or a.level == "bad"))
            )
        ),
        replace(reliance, sentences=tuple(_caveats(analysis, shown))),
        *brief.sections,
    )
    return replace(
        brief, sections=tuple(s for s in sections if s.answers or s.sentences or s.chart)
    )


def _told_again(answer: Answer, answers: list[Answer]) -> bool:
    """Whether it only counts the warnings, and names one that has an answer of its own."""
    others = (other for other in answers if other.question != Heading.TRUST)
    repeated = any(finding in other.findings for other in others for finding in answer.findings)
    return answer.question == Heading.TRUST and answer.level != "bad" and repeated


def _in_turn(answers: list[Answer]) -> list[Answer]:
    """Those that tell of a warning, then each question's first answer, and then the rest."""

    def turn(answer: Answer) -> tuple[bool, int]:
        number = [a for a in answers if a.question == answer.question].index(answer)
        return not answer.findings, number

    return sorted(answers, key=turn)


def _subtitle(analysis: BaseAnalysis, report: ReportContents) -> str:
    study = analysis.study
    conditions = [
        sendable_step(analysis, step) for step in study.recipe.steps if isinstance(step, Keep)
    ]
    kept = [*conditions[:2], *([f"{len(conditions) - 2} more"] if conditions[2:] else [])]
    return " · ".join([f"Based on {analysis.size} in {study.data.table.name}", *kept, report.date])


def _caveats(analysis: BaseAnalysis, answers: list[Answer]) -> Iterator[str]:
    """The findings, of the results and of any list, that none of these answers tells."""
    told = [finding for answer in answers for finding in answer.findings]
    of_list = analysis.new_rows.findings if analysis.new_rows else ()
    untold = [f.seen for f in (*of_list, *analysis.findings) if f.level != "note" and f not in told]
    yield from untold[:_MOST_CAVEATS]
    if more := len(untold[_MOST_CAVEATS:]):
        yield f"Foldwise gave {pluralise(more, 'more warning')}."


def _chart(report: ReportContents, answers: list[Answer]) -> Figure | None:
    """The first that backs one of the answers and can be read at a glance."""
    if report.doubted:  # a chart would lend weight to a score that is not to be trusted
        return None
    drawn = {e.stem.removesuffix("_chart"): e.figure for e in report.exhibits if e.png}
    for key in (key for answer in answers for key in answer.figures):
        figure = drawn.get(f"final_test_{key}") or drawn.get(key)
        if figure and not (figure.shape == "heatmap" and len(figure.table) > _MOST_CELLS):
            return _plain(figure)
    return None


def _plain(figure: Figure) -> Figure:
    """Without what only a specialist reads: the method, further scores and other models' lines."""
    figure = replace(figure, source="", extras=(), caption="", controls=())
    if figure.shape == "ranges" and (lines := len(figure.table)) > _MOST_LINES:
        caption = f"The first {_MOST_LINES} of {lines:,} are shown."
        return replace(figure, table=figure.table.head(_MOST_LINES), caption=caption)
    if figure.shape == "lines" and figure.by == "model":
        strong = tuple(series for series in figure.series if series.strong) or figure.series
        table = figure.table[figure.table["model"].isin([series.name for series in strong])]
        return replace(figure, series=strong, table=table.reset_index(drop=True))
    return figure


def _count_words(texts: Iterable[str]) -> int:
    return sum(len(text.split()) for text in texts)
