"""Measure the chosen model's drivers, where a run has none yet."""

from __future__ import annotations

from dataclasses import replace

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.api.projects import OpenProject
from foldwise_core.api.running import Engine, Report, forward_progress


def lacks_drivers(analysis: Analysis) -> bool:
    """Whether the chosen model can have drivers, and they have not been measured."""
    if "main_drivers" not in analysis.figures or analysis.chosen is None:
        return False
    return "driver_sums" not in analysis.results[analysis.chosen].tables


def add_drivers(opened: OpenProject, engine: Engine, report: Report) -> OpenProject:
    """For a run that is not in the history yet."""
    analysis, evaluation = opened.analysis, opened.evaluation
    if evaluation is None or analysis.chosen is None or not lacks_drivers(analysis):
        return opened
    results = engine.importance(evaluation.results, analysis.chosen, None, forward_progress(report))
    return replace(opened, evaluation=replace(evaluation, results=results))
