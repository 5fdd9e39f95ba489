"""A column that says which rows were for training and which for testing."""

from __future__ import annotations

from collections.abc import Iterator

from foldwise_core.data.table import Column
from foldwise_core.data.values.labels import to_labels
from foldwise_core.design.context import CheckContext
from foldwise_core.external.names import split_name, word_set
from foldwise_core.findings import Finding, Fix
from foldwise_core.study.targets import NO, YES
from foldwise_core.wording import pluralise, quote

_TRAINING = word_set("train training trn learn learning fit development")
# The most independent of the training rows first.
_TESTING = (
    word_set("test testing tst holdout heldout oot"),
    word_set("validation valid val validate eval evaluation dev"),
)
_FILLER = word_set("is in for set data dataset sample row rows flag split")
_FEWEST_TESTED = 10


def train_test_column(context: CheckContext) -> Iterator[Finding]:
    study, recipe = context.study, context.recipe
    if recipe.part_column or len(study.test_rows):
        return
    taken = {*recipe.targets, *recipe.known, recipe.fold_column, recipe.group}
    taken |= {name for model in recipe.given for name in model.columns}
    for column in study.table.columns:
        if column.name in taken or column.kind not in ("category", "number"):
            continue
        if column.values.iloc[context.glance].nunique() > 8:
            continue
        if column.kind == "number" and _part(column.name) is None:
            continue
        sizes = to_labels(column).iloc[context.rows].value_counts()
        tested = _test_part(column, list(sizes.index[sizes > 0]))
        if (
            tested is None
            or (size := sizes[sizes.index.str.casefold() == tested.casefold()].sum())
            < _FEWEST_TESTED
        ):
            continue
        context.explained.add(column.name)
        settings = {"part_column": column.name, "test_part": tested}
        yield Finding(
            code="train_test_column",
            level="serious" if recipe.given else "warning",
            seen=f"Column {quote(column.name)} marks {pluralise(size, 'row')} for "
            "testing, and others for training.",
            why="A model scores too well on rows that it learnt from."
            if recipe.given
            else "Another split could part rows that belong together.",
            advice="Test on the rows that it marks.",
            column=column.name,
            fix=Fix(
                label=f"Test on the rows that {quote(column.name)} marks",
                settings=settings if recipe.given else settings | {"split": "test_file"},
            ),
        )
        return


def _part(text: str) -> int | None:
    """0 for a word for training, 1 for one for testing, and 2 for one for validation."""
    word = "".join(each for each in split_name(text) if each not in _FILLER)
    return next((at for at, words in enumerate((_TRAINING, *_TESTING)) if word in words), None)


def _test_part(column: Column, values: list[str]) -> str | None:
    """The value of the test rows, where the values or the name of a yes/no column say so."""
    parts = {_part(value): value for value in reversed(values)}
    spellings = {value.casefold() for value in values}
    if None not in parts and 0 in parts and 1 < len(parts) == len(spellings):
        return parts.get(1) or parts[2]
    # A column that is called only "training" or "test" is about the people in the rows.
    named = _part(column.name) if len(split_name(column.name)) > 1 else None
    yes, no = ([v for v in values if v.casefold() in words] for words in (YES, NO))
    if named in (0, 1) and len(values) == 2 and yes and no:
        return (no if named == 0 else yes)[0]
    return None
