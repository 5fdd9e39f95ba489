"""Every chart and table as a record."""

from __future__ import annotations

from foldwise_core.analysis.leaderboard import Leaderboard
from foldwise_core.answer import Question
from foldwise_core.figures import (
    calibration,
    clusters,
    confusion,
    curves,
    decision,
    drivers,
    groups,
    harder_tests,
    importance,
    label_issues,
    labels,
    leaderboard,
    learning,
    over_time,
    periods,
    regression,
    rows,
    scores,
    segments,
    threshold,
)
from foldwise_core.figures.raters import RATER_FIGURES
from foldwise_core.figures.spec import FigureSpec
from foldwise_core.tasks import ALL_TASKS, SUPERVISED, WITH_CLASSES, Task

LEADERBOARD = "leaderboard"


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
    FigureSpec(
        key=LEADERBOARD,
        question=Question.MODEL,
        title="Leaderboard",
        tasks=ALL_TASKS,
        draw=leaderboard.leaderboard,
    ),
    FigureSpec(
        key="confusion",
        on_final_test=True,
        title="Confusion matrix",
        tasks=(Task.CLASSIFICATION,),
        draw=confusion.confusion,
        behind=confusion.rows_in_cells,
    ),
    FigureSpec(
        key="confused_pairs",
        question=Question.FAILURE,
        on_final_test=True,
        title="Most confused",
        tasks=(Task.CLASSIFICATION,),
        draw=confusion.confused_pairs,
        applies=lambda run: not run.two_classes,
        behind=confusion.rows_in_cells,
    ),
    FigureSpec(
        key="class_scores",
        on_final_test=True,
        title="All scores",
        tasks=ALL_TASKS,
        draw=scores.class_scores,
        variants={"class_scores": {"scores": "classes"}, "overall_scores": {"scores": "overall"}},
    ),
    FigureSpec(
        key="mistakes",
        lists_rows=True,
        on_final_test=True,
        question=Question.FAILURE,
        title="Mistakes",
        tasks=(Task.CLASSIFICATION, Task.REGRESSION),
        draw=rows.mistakes,
        behind=rows.rows_by_number,
    ),
    FigureSpec(
        key="roc",
        on_final_test=True,
        title="ROC",
        tasks=WITH_CLASSES,
        draw=curves.roc,
        applies=_scored,
        variants=_curve_variants("roc"),
    ),
    FigureSpec(
        key="precision_recall",
        on_final_test=True,
        title="Precision-recall",
        tasks=WITH_CLASSES,
        draw=curves.precision_recall,
        applies=_scored,
        variants=_curve_variants("precision_recall"),
    ),
    FigureSpec(
        key="profit",
        question=Question.ACTION,
        title="Profit",
        tasks=(Task.CLASSIFICATION,),
        draw=decision.profit,
    ),
    FigureSpec(
        key="sure_rows",
        question=Question.ACTION,
        title="Sure rows",
        tasks=(Task.CLASSIFICATION,),
        draw=decision.sure_rows,
        applies=_scored,
    ),
    FigureSpec(
        key="threshold",
        question=Question.ACTION,
        title="Threshold",
        tasks=(Task.CLASSIFICATION,),
        draw=threshold.threshold,
        applies=_scored,
    ),
    FigureSpec(
        key="calibration",
        question=Question.TRUST,
        title="Calibration",
        tasks=(Task.CLASSIFICATION,),
        draw=calibration.calibration,
        applies=_scored,
        variants={"calibration": {}, "calibration_all_models": {"calibration": "all"}},
    ),
    FigureSpec(
        key="decision_curve",
        question=Question.ACTION,
        title="Decision curve",
        tasks=(Task.CLASSIFICATION,),
        draw=calibration.decision_curve,
        applies=calibration.has_probabilities,
    ),
    FigureSpec(
        key="gains",
        question=Question.ACTION,
        title="Gains",
        tasks=(Task.CLASSIFICATION,),
        draw=curves.gains,
        applies=_scored,
        variants={"gains": {"gains": "gains"}, "lift": {"gains": "lift"}},
    ),
    FigureSpec(
        key="learning_curve",
        title="Learning curve",
        tasks=SUPERVISED,
        draw=learning.learning_curve,
        applies=_has_curve,
        variants={
            "learning_curve": {"learning": "model"},
            "learning_curve_all_models": {"learning": "all"},
            "rounds": {"learning": "rounds"},
        },
    ),
    FigureSpec(
        key="fold_scores",
        question=Question.TRUST,
        title="Folds",
        tasks=SUPERVISED,
        draw=learning.fold_scores,
        applies=_has_folds,
    ),
    FigureSpec(
        key="main_drivers",
        question=Question.WHY,
        title="Drivers",
        tasks=SUPERVISED,
        draw=drivers.main_drivers,
        applies=_trained,
    ),
    FigureSpec(
        key="effect",
        question=Question.WHY,
        title="How the outcome changes",
        tasks=SUPERVISED,
        draw=drivers.effect,
        variants=drivers.EFFECT_VARIANTS,
        applies=_trained,
    ),
    FigureSpec(
        key="coefficients",
        question=Question.WHY,
        title="Formula",
        tasks=SUPERVISED,
        draw=drivers.coefficients,
        applies=lambda run: drivers.formula_kind(run) == "coefficients",
    ),
    FigureSpec(
        key="rules",
        question=Question.WHY,
        title="First rules",
        tasks=SUPERVISED,
        draw=drivers.rules,
        applies=lambda run: drivers.formula_kind(run) == "rules",
    ),
    FigureSpec(
        key="importance",
        question=Question.WHY,
        title="Each column alone",
        tasks=SUPERVISED,
        draw=importance.importance,
        applies=_trained,
    ),
    FigureSpec(
        key="words",
        question=Question.WHY,
        title="Words",
        tasks=SUPERVISED,
        draw=importance.words,
        applies=lambda run: any(run.study.table[name].kind == "text" for name in run.study.inputs),
    ),
    FigureSpec(
        key="tuning",
        question=Question.MODEL,
        title="Tuning",
        tasks=SUPERVISED,
        draw=importance.tuning,
        applies=lambda run: any(m.tune for m in run.results.recipe.models),
    ),
    FigureSpec(
        key="groups",
        title="By group",
        question=Question.FAILURE,
        tasks=SUPERVISED,
        draw=groups.groups,
        applies=lambda run: bool(groups.offered_groupings(run, by_period=False)),
        behind=groups.rows_in_groups,
        variants={
            "groups": {groups.GROUP_SHOW: groups.TELLING_CHART},
            "group_rates": {groups.GROUP_BY: groups.ALL_GROUPINGS},
        },
    ),
    FigureSpec(
        key="periods",
        title="By period",
        question=Question.FAILURE,
        tasks=SUPERVISED,
        draw=periods.periods,
        applies=lambda run: bool(groups.offered_groupings(run, by_period=True)),
        behind=periods.rows_in_periods,
        variants={
            "periods": {periods.PERIOD_SHOW: "score"},
            "period_rates": {periods.PERIOD_SHOW: "rates"},
            "period_drift": {periods.PERIOD_SHOW: "drift"},
        },
    ),
    FigureSpec(
        key="doubtful_labels",
        title="Doubtful labels",
        question=Question.FAILURE,
        tasks=(Task.CLASSIFICATION,),
        draw=label_issues.doubtful_labels,
        applies=label_issues.has_doubtful_labels,
        lists_rows=True,
    ),
    FigureSpec(
        key="segments",
        question=Question.FAILURE,
        title="Segments",
        tasks=SUPERVISED,
        draw=segments.segments,
        applies=segments.has_weak_segments,
        behind=segments.rows_in_segments,
    ),
    FigureSpec(
        key="harder_tests",
        question=Question.TRUST,
        title="Harder tests",
        tasks=SUPERVISED,
        draw=harder_tests.harder_tests,
        applies=harder_tests.has_harder_tests,
    ),
    FigureSpec(
        key="population_shift",
        question=Question.TRUST,
        title="Shift",
        tasks=SUPERVISED,
        draw=harder_tests.population_shift,
        applies=harder_tests.has_test_file,
    ),
    FigureSpec(
        key="comparisons",
        question=Question.MODEL,
        title="Comparisons",
        tasks=ALL_TASKS,
        draw=scores.comparisons,
        applies=lambda run: len(run.results.models) > 1,
    ),
    FigureSpec(
        key="label_scores",
        on_final_test=True,
        title="Labels",
        tasks=(Task.MULTILABEL,),
        draw=labels.label_scores,
        behind=labels.rows_wrong_on_labels,
    ),
    FigureSpec(
        key="label_confusion",
        on_final_test=True,
        question=Question.FAILURE,
        title="Mix-ups",
        tasks=(Task.MULTILABEL,),
        draw=labels.label_confusion,
        behind=labels.rows_with_swaps,
    ),
    FigureSpec(
        key="predicted_actual",
        on_final_test=True,
        title="Predicted and actual",
        tasks=(Task.REGRESSION,),
        draw=regression.predicted_actual,
        behind=rows.rows_by_number,
    ),
    FigureSpec(
        key="over_time",
        title="Over time",
        tasks=(Task.REGRESSION,),
        draw=over_time.over_time,
        applies=over_time.has_time,
    ),
    FigureSpec(
        key="residuals",
        on_final_test=True,
        title="Residuals",
        tasks=(Task.REGRESSION,),
        draw=regression.residuals,
        behind=rows.rows_by_number,
    ),
    FigureSpec(
        key="error_distribution",
        on_final_test=True,
        title="Errors",
        tasks=(Task.REGRESSION,),
        draw=regression.error_distribution,
    ),
    FigureSpec(
        key="cluster_map",
        title="Map",
        tasks=(Task.CLUSTERING,),
        draw=clusters.cluster_map,
        applies=_has_points,
        behind=rows.rows_by_number,
    ),
    FigureSpec(
        key="cluster_classes",
        title="Known groups",
        tasks=(Task.CLUSTERING,),
        draw=clusters.cluster_classes,
        applies=lambda run: run.study.actual is not None,
        behind=clusters.rows_in_clusters,
    ),
    FigureSpec(
        key="cluster_groups",
        question=Question.WHY,
        title="The clusters",
        tasks=(Task.CLUSTERING,),
        draw=clusters.cluster_groups,
        applies=_trained,
    ),
    FigureSpec(
        key="cluster_profile",
        question=Question.WHY,
        title="What sets them apart",
        tasks=(Task.CLUSTERING,),
        draw=clusters.cluster_profile,
        applies=_trained,
        behind=clusters.rows_in_clusters,
    ),
    FigureSpec(
        key="cluster_count",
        question=Question.MODEL,
        title="Number of clusters",
        tasks=(Task.CLUSTERING,),
        draw=clusters.cluster_count,
        applies=_trained,
    ),
)

FIGURES = {chart.key: chart for chart in (*_FIGURES, *RATER_FIGURES)}
