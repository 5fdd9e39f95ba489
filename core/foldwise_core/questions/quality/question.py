"""How good is it?"""

from foldwise_core.analysis.question import CheckSpec, FigureSpec, Question, TableSpec
from foldwise_core.answer import Heading
from foldwise_core.questions import rows
from foldwise_core.questions.conditions import has_curve, has_points, has_scores
from foldwise_core.questions.quality import (
    answers,
    clusters,
    confusion,
    curves,
    labels,
    last_value,
    learning,
    over_time,
    regression,
    scores,
    standing,
    tables,
)
from foldwise_core.tasks import (
    ALL_TASKS,
    CLASSES,
    CLUSTERS,
    LABELS,
    NUMBERS,
    SUPERVISED,
    WITH_CLASSES,
)


def _curve_variants(key: str) -> dict[str, dict[str, str]]:
    return {key: {}, f"{key}_by_class": {"curves": "classes"}}


_FIGURES = (
    FigureSpec(
        key="confusion",
        on_final_test=True,
        title="Confusion matrix",
        tasks=CLASSES,
        draw=confusion.confusion,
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
        key="roc",
        on_final_test=True,
        title="ROC",
        tasks=WITH_CLASSES,
        draw=curves.roc,
        applies=has_scores,
        variants=_curve_variants("roc"),
    ),
    FigureSpec(
        key="precision_recall",
        on_final_test=True,
        title="Precision-recall",
        tasks=WITH_CLASSES,
        draw=curves.precision_recall,
        applies=has_scores,
        variants=_curve_variants("precision_recall"),
    ),
    FigureSpec(
        key="learning_curve",
        title="Learning curve",
        tasks=SUPERVISED,
        draw=learning.learning_curve,
        applies=has_curve,
        variants={
            "learning_curve": {"learning": "model"},
            "learning_curve_all_models": {"learning": "all"},
            "rounds": {"learning": "rounds"},
        },
    ),
    FigureSpec(
        key="label_scores",
        on_final_test=True,
        title="Labels",
        tasks=LABELS,
        draw=labels.label_scores,
        behind=labels.rows_wrong_on_labels,
    ),
    FigureSpec(
        key="predicted_actual",
        on_final_test=True,
        title="Predicted and actual",
        tasks=NUMBERS,
        draw=regression.predicted_actual,
        behind=rows.rows_by_number,
    ),
    FigureSpec(
        key="over_time",
        title="Over time",
        tasks=NUMBERS,
        draw=over_time.over_time,
        applies=over_time.has_time,
    ),
    FigureSpec(
        key="residuals",
        on_final_test=True,
        title="Residuals",
        tasks=NUMBERS,
        draw=regression.residuals,
        behind=rows.rows_by_number,
    ),
    FigureSpec(
        key="error_distribution",
        on_final_test=True,
        title="Errors",
        tasks=NUMBERS,
        draw=regression.error_distribution,
    ),
    FigureSpec(
        key="cluster_map",
        title="Map",
        tasks=CLUSTERS,
        draw=clusters.cluster_map,
        applies=has_points,
        behind=rows.rows_by_number,
    ),
    FigureSpec(
        key="cluster_classes",
        title="Known groups",
        tasks=CLUSTERS,
        draw=clusters.cluster_classes,
        applies=lambda run: run.study.actual is not None,
        behind=clusters.rows_in_clusters,
    ),
)

QUALITY = Question(
    heading=Heading.QUALITY,
    main=answers.how_good,
    checks=(
        CheckSpec(standing.no_better_than_guessing, ALL_TASKS),
        CheckSpec(last_value.no_better_than_last_value, NUMBERS),
    ),
    figures=_FIGURES,
    tables=(
        TableSpec("scores", lambda run: run.scores),
        TableSpec("confusion", tables.confusion_table, CLASSES),
        TableSpec("confusion_by_label", tables.label_confusion_table, LABELS),
    ),
)
