"""Values that are probably one value spelt in two ways."""

from __future__ import annotations

import re
from collections.abc import Iterator

import numpy as np

from foldwise_core.data.table import Column
from foldwise_core.data.values.labels import group_similar_labels, to_labels
from foldwise_core.design.context import CheckContext
from foldwise_core.findings import Finding, Fix
from foldwise_core.recipe import Rename
from foldwise_core.scoring.primary_metric import class_sizes
from foldwise_core.wording import join_words, pluralise, quote

_MOST_LEVELS = 5_000
_MOST_FINDINGS = 10


def _uses(column: Column, rows: np.ndarray) -> dict[str, int]:
    values = to_labels(column).array
    counts = np.bincount(values.codes[rows] + 1, minlength=len(values.categories) + 1)[1:]
    return {name: int(n) for name, n in zip(values.categories, counts, strict=True) if n}


def _merges(uses: dict[str, int] | dict[str, float], others: list[str]) -> dict[str, str]:
    """Each stray spelling, and the commonest one of its kind."""
    merges: dict[str, str] = {}
    for group in group_similar_labels([*uses, *others]):
        usual = max(group, key=lambda name: uses.get(name, 0))
        merges |= {name: usual for name in group if name != usual}
    return merges


def _pairs(merges: dict[str, str]) -> str:
    return join_words(
        (f"{quote(stray)} beside {quote(usual)}" for stray, usual in merges.items()), 4
    )


def _finding(context: CheckContext, column: Column) -> Finding | None:
    target = column.name in context.recipe.targets
    uses, tested = _uses(column, context.rows), _uses(column, context.study.test_rows)
    if not (merges := _merges(uses, list(tested))):
        return None
    step = Rename(column.name, {**merges})
    # The target's classes may be named in a report, and an input's values may not.
    which = _pairs(merges) if target else pluralise(len(merges), "value") + " in another spelling"
    examples = "" if target else f"It has {_pairs(merges)}."
    if any(name not in uses for name in merges):
        return Finding(
            "similar_labels",
            "serious" if target else "warning",
            f"The test file spells {quote(column.name)} differently: {which}.",
            "A right answer in the other spelling counts as wrong."
            if target
            else "A model takes the other spelling for a value that it has never seen.",
            "Match them if they mean the same.",
            column.name,
            Fix("Match the spellings", steps=(step,)),
            examples,
        )
    return Finding(
        "similar_labels",
        "warning" if target else "note",
        f"Column {quote(column.name)} has {which}.",
        "They count as different classes, so mixing them up counts as a mistake."
        if target
        else "A model takes them for unrelated values.",
        "Merge them if they mean the same.",
        column.name,
        Fix("Merge the spellings", steps=(step,)),
        examples,
    )


def _found(context: CheckContext, columns: list[Column]) -> Iterator[Finding]:
    for column in columns:
        if column.kind in ("category", "text") and column.name not in context.recipe.as_written:
            names = column.values.array.categories
            if len(names) <= _MOST_LEVELS and group_similar_labels(names.tolist()):
                yield from filter(None, [_finding(context, column)])


def similar_classes(context: CheckContext) -> Iterator[Finding]:
    return _found(context, [context.study.table[name] for name in context.recipe.targets])


def similar_inputs(context: CheckContext) -> Iterator[Finding]:
    findings = list(_found(context, [c for c in context.inputs if c.kind == "category"]))
    if len(findings) <= _MOST_FINDINGS:
        yield from findings
        return
    steps = tuple(step for finding in findings if finding.fix for step in finding.fix.steps)
    yield Finding(
        "similar_labels",
        "warning",
        f"{pluralise(len(findings), 'column')} have values that are spelt in more than one way: "
        f"{join_words(quote(finding.column) for finding in findings)}.",
        "A model takes the spellings for unrelated values.",
        "Merge them if they mean the same.",
        findings[0].column,
        Fix("Merge the spellings", steps=steps),
    )


def similar_tags(context: CheckContext) -> Iterator[Finding]:
    targets = context.recipe.targets
    sizes = {name: size for name, size in class_sizes(context.study).items() if size}
    if (
        len(targets) > 1
        or targets[0] in context.recipe.as_written
        or not (merges := _merges(sizes, []))
    ):
        return
    strays = "|".join(map(re.escape, merges))
    tag = re.compile(rf"""(^|[|;,\[<{{(])([ '"]*)({strays})(?=[ '"]*($|[|;,\]>}})]))""")
    cells = to_labels(context.study.table[targets[0]]).cat.categories
    mended = {cell: tag.sub(lambda m: m[1] + m[2] + merges[m[3]], cell) for cell in cells}
    step = Rename(targets[0], {cell: new for cell, new in mended.items() if new != cell})
    yield Finding(
        "similar_labels",
        "warning",
        f"The tags in {quote(targets[0])} have {_pairs(merges)}.",
        "They count as different labels.",
        "Merge them if they mean the same.",
        targets[0],
        Fix("Merge the spellings", steps=(step,)),
    )


def unseen_classes(context: CheckContext) -> Iterator[Finding]:
    study = context.study
    if not len(study.test_rows):
        return
    column = study.table[study.recipe.targets[0]]
    uses, tested = _uses(column, study.rows), _uses(column, study.test_rows)
    merges = _merges(uses, list(tested))
    unseen = {name: n for name, n in tested.items() if merges.get(name, name) not in uses}
    if unseen:
        rows = sum(unseen.values())
        yield Finding(
            "unseen_class",
            "serious" if rows > len(study.test_rows) / 2 else "warning",
            f"The test file has {pluralise(rows, 'row')} of {join_words(map(quote, unseen))}, "
            "which no training row has.",
            "No model can get those rows right.",
            "Add training rows of it, or rename it if it is another name for a class.",
            column.name,
        )
