"""What the report says, whether it becomes a web page, a PDF or a workbook."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.analysis.answers.catalogue import all_answers
from foldwise_core.answer import Answer, Question
from foldwise_core.export.methods import methods_paragraph
from foldwise_core.export.sendable import sendable_findings
from foldwise_core.figure import Figure
from foldwise_core.figures.catalogue import FIGURES
from foldwise_core.findings import Finding
from foldwise_core.scoring.metrics import METRICS, metric_keys
from foldwise_core.scoring.primary_metric import metric_key
from foldwise_core.wording import pluralise, quote

_ONLY_AS_CSV = ("overall_scores",)  # the report has its own table of them
_AT_THE_END = ("class_scores", "comparisons", "agreement_scores")
_SCORE_COLUMNS = ["score", "meaning", "model", "value", "low", "high", "note"]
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

    question: Question
    answers: tuple[Answer, ...]
    exhibits: tuple[Exhibit, ...]


@dataclass(frozen=True, eq=False)
class ReportContents:
    title: str
    subtitle: str
    date: str
    warnings: tuple[str, ...]
    verdict: tuple[str, ...]
    findings: tuple[Finding, ...]
    failures: tuple[str, ...]
    # score, meaning, model, value, low, high, note: every metric for the chosen class or average
    scores: pd.DataFrame
    answers: tuple[Answer, ...]
    exhibits: tuple[Exhibit, ...]
    methods: str

    @property
    def sections(self) -> list[Section]:
        """The questions that have anything to show. The long tables are kept for the end."""
        evidence = [e for e in self.exhibits if e.is_main_view and e not in self.full_tables]
        sections = (
            Section(
                question,
                tuple(answer for answer in self.answers if answer.question == question),
                tuple(e for e in evidence if FIGURES[e.figure.key].question == question),
            )
            for question in Question
        )
        return [section for section in sections if section.answers or section.exhibits]

    @property
    def full_tables(self) -> list[Exhibit]:
        tables = (e for e in self.exhibits if not e.png)
        return [e for e in tables if e.figure.key in _AT_THE_END or len(e.figure.table) > _SHORT]


def report_contents(analysis: Analysis, exhibits: list[Exhibit]) -> ReportContents:
    results = analysis.results
    study, today = results.study, date.today()
    targets = study.recipe.targets
    aim = (
        f"predicting {quote(targets[0]) if len(targets) == 1 else pluralise(len(targets), 'label')}"
    )
    aim = aim if study.task.needs_target else "finding groups of similar rows"
    left_out = _ONLY_AS_CSV if study.task.has_classes else (*_ONLY_AS_CSV, "class_scores")
    return ReportContents(
        title="Agreement between raters" if study.ratings else f"Model report: {aim}",
        subtitle=f"{study.data.table.name} · {results.method} · {today.day} {today:%B %Y}",
        date=f"{today.day} {today:%B %Y}",
        warnings=analysis.verdict.warnings,
        verdict=analysis.verdict.sentences,
        findings=sendable_findings(analysis),
        failures=tuple(f"{m.title} failed: {m.error}" for m in results.models if m.error),
        scores=_scores(analysis),
        answers=all_answers(analysis),
        exhibits=tuple(
            e for e in exhibits if e.stem not in left_out and not FIGURES[e.figure.key].lists_rows
        ),
        methods=methods_paragraph(analysis),
    )


def _scores(analysis: Analysis) -> pd.DataFrame:
    results, scoring, scores = analysis.results, analysis.scoring, analysis.scores
    if not results.models:
        return pd.DataFrame(columns=_SCORE_COLUMNS)
    titles = {model.name: model.title for model in results.models}
    indices = {name: n for n, name in enumerate(dict.fromkeys([*analysis.ranked, *titles]))}
    parts = []
    for key in sorted(metric_keys(results.study.task), key=lambda key: key != scoring.metric):
        score = metric_key(scoring, key)
        wanted = np.array([key, score.average, score.label or ""], dtype=object)
        rows = scores[(scores[["metric", "average", "class"]].fillna("") == wanted).all(axis=1)]
        rows = rows.sort_values("model", key=lambda names: names.map(indices))
        parts.append(
            rows.assign(
                score=analysis.title_of(score),
                meaning=METRICS[key].explanation,
                model=rows["model"].map(titles),
            )
        )
    return pd.concat(parts)[_SCORE_COLUMNS]
