"""The record of a job: how it is guessed, checked, run, analysed and described."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from threading import Event
from typing import Any

import pandas as pd

from foldwise_core.analysis.previous_run import PreviousRun
from foldwise_core.analysis.question import Question
from foldwise_core.data.table import Table
from foldwise_core.execution.engine import Engine
from foldwise_core.execution.estimate import CostEstimate
from foldwise_core.execution.progress import Progress
from foldwise_core.figure import Figure
from foldwise_core.findings import Finding
from foldwise_core.recipe import Recipe
from foldwise_core.results import Results
from foldwise_core.study.study import Study

SCORE_COLUMNS = ["score", "meaning", "model", "value", "low", "high", "note"]


@dataclass(frozen=True, eq=False)
class RunOutline:
    """What can be said of a study before it is run."""

    sentence: str = ""
    findings: tuple[Finding, ...] = ()  # that a run would meet
    estimate: CostEstimate | None = None
    split: Figure | None = None
    top_inputs: tuple[str, ...] = ()  # the columns to ask the user about
    study: Study | None = None  # where reading the predictions adds to its Design


@dataclass(frozen=True, eq=False)
class RunContext:
    """Where a run does its work, how it is stopped, and who hears of it."""

    engine: Engine
    stop: Event | None
    report: Callable[[Progress], None]
    say: Callable[[str], None]


@dataclass(frozen=True, eq=False)
class History:
    """What the runs before count for in a run's analysis."""

    earlier: Sequence[PreviousRun] = ()
    recorded_model: str | None = None


@dataclass(frozen=True, eq=False)
class Description:
    """What an export says of a job's results, beside the answers of its questions."""

    title: str  # of the report
    question: str  # heads the brief
    methods: Iterable[str]
    facts: dict[str, Any]  # for summary.json
    titles: dict[str, dict[str, str]]  # by a table's column: what people call its short names
    lines: tuple[str, ...] = ()  # printed after the verdict
    failures: tuple[str, ...] = ()
    # Every metric for the chosen class or average
    scores: Callable[[], pd.DataFrame] = lambda: pd.DataFrame(columns=SCORE_COLUMNS)
    # By file stem, the tables with a line for each row, in pieces. The longest is first.
    row_files: dict[str, Iterable[pd.DataFrame]] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Job:
    key: str
    title: str
    holds: Callable[[Recipe], bool]  # whether a recipe names the columns that this job needs
    guess: Callable[[Table], Recipe]
    check: Callable[[Study], Iterable[Finding]]
    plan: Callable[[Study, int], RunOutline]  # for that many workers
    run: Callable[[Study, RunContext], Results]
    analyse: Callable[[Results, Sequence[Finding], Sequence[Question], History], Any]
    questions: tuple[Question, ...]  # in the order of the report
    describe: Callable[[Any], Description]
    # Whether a table is plainly one for this job, so that it opens as such.
    recognises: Callable[[Table], bool] = lambda table: False
    no_model: str = ""  # why nothing can be applied to new rows, if that is so
