"""What an export of compared raters holds in place of scores and predictions."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from foldwise_core.questions.agreement.answers import MARGIN
from foldwise_core.questions.agreement.mark_analysis import MarkAnalysis
from foldwise_core.questions.agreement.mark_answers import GAP_MARGIN
from foldwise_core.questions.agreement.rater_analysis import RaterAnalysis
from foldwise_core.wording import join_words, pluralise, quote


def consensus_table(run: RaterAnalysis) -> pd.DataFrame:
    """With the columns that name the items on the right."""
    ratings, study = run.ratings, run.study
    columns: dict[str, Any] = {"row": study.row_numbers(ratings.rows)}
    if isinstance(run, MarkAnalysis):
        columns |= {"consensus": run.counted.medians, "votes": np.nan, "raters": run.counted.counts}
    else:
        label = pd.Categorical.from_codes(run.consensus.label, list(ratings.labels))
        columns |= {
            "consensus": label,
            "votes": run.consensus.votes,
            "raters": run.consensus.raters,
        }
    for column in study.table.columns:
        role, name = study.role(column.name), column.name
        if role == "group" or (column.kind == "id" and role != "rater"):
            while name in columns:
                name += " (data)"
            columns[name] = column.values.array.take(ratings.rows)
    return pd.DataFrame(columns)


def rater_facts(run: RaterAnalysis) -> dict[str, Any]:
    """For summary.json."""
    ratings, are_marks = run.ratings, isinstance(run, MarkAnalysis)
    uses = np.bincount(ratings.codes[ratings.codes >= 0], minlength=len(ratings.labels))
    return {
        "task": "agreement",
        "classes": {} if are_marks else dict(zip(ratings.labels, uses.tolist(), strict=True)),
        "headline_metric": "icc" if are_marks else "krippendorff_alpha",
        "headline_average": None,
        "items": len(ratings.rows),
        "raters": list(ratings.raters),
        "rater_on_trial": run.on_trial,
    }


def rater_methods(run: RaterAnalysis) -> Iterator[str]:
    ratings = run.ratings
    yield (
        f"The ratings of {pluralise(len(ratings.raters), 'rater')} "
        f"({join_words(map(quote, ratings.raters), 8)}) on "
        f"{pluralise(len(ratings.rows), 'item')} were compared, with none taken as the truth."
    )
    yield from _mark_methods(run) if isinstance(run, MarkAnalysis) else _label_methods(run)


def _mark_methods(run: MarkAnalysis) -> Iterator[str]:
    yield (
        "They were taken as amounts. Agreement is the two-way intraclass correlation for absolute "
        "agreement of single raters, ICC(A,1), on the items with two marks or more, with McGraw "
        "and Wong's 95% interval. Any gaps were allowed for by Henderson's third method. Mean "
        "differences have intervals from a Bayesian bootstrap of the items."
    )
    if run.on_trial:
        yield (
            f"{quote(run.on_trial)} was on trial: its mean absolute difference from the others "
            f"was set against theirs on the same items, with a margin of {GAP_MARGIN:.0%}. Its "
            "marks were left out of the consensus."
        )
    yield "The consensus is the median mark."


def _label_methods(run: RaterAnalysis) -> Iterator[str]:
    if run.order:
        yield (
            f"The labels were ordered ({join_words(map(quote, run.order), 12)}), so pairs also "
            "have quadratically weighted kappa, and Krippendorff's alpha is ordinal."
        )
    yield (
        "Each pair was compared on the items that both rated, and all raters on the items with two "
        "labels or more. The 95% intervals are from a Bayesian bootstrap of the items, taken as "
        "independent, with one worst-case item added for each bound."
    )
    if run.on_trial:
        yield (
            f"{quote(run.on_trial)} was on trial: its unweighted kappa with the others was set "
            f"against their Fleiss' kappa on the same items, with a margin of {MARGIN}. Its vote "
            "was left out of the consensus."
        )
    yield "The consensus is the commonest label; a tie has none."
