"""What the report says, whether it becomes a web page, a PDF or a workbook."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.export.methods import methods_paragraph
from foldwise_core.figure import Figure
from foldwise_core.findings import Finding
from foldwise_core.scoring.metrics import METRICS, metric_keys
from foldwise_core.scoring.primary_metric import metric_key
from foldwise_core.wording import pluralise, quote

# A report gets sent on, so it holds no row of the data. Its own table has the overall scores.
_ONLY_AS_CSV = ("mistakes", "overall_scores")


@dataclass(frozen=True, eq=False)
class Exhibit:
    """A chart with its picture, or a table without one."""

    stem: str
    figure: Figure
    png: bytes = b""

    @property
    def dots(self) -> tuple[int, int]:
        """The picture's width and height, which a PNG keeps at a fixed place."""
        return int.from_bytes(self.png[16:20]), int.from_bytes(self.png[20:24])

    @property
    def dots_an_inch(self) -> float:
        start = self.png.find(b"pHYs", 0, 200) + 4
        return int.from_bytes(self.png[start : start + 4]) * 0.0254 if start > 4 else 96


@dataclass(frozen=True, eq=False)
class ReportContents:
    title: str
    subtitle: str
    warnings: tuple[str, ...]
    verdict: tuple[str, ...]
    findings: tuple[Finding, ...]
    failures: tuple[str, ...]
    # score, meaning, model, value, low, high, note: every metric for the chosen class or average
    scores: pd.DataFrame
    exhibits: tuple[Exhibit, ...]
    methods: str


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
        title=f"Model report: {aim}",
        subtitle=f"{study.data.table.name} · {results.method} · {today.day} {today:%B %Y}",
        warnings=analysis.verdict.warnings,
        verdict=analysis.verdict.sentences,
        findings=tuple(analysis.findings),
        failures=tuple(f"{m.title} failed: {m.error}" for m in results.models if m.error),
        scores=_scores(analysis),
        exhibits=tuple(exhibit for exhibit in exhibits if exhibit.stem not in left_out),
        methods=methods_paragraph(analysis),
    )


def _scores(analysis: Analysis) -> pd.DataFrame:
    results, scoring, scores = analysis.results, analysis.scoring, analysis.scores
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
    return pd.concat(parts)[["score", "meaning", "model", "value", "low", "high", "note"]]
