"""Which system is best, can that be trusted, what would settle it, and where do they fail?"""

from functools import partial

from foldwise_core.analysis.question import AnswerSpec, FigureSpec, Question, TableSpec
from foldwise_core.answer import Heading
from foldwise_core.questions.sample_size.question import rows_needed
from foldwise_core.questions.systems import answers, figures, tables
from foldwise_core.tasks import ALL_TASKS

_figure = partial(FigureSpec, tasks=ALL_TASKS)

SYSTEMS = (
    Question(
        heading=Heading.BEST,
        main=answers.which_is_best,
        figures=(
            _figure("system_scores", "Each system", draw=figures.system_scores),
            _figure("system_pairs", "The gaps", draw=figures.system_pairs),
        ),
        tables=(
            TableSpec("scores", lambda run: run.scores),
            TableSpec("comparisons", tables.comparisons_table),
        ),
    ),
    Question(heading=Heading.TRUST, main=answers.can_it_be_trusted),
    rows_needed(answers.open_gap),
    Question(
        heading=Heading.ACTION,
        main=answers.what_to_do,
        figures=(
            _figure(
                "system_costs",
                "Cost and time",
                draw=figures.system_costs,
                applies=lambda run: bool(run.costs),
            ),
        ),
    ),
    Question(
        heading=Heading.FAILURE,
        answers=(
            AnswerSpec(answers.by_category, ALL_TASKS),
            AnswerSpec(answers.hard_items, ALL_TASKS),
        ),
        figures=(
            _figure(
                "system_categories",
                "By category",
                draw=figures.system_categories,
                applies=lambda run: bool(run.offered),
            ),
            _figure(
                "differing_items", "Where two differ", draw=figures.differing_items, lists_rows=True
            ),
            _figure("failed_items", "Failed by all", draw=figures.failed_items, lists_rows=True),
        ),
        tables=(
            TableSpec(
                "groups", tables.groups_table, sendable=partial(tables.groups_table, to_send=True)
            ),
            TableSpec("items", figures.all_items),
        ),
    ),
)
