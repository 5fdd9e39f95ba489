"""What the report says, whether it becomes a web page, a PDF or a workbook."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date

import pandas as pd

from foldwise_core.analysis.base import BaseAnalysis
from foldwise_core.answer import Answer, Heading
from foldwise_core.export.methods import methods_paragraph
from foldwise_core.export.sendable import sendable_findings
from foldwise_core.figure import Figure
from foldwise_core.findings import Finding
from foldwise_core.jobs.catalogue import FIGURES, describe

_ONLY_AS_CSV = ("overall_scores",)  # the report has its own table of them
_AT_THE_END = ("class_scores", "comparisons", "agreement_scores")
_SHORT = 12  # rows of a table that stands with its question


@dataclass(frozen=True, eq=False)
class Exhibit:
    """A chart with its picture, or a table without one."""

    stem: str
    figure: Figure
    png: bytes = b""

    @property
    def is_main_view(self) -> bool:
        """Whether it is the figure as it first appears, and not one of its other views."""
        return self.stem.removeprefix("final_test_").removesuffix("_chart") == self.figure.key

    @property
    def dots(self) -> tuple[int, int]:
        """The picture's width and height, which a PNG keeps at a fixed place."""
        return int.from_bytes(self.png[16:20]), int.from_bytes(self.png[20:24])

    @property
    def dots_an_inch(self) -> float:
        start = self.png.find(b"pHYs", 0, 200) + 4
        return int.from_bytes(self.png[start : start + 4]) * 0.0254 if start > 4 else 96


@dataclass(frozen=True, eq=False)
class Section:
    """One question: its answers, and the exhibits that back them."""

    question: Heading
    answers: tuple[Answer, ...]
    exhibits: tuple[Exhibit, ...]


@dataclass(frozen=True, eq=False)
class ReportContents:
    title: str
    question: str
    subtitle: str
    date: str
    doubted: bool  # a serious finding stands
    details: tuple[str, ...]
    design: str  # how the test was made, and why
    findings: tuple[Finding, ...]
    failures: tuple[str, ...]
    scores: pd.DataFrame
    answers: tuple[Answer, ...]
    exhibits: tuple[Exhibit, ...]
    headings: dict[str, Heading]  # by figure, the question that it is evidence for
    methods: str

    @property
    def sections(self) -> list[Section]:
        """The questions that have anything to show. The long tables are kept for the end."""
        evidence = [e for e in self.exhibits if e.is_main_view and e not in self.full_tables]
        sections = (
            Section(
                question,
                tuple(answer for answer in self.answers if answer.question == question),
                tuple(e for e in evidence if self.headings[e.figure.key] == question),
            )
            for question in Heading
        )
        return [section for section in sections if section.answers or section.exhibits]

    @property
    def full_tables(self) -> list[Exhibit]:
        tables = (e for e in self.exhibits if not e.png)
        return [e for e in tables if e.figure.key in _AT_THE_END or len(e.figure.table) > _SHORT]


def report_contents(analysis: BaseAnalysis, exhibits: list[Exhibit]) -> ReportContents:
    results = analysis.results
    study, today = results.study, date.today()
    about = describe(analysis)
    left_out = _ONLY_AS_CSV if study.task.has_classes else (*_ONLY_AS_CSV, "class_scores")
    return ReportContents(
        title=about.title,
        question=about.question,
        subtitle=f"{study.data.table.name} · {results.method} · {today.day} {today:%B %Y}",
        date=f"{today.day} {today:%B %Y}",
        doubted=bool(analysis.serious),
        details=analysis.verdict.details,
        design=analysis.test_sentence,
        findings=sendable_findings(analysis),
        failures=about.failures,
        scores=about.scores(),
        answers=analysis.all_answers,
        exhibits=tuple(
            e for e in exhibits if e.stem not in left_out and not FIGURES[e.figure.key].lists_rows
        ),
        headings={f.key: each.heading for each in analysis.questions for f in each.figures},
        methods=methods_paragraph(analysis),
    )
