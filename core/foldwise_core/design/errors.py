"""The errors of existing predictions, in which subjects can show."""

from __future__ import annotations

from contextlib import suppress

import numpy as np

from foldwise_core.design.context import rank_transform
from foldwise_core.errors import UserError
from foldwise_core.external.results import results_from_predictions
from foldwise_core.scoring.row_losses import row_losses
from foldwise_core.study.study import Study
from foldwise_core.tasks import Task


def error_signals(study: Study) -> np.ndarray:
    """Lines of the first model's errors, by row of the table. NaN where a row is not judged."""
    signals = np.full((2, len(study.table)), np.nan)
    with suppress(UserError):  # judging refuses the same, with its remedy
        p = results_from_predictions(study).models[1].test
        assert p is not None and p.actual is not None
        lines = [] if p.predicted is None else [rank_transform(row_losses(p))]
        if p.task is Task.REGRESSION:
            lines.append(rank_transform(p.actual - p.predicted))
        elif p.scores is not None:
            scored = int(np.isnan(p.scores[0]).argmin())
            truth = p.actual[:, scored] if p.task is Task.MULTILABEL else p.actual == scored
            score = p.scores[:, scored]
            lines.append(truth - (score if p.probabilities else rank_transform(score)))
        signals[:, p.row] = lines[0], lines[-1]
    return signals
