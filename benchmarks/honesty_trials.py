"""One trial of the coverage benchmark: draw a sample, run the engine, and find the truth."""

from __future__ import annotations

import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from foldwise_core.data.load import load_table
from foldwise_core.data.table import Column, Table
from foldwise_core.execution.engine import Engine
from foldwise_core.recipe import ModelChoice, Recipe
from foldwise_core.results import Results
from foldwise_core.scoring.primary_metric import metric_key, resolve_scoring
from foldwise_core.scoring.scorecard import Scorecard
from foldwise_core.study.build import make_study
from foldwise_core.study.study import Data, Study

MODELS = ("logistic", "tree")
METRICS = ("accuracy", "f1", "roc_auc")
SUBJECT = "subject"


def as_subjects(table: Table) -> Table:
    """8,000 rows, each recorded 2 to 8 times with one answer and slightly different numbers."""
    random = np.random.default_rng(0)
    source = np.repeat(np.arange(8_000), random.integers(2, 9, 8_000))

    def repeated(column: Column) -> Column:
        values = column.values.iloc[source].reset_index(drop=True)
        if column.kind == "number":
            values = values + random.normal(0, values.std() / 10, len(values))
        return Column(column.name, column.kind, values)

    subject = Column(SUBJECT, "id", pd.Series(source, dtype=float))
    return Table(table.name, (*map(repeated, table.columns), subject))


@dataclass(frozen=True)
class Population:
    name: str
    file: str  # in the data folder
    target: int  # the place of its column
    grouping: Callable[[Table], Table] | None = None


@dataclass(frozen=True)
class Setting:
    population: Population
    size: int  # rows, or subjects where there are any

    @property
    def title(self) -> str:
        unit = "subjects" if self.population.grouping else "rows"
        return f"{self.population.name}, {self.size:,} {unit}"


ADULT = Population("adult", "classification/adult-train.csv", -1)
BANK = Population("bank", "formats/bank-full.parquet", -1)
LETTER = Population("letter", "classification/letter-recognition.data", 0)
SETTINGS = (
    *(Setting(population, size) for population in (ADULT, BANK, LETTER) for size in (200, 1_000)),
    Setting(replace(ADULT, grouping=as_subjects), 100),
)


@cache
def _everyone(population: Population, folder: Path) -> Study:
    table = load_table(folder / population.file)
    recipe = Recipe(
        targets=(table.names[population.target],),
        models=tuple(ModelChoice(key, key) for key in MODELS),
        group=SUBJECT if population.grouping else None,
        learning_curve=False,
    )
    return make_study(Data(population.grouping(table) if population.grouping else table), recipe)


@dataclass(frozen=True)
class Trial:
    setting: Setting
    number: int
    shuffled: bool

    @property
    def name(self) -> str:
        words = self.setting.title.replace(",", "").replace(" ", "-")
        return f"{words}-{self.number}{'-shuffled' * self.shuffled}"

    def study(self, folder: Path) -> Study:
        """Every row outside the sample is sealed, so that the final test gives the truth."""
        everyone = _everyone(self.setting.population, folder)
        random = np.random.default_rng(zlib.crc32(self.name.encode()))
        unit = (
            np.arange(len(everyone.table))
            if everyone.design.subjects is None
            else everyone.design.subjects
        )
        drawn = np.isin(unit, random.choice(unit.max() + 1, self.setting.size, replace=False))
        data = Data(everyone.table, sealed=np.flatnonzero(~drawn))
        study = make_study(data, replace(everyone.recipe, seed=self.number))
        if not self.shuffled:
            return study
        assert study.actual is not None
        # A subject's rows keep one answer between them, or they would be independent.
        _, first, place = np.unique(unit[drawn], return_index=True, return_inverse=True)
        actual = study.actual.copy()
        actual[drawn] = random.permutation(actual[drawn][first])[place]
        return replace(study, actual=actual)


def outcome(trial: Trial, engine: Engine, folder: Path) -> tuple[Results, dict[str, np.ndarray]]:
    """The cross-validated results and, unless shuffled, each model's true score on METRICS."""
    study = trial.study(folder)
    results, scoring, truth = engine.run(study), resolve_scoring(study), {}
    for name in () if trial.shuffled else MODELS:
        final = engine.final_test(results, name, look=1).final
        assert final is not None
        card = Scorecard(final.predictions)
        truth[name] = np.array([card.value(metric_key(scoring, metric)) for metric in METRICS])
    return results, truth
