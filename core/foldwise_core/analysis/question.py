"""What a question is made of: its checks of results, answers, figures and tables."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from foldwise_core.answer import Answer, Heading
from foldwise_core.figure import Figure, View
from foldwise_core.findings import Finding
from foldwise_core.tasks import ALL_TASKS, Task

# Each function takes the analysis of a job that lists the question.
Run = Any
RowSelection = tuple[np.ndarray, str]  # which of a model's predictions, and what to call them


@dataclass(frozen=True)
class CheckSpec:
    """A check of finished results."""

    make: Callable[[Run], Iterable[Finding]]
    tasks: tuple[Task, ...]


@dataclass(frozen=True)
class AnswerSpec:
    """Further answers, which are asked only of finished results."""

    make: Callable[[Run], Iterable[Answer]]
    tasks: tuple[Task, ...]
    in_verdict: bool = False  # its first answer follows the main ones there


@dataclass(frozen=True)
class FigureSpec:
    """When a figure applies, how to make it, and the rows behind it."""

    key: str
    title: str  # short enough for a tab
    tasks: tuple[Task, ...]
    draw: Callable[[Run, View], Figure]
    applies: Callable[[Run], bool] = lambda _: True
    behind: Callable[[Run, str, Figure, list[int]], RowSelection] | None = None
    variants: dict[str, dict[str, str]] = field(default_factory=dict)  # file stem: its options
    lists_rows: bool = False  # a report gets sent on, so it leaves out any table of the data's rows
    on_final_test: bool = False  # one model's predictions are enough, so sealed rows can fill it


@dataclass(frozen=True)
class TableSpec:
    """A CSV file of the export. `make` gives None where the results have nothing for it."""

    stem: str
    make: Callable[[Run], pd.DataFrame | None]
    tasks: tuple[Task, ...] = ALL_TASKS
    sendable: Callable[[Run], pd.DataFrame] | None = None  # the part that a workbook may hold


@dataclass(frozen=True, eq=False)
class Question:
    """Each part names the kinds of outcome that it supports."""

    heading: Heading
    main: Callable[[Run], Answer | None] | None = None  # heads the results, and follows a run
    reword: Callable[[Run, Finding], Finding] | None = (
        None  # a finding of the data that it explains
    )
    checks: tuple[CheckSpec, ...] = ()
    answers: tuple[AnswerSpec, ...] = ()
    figures: tuple[FigureSpec, ...] = ()
    tables: tuple[TableSpec, ...] = ()
