"""Every chart as a record. A task names the ones that it has."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

from foldwise_core.analysis.leaderboard import Standings
from foldwise_core.figure import Figure, View
from foldwise_core.figures import (
    clusters,
    confusion,
    curves,
    importance,
    labels,
    leaderboard,
    learning,
    regression,
    rows,
    scores,
    segments,
    threshold,
)
from foldwise_core.figures.common import Behind

LEADERBOARD = "leaderboard"


@dataclass(frozen=True)
class Chart:
    key: str
    title: str  # short enough for a tab
    draw: Callable[[Standings, View], Figure]
    applies: Callable[[Standings], bool] = lambda _: True
    behind: Callable[[Standings, str, Figure, list[int]], Behind] | None = None
    variants: dict[str, dict[str, str]] = field(default_factory=dict)  # file stem: its options


def _trained(s: Standings) -> bool:
    return not s.results.recipe.given


def _scored(s: Standings) -> bool:
    return _trained(s) or any(s.tested[name].scores is not None for name in s.entrants)


def _has_folds(s: Standings) -> bool:
    if _trained(s):
        recipe = s.results.recipe
        return recipe.split not in ("loo", "holdout", "test_file") or recipe.repeats > 1
    return any(len(s.card(name).folds) > 1 for name in s.entrants)


def _has_curve(s: Standings) -> bool:
    return _trained(s) and (
        s.results.recipe.learning_curve or any(model.rounds for model in s.results.models)
    )


def _has_points(s: Standings) -> bool:
    return _trained(s) or any(p.points is not None for p in s.tested.values())


def _curve_variants(key: str) -> dict[str, dict[str, str]]:
    return {key: {}, f"{key}_by_class": {"curves": "classes"}}


_CHARTS = (
    Chart(LEADERBOARD, "Leaderboard", leaderboard.leaderboard),
    Chart("confusion", "Confusion matrix", confusion.confusion, behind=confusion.rows_in_cells),
    Chart(
        "class_scores", "All scores", scores.class_scores,
        variants={"class_scores": {"scores": "classes"}, "overall_scores": {"scores": "overall"}},
    ),
    Chart(
        "mistakes", "Mistakes", rows.mistakes, behind=rows.rows_of_mistakes,
        variants={"mistakes": {"mistakes": "rows"}, "confused_pairs": {"mistakes": "pairs"}},
    ),
    Chart("roc", "ROC", curves.roc, _scored, variants=_curve_variants("roc")),
    Chart(
        "precision_recall", "Precision-recall", curves.precision_recall, _scored,
        variants=_curve_variants("precision_recall"),
    ),
    Chart("threshold", "Threshold", threshold.threshold, _scored),
    Chart("calibration", "Calibration", curves.calibration, _scored),
    Chart(
        "gains", "Gains", curves.gains, _scored,
        variants={"gains": {"gains": "gains"}, "lift": {"gains": "lift"}},
    ),
    Chart(
        "learning_curve", "Learning curve", learning.learning_curve, _has_curve,
        variants={
            "learning_curve": {"learning": "model"},
            "learning_curve_all_models": {"learning": "all"},
            "rounds": {"learning": "rounds"},
        },
    ),
    Chart("fold_scores", "Folds", learning.fold_scores, _has_folds),
    Chart("importance", "Importance", importance.importance, _trained),
    Chart(
        "words", "Words", importance.words,
        lambda s: any(s.study.table[name].kind == "text" for name in s.study.inputs),
    ),
    Chart(
        "tuning", "Tuning", importance.tuning,
        lambda s: any(m.tune for m in s.results.recipe.models)
    ),
    Chart(
        "segments", "Segments", segments.segments, lambda s: bool(segments.columns_to_split_by(s)),
        segments.rows_in_segments,
    ),
    Chart("comparisons", "Comparisons", scores.comparisons, lambda s: len(s.results.models) > 1),
    Chart("label_scores", "Labels", labels.label_scores, behind=labels.rows_wrong_on_labels),
    Chart("label_confusion", "Mix-ups", labels.label_confusion, behind=labels.rows_with_swaps),
    Chart(
        "predicted_actual", "Predicted and actual", regression.predicted_actual,
        behind=rows.rows_by_number,
    ),
    Chart("residuals", "Residuals", regression.residuals, behind=rows.rows_by_number),
    Chart("error_distribution", "Errors", regression.error_distribution),
    Chart("cluster_map", "Map", clusters.cluster_map, _has_points, rows.rows_by_number),
    Chart(
        "cluster_classes", "Known groups", clusters.cluster_classes,
        lambda s: s.study.actual is not None, clusters.rows_in_clusters,
    ),
    Chart(
        "cluster_profile", "What sets them apart", clusters.cluster_profile, _trained,
        clusters.rows_in_clusters,
    ),
    Chart("cluster_count", "Number of clusters", clusters.cluster_count, _trained),
)  # fmt: skip

CHARTS = {chart.key: chart for chart in _CHARTS}
