"""Every chart as a record. A task names the ones that it has."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

from foldwise_core.analysis.leaderboard import Leaderboard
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
from foldwise_core.figures.common import RowSelection

LEADERBOARD = "leaderboard"


@dataclass(frozen=True)
class FigureSpec:
    key: str
    title: str  # short enough for a tab
    draw: Callable[[Leaderboard, View], Figure]
    applies: Callable[[Leaderboard], bool] = lambda _: True
    behind: Callable[[Leaderboard, str, Figure, list[int]], RowSelection] | None = None
    variants: dict[str, dict[str, str]] = field(default_factory=dict)  # file stem: its options


def _trained(run: Leaderboard) -> bool:
    return not run.results.recipe.given


def _scored(run: Leaderboard) -> bool:
    return _trained(run) or any(run.tested[name].scores is not None for name in run.candidates)


def _has_folds(run: Leaderboard) -> bool:
    if _trained(run):
        recipe = run.results.recipe
        return recipe.split not in ("loo", "holdout", "test_file") or recipe.repeats > 1
    return any(len(run.card(name).folds) > 1 for name in run.candidates)


def _has_curve(run: Leaderboard) -> bool:
    return _trained(run) and (
        run.results.recipe.learning_curve or any(model.rounds for model in run.results.models)
    )


def _has_points(run: Leaderboard) -> bool:
    return _trained(run) or any(p.points is not None for p in run.tested.values())


def _curve_variants(key: str) -> dict[str, dict[str, str]]:
    return {key: {}, f"{key}_by_class": {"curves": "classes"}}


_FIGURES = (
    FigureSpec(LEADERBOARD, "Leaderboard", leaderboard.leaderboard),
    FigureSpec(
        "confusion", "Confusion matrix", confusion.confusion, behind=confusion.rows_in_cells
    ),
    FigureSpec(
        "class_scores",
        "All scores",
        scores.class_scores,
        variants={"class_scores": {"scores": "classes"}, "overall_scores": {"scores": "overall"}},
    ),
    FigureSpec(
        "mistakes",
        "Mistakes",
        rows.mistakes,
        behind=rows.rows_of_mistakes,
        variants={"mistakes": {"mistakes": "rows"}, "confused_pairs": {"mistakes": "pairs"}},
    ),
    FigureSpec("roc", "ROC", curves.roc, _scored, variants=_curve_variants("roc")),
    FigureSpec(
        "precision_recall",
        "Precision-recall",
        curves.precision_recall,
        _scored,
        variants=_curve_variants("precision_recall"),
    ),
    FigureSpec("threshold", "Threshold", threshold.threshold, _scored),
    FigureSpec("calibration", "Calibration", curves.calibration, _scored),
    FigureSpec(
        "gains",
        "Gains",
        curves.gains,
        _scored,
        variants={"gains": {"gains": "gains"}, "lift": {"gains": "lift"}},
    ),
    FigureSpec(
        "learning_curve",
        "Learning curve",
        learning.learning_curve,
        _has_curve,
        variants={
            "learning_curve": {"learning": "model"},
            "learning_curve_all_models": {"learning": "all"},
            "rounds": {"learning": "rounds"},
        },
    ),
    FigureSpec("fold_scores", "Folds", learning.fold_scores, _has_folds),
    FigureSpec("importance", "Importance", importance.importance, _trained),
    FigureSpec(
        "words",
        "Words",
        importance.words,
        lambda run: any(run.study.table[name].kind == "text" for name in run.study.inputs),
    ),
    FigureSpec(
        "tuning",
        "Tuning",
        importance.tuning,
        lambda run: any(m.tune for m in run.results.recipe.models),
    ),
    FigureSpec(
        "segments",
        "Segments",
        segments.segments,
        lambda run: bool(segments.columns_to_split_by(run)),
        segments.rows_in_segments,
    ),
    FigureSpec(
        "comparisons", "Comparisons", scores.comparisons, lambda run: len(run.results.models) > 1
    ),
    FigureSpec("label_scores", "Labels", labels.label_scores, behind=labels.rows_wrong_on_labels),
    FigureSpec("label_confusion", "Mix-ups", labels.label_confusion, behind=labels.rows_with_swaps),
    FigureSpec(
        "predicted_actual",
        "Predicted and actual",
        regression.predicted_actual,
        behind=rows.rows_by_number,
    ),
    FigureSpec("residuals", "Residuals", regression.residuals, behind=rows.rows_by_number),
    FigureSpec("error_distribution", "Errors", regression.error_distribution),
    FigureSpec("cluster_map", "Map", clusters.cluster_map, _has_points, rows.rows_by_number),
    FigureSpec(
        "cluster_classes",
        "Known groups",
        clusters.cluster_classes,
        lambda run: run.study.actual is not None,
        clusters.rows_in_clusters,
    ),
    FigureSpec(
        "cluster_profile",
        "What sets them apart",
        clusters.cluster_profile,
        _trained,
        clusters.rows_in_clusters,
    ),
    FigureSpec("cluster_count", "Number of clusters", clusters.cluster_count, _trained),
)

FIGURES = {chart.key: chart for chart in _FIGURES}
