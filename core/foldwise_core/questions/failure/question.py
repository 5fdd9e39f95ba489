"""Where does it fail?"""

from foldwise_core.analysis.question import AnswerSpec, CheckSpec, FigureSpec, Question, TableSpec
from foldwise_core.answer import Heading
from foldwise_core.questions import rows
from foldwise_core.questions.failure import (
    answers,
    checks,
    corrections,
    group_figures,
    label_figures,
    mistakes,
    period_figures,
    segment_figures,
    tables,
)
from foldwise_core.questions.quality import confusion
from foldwise_core.tasks import (
    CLASSES,
    LABELS,
    NUMBERS,
    SUPERVISED,
)

_FIGURES = (
    FigureSpec(
        key="confused_pairs",
        on_final_test=True,
        title="Most confused",
        tasks=CLASSES,
        draw=mistakes.confused_pairs,
        applies=lambda run: not run.two_classes,
        behind=confusion.rows_in_cells,
    ),
    FigureSpec(
        key="mistakes",
        lists_rows=True,
        on_final_test=True,
        title="Mistakes",
        tasks=CLASSES + NUMBERS,
        draw=mistakes.mistakes,
        behind=rows.rows_by_number,
    ),
    FigureSpec(
        key="groups",
        title="By group",
        tasks=SUPERVISED,
        draw=group_figures.groups,
        applies=lambda run: bool(group_figures.offered_groupings(run, by_period=False)),
        behind=group_figures.rows_in_groups,
        variants={
            "groups": {group_figures.GROUP_SHOW: group_figures.TELLING_CHART},
            "group_rates": {group_figures.GROUP_BY: group_figures.ALL_GROUPINGS},
        },
    ),
    FigureSpec(
        key="periods",
        title="By period",
        tasks=SUPERVISED,
        draw=period_figures.periods,
        applies=lambda run: bool(group_figures.offered_groupings(run, by_period=True)),
        behind=period_figures.rows_in_periods,
        variants={
            "periods": {period_figures.PERIOD_SHOW: "score"},
            "period_rates": {period_figures.PERIOD_SHOW: "rates"},
            "period_drift": {period_figures.PERIOD_SHOW: "drift"},
        },
    ),
    FigureSpec(
        key="doubtful_labels",
        title="Doubtful labels",
        tasks=CLASSES,
        draw=label_figures.doubtful_labels,
        applies=label_figures.has_doubtful_labels,
        lists_rows=True,
    ),
    FigureSpec(
        key="segments",
        title="Segments",
        tasks=SUPERVISED,
        draw=segment_figures.segments,
        applies=segment_figures.has_weak_segments,
        behind=segment_figures.rows_in_segments,
    ),
    FigureSpec(
        key="label_confusion",
        on_final_test=True,
        title="Mix-ups",
        tasks=LABELS,
        draw=mistakes.label_confusion,
        behind=mistakes.rows_with_swaps,
    ),
)

FAILURE = Question(
    heading=Heading.FAILURE,
    checks=(
        CheckSpec(checks.score_decline, SUPERVISED),
        CheckSpec(checks.group_gap, SUPERVISED),
        CheckSpec(checks.weak_segment, SUPERVISED),
        CheckSpec(corrections.corrected_earlier, CLASSES),
    ),
    answers=(
        AnswerSpec(corrections.corrected_here, CLASSES),
        AnswerSpec(answers.where_it_fails, SUPERVISED),
    ),
    figures=_FIGURES,
    tables=(
        TableSpec("groups", tables.groups_table, SUPERVISED),
        TableSpec("suspect_labels", tables.suspect_labels_table, CLASSES),
        TableSpec("corrected", corrections.corrected_rows, CLASSES),
    ),
)
