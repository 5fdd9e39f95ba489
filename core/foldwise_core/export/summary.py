"""summary.json: the outcome of a run, and all that is needed to repeat it."""

from __future__ import annotations

from dataclasses import asdict, replace
from typing import Any

import numpy as np

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.analysis.answers.catalogue import all_answers
from foldwise_core.analysis.raters import RaterAnalysis
from foldwise_core.data.steps import describe_step
from foldwise_core.export.methods import methods_paragraph, versions
from foldwise_core.export.rater_tables import rater_facts
from foldwise_core.scoring.primary_metric import class_sizes
from foldwise_core.study.study import Study


def _rows_used(study: Study) -> float:
    """With a count column, the cases that the rows stand for."""
    if study.design.counts is None:
        return len(study.rows) + len(study.test_rows)
    return _plain(float(study.design.counts[study.rows].sum()))


def make_summary(analysis: Analysis) -> dict[str, Any]:
    results, scoring = analysis.results, analysis.scoring
    study = results.study
    with_tests = replace(study, rows=np.r_[study.rows, study.test_rows])
    return {
        "task": study.recipe.task,
        "data": study.data.table.name,
        "rows_read": len(study.table),
        "rows_used": _rows_used(study),
        "rows_left_out": study.left_out,
        "rows_sealed": len(study.sealed_rows),
        "classes": {name: _plain(size) for name, size in class_sizes(with_tests).items() if size},
        "positive_class": scoring.positive,
        "headline_metric": scoring.metric,
        "headline_average": scoring.average,
        "best_model": analysis.best,
        "chosen_model": analysis.chosen,
        "threshold": _threshold(analysis),
        "verdict": analysis.verdict.text,
        "answers": [
            {"question": a.question, "level": a.level, "text": a.full_text}
            for a in all_answers(analysis)
        ],
        "state": results.state,
        "failed_models": {model.name: model.error for model in results.models if model.error},
        "final_test_looks": results.final.look if results.final else 0,
        "method": results.method,
        "methods": methods_paragraph(analysis),
        "import_options": asdict(study.data.table.options),
        "steps": [describe_step(step) for step in study.recipe.steps],
        "recipe": asdict(study.recipe),
        "versions": versions(),
        **(rater_facts(analysis) if isinstance(analysis, RaterAnalysis) else {}),
    }


def _threshold(analysis: Analysis) -> float | None:
    threshold = analysis.threshold(analysis.chosen) if analysis.chosen else None
    return float(threshold) if threshold is not None and np.isfinite(threshold) else None


def _plain(count: float) -> float:
    return int(count) if count == int(count) else count
