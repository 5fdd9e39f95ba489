"""Which model?"""

from foldwise_core.analysis.question import FigureSpec, Question, TableSpec
from foldwise_core.answer import Heading
from foldwise_core.questions.conditions import (
    is_trained,
)
from foldwise_core.questions.model import answers, figures, leaderboard
from foldwise_core.tasks import ALL_TASKS, CLUSTERS, SUPERVISED

_FIGURES = (
    FigureSpec(
        key="leaderboard",
        title="Leaderboard",
        tasks=ALL_TASKS,
        draw=leaderboard.leaderboard,
    ),
    FigureSpec(
        key="tuning",
        title="Tuning",
        tasks=SUPERVISED,
        draw=figures.tuning,
        applies=lambda run: any(m.tune for m in run.results.recipe.models),
    ),
    FigureSpec(
        key="comparisons",
        title="Comparisons",
        tasks=ALL_TASKS,
        draw=figures.comparisons,
        applies=lambda run: len(run.results.models) > 1,
    ),
    FigureSpec(
        key="cluster_count",
        title="Number of clusters",
        tasks=CLUSTERS,
        draw=figures.cluster_count,
        applies=is_trained,
    ),
)

MODEL = Question(
    heading=Heading.MODEL,
    main=answers.which_model,
    figures=_FIGURES,
    tables=(TableSpec("comparisons", lambda run: run.comparisons),),
)
