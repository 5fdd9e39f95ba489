"""Cluster profiles: each cluster's size, its name, and the traits that set it apart."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from foldwise_core.analysis.cluster_names import cluster_keys
from foldwise_core.analysis.people import People
from foldwise_core.data.table import Column
from foldwise_core.format_values import format_amount
from foldwise_core.questions.why.effects import word_presence
from foldwise_core.results import Predictions
from foldwise_core.scoring.estimates import design_effect
from foldwise_core.scoring.format_scores import format_percent
from foldwise_core.scoring.groups.grouping import group_briefly
from foldwise_core.study.design import Design
from foldwise_core.wording import quote, shorten

MOST_TRAITS = 3  # in a description
SAME = 0.8  # the correlation from which two traits say the same thing
_LEAST_GAP = 0.4  # standard deviations
_MOST_ROWS = 50_000
_MOST_WORDS = 300
_MOST_DESCRIBED = 100  # clusters, the largest first


@dataclass(frozen=True, eq=False)
class Trait:
    """A number, or whether a row has some value or word."""

    column: str
    value: str  # empty for a number
    per_row: np.ndarray  # NaN where a number is missing
    is_word: bool = False

    @property
    def title(self) -> str:
        if self.is_word:
            return f"{self.column} has {quote(self.value)}"
        return f"{self.column}: {self.value}" if self.value else self.column


@dataclass(frozen=True, eq=False)
class ClusterProfile:
    number: int  # from 0; -1 for noise
    key: str  # of its rows, so that a name never passes to other rows
    rows: int
    share: float
    traits: tuple[str, ...]

    @property
    def description(self) -> str:
        return "; ".join(self.traits) or "Nothing clearly sets it apart"


def column_traits(column: Column, rows: np.ndarray, people: People) -> Iterator[Trait]:
    """Those that enough people have for a report to show."""
    for trait in _every_trait(column, rows):
        has = trait.per_row > 0 if trait.value else ~np.isnan(trait.per_row)
        if not people.too_few(rows[has]):
            yield trait


def _every_trait(column: Column, rows: np.ndarray) -> Iterator[Trait]:
    if column.kind == "number":
        values = column.values.to_numpy()[rows]
        values = np.where(np.abs(values) < 1e100, values, np.nan)
        yield Trait(column.name, "", values)
        if np.isnan(values).any():
            yield Trait(column.name, "(missing)", np.isnan(values).astype(np.float32))
    elif column.kind == "text":
        present, words = word_presence(column, rows)
        for place in np.argsort(-np.diff(present.indptr), kind="stable")[:_MOST_WORDS]:
            yield Trait(column.name, words[place], present[:, place].toarray()[:, 0], is_word=True)
    elif column.kind in ("category", "date"):
        split = group_briefly(column, rows)
        for band, name in enumerate(split.names):
            yield Trait(column.name, name, (split.codes == band).astype(np.float32))


def without_repeats(traits: Iterable[Trait], most: int) -> list[Trait]:
    """The first of the traits, passing over any that says the same as an earlier one."""
    kept: list[tuple[Trait, np.ndarray]] = []
    for trait in traits:
        line = np.nan_to_num(trait.per_row - np.nanmean(trait.per_row))
        line = line / np.linalg.norm(line)
        if all(abs(line @ other) < SAME for _, other in kept):
            kept.append((trait, line))
        if len(kept) == most:
            break
    return [trait for trait, _ in kept]


def profile_clusters(people: People, p: Predictions) -> list[ClusterProfile]:
    """By number, with noise last."""
    assert p.predicted is not None
    some = np.random.default_rng(0).permutation(len(p))[:_MOST_ROWS]
    columns = (people.study.table[name] for name in people.study.inputs)
    traits = [trait for column in columns for trait in column_traits(column, p.row[some], people)]
    numbers, sizes = np.unique(p.predicted, return_counts=True)
    described, keys = numbers[np.argsort(-sizes, kind="stable")[:_MOST_DESCRIBED]], cluster_keys(p)
    profiles = [
        ClusterProfile(
            number=int(number),
            key=keys[number],
            rows=int(size),
            share=size / len(p),
            traits=_describe(traits, p.predicted[some] == number, len(numbers), p.design.take(some))
            if number in described and not people.too_few(p.row[p.predicted == number])
            else ("Too small to describe",),
        )
        for number, size in zip(numbers, sizes, strict=True)
    ]
    return sorted(profiles, key=lambda profile: profile.number < 0)


def _describe(
    traits: Sequence[Trait], inside: np.ndarray, clusters: int, design: Design
) -> tuple[str, ...]:
    sure = -ndtri(0.005 / max(len(traits) * clusters, 1))
    found = []
    for trait in traits:
        known = ~np.isnan(trait.per_row)
        mine, others = trait.per_row[inside & known], trait.per_row[~inside & known]
        if len(mine) and len(others) and (spread := trait.per_row[known].std()):
            gap = float((mine.mean() - others.mean()) / spread)
            effect = design_effect(trait.per_row[known], design.take(known))
            error = np.sqrt(effect * (1 / len(mine) + 1 / len(others)))
            if abs(gap) >= _LEAST_GAP and abs(gap) > sure * error:
                # What a cluster has reads better than what it lacks.
                lacks = bool(trait.value) and gap < 0
                found.append((round(abs(gap) * (0.9 if lacks else 1), 5), trait, mine, others))
            elif not trait.value and _lies_between(mine, others, sure * np.sqrt(effect)):
                found.append((_LEAST_GAP, trait, mine, others))
    found.sort(key=lambda each: -each[0])
    best: dict[object, tuple[Trait, np.ndarray, np.ndarray]] = {}
    for _, trait, mine, others in found:
        best.setdefault(trait if trait.is_word else trait.column, (trait, mine, others))
    words = {trait: (mine, others) for trait, mine, others in best.values()}
    return tuple(_in_words(trait, *words[trait]) for trait in without_repeats(words, MOST_TRAITS))


def _lies_between(mine: np.ndarray, others: np.ndarray, sure: float) -> bool:
    """Whether few of the others lie among the middle 80% of these, and many on each side."""
    low, high = np.quantile(mine, [0.1, 0.9])
    below, above = (others < low).mean(), (others > high).mean()
    error = np.sqrt(0.8 * 0.2 * (1 / len(mine) + 1 / len(others)))
    return bool(min(below, above) >= 0.2 and below + above >= max(0.7, 0.2 + sure * error))


def _in_words(trait: Trait, mine: np.ndarray, others: np.ndarray) -> str:
    name, here, there = shorten(trait.column, 40), mine.mean(), others.mean()
    if not trait.value and _lies_between(mine, others, 0):
        return f"{name} is in the middle ({format_amount(here, 3)} on average)"
    if not trait.value:
        shown = f"{format_amount(here, 3)} on average, against {format_amount(there, 3)}"
        return f"{name} is {'high' if here > there else 'low'} ({shown})"
    value = quote(trait.value, 40) if trait.is_word else shorten(trait.value, 40)
    verb = "has" if trait.is_word else "is"
    if here < there:
        seldom = "never" if not here else "seldom" if here < 0.25 else "less often"
        verb = f"{seldom} has" if trait.is_word else f"is {seldom}"
    elif here < 0.5:
        verb = "more often has" if trait.is_word else "is more often"
    return f"{name} {verb} {value} ({format_percent(here)}, against {format_percent(there)})"
