"""Whether there are enough rows, in all and of each class, and which were left out."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from foldwise_core.design.context import CheckContext
from foldwise_core.findings import Code, Finding, Fix
from foldwise_core.recipe import Keep
from foldwise_core.scoring.format_scores import format_rate
from foldwise_core.scoring.primary_metric import class_sizes, resolve_scoring
from foldwise_core.study import build
from foldwise_core.study.near_copies import INTERPOLATED
from foldwise_core.study.study import Study
from foldwise_core.wording import join_words, pluralise, quote

RARE = 10
FEW_ROWS = 50
_MANY_EVENTS = 100  # with these, the score's own interval says all that there is to say
FEWEST_EVENTS, ENOUGH_EVENTS = 3, 10  # rows of the rarer class, for each input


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
    if build.NO_FOLLOW_UP in reasons:
        yield Finding(
            "rows_left_out",
            "warning",
            f"Foldwise leaves out {pluralise(reasons[build.NO_FOLLOW_UP], 'row')} with no "
            f"follow-up in {join_words(quote(c) for c in (recipe.start, recipe.follow_up) if c)}.",
            "If they are mostly of one outcome, the risks are wrong.",
            "Fill in how long each was watched, whether or not it had the event.",
            str(recipe.follow_up),
        )
    for reason, name, what in (
        (build.NO_COUNT, recipe.count, "count"),
        (build.NO_WEIGHT, recipe.weight, "weight"),
    ):
        if reason in reasons:
            yield Finding(
                "rows_left_out",
                "warning",
                f"Column {quote(name)} has no {what} in {pluralise(reasons[reason], 'row')}.",
                "Their cases are missing from every score.",
                f"Fill in the {what}s, with 0 where there are no cases.",
                str(name),
            )
    # The user asked for these, and the engine reports a sample.
    asked = (
        (build.FILTERED, "your conditions"),
        (build.COPIES, "removing copies"),
        (build.ZERO_WEIGHT, "weights of 0"),
        (INTERPOLATED, "removing rows that were made up between others"),
    )
    for reason, cause in asked:
        if reason in reasons:
            seen = f"Because of {cause}, Foldwise leaves out {pluralise(reasons[reason], 'row')}."
            yield Finding("rows_left_out", "note", seen, done=True)


def few_rows(context: CheckContext) -> Iterator[Finding]:
    study = context.study
    cases = study.design.cases(study.rows)
    if cases < FEW_ROWS:
        yield Finding(
            "few_rows",
            "warning",
            f"The score rests on only {pluralise(cases, 'row')}.",
            "With so few, luck moves it a long way.",
            "Go by the interval rather than the score, and gather more rows if you can.",
        )


def rare_classes(context: CheckContext) -> Iterator[Finding]:
    sizes = {name: size for name, size in class_sizes(context.study, drawn=True).items() if size}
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
    recipe, sizes = context.recipe, class_sizes(context.study, drawn=True)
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


def _largest_and_smallest(sizes: dict[str, float]) -> tuple[str, str]:
    """A stray class beside two large ones is rare, which is said elsewhere."""
    ordered = sorted(sizes, key=sizes.__getitem__, reverse=True)
    return ordered[0], [ordered[1], *(n for n in ordered[2:] if sizes[n] >= RARE)][-1]


def imbalance(context: CheckContext) -> Iterator[Finding]:
    recipe = context.recipe
    sizes = {name: size for name, size in class_sizes(context.study).items() if size}
    # Recalibration undoes what class weights do to the probabilities, and so to the flags.
    if len(sizes) < 2 or (recipe.class_weights and not recipe.recalibrate):
        return
    large, small = _largest_and_smallest(sizes)
    ratio, total = sizes[large] / sizes[small], sum(sizes.values())
    if ratio < (5 if len(sizes) == 2 else 9):
        return
    fix = None if recipe.given else _threshold_fix(context.study, sizes, small)
    if fix is not None and fix.is_in_effect(recipe.judging):
        return
    usual = np.floor(100 * sizes[large] / total)
    yield Finding(
        "imbalance",
        "note",
        f"Of {pluralise(total, 'row')}, {sizes[large]:,.0f} are {quote(large)} and only "
        f"{sizes[small]:,.0f} {'is' if sizes[small] == 1 else 'are'} {quote(small)}.",
        f"Always answering {quote(large)} is right for {usual:.0f}% "
        "of rows, so accuracy can look good while the small class is missed.",
        f"Go by recall and precision for {quote(small)}. Moving the threshold finds more of it, "
        "with more false alarms, and leaves the probabilities as they are.",
        recipe.targets[0],
        fix,
    )


def _threshold_fix(study: Study, sizes: dict[str, float], small: str) -> Fix:
    """The threshold that does what equal class weights would, without bending probabilities."""
    wanted = study.recipe.judging.positive
    if wanted not in sizes:
        wanted = resolve_scoring(study).positive if len(sizes) == 2 else small
    name = wanted if wanted in sizes else small
    rival = max(size for other, size in sizes.items() if other != name)
    rarer = float(f"{min(sizes[name], rival) / (sizes[name] + rival):.2g}")
    level = rarer if sizes[name] < rival else 1 - rarer
    return Fix(
        label=f"Flag {quote(name, 20)} from a probability of {format_rate(level)}",
        judging={"positive": name, "rule": "fixed", "level": level},
    )


def few_events(context: CheckContext) -> Iterator[Finding]:
    """Too few rows of the rarer class for the number of inputs: events per variable."""
    sizes = {name: size for name, size in class_sizes(context.study, drawn=True).items() if size}
    inputs = sum(column.kind != "text" for column in context.inputs)
    if len(sizes) < 2:
        return
    small = _largest_and_smallest(sizes)[1]
    if sizes[small] < min(FEWEST_EVENTS * inputs, _MANY_EVENTS) and len(context.rows) >= FEW_ROWS:
        yield Finding(
            code="few_events",
            level="warning",
            seen=f"Only {pluralise(sizes[small], 'row is', 'rows are')} {quote(small)}, and the "
            f"models learn from {pluralise(inputs, 'input')}.",
            why="With so few, a model learns their accidents, and which model and inputs come out "
            "on top is largely luck.",
            advice=f"As a rule of thumb, about {ENOUGH_EVENTS * inputs:,} such rows would be "
            "enough. Otherwise keep about "
            f"{pluralise(max(1, sizes[small] // ENOUGH_EVENTS), 'input')}"
            ", chosen from what you know and not from these rows.",
            column=context.recipe.targets[0],
        )
