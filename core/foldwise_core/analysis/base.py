"""What the results of every job give: findings, answers and a verdict, from its questions."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

import pandas as pd

from foldwise_core.analysis.people import People
from foldwise_core.analysis.question import AnswerSpec, FigureSpec, Question
from foldwise_core.answer import Answer, Heading, Verdict
from foldwise_core.design.sentence import describe_test
from foldwise_core.figure import View
from foldwise_core.findings import LEVELS, Finding
from foldwise_core.recipe import ScoringOptions
from foldwise_core.results import Results, ScoredRows
from foldwise_core.study.terms import currency_of, row_noun
from foldwise_core.tasks import Task
from foldwise_core.wording import Noun, quote, shorten, with_currency

T = TypeVar("T")


@dataclass(frozen=True)
class Overview:
    """What stands for a run in the history and around the charts, and what can be chosen there."""

    score: str = ""
    chosen: str | None = None
    chosen_title: str = ""
    models: dict[str, str] = field(default_factory=dict)  # titles, by name
    classes: tuple[str, ...] = ()
    metrics: dict[str, str] = field(default_factory=dict)


class BaseAnalysis:
    """A lazy cache over results. `checked` holds the findings of their data."""

    def __init__(
        self, results: Results, checked: Sequence[Finding] = (), questions: Sequence[Question] = ()
    ) -> None:
        self.results, self.study, self.questions = results, results.study, questions
        self.running = results.state == "running"
        self.people = People(self.study, checked)
        self._checked = checked
        self._cache: dict[object, Any] = {}

    def cached(self, key: object, make: Callable[[], T]) -> T:
        if key not in self._cache:
            self._cache[key] = make()
        return self._cache[key]

    @cached_property
    def scoring(self) -> ScoringOptions:
        """The options by which the results are read, with defaults filled in."""
        return self.results.recipe.judging

    @property
    def has_results(self) -> bool:
        return True

    @property
    def finished(self) -> bool:
        """Whether there is enough for the checks of results and the further answers."""
        return not self.running

    @cached_property
    def overview(self) -> Overview:
        return Overview()

    @cached_property
    def source(self) -> str:
        """The line under each figure."""
        weight = self.results.recipe.weight
        weighted = f", weighted by {quote(weight, 30)}" if weight else ""
        return f"{self.study.data.table.name}, {self.size}{weighted}. {self.results.method}"

    @property
    def test_sentence(self) -> str:
        """How the test was made, and why."""
        return describe_test(self.study)

    @property
    def size(self) -> str:
        return self.noun.count(self.study.design.cases(self.study.rows))

    @cached_property
    def final_test(self) -> Any:
        """The analysis of the sealed rows alone, once they have been tested."""
        return None

    @property
    def new_rows(self) -> ScoredRows | None:
        """The user's list, in a job that can predict one."""
        return None

    def viewed(self, view: View) -> str | None:
        """What a figure is about, where there is a choice."""
        return None

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        """Most serious first."""
        checks = (spec for question in self.questions for spec in question.checks)
        of_results = (
            finding
            for spec in (checks if self.finished else ())
            if self.study.task in spec.tasks
            for finding in spec.make(self)
        )
        of_data = list(self._still_open(self._checked))
        for reword in filter(None, (question.reword for question in self.questions)):
            of_data = [reword(self, finding) for finding in of_data]
        every = (*of_data, *self.results.findings, *of_results)
        # A question is asked once, in its latest wording.
        distinct = {
            (finding.code, finding.question or finding.message): finding for finding in every
        }
        return tuple(sorted(distinct.values(), key=lambda finding: LEVELS.index(finding.level)))

    def _still_open(self, checked: Iterable[Finding]) -> Iterable[Finding]:
        """The data is not checked again when only the way of reading the results changes."""
        return (f for f in checked if not (f.fix and f.fix.is_in_effect(self.scoring)))

    @property
    def serious(self) -> tuple[Finding, ...]:
        """While one stands, no score is to be trusted."""
        return tuple(finding for finding in self.findings if finding.level == "serious")

    def found(self, *codes: str) -> Finding | None:
        return next((finding for finding in self.findings if finding.code in codes), None)

    @cached_property
    def main_answers(self) -> tuple[Answer, ...]:
        return tuple(filter(None, (each.main(self) for each in self.questions if each.main)))

    def answers_to(self, heading: Heading) -> tuple[Answer, ...]:
        main = (answer for answer in self.main_answers if answer.question == heading)
        return (*main, *self.further_answers(heading))

    def further_answers(self, heading: Heading) -> tuple[Answer, ...]:
        specs = (s for q in self.questions if q.heading == heading for s in q.answers)
        return tuple(answer for spec in specs for answer in self._further(spec))

    @property
    def all_answers(self) -> tuple[Answer, ...]:
        return tuple(answer for heading in Heading for answer in self.answers_to(heading))

    @cached_property
    def verdict(self) -> Verdict:
        specs = (spec for q in self.questions for spec in q.answers if spec.in_verdict)
        further = (answer for spec in specs for answer in self._further(spec)[:1])
        return Verdict((*self.main_answers, *further))

    def _further(self, spec: AnswerSpec) -> tuple[Answer, ...]:
        if not self.finished or self.study.task not in spec.tasks:
            return ()
        return self.cached(("answers", spec), lambda: tuple(spec.make(self)))

    @cached_property
    def figures(self) -> dict[str, FigureSpec]:
        """Those that can apply to these results, by key."""
        every = (spec for question in self.questions for spec in question.figures)
        return {s.key: s for s in every if self.study.task in s.tasks and s.applies(self)}

    def tables(self) -> dict[str, pd.DataFrame]:
        """By file stem."""
        every = (spec for question in self.questions for spec in question.tables)
        made = ((spec.stem, spec.make(self)) for spec in every if self.study.task in spec.tasks)
        return {stem: table for stem, table in made if table is not None}

    @cached_property
    def noun(self) -> Noun:
        """What every answer calls a row."""
        return row_noun(self.study)

    @cached_property
    def currency(self) -> str:
        """Of the costs and profits or, where a number is predicted, of that number."""
        study, given = self.study, self.results.recipe.judging.currency
        if given is not None:
            return given
        own = study.recipe.targets if study.task is Task.REGRESSION else study.table.names
        return currency_of(study.table[name] for name in own)

    def money(self, number: str) -> str:
        return with_currency(number, self.currency)

    @property
    def target(self) -> str:
        name = shorten(next(iter(self.results.recipe.targets), "the target"), 30)
        return f"{name} {self.study.follow_up.by_when}" if self.study.follow_up else name

    def quote_class(self, label: object, most: int = 30) -> str:
        """A class in quotation marks, shortened so that it differs from every other."""
        return quote(label, most, self.study.classes)

    def short_class(self, label: str, most: int = 18) -> str:
        return shorten(label, most, self.study.classes)
