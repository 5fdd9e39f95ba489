"""Look at data and results: figures, the rows behind them, and column profiles."""

from foldwise_core.analysis.answers.catalogue import answers_to, main_answers
from foldwise_core.data.labels import to_labels
from foldwise_core.data.profile import Profile, format_cells_briefly, profile_column
from foldwise_core.data.table import Column
from foldwise_core.figures.figure_set import at_threshold, figure_keys, make_figure, rows_behind

__all__ = [
    "Profile",
    "answers_to",
    "at_threshold",
    "count_values",
    "figure_keys",
    "format_cells_briefly",
    "main_answers",
    "make_figure",
    "profile_column",
    "rows_behind",
]


def count_values(column: Column) -> dict[str, int]:
    """The number of rows with each value, commonest first."""
    return {value: rows for value, rows in to_labels(column).value_counts().items() if rows}
