"""What a column's name says about the part that it plays."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np

from foldwise_core.data.table import Table


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


ACTUAL = word_set("actual actuals truth true obs observed gold ground gt reference real")
OUTCOME = word_set("y label labels target outcome class result response tags")
PREDICTED = word_set(
    "pred preds predict predicted prediction predictions hat yhat ypred guess guessed forecast "
    "fitted"
)
PROBABILITY = word_set("p prob probs proba probability probabilities propensity")
SCORE = PROBABILITY | word_set("score scores confidence logit likelihood risk")

CLUSTER = word_set("cluster clusters")
_ALL = slice(None)
_FOLD = re.compile(r"(cv |k |test )?(k?fold|resample)( (id|no|number|index))?")
_COUNT = re.compile(r"n|counts?|freq|frequency|cases|(n|num|number of) (cases|rows)")
# The 1 of "model_1" counts models, and names no class.
_NUMBERED = word_set("model m v version run fold")


def split_name(name: str) -> list[str]:
    """The words of "NaiveBayes_p_bad", "P(>50K)" or "prob1.0", in lower case."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", re.sub(r"(?<=\d)\.0+\b", "", name))
    return re.findall(r"(?:(?<![^\W_])-)?\d+|[^\W\d_]+|[<>]=?|[+%]", spaced.casefold())


def name_contains(name: str, wanted: frozenset[str]) -> bool:
    return not wanted.isdisjoint(split_name(name))


def stem(name: str, *, without: str = "") -> tuple[str, ...]:
    """What is left of a name without the words for its part: "churn" of "churn_pred"."""
    dropped = ACTUAL | OUTCOME | PREDICTED | SCORE | set(split_name(without))
    return tuple(word for word in split_name(name) if word not in dropped)


def class_named(column: str, classes: Sequence[str]) -> str | None:
    """The class that a score column is named after: "bad" for "p_bad"."""
    if column in classes:
        return column
    # A class such as "-" has no words, so it is looked for as it stands.
    for label in classes:
        bare = re.escape(label.removeprefix("'"))  # the mark that keeps "--" from being a formula
        if not split_name(label) and re.search(rf"[\s_.:(\[]{bare}[)\]]?$", column):
            return label
    name = split_name(column)
    found = []
    for label in classes:
        wanted = split_name(label)
        for start in range(len(name) if wanted else 0):
            before = name[start - 1] if start else ""
            counts_models = before in _NUMBERED and len(label) == 1
            # The p of "p_churn" means probability, even where a class is called p.
            prefix = not start and len(name) > 1 and wanted in (["p"], ["y"])
            if name[start : start + len(wanted)] == wanted and not counts_models and not prefix:
                found.append((len(wanted), start, column.endswith(label), before, label))
    if not found:
        return None
    *_, before, label = max(found)
    if before in ("not", "non", "no"):
        others = [other for other in classes if other != label]
        return others[0] if len(others) == 1 else None
    return label


def shared_name(columns: Sequence[str]) -> str:
    """A name for the model that several columns belong to: "svm" for svm_low and svm_high."""
    if len(columns) == 1:
        return columns[0]
    parts = [re.findall(r"[^\W_]+", name) for name in columns]
    shared = "_".join(part for part in parts[0] if all(part in other for other in parts))
    return shared if len(shared) > 1 else "model"


def likely_fold_column(table: Table, rows: np.ndarray | slice = _ALL) -> str | None:
    for column in table.columns:
        named = re.search("fold|resample", column.name, re.I)
        named = named and _FOLD.fullmatch(" ".join(split_name(column.name)))
        if named and 2 <= (folds := column.values.iloc[rows]).nunique() <= len(folds) / 2:
            return column.name
    return None


def likely_count_column(table: Table, rows: np.ndarray | slice = _ALL) -> str | None:
    """Only in a table with little else: beside other columns, a count is something measured."""
    for column in table.columns if len(table.columns) <= 6 else ():
        if _COUNT.fullmatch(" ".join(split_name(column.name))) and column.values.dtype == float:
            counts = column.values.iloc[rows].dropna()
            if ((counts >= 0) & (counts % 1 == 0)).all():
                return column.name
    return None
