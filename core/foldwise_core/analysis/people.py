"""Whether some rows are of too few people to be shown in a report."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from foldwise_core.data.table import Column
from foldwise_core.data.values.labels import to_labels
from foldwise_core.design.subjects import names_people
from foldwise_core.findings import Finding
from foldwise_core.preprocessing.text import count_words
from foldwise_core.study.rows import encode_subjects
from foldwise_core.study.study import Study

FEWEST_PEOPLE = 5


@dataclass(frozen=True, eq=False)
class People:
    """A person is a subject where a column names them, and otherwise a case."""

    study: Study
    findings: Sequence[Finding] = ()  # of the data: they point out subjects that nobody declared

    def too_few(self, rows: np.ndarray) -> bool:
        cases = self.study.design.cases(rows)
        counts = (len(pd.unique(subjects[rows])) for subjects in self._subjects)
        return bool(min([cases, *counts]) < FEWEST_PEOPLE)

    def too_few_in(self, groups: Iterable[np.ndarray]) -> np.ndarray:
        return np.array([self.too_few(rows) for rows in groups], dtype=bool)

    def could_be_too_few(self, rows: np.ndarray) -> np.ndarray:
        """For numbers of rows, where it is not known which rows they are."""
        busiest = (np.sort(np.bincount(each))[1 - FEWEST_PEOPLE :].sum() for each in self._subjects)
        return rows <= max(busiest, default=FEWEST_PEOPLE - 1)

    def common_values(self, column: Column, every_row: bool = False) -> set[str]:
        """The values that enough people have, in the study's rows or in all. No ID is one."""
        if column.kind == "id":
            return set()
        labels = to_labels(column).cat
        rows = np.arange(len(column.values)) if every_row else self.study.rows
        codes = labels.codes.to_numpy()[rows].astype(np.intp)
        sizes = np.bincount(codes + 1, minlength=len(labels.categories) + 1)
        rows, ends = rows[np.argsort(codes, kind="stable")], np.cumsum(sizes)
        least = FEWEST_PEOPLE if self.study.design.counts is None else 1
        likely = np.flatnonzero(sizes[1:] >= least)
        few = self.too_few_in(rows[ends[code] : ends[code + 1]] for code in likely)
        return set(labels.categories[likely[~few]])

    def rare_words(self, column: Column, words: Iterable[str]) -> set[str]:
        """Those of the words that too few of the study's people have in a text column."""
        rows, texts = self.study.rows, column.values.array
        counts, known = count_words([*texts.categories, ""])
        counts, places = counts.tocsc(), {word: at for at, word in enumerate(known)}
        return {
            word
            for word in words
            if word not in places
            or self.too_few(rows[counts[:, places[word]].toarray()[texts.codes[rows], 0] > 0])
        }

    @cached_property
    def _subjects(self) -> list[np.ndarray]:
        study = self.study
        seeming = (f.fix.settings for f in self.findings if f.code == "repeated_subjects" and f.fix)
        named = [(each["group"], each["group_stem"]) for each in seeming if "group" in each]
        named += [(column.name, False) for column in study.table.columns if names_people(column)]
        every = (encode_subjects(study.table[name], stem) for name, stem in dict.fromkeys(named))
        found = [subjects for subjects in every if subjects.max() + 1 < len(subjects)]
        return found if study.design.subjects is None else [study.design.subjects, *found]
