"""What an export says of a recheck."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from foldwise_core.jobs.job import Description
from foldwise_core.jobs.models import describe_models, name_targets
from foldwise_core.questions.promise.format_claims import CLAIM_TITLES, claim_title, format_claimed
from foldwise_core.questions.promise.recheck_analysis import RecheckAnalysis


def describe_recheck(run: RecheckAnalysis) -> Description:
    review, promised = run.review, run.review.run
    about = describe_models(run, f"Did the promise about {name_targets(run.study)} come true?", ())
    threshold = promised.threshold(run.model)
    lines = (
        f"{claim_title(run, c)}: promised {format_claimed(run, c, c.promised.value)}"
        + ("" if c.kept is None else f", came {format_claimed(run, c, c.came.value)}")
        for c in review.claims
    )
    return replace(
        about,
        title=f"Recheck: predicting {name_targets(run.study)}",
        methods=(
            f"The promise was the result of this test: {promised.results.method}.",
            "It counted as broken where a figure was worse by enough to matter, and by more than "
            "the luck of both allows: one-sided at 3% for the main score, and at about 0.2% for "
            "each other figure.",
        ),
        facts=about.facts
        | {
            "threshold": None if threshold is None or np.isinf(threshold) else float(threshold),
            "recheck": review.state,
        },
        titles=about.titles | {"metric": CLAIM_TITLES | about.titles["metric"]},
        lines=tuple(lines),
        row_files={},
    )
