"""Why?"""

from foldwise_core.analysis.question import AnswerSpec, FigureSpec, Question, TableSpec
from foldwise_core.answer import Heading
from foldwise_core.questions.quality.clusters import rows_in_clusters
from foldwise_core.questions.why import (
    answers,
    cluster_figures,
    driver_figures,
    importance_figures,
    simple_rules,
    tables,
)
from foldwise_core.tasks import CLASSES, CLUSTERS, NUMBERS, SUPERVISED

_FIGURES = (
    FigureSpec(
        key="main_drivers",
        title="Drivers",
        tasks=SUPERVISED,
        draw=driver_figures.main_drivers,
    ),
    FigureSpec(
        key="effect",
        title="How the outcome changes",
        tasks=SUPERVISED,
        draw=driver_figures.effect,
        variants=driver_figures.EFFECT_VARIANTS,
    ),
    FigureSpec(
        key="simple_rules",
        title="Rules",
        tasks=CLASSES + NUMBERS,
        draw=simple_rules.rules_figure,
        applies=lambda run: not run.running and bool(simple_rules.simple_rules(run)),
    ),
    FigureSpec(
        key="coefficients",
        title="Formula",
        tasks=SUPERVISED,
        draw=driver_figures.coefficients,
        applies=lambda run: driver_figures.formula_kind(run) == "coefficients",
    ),
    FigureSpec(
        key="rules",
        title="First rules",
        tasks=SUPERVISED,
        draw=driver_figures.rules,
        applies=lambda run: driver_figures.formula_kind(run) == "rules",
    ),
    FigureSpec(
        key="importance",
        title="Each column alone",
        tasks=SUPERVISED,
        draw=importance_figures.importance,
    ),
    FigureSpec(
        key="words",
        title="Words",
        tasks=SUPERVISED,
        draw=importance_figures.words,
        applies=lambda run: any(run.study.table[name].kind == "text" for name in run.study.inputs),
    ),
    FigureSpec(
        key="cluster_groups",
        title="What each group is like",
        tasks=CLUSTERS,
        draw=cluster_figures.cluster_groups,
    ),
    FigureSpec(
        key="cluster_profile",
        title="What sets them apart",
        tasks=CLUSTERS,
        draw=cluster_figures.cluster_profile,
        behind=rows_in_clusters,
    ),
)

WHY = Question(
    heading=Heading.WHY,
    answers=(
        AnswerSpec(answers.main_drivers, SUPERVISED),
        AnswerSpec(simple_rules.first_rule, CLASSES + NUMBERS),
        AnswerSpec(answers.largest_clusters, CLUSTERS),
    ),
    figures=_FIGURES,
    tables=(
        TableSpec("drivers", tables.drivers_table),
        TableSpec("effects", tables.effects_table),
        TableSpec("clusters", tables.clusters_table, CLUSTERS),
    ),
)
