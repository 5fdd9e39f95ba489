"""Decision curve analysis: net benefit at each risk from which one might act (Vickers, 2006)."""

from __future__ import annotations

import numpy as np

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.figure import NEUTRAL, Axis, Figure, Guide, Series, View
from foldwise_core.questions.drawing import (
    model_series,
    stack_series,
    unused_name,
)
from foldwise_core.questions.trust.calibration_figures import (
    about_class,
    design_effect_of,
    viewed_risks,
)
from foldwise_core.scoring.format_scores import format_rate
from foldwise_core.scoring.metrics.positive_class import benefit_threshold
from foldwise_core.scoring.metrics.ranking import BinaryRanking

_POINTS = 100


def decision_thresholds(share: float) -> np.ndarray:
    """Round risks up to several times the class's share: none far above it would be chosen."""
    top = next((top for top in (0.01, 0.02, 0.05, 0.1, 0.2, 0.5) if top >= 5 * share), 1.0)
    return np.arange(1, _POINTS) * top / _POINTS


def net_benefit(
    recall: np.ndarray | float, alarm_rate: np.ndarray | float, share: float, threshold: np.ndarray
) -> np.ndarray:
    """(TP - FP * t / (1 - t)) / n, where that share of rows has the class."""
    return recall * share - alarm_rate * (1 - share) * threshold / (1 - threshold)


def net_benefit_curve(
    c: BinaryRanking, thresholds: np.ndarray, share: float, passes: float = 1
) -> tuple[np.ndarray, np.ndarray]:
    """The net benefit, and the standard error of its lead over the better of all and none.

    `passes` is how many rows tell as much as one case: the repeats times the design effect.
    """
    positive, negative = c.sides()
    recall, alarm_rate = (side.reaching(thresholds) / side.total for side in (positive, negative))
    harm = (1 - share) * thresholds / (1 - thresholds)
    # A rate of 0 or 1 in a few rows is not certain, so each side gets a hit and a miss more.
    variances = (
        (rate * n + 1) * ((1 - rate) * n + 1) / (n + 2) ** 3
        for rate, n in ((recall, positive.total / passes), (alarm_rate, negative.total / passes))
    )
    error = np.sqrt(sum(w**2 * v for w, v in zip((share, harm), variances, strict=True)))
    return net_benefit(recall, alarm_rate, share, thresholds), error


_CLEAR = 2.5  # standard errors; more than usual, as a hundred thresholds are looked at


def decision_curve(run: Analysis, view: View) -> Figure:
    told, risks = viewed_risks(run, view)
    share = run.scoring.prevalence or float(
        np.average(risks[told].truth, weights=risks[told].weight)
    )
    at = decision_thresholds(share)
    curves = {
        n: net_benefit_curve(c, at, share, run.card(n).passes * design_effect_of(run, n))
        for n, c in risks.items()
    }
    everyone, all_rows = net_benefit(1, 1, share, at), unused_name("everyone", list(risks))
    benefits = {name: benefit for name, (benefit, _) in curves.items()} | {all_rows: everyone}
    guides = [Guide("Act on none")]
    if run.scoring.rule in ("fixed", "cost") and 0 < benefit_threshold(run.scoring) < at[-1]:
        guides.append(Guide("Your threshold", benefit_threshold(run.scoring), upright=True))
    benefit, error = curves[told]
    pieces = {name: {"threshold": at, "net benefit": y} for name, y in benefits.items()}
    rival = Series(all_rows, "Act on all", NEUTRAL)
    return Figure(
        key="decision_curve",
        shape="lines",
        title=f"Decision curve: {about_class(run)}",
        table=stack_series("model", pieces),
        caption=f"{_useful_range(run.title(told), at, benefit - np.maximum(everyone, 0), error)} "
        "Net benefit is true flags less the harm of false ones.",
        x=Axis("threshold", "Probability from which you would act", (0.0, float(at[-1] + at[0]))),
        y=Axis("net benefit", "Net benefit", (-0.2 * share, 1.05 * share)),
        by="model",
        series=(*(model_series(run, name, told) for name in risks), rival),
        guides=tuple(guides),
        hover=("model", "threshold", "net benefit"),
    )


def _useful_range(title: str, at: np.ndarray, lead: np.ndarray, error: np.ndarray) -> str:
    """The longest unbroken stretch of thresholds at which the model's lead is clear."""
    edges = np.flatnonzero(np.diff(np.r_[0, lead > _CLEAR * error, 0])).reshape(-1, 2)
    if not len(edges):
        return f"At no threshold does {title} clearly beat acting on all rows or on none."
    start, end = max(edges, key=np.ptp)
    span = " to ".join(dict.fromkeys(map(format_rate, at[[start, end - 1]])))
    return f"At a threshold of {span}, {title} clearly beats acting on all rows or on none."
