"""Work out which columns of a file hold systems, items, results and costs."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

import pandas as pd

from foldwise_core.data.table import Column, Table
from foldwise_core.errors import UserError
from foldwise_core.external.guess import guess_recipe, looks_like_predictions
from foldwise_core.external.names import ACTUAL, OUTCOME, name_contains, split_name, word_set
from foldwise_core.recipe import SystemColumns
from foldwise_core.study.systems import COST_WORDS, MOST_SYSTEMS, cost_owner, read_marks

_SYSTEM = word_set("model system llm agent assistant bot engine solver checkpoint provider")
_MAYBE_SYSTEM = word_set("variant version method config configuration prompt vendor file")
_QUESTION = word_set("question prompt task problem query instruction qid")
_ITEM = _QUESTION | word_set("item example sample instance case test doc input id idx index")
_PASS = word_set("passed pass correct success solved resolved failed wrong match em")
_MARK = word_set("score result grade mark rating accuracy acc reward outcome verdict status value")
_LOWER = word_set("error errors err loss wer cer mae rmse perplexity failed wrong toxicity rank")
_ANSWER = word_set("answer output response completion prediction predicted reply")
_EXPECTED = ACTUAL | word_set("expected target label solution key")
_PEOPLE = word_set("human rater annotator")
_NOT_A_SYSTEM = word_set("run epoch trial repeat attempt seed fold year")
_MACHINE = re.compile(
    r"gpt|claude|llama|gemini|gemma|mi[sx]tral|qwen|deepseek|grok|sonnet|haiku|\bphi-?\d|"
    r"^(model|system|llm|agent)[ _-]?([a-z]|v?\d+)$",
    re.I,
)
_MOST_COLUMNS = 300
_LEAST_FILLED = 0.6  # of the cells of items by systems


def guess_systems(table: Table) -> SystemColumns:
    """A row for each result if a column of systems crosses one of items; else a column for each."""
    return _long(table) or guess_wide(table)


def looks_like_systems(table: Table) -> bool:
    """Only where the names say so, since cars have a model and a score too."""
    if len(table.columns) > _MOST_COLUMNS or not _named_like_systems(table.names):
        return False
    layout = guess_systems(table)
    asked = name_contains(layout.item or "", _QUESTION)
    if layout.system:
        named = name_contains(layout.item or "", _ITEM) and _is_result(layout)
        named = named and (asked or name_contains(layout.system, _SYSTEM))
    else:
        machines = all(map(_MACHINE.search, layout.results))
        judged = any(name_contains(name, _PEOPLE) for name in table.names)
        named = len(layout.results) > 1 and not judged
        named = named and (machines or (asked and _is_a_mark_sheet(table, layout)))
    if not named or asked:
        return named
    # Models' predictions beside an outcome are for the job that judges those.
    outcome = guess_recipe(table).targets if looks_like_predictions(table) else ()
    return not layout.expected and set(outcome) <= set(layout.columns)


def _named_like_systems(names: Sequence[str]) -> bool:
    """A quick test, which spares most files a look at their cells."""
    parts = (_SYSTEM | _MAYBE_SYSTEM, _ITEM, _PASS | _MARK | _LOWER | _ANSWER)
    long = all(any(name_contains(name, words) for name in names) for words in parts)
    machines = sum(bool(_MACHINE.search(name)) for name in names)
    return long or machines > 1 or any(_ends_in(name, _QUESTION) for name in names)


def _is_a_mark_sheet(table: Table, layout: SystemColumns) -> bool:
    """Questions with passes or answers and little else, unlike texts with labels to learn."""
    if len(table.columns) > len(layout.columns) + len(guess_costs(table, layout)) + 1:
        return False
    if layout.expected:
        return not name_contains(layout.expected, OUTCOME)
    passes = all(table[name].values.nunique() <= 2 for name in layout.results)
    return passes and table[str(layout.item)].kind != "text"


def is_lower_better(results: Iterable[str]) -> bool:
    return all(name_contains(name, _LOWER) for name in results)


def guess_costs(table: Table, layout: SystemColumns) -> tuple[str, ...]:
    return tuple(
        column.name
        for column in table.columns
        if _is_cost(column)
        and column.name not in layout.columns
        and (
            layout.system
            or (layout.results and cost_owner(column.name, layout.results) is not None)
        )
    )


def _is_cost(column: Column) -> bool:
    moment = name_contains(column.name, word_set("start end created stamp max limit"))
    return column.kind == "number" and name_contains(column.name, COST_WORDS) and not moment


def _is_result(layout: SystemColumns) -> bool:
    return bool(layout.expected) or name_contains(layout.results[0], _PASS | _MARK | _LOWER)


def _holds_marks(column: Column) -> bool:
    if column.kind not in ("number", "category") or _is_cost(column):
        return False
    try:
        read_marks(column)
    except UserError:
        return False
    return split_name(column.name)[-1:] not in [[word] for word in _NOT_A_SYSTEM]


def _expected(columns: Iterable[Column]) -> str | None:
    def named(name: str) -> bool:
        right = name_contains(name, word_set("correct right")) and name_contains(name, _ANSWER)
        return right or name_contains(name, _EXPECTED)

    return next((column.name for column in columns if named(column.name)), None)


def _long(table: Table) -> SystemColumns | None:
    columns = table.columns[:_MOST_COLUMNS]
    named = (c for words in (_SYSTEM, _MAYBE_SYSTEM) for c in columns if _ends_in(c.name, words))
    for system in (c for c in named if 2 <= c.values.nunique() <= MOST_SYSTEMS):
        rest = [c for c in columns if c is not system]
        if (item := _crossing(system, rest)) is None:
            continue
        rest = [c for c in rest if c is not item]
        expected = _expected(rest)
        rest = [c for c in rest if c.name != expected]
        marks = [c.name for c in rest if _holds_marks(c)]
        answers = [c.name for c in rest if expected and name_contains(c.name, _ANSWER)]
        graded = [n for words in (_PASS, _MARK, _LOWER) for n in marks if name_contains(n, words)]
        if results := (graded or answers or marks[-1:])[:1]:
            return SystemColumns(
                results=tuple(results),
                system=system.name,
                item=item.name,
                expected=expected if answers and not graded else None,
                lower_is_better=is_lower_better(results),
            )
    return None


def _ends_in(name: str, words: frozenset[str]) -> bool:
    said = [word for word in split_name(name) if word not in ("id", "name")]
    return bool(said) and said[-1] in words


def _crossing(system: Column, columns: list[Column]) -> Column | None:
    """Of the columns whose values most systems share, a named one with the most values."""
    systems, found = system.values.nunique(), []
    for column in columns:
        named = name_contains(column.name, _ITEM) and not name_contains(column.name, COST_WORDS)
        if column.kind != "empty" and (named or column.kind in ("id", "category", "text")):
            pairs = pd.DataFrame({"item": column.values, "by": system.values}).dropna()
            items, cells = column.values.nunique(), len(pairs.drop_duplicates())
            if items > 2 and cells >= max(_LEAST_FILLED * systems, 1.5) * items:
                found.append((named, items, column.kind != "text", column))
    return max(found, key=lambda each: each[:3])[3] if found else None


def guess_wide(table: Table) -> SystemColumns:
    columns = list(table.columns[:_MOST_COLUMNS])
    named = [c for c in columns if _ends_in(c.name, _ITEM) or c.name.casefold() in ("id", "item")]
    items = [c for c in named if c.values.nunique() > 2] or [c for c in columns if c.kind == "id"]
    item = max(items, key=lambda column: column.values.nunique(), default=None)
    columns = [c for c in columns if c not in items and not _is_cost(c)]
    expected = _expected(columns)
    columns = [c for c in columns if c.name != expected]
    machines = [c for c in columns if _MACHINE.search(c.name)]
    if expected:
        wanted = table[expected].values.astype(str)
        results = [c.name for c in columns if (c.values.astype(str) == wanted).mean() > 0.02]
    else:
        marks = [c for c in (machines if len(machines) > 1 else columns) if _holds_marks(c)]
        ticks = [c for c in marks if c.values.nunique() <= 2 and c not in machines]
        results = [c.name for c in (ticks if len(ticks) > 1 else marks)]
    return SystemColumns(
        results=tuple(results[:MOST_SYSTEMS]),
        item=item.name if item else None,
        expected=expected if results else None,
        lower_is_better=bool(results) and is_lower_better(results),
    )
