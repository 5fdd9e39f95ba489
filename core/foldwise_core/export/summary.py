"""summary.json: the outcome of a run, and all that is needed to repeat it."""

from __future__ import annotations

from dataclasses import asdict, replace
from typing import Any

import numpy as np

from foldwise_core.analysis.base import BaseAnalysis
from foldwise_core.data.steps import describe_step
from foldwise_core.export.methods import methods_paragraph, versions
from foldwise_core.jobs.catalogue import describe
from foldwise_core.scoring.primary_metric import class_sizes
from foldwise_core.study.study import Study

# Null where a job has nothing for them.
_OF_EVERY_JOB = (
    "positive_class",
    "headline_metric",
    "headline_average",
    "best_model",
    "chosen_model",
    "threshold",
)


def _rows_used(study: Study) -> float:
    """With a count column, the cases that the rows stand for."""
    return _plain(study.design.cases(np.r_[study.rows, study.test_rows]))


def make_summary(analysis: BaseAnalysis) -> dict[str, Any]:
    results = analysis.results
    study = results.study
    with_tests = replace(study, rows=np.r_[study.rows, study.test_rows])
    sizes = class_sizes(with_tests, drawn=True)
    return {
        "task": study.recipe.task,
        "data": study.data.table.name,
        "rows_read": study.rows_read,
        "rows_used": _rows_used(study),
        "rows_left_out": study.left_out,
        "rows_sealed": len(study.sealed_rows),
        "classes": {name: _plain(size) for name, size in sizes.items() if size},
        **dict.fromkeys(_OF_EVERY_JOB),
        "verdict": analysis.verdict.text,
        "answers": [
            {"question": a.question, "level": a.level, "text": a.full_text}
            for a in analysis.all_answers
        ],
        "state": results.state,
        "failed_models": {model.name: model.error for model in results.models if model.error},
        "final_test_looks": results.final.look if results.final else 0,
        "design": analysis.test_sentence,
        "method": results.method,
        "methods": methods_paragraph(analysis),
        "import_options": asdict(study.data.table.options),
        "steps": [describe_step(step) for step in study.recipe.steps],
        "recipe": asdict(study.recipe),
        "versions": versions(),
        **describe(analysis).facts,
    }


def _plain(count: float) -> float:
    return int(count) if count == int(count) else count
