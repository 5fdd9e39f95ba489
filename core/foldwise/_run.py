"""The Python interface: a thin layer over the engine's use cases."""

from __future__ import annotations

import os
import warnings
from pathlib import Path
from typing import Unpack

import pandas as pd

from foldwise_core.api import batch, exporting, projects, terms
from foldwise_core.api.options import (
    CompareOptions,
    EvaluateOptions,
    PredictOptions,
    RecheckOptions,
    ScoreOptions,
    WordingOptions,
)
from foldwise_core.api.recheck import recheck_analysis
from foldwise_core.api.records import Analysis

FilePath = str | os.PathLike[str]


class Run:
    """What each function here gives. Each table is a copy, with its CSV's columns."""

    def __init__(self, opened: projects.OpenProject) -> None:
        self._opened, self._analysis = opened, opened.analysis

    def __repr__(self) -> str:
        return f"<foldwise.Run: {self.verdict}>"

    @property
    def verdict(self) -> str:
        """The result in a few sentences, after any serious findings."""
        return self._analysis.verdict.text

    @property
    def scores(self) -> pd.DataFrame:
        """Every metric of every model, with its 95% interval: scores.csv."""
        return self._analysis.scores.copy()

    @property
    def findings(self) -> pd.DataFrame:
        """What the checks found, most serious first: findings.csv."""
        return exporting.findings_table(self._analysis)

    @property
    def predictions(self) -> pd.DataFrame:
        """Every model's held-out prediction for every row: predictions.csv."""
        return exporting.predictions_table(self._analysis)

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """The export's tables by their file's stem, such as "comparisons" or "rate"."""
        return {stem: table.copy() for stem, table in self._analysis.tables().items()}

    @property
    def forecast(self) -> pd.DataFrame:
        """The periods to come, each with its 90% range: forecast.csv."""
        return exporting.forecast_table(self._analysis)

    def export(
        self, folder: FilePath, *, no_charts: bool = False, **words: Unpack[WordingOptions]
    ) -> None:
        """Write the report folder. With `no_charts`, only the tables are written, without Qt."""
        analysis = terms.reworded(self._opened, words).current_analysis()
        _export(self._opened, analysis, folder, no_charts)

    def save(self, path: FilePath) -> None:
        """Write a project that the window, the command line and `load` can open."""
        projects.save(self._opened, Path(path))

    def predict(
        self, data: pd.DataFrame | FilePath, **options: Unpack[PredictOptions]
    ) -> pd.DataFrame:
        """The rows of `data`, in their order and with their index, and each one's prediction.

        Each finding that is more than a note is given as a `UserWarning`.
        """
        rows, findings = batch.predict(self._opened, data, options)
        for finding in findings:
            if finding.level != "note":
                warnings.warn(f"[{finding.code}] {finding.message}", stacklevel=2)
        if isinstance(data, pd.DataFrame) and len(data) == len(rows):
            rows.index = data.index
        return rows

    def recheck(self, data: pd.DataFrame | FilePath, **options: Unpack[RecheckOptions]) -> Recheck:
        """Judge the chosen model on later rows. The run keeps the recheck, and `save` writes it."""
        self._opened = batch.recheck(self._opened, data, options)
        self._analysis = self._opened.analysis
        return Recheck(self._opened)


class Recheck:
    """What `Run.recheck` gives."""

    def __init__(self, opened: projects.OpenProject) -> None:
        self._opened, self._analysis = opened, recheck_analysis(opened.analysis)

    def __repr__(self) -> str:
        return f"<foldwise.Recheck: {self.verdict}>"

    @property
    def verdict(self) -> str:
        """Whether the promise was kept and, if not, what changed and what to do."""
        return self._analysis.verdict.text

    @property
    def promise(self) -> pd.DataFrame:
        """Each figure that was promised, beside what came: promise.csv."""
        return self._analysis.tables()["promise"]

    @property
    def findings(self) -> pd.DataFrame:
        """What was noticed in the later rows: findings.csv."""
        return exporting.findings_table(self._analysis)

    def export(self, folder: FilePath, *, no_charts: bool = False) -> None:
        """Write the recheck's own report folder."""
        _export(self._opened, self._analysis, folder, no_charts)


def _export(
    opened: projects.OpenProject, analysis: Analysis, folder: FilePath, no_charts: bool
) -> None:
    renderer = None
    if not no_charts:
        from foldwise_gui.export.renderer import headless_renderer

        renderer = headless_renderer()
    exporting.write_report_folder(analysis, Path(folder), renderer, inputs=opened.inputs)


def evaluate(data: pd.DataFrame | FilePath, **options: Unpack[EvaluateOptions]) -> Run:
    """Train models on a table, and test them on rows that they did not learn from."""
    return Run(batch.evaluate(data, options))


def score(data: pd.DataFrame | FilePath, **options: Unpack[ScoreOptions]) -> Run:
    """Judge predictions that were made elsewhere."""
    return Run(batch.score(data, options))


def compare(data: pd.DataFrame | FilePath, **options: Unpack[CompareOptions]) -> Run:
    """Compare several systems' results on the same items."""
    return Run(batch.compare(data, options))


def load(path: FilePath) -> Run:
    """Open a saved project, at the run that it had on display. Nothing is fitted."""
    return Run(projects.open_saved(Path(path), projects.temporary_store()))
