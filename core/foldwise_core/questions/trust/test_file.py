"""How a test file's rows differ from the training rows."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from foldwise_core.analysis.leaderboard import Leaderboard
from foldwise_core.analysis.scored_run import ScoredRun
from foldwise_core.checks.new_rows import drift_findings
from foldwise_core.checks.shift import (
    Shift,
    measure_shift,
)
from foldwise_core.findings import Finding


def shift_of_test_file(run: ScoredRun, model: str) -> Shift | None:
    """How the test file's rows differ from the training rows, if there is a test file."""
    study = run.study
    if not len(study.test_rows) or not study.task.has_folds or model not in run.tested:
        return None

    def measure() -> Shift:
        old, new = study.rows, study.test_rows
        if study.design.subjects is not None:  # a subject's rows are not separate evidence
            old, new = (
                r[np.unique(study.design.subjects[r], return_index=True)[1]] for r in (old, new)
            )
        return measure_shift(study, old, new, run.results[model].training, run.results[model].test)

    return run.cached(("shift", model), measure)


def drift_of_test_file(run: Leaderboard) -> Iterator[Finding]:
    chosen = run.model
    if shift := shift_of_test_file(run, chosen):
        why = (
            "The score holds for rows like the test file's, and may differ for rows like the rest."
        )
        yield from drift_findings(
            run.study, run.study.rows, run.study.test_rows, shift, "test", why
        )
