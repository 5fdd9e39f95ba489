"""What the catalogue knows of a figure."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.answer import Question
from foldwise_core.figure import Figure, View
from foldwise_core.figures.common import RowSelection
from foldwise_core.tasks import Task


@dataclass(frozen=True)
class FigureSpec:
    """A figure of the catalogue: when it applies, how to make it, and the rows behind it."""

    key: str
    title: str  # short enough for a tab
    tasks: tuple[Task, ...]
    draw: Callable[[Analysis, View], Figure]
    applies: Callable[[Analysis], bool] = lambda _: True
    behind: Callable[[Analysis, str, Figure, list[int]], RowSelection] | None = None
    variants: dict[str, dict[str, str]] = field(default_factory=dict)  # file stem: its options
    question: Question = Question.QUALITY  # the one that it is evidence for
    lists_rows: bool = False  # a report gets sent on, so it leaves out any table of the data's rows
    on_final_test: bool = False  # one model's predictions are enough, so sealed rows can fill it
