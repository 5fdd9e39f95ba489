"""How far do the raters agree, can that be trusted, and which items need a review?"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from foldwise_core.analysis.question import FigureSpec, Question, TableSpec
from foldwise_core.answer import Heading
from foldwise_core.figure import Figure, View
from foldwise_core.questions.agreement import answers, figures, mark_figures
from foldwise_core.questions.agreement.mark_analysis import MarkAnalysis
from foldwise_core.questions.agreement.rater_analysis import RaterAnalysis
from foldwise_core.questions.agreement.tables import consensus_table
from foldwise_core.questions.sample_size.question import rows_needed
from foldwise_core.tasks import ALL_TASKS

_Draw = Callable[[Any, View], Figure]


def _spec(title: str, labels: _Draw | None, amounts: _Draw | None, **more: Any) -> FigureSpec:
    """A figure as it is drawn for labels and for amounts. It is named after the first."""

    def drawer(run: RaterAnalysis) -> Any:
        return amounts if isinstance(run, MarkAnalysis) else labels

    return FigureSpec(
        key=next(draw.__name__ for draw in (labels, amounts) if draw),
        title=title,
        tasks=ALL_TASKS,
        draw=lambda run, view: drawer(run)(run, view),
        applies=lambda run: drawer(run) is not None,
        **more,
    )


AGREEMENT = (
    Question(
        heading=Heading.QUALITY,
        main=answers.how_good,
        figures=(
            _spec("One against the others", figures.rater_standing, mark_figures.rater_gaps),
            _spec("Each pair", figures.rater_pairs, figures.rater_pairs),
            _spec("Two raters' labels", figures.pair_matrix, None),
            _spec("Two raters' marks", None, mark_figures.pair_marks),
        ),
        tables=(TableSpec("agreement", lambda run: run.agreement),),
    ),
    Question(
        heading=Heading.TRUST,
        main=answers.can_it_be_trusted,
        figures=(_spec("Every measure", figures.agreement_scores, figures.agreement_scores),),
    ),
    rows_needed(answers.wide_agreement),
    Question(
        heading=Heading.ACTION,
        main=answers.what_to_review,
        figures=(
            _spec("By label", figures.label_agreement, None),
            _spec("Higher or lower", None, mark_figures.rater_leniency),
            _spec(
                "Disputed items",
                figures.disputed_items,
                mark_figures.disputed_marks,
                lists_rows=True,
            ),
        ),
        tables=(TableSpec("consensus", consensus_table),),
    ),
)
