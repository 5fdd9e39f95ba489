"""The analysis of systems' results: their order, which of them tie, and the same by category."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd

from foldwise_core.analysis.analysis import SCORE_COLUMNS
from foldwise_core.analysis.base import BaseAnalysis, Overview
from foldwise_core.analysis.people import People
from foldwise_core.analysis.question import Question
from foldwise_core.checks.systems import SET_WORDS, item_columns
from foldwise_core.external.names import name_contains
from foldwise_core.findings import Finding
from foldwise_core.questions.systems.estimates import (
    Mean,
    ResultScale,
    paired_difference,
    system_mean,
)
from foldwise_core.recipe import GroupBy
from foldwise_core.results import Results
from foldwise_core.scoring.comparison import SIGNIFICANT, holm_adjust
from foldwise_core.scoring.format_scores import format_number, format_rate
from foldwise_core.scoring.groups.group_columns import make_grouping
from foldwise_core.scoring.groups.grouping import Grouping
from foldwise_core.study.design import Design
from foldwise_core.study.systems import CATEGORY_WORDS
from foldwise_core.wording import Noun, quote

_MOST_CATEGORIES = 60  # of a column that is offered unasked


@dataclass(frozen=True)
class SystemPair:
    """The first is the higher in the order. `gap` is its mean less the second's."""

    first: str
    second: str
    gap: Mean
    p_value: float
    method: str
    p_adjusted: float = np.nan

    @property
    def clear(self) -> bool:
        return self.p_adjusted < SIGNIFICANT


@dataclass(frozen=True, eq=False)
class Categories:
    """Every system by one grouping of the items."""

    by: GroupBy
    groups: Grouping
    means: dict[str, list[Mean]]  # by system
    few_people: np.ndarray


class SystemAnalysis(BaseAnalysis):
    def __init__(
        self, results: Results, checked: Sequence[Finding] = (), questions: Sequence[Question] = ()
    ) -> None:
        super().__init__(results, checked, questions)
        study, layout = self.study, results.recipe.systems
        assert study.systems is not None and layout is not None
        self.systems, self.layout = study.systems, layout
        self.design = study.design.take(self.systems.rows)
        self.scale = ResultScale.of(self.systems.scores, self.systems.is_pass_fail)
        self.are_shares = self.systems.are_shares
        self.sign = -1 if layout.lower_is_better else 1
        # A set such as a task is nobody, so a report may show a category of few sets.
        if name_contains(results.recipe.group or "", SET_WORDS):
            self.people = People(replace(study, design=Design()))

    @cached_property
    def overview(self) -> Overview:
        return Overview(score=f"{self.best}, {self.with_range(self.means[self.best])}")

    @cached_property
    def noun(self) -> Noun:
        return Noun.of(self.results.recipe.judging.row_name or "item")

    @property
    def size(self) -> str:
        return self.noun.count(len(self.systems.rows))

    @property
    def counts_passes(self) -> bool:
        return self.scale.is_pass_fail and self.sign > 0

    @property
    def measure(self) -> str:
        """What the means are called."""
        if self.counts_passes:
            return "Pass rate"
        return f"Mean {self.layout.results[0]}" if self.layout.system else "Mean result"

    def number(self, value: float) -> str:
        return format_rate(value) if self.are_shares else format_number(value)

    def with_range(self, mean: Mean) -> str:
        return f"{self.number(mean.value)} ({self.number(mean.low)} to {self.number(mean.high)})"

    def name(self, system: str) -> str:
        return quote(system, 40, self.systems.names)

    def scores_of(self, system: str) -> np.ndarray:
        return self.systems.scores[:, self.systems.names.index(system)]

    @cached_property
    def means(self) -> dict[str, Mean]:
        """Each on its own items, in their order."""
        return {n: system_mean(self.scores_of(n), self.design, self.scale) for n in self.ranked}

    @cached_property
    def ranked(self) -> list[str]:
        """Best first, by the mean lead over the others on shared items. So a gap helps nobody."""
        known = (~np.isnan(self.systems.scores)).astype(float)
        totals, shared = np.nan_to_num(self.systems.scores).T @ known, known.T @ known
        leads = np.ma.masked_array(totals - totals.T, shared < 2) / np.maximum(shared, 1)
        lead = np.where((shared > 1).sum(axis=1) > 1, self.sign * leads.mean(axis=1).data, -np.inf)
        return [self.systems.names[at] for at in np.argsort(-lead.round(12), kind="stable")]

    @property
    def best(self) -> str:
        return self.ranked[0]

    def compare(self, first: str, second: str, items: np.ndarray | slice) -> SystemPair:
        a, b = (self.scores_of(name)[items] for name in (first, second))
        return SystemPair(
            first, second, *paired_difference(a, b, self.design.take(items), self.scale)
        )

    @cached_property
    def pairs(self) -> list[SystemPair]:
        return adjusted([self.compare(*two, slice(None)) for two in combinations(self.ranked, 2)])

    @cached_property
    def against_best(self) -> dict[str, SystemPair]:
        return {pair.second: pair for pair in self.pairs if pair.first == self.best}

    @cached_property
    def behind(self) -> list[str]:
        pairs = self.against_best.items()
        return [name for name, pair in pairs if pair.clear and self.sign * pair.gap.value > 0]

    @cached_property
    def tied(self) -> list[str]:
        """The systems that could be compared with the first, and are not clearly behind it."""
        compared = (name for name, pair in self.against_best.items() if not np.isnan(pair.p_value))
        return [name for name in compared if name not in self.behind]

    @cached_property
    def offered(self) -> list[GroupBy]:
        """The user's groupings, then the columns that could be the items' category."""
        table = self.study.table
        chosen = [by for by in self.scoring.by if all(name in table for name in by.columns)]
        likely = sorted(
            (not name_contains(c.name, CATEGORY_WORDS), c.values.nunique(), c.name)
            for c in item_columns(self.study)
            if c.kind == "category" or name_contains(c.name, CATEGORY_WORDS)
        )
        others = (GroupBy(name) for _, size, name in likely if size <= _MOST_CATEGORIES)
        return chosen + [by for by in others if by.title not in {each.title for each in chosen}]

    @property
    def reported(self) -> list[Categories]:
        """Those that the user chose, or else the likeliest."""
        chosen = [by for by in self.offered if by in self.scoring.by]
        unasked = [by for by in self.offered if by.column != self.results.recipe.group][:1]
        return [self.categories(by) for by in chosen or unasked]

    def categories(self, by: GroupBy) -> Categories:
        def make() -> Categories:
            study, rows = self.study, self.systems.rows
            groups = make_grouping(by, study.table, study.recipe, rows, self.scoring.period)
            members = groups.members()
            means = {
                name: [
                    system_mean(self.scores_of(name)[each], self.design.take(each), self.scale)
                    for each in members
                ]
                for name in self.ranked
            }
            named = any(study.table[name].kind == "id" for name in by.columns)
            few = self.people.too_few_in(rows[each] for each in members) | named
            return Categories(by, groups, means, few)

        return self.cached(("categories", by), make)

    @cached_property
    def costs(self) -> dict[str, pd.Series]:
        """By what is spent, each system's mean for an item, where two systems have one."""
        frames = (pd.DataFrame(x, columns=self.systems.names) for x in self.systems.costs.values())
        means = (frame.mean()[self.ranked].dropna() for frame in frames)
        every = zip(self.systems.costs, means, strict=True)
        return {name: each for name, each in every if each.nunique() > 1}

    @cached_property
    def failed_by_all(self) -> np.ndarray:
        """The items on which two systems or more were tried, and all have the worst result."""
        scores, worst = self.systems.scores, self.scale.least if self.sign > 0 else self.scale.most
        tried = ~np.isnan(scores)
        return (
            ((scores == worst) == tried).all(axis=1)
            & (tried.sum(axis=1) > 1)
            & (self.scale.least < self.scale.most)
        )

    @cached_property
    def scores(self) -> pd.DataFrame:
        rows = [
            (name, "mean", "", "", mean.value, mean.low, mean.high, "")
            for name, mean in self.means.items()
        ]
        return pd.DataFrame(rows, columns=SCORE_COLUMNS)


def adjusted(pairs: list[SystemPair]) -> list[SystemPair]:
    holm = holm_adjust(np.array([pair.p_value for pair in pairs]))
    return [replace(pair, p_adjusted=float(p)) for pair, p in zip(pairs, holm, strict=True)]
