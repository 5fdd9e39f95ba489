"""Signs in the data that the usual test is too easy. Each calls for a harder test."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from foldwise_core.design.columns import leave_out
from foldwise_core.design.context import CheckContext, column_values, is_coded, quote_whole
from foldwise_core.design.leaks.suspects import leak_suspects
from foldwise_core.design.row_order import columns_that_follow_the_order, is_sorted
from foldwise_core.findings import Code, Finding, Fix
from foldwise_core.scoring.format_scores import format_percent
from foldwise_core.study.near_copies import ClosePairs, find_close_pairs, find_interpolated
from foldwise_core.study.study import Study
from foldwise_core.tasks import Task
from foldwise_core.wording import join_words, quote

_FEWEST_ROWS = 50
_LEAST_GAIN = 0.02  # the share of answers that near copies give away


@dataclass(frozen=True)
class Sign:
    """A suspicion, which only a second test can turn into a finding."""

    code: Code
    seen: str  # one short sentence
    detail: str = ""
    columns: tuple[str, ...] = ()  # those that may leak, or the one that dates the rows
    sorted_by_input: bool = False  # a stretch of the file is then also a range of that input

    @property
    def fix(self) -> Fix:
        """The change to the recipe that makes the harder test the usual one."""
        if self.code == "near_copies":
            return Fix("Keep near copies together", settings={"near_copies_together": True})
        if self.code == "row_order" and self.columns:
            return Fix("Test on later rows", settings={"split": "time", "time": self.columns[0]})
        if self.code == "row_order":
            return Fix("Test on stretches of the file", settings={"split": "blocks"})
        if self.code == "duplicates":
            return Fix("Keep one copy of each row", settings={"drop_duplicates": True})
        return leave_out(list(self.columns))


def find_signs(study: Study, checked: Sequence[Finding]) -> list[Sign]:
    """The signs in a study's rows. `checked` holds what the checks of the data found."""
    recipe = study.recipe
    if recipe.given or not study.task.has_folds or len(study.rows) < _FEWEST_ROWS:
        return []
    context = CheckContext(study)
    serious = {finding.code: finding for finding in checked if finding.level == "serious"}
    signs = []
    if "duplicates" in serious:
        seen = "Many rows are copies of other rows."
        signs.append(Sign(code="duplicates", seen=seen, detail=serious["duplicates"].seen))
    # A named subject or a leak would prop up the harder score too. After its fix, this runs again.
    if "repeated_subjects" in serious:
        return signs
    if "leak" not in serious and study.design.times is None and recipe.split != "time":
        if not recipe.near_copies_together:
            signs += _near_copies(context)
        if recipe.split in ("kfold", "holdout", "loo"):
            signs += _row_order(context, checked)
    if study.task is Task.CLASSIFICATION:
        signs += _possible_leak(context, checked)
    return signs


def _near_copies(context: CheckContext) -> list[Sign]:
    study = context.study
    rows = np.r_[study.rows, study.test_rows]
    if len(made_up := find_interpolated(study, rows, leaves=1)):
        assert study.actual is not None
        label = study.classes[np.bincount(study.actual[made_up]).argmax()]
        return [
            Sign(
                code="near_copies",
                seen=f"Many {quote(label, 20, study.classes)} rows seem to be made up from other "
                "rows.",
                detail=f"Row {study.row_numbers(made_up)[0]:,}, for one, lies on a straight line "
                "between two rows of its class, as oversampling (SMOTE) makes them. The harder "
                "test leaves such rows out.",
            )
        ]
    pairs = find_close_pairs(study, rows, leaves=1)
    _, once = np.unique(pairs.first, return_index=True)
    if study.design.subjects is not None:
        once = once[
            study.design.subjects[pairs.first[once]] != study.design.subjects[pairs.second[once]]
        ]
    if not len(once) or not _gives_answers_away(study, pairs, once):
        return []
    one, other = study.row_numbers(np.array([pairs.first[once[0]], pairs.second[once[0]]]))
    share = format_percent(len(once) / len(pairs.searched))
    return [
        Sign(
            code="near_copies",
            seen="Many rows are nearly the same as another row.",
            detail=f"That holds for {share} of the rows that were compared"
            + ("." if len(study.test_rows) else f", such as rows {one:,} and {other:,}."),
        )
    ]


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


def _row_order(context: CheckContext, checked: Sequence[Finding]) -> list[Sign]:
    names = columns_that_follow_the_order(context)
    if not names:
        return []
    dated = tuple(finding.column for finding in checked if finding.code == "time_order")
    first = context.study.table[names[0]]
    in_order = first.kind == "number" and not is_coded(first)
    in_order = in_order and is_sorted(column_values(first, context.rows))
    return [
        Sign(
            code="row_order",
            seen="Rows that are close in the file are alike.",
            detail=f"It shows in their answers, and in {join_words(map(quote, names), 3)}.",
            columns=dated,
            sorted_by_input=in_order and not dated,
        )
    ]


def _possible_leak(context: CheckContext, checked: Sequence[Finding]) -> list[Sign]:
    """All suspects are left out together, since one would stand in for another."""
    leaks = [(f.level, f.fix.ignore) for f in checked if f.code == "leak" and f.fix]
    certain = [name for level, names in leaks if level == "serious" for name in names]
    marking = [name for level, names in leaks if level != "serious" for name in names]
    context.explained.update(certain)
    suspects = leak_suspects(context)
    names = list(dict.fromkeys([*(n for s in suspects for n in s.columns), *marking]))
    if not names or len({*names, *certain}) == len(context.inputs):
        return []
    target = quote(context.recipe.targets[0])
    sentences = [
        f"On held-out rows, {suspect.what} has a balanced accuracy of "
        f"{suspect.balanced_accuracy:.0%} for {target}."
        for suspect in suspects[:3]
    ]
    names += certain
    if len(names) > 1:
        sentences.append(f"The harder test leaves out {join_words(map(quote_whole, names), 30)}.")
    return [
        Sign(
            code="possible_leak",
            seen=f"{'Is that column' if len(names) == 1 else 'Are those columns'} known before "
            "the outcome?",
            detail=" ".join(sentences),
            columns=tuple(names),
        )
    ]
