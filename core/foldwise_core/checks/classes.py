"""Whether there are enough rows, in all and of each class, and which were left out."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from foldwise_core.checks.context import CheckContext
from foldwise_core.errors import UserError
from foldwise_core.external.results import with_counts
from foldwise_core.findings import Code, Finding, Fix
from foldwise_core.recipe import Keep
from foldwise_core.scoring.primary_metric import class_sizes
from foldwise_core.study import build
from foldwise_core.study.study import Study
from foldwise_core.wording import join_words, pluralise, quote

RARE = 10
FEW_ROWS = 50


def _counted(context: CheckContext) -> Study:
    with suppress(UserError):  # judging refuses bad counts; the checks still have their say
        return with_counts(context.study)[0]
    return context.study


def _sized(sizes: dict[str, float], most: int) -> str:
    return join_words((f"{quote(name)} ({pluralise(n, 'row')})" for name, n in sizes.items()), most)


def left_out(context: CheckContext) -> Iterator[Finding]:
    recipe, reasons = context.recipe, context.study.left_out
    share = {reason: number / len(context.study.table) for reason, number in reasons.items()}
    blanks: tuple[tuple[str, Code, tuple[str | None, ...]], ...] = (
        (build.NO_TARGET, "missing_target", recipe.targets),
        (build.NO_TIME, "rows_left_out", (recipe.time,)),
        (build.NO_FOLD, "rows_left_out", (recipe.fold_column,)),
    )
    for reason, code, columns in blanks:
        if reason in reasons:
            where = quote(columns[0]) if len(columns) == 1 else "one or more of the labels"
            yield Finding(
                code,
                "warning" if share[reason] >= 0.05 else "note",
                f"Foldwise leaves out {pluralise(reasons[reason], 'row')} with no value in "
                f"{where}.",
                "The score holds only for rows like the rest.",
                "Fill them in if you can, above all if a blank has a meaning of its own.",
                str(columns[0]),
            )
    # The user asked for these, and the engine reports a sample.
    asked = ((build.FILTERED, "your conditions"), (build.COPIES, "removing copies"))
    for reason, cause in asked:
        if reason in reasons:
            seen = f"Because of {cause}, Foldwise leaves out {pluralise(reasons[reason], 'row')}."
            yield Finding("rows_left_out", "note", seen)


def few_rows(context: CheckContext) -> Iterator[Finding]:
    study = _counted(context)
    cases = len(study.rows) if study.weights is None else study.weights[study.rows].sum()
    if cases < FEW_ROWS:
        yield Finding(
            "few_rows",
            "warning",
            f"The score rests on only {pluralise(cases, 'row')}.",
            "With so few, luck moves it a long way.",
            "Go by the interval rather than the score, and gather more rows if you can.",
        )


def rare_classes(context: CheckContext) -> Iterator[Finding]:
    sizes = {name: size for name, size in class_sizes(_counted(context)).items() if size}
    rare = {name: size for name, size in sizes.items() if size < RARE}
    if not rare:
        return
    target, fix = context.recipe.targets[0], None
    if len(sizes) - len(rare) >= 2 and len(rare) <= 50:
        what = quote(next(iter(rare))) if len(rare) == 1 else f"these {len(rare)} classes"
        steps = tuple(Keep(target, "!=", name) for name in rare)
        fix = Fix(f"Leave out the rows of {what}", steps=steps)
    yield Finding(
        "rare_class",
        "warning",
        f"{quote(target)} has few rows of {_sized(rare, 12)}.",
        f"With under {RARE} rows, a class's own scores are mostly luck, and they sway averages "
        "over the classes.",
        "Gather more rows of it"
        + (", merge it with a like class, or leave it out." if fix else "."),
        target,
        fix,
    )


def rare_labels(context: CheckContext) -> Iterator[Finding]:
    recipe, sizes = context.recipe, class_sizes(_counted(context))
    rare = {name: size for name, size in sizes.items() if size < RARE}
    if not rare:
        return
    fix, kept = None, tuple(name for name in recipe.targets if name not in rare)
    if len(kept) >= 2 and not recipe.given:
        fix = Fix("Leave out the rare labels", ignore=tuple(rare), settings={"targets": kept})
    yield Finding(
        "rare_class",
        "warning",
        f"Too rare to judge, with under {RARE} rows: {_sized(rare, 40)}.",
        "Their scores are mostly luck, yet a macro average counts them as much as any label.",
        "Gather more rows that have them, or go by the micro average.",
        recipe.targets[0] if len(recipe.targets) == 1 else next(iter(rare)),
        fix,
    )


def imbalance(context: CheckContext) -> Iterator[Finding]:
    recipe = context.recipe
    sizes = {name: size for name, size in class_sizes(_counted(context)).items() if size}
    if len(sizes) < 2 or recipe.class_weights:
        return
    # A stray class beside two large ones is rare, which is said elsewhere.
    ordered = sorted(sizes, key=sizes.__getitem__, reverse=True)
    large, small = ordered[0], [ordered[1], *(n for n in ordered[2:] if sizes[n] >= RARE)][-1]
    ratio, total = sizes[large] / sizes[small], sum(sizes.values())
    if ratio < (5 if len(sizes) == 2 else 9):
        return
    usual = np.floor(100 * sizes[large] / total)
    weigh = Fix("Weight the classes equally", settings={"class_weights": True})
    yield Finding(
        "imbalance",
        "warning" if ratio >= 9 and sizes[large] >= 0.75 * total else "note",
        f"Of {pluralise(total, 'row')}, {sizes[large]:,.0f} are {quote(large)} and only "
        f"{sizes[small]:,.0f} {'is' if sizes[small] == 1 else 'are'} {quote(small)}.",
        f"Always answering {quote(large)} is right for {usual:.0f}% "
        "of rows, so accuracy can look good while the small class is missed.",
        f"Go by recall and precision for {quote(small)}."
        + ("" if recipe.given else " Class weights find more of it, with more false alarms."),
        recipe.targets[0],
        None if recipe.given else weigh,
    )
