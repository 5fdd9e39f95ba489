"""Look at data and results: figures, the rows behind them, and column profiles."""

from foldwise_core.data.profile import Profile, format_cells_briefly, profile_column
from foldwise_core.data.table import Column
from foldwise_core.data.values.labels import to_labels
from foldwise_core.questions.figure_set import at_threshold, make_figure, rows_behind

__all__ = [
    "Profile",
    "at_threshold",
    "count_values",
    "format_cells_briefly",
    "make_figure",
    "profile_column",
    "rows_behind",
]


def count_values(column: Column) -> dict[str, int]:
    """The number of rows with each value, commonest first."""
    return {value: rows for value, rows in to_labels(column).value_counts().items() if rows}
