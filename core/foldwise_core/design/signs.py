"""Signs in the data that the usual test is too easy. A probe settles each."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np

from foldwise_core.design.columns import leave_out
from foldwise_core.design.context import CheckContext, column_values
from foldwise_core.design.leaks.suspects import leak_suspects
from foldwise_core.design.row_order import columns_that_follow_the_order, is_sorted
from foldwise_core.design.subjects import names_a_place
from foldwise_core.design.time_order import time_column
from foldwise_core.findings import Code, Finding, Fix, Level
from foldwise_core.scoring.format_scores import format_percent
from foldwise_core.study.near_copies import ClosePairs, find_close_pairs, find_interpolated
from foldwise_core.study.study import Study
from foldwise_core.tasks import Task
from foldwise_core.wording import join_words, quote

_LEAST_GAIN = 0.02  # the share of answers that near copies give away

_BY_MEMORY = "A model that has learnt one of them is tested on another, so it scores by memory."
_EXPLANATIONS = {
    "near_copies": (_BY_MEMORY, "Keep them together, unless new rows will be as close to these."),
    "duplicates": (_BY_MEMORY, "Keep them together."),
    "time_order": (
        "Shuffled folds let a model learn from the future.",
        "If the model is meant for later rows, test it on later rows.",
    ),
    "row_order": (
        "That is typical of rows in time order, or of several rows for each subject. Shuffled "
        "folds let a model learn from each test row's neighbours.",
        "For later rows, or new subjects or places, test on stretches of the file.",
    ),
    "possible_leak": (
        "That is typical of something recorded after the outcome, but a strong and honest input "
        "looks the same.",
        "Leave it out, unless you would have it at the moment of predicting.",
    ),
}


@dataclass(frozen=True)
class Sign:
    """A second reading of the table, which counts only if it gives a clearly worse score."""

    code: Code
    seen: str  # one short sentence
    detail: str = ""
    columns: tuple[str, ...] = ()  # those that may leak, or the one that dates the rows
    sorted_by_input: bool = False  # a stretch of the file is then also a range of that input
    places: tuple[str, ...] = ()
    rows: np.ndarray | None = field(default=None, compare=False)  # where it was seen, if not in all

    @property
    def fix(self) -> Fix:
        """The change to the recipe that takes the cautious reading."""
        if self.code == "near_copies":
            return Fix(
                "Keep near copies together",
                settings={"near_copies_together": True},
                extend={"places": self.places},
            )
        if self.code == "duplicates":
            return Fix("Keep copies together", settings={"copies_together": True})
        if self.code == "possible_leak":
            return leave_out(list(self.columns))
        if self.columns:
            return Fix("Test on later rows", settings={"split": "time", "time": self.columns[0]})
        return Fix("Test on stretches of the file", settings={"split": "blocks"})

    def finding(self, level: Level = "warning") -> Finding:
        why, advice = _EXPLANATIONS[self.code]
        column = next(iter(self.columns), "")
        return Finding(
            self.code, level, self.seen, why, advice, column, self.fix, evidence=self.detail
        )


def near_copies(context: CheckContext) -> Sign | None:
    study = context.study
    if study.recipe.near_copies_together or study.recipe.split == "time":
        return None
    places = tuple(filter(names_a_place, study.inputs))
    study = replace(study, recipe=replace(study.recipe, places=places))
    rows = np.r_[study.rows, study.test_rows]
    if len(made_up := find_interpolated(study, rows, leaves=1)):
        assert study.actual is not None
        label = study.classes[np.bincount(study.actual[made_up]).argmax()]
        return Sign(
            code="near_copies",
            seen=f"Many {quote(label, 20, study.classes)} rows seem to be made up from other rows.",
            detail=f"Row {study.row_numbers(made_up)[0]:,}, for one, lies on a straight line "
            "between two rows of its class, as oversampling (SMOTE) makes them.",
        )
    pairs = find_close_pairs(study, rows, leaves=1)
    _, once = np.unique(pairs.first, return_index=True)
    if study.design.subjects is not None:
        once = once[
            study.design.subjects[pairs.first[once]] != study.design.subjects[pairs.second[once]]
        ]
    if not len(once) or not _gives_answers_away(study, pairs, once):
        return None
    one, other = study.row_numbers(np.array([pairs.first[once[0]], pairs.second[once[0]]]))
    share = format_percent(len(once) / len(pairs.searched))
    return Sign(
        code="near_copies",
        seen="Many rows are nearly the same as another row.",
        detail=f"That holds for {share} of the rows that were compared"
        + ("." if len(study.test_rows) else f", such as rows {one:,} and {other:,}."),
        rows=pairs.searched,
        places=places,
    )


def _gives_answers_away(study: Study, pairs: ClosePairs, which: np.ndarray) -> bool:
    """Whether a near copy knows a row's answer clearly better than the next nearest row does."""
    actual = study.actual
    assert actual is not None
    own, copy, outsider = (
        actual[rows[which]].reshape(len(which), -1)
        for rows in (pairs.first, pairs.second, pairs.outsider)
    )
    weight = np.full(len(which), 1 / len(pairs.searched))
    if study.task is Task.REGRESSION:
        scale = 2 * actual[pairs.searched].var() or 1.0
        errors = [np.minimum((own - other) ** 2 / scale, 2)[:, 0] for other in (outsider, copy)]
    else:
        errors = [(own != other).any(axis=1).astype(float) for other in (outsider, copy)]
    if study.task is Task.CLASSIFICATION:  # a rare class counts as much as a common one
        sizes = np.bincount(actual[pairs.searched])
        weight = 1 / (sizes[own[:, 0]] * np.count_nonzero(sizes))
    gains = errors[0] - errors[1]
    # Each pair is counted from both its ends, hence the 2.
    clear = gains.sum() > 2 * np.sqrt(2 * (gains**2).sum())
    return bool(clear and weight @ gains >= _LEAST_GAIN)


def _is_shuffled(context: CheckContext) -> bool:
    return context.recipe.split in ("kfold", "holdout", "loo") and not context.recipe.time


def time_order(context: CheckContext) -> Sign | None:
    dated = time_column(context) if _is_shuffled(context) else None
    return Sign("time_order", dated[1], columns=dated[:1]) if dated else None


def row_order(context: CheckContext) -> Sign | None:
    if context.study.sources is not None:  # a counted row's cases lie side by side
        return None
    if not _is_shuffled(context) or not (names := columns_that_follow_the_order(context)):
        return None
    first = context.study.table[names[0]]
    return Sign(
        code="row_order",
        seen="Rows that are close in the file are alike.",
        detail=f"It shows in their answers, and in {join_words(map(quote, names), 3)}.",
        sorted_by_input=first.kind == "number" and is_sorted(column_values(first, context.rows)),
    )


def possible_leak(context: CheckContext) -> Sign | None:
    """All suspects are left out together, since one would stand in for another."""
    suspects = leak_suspects(context)
    names = tuple(dict.fromkeys(name for suspect in suspects for name in suspect.columns))
    if not names or len(names) == len(context.inputs):
        return None
    target, what = join_words(map(quote, context.recipe.targets), 2), suspects[0].what
    more = ", and so do others" if len(suspects) > 1 else ""
    measure = "an R²" if context.study.task is Task.REGRESSION else "a balanced accuracy"
    return Sign(
        code="possible_leak",
        seen=f"{what[0].upper()}{what[1:]} nearly gives away {target}{more}.",
        detail=" ".join(
            f"On held-out rows, {suspect.what} has {measure} of {suspect.score:.2f}."
            for suspect in suspects[:3]
        ),
        columns=names,
    )
