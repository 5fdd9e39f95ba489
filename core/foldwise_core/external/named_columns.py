"""The columns whose names, read beside the others, say that they are truths or predictions."""

from __future__ import annotations

import re
from dataclasses import dataclass

from foldwise_core.data.table import Column, Table
from foldwise_core.external.matching import could_be_probability, is_within, match_values
from foldwise_core.external.names import (
    ACTUAL,
    OUTCOME,
    PREDICTED,
    SCORE,
    name_contains,
    split_name,
    stem,
    word_set,
)

MACHINE = word_set("model vendor supplier judge llm ai gpt ml machine algorithm classifier")
# These say so only beside a column with the same values: an "answer" may be the model's or the key.
_REPLY = word_set("answer answers response output estimate estimated")
_KEY = word_set("expected correct human checked manual expert key")
_GLUED = re.compile(r"pred(?:icted|iction)?|prob(?:ability|a)?|risk|score")
_MOST_PAIRED = 20


@dataclass(frozen=True)
class NamedColumns:
    """`words` holds each name's words, with any that were run together parted."""

    words: dict[str, list[str]]
    actual: tuple[str, ...]  # that can be nothing else
    predicted: tuple[str, ...]  # classes or numbers, though numbers may turn out to be scores
    scores: tuple[str, ...]

    @property
    def guesses(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((*self.predicted, *self.scores)))

    def is_about(self, guess: str, outcome: str) -> bool:
        """Whether one is named after the other: "churned" and "churn_risk"."""
        theirs, mine = self.words[guess], self.words[outcome]
        if mine[:-1] == theirs and mine[-1] in ACTUAL | OUTCOME:
            return True
        return bool(own := stem(outcome)) and all(
            any(_same_root(word, other) for other in theirs) for word in own
        )


def _same_root(first: str, second: str) -> bool:
    short, long = sorted((first, second), key=len)
    return short == long or (len(short) >= 4 and long.removeprefix(short) in ("d", "ed", "s"))


def named_columns(table: Table) -> NamedColumns:
    flat = {"".join(split_name(name)): name for name in table.names}
    words = {name: _parted(name, flat) for name in table.names}
    results = [c.name for c in table.columns if _is_result_of_another(c, flat)]
    others = [column for column in table.columns if column.name not in results]
    predicted = [c.name for c in others if PREDICTED & set(words[c.name])]
    scores = [c.name for c in others if SCORE & set(words[c.name]) or _is_default_risk(c)]
    plain = [c for c in others if c.name not in (*predicted, *scores) and c.kind != "empty"]
    actual = [c.name for c in plain if name_contains(c.name, ACTUAL) and not stem(c.name)]
    keys, replies = _keys_and_replies(plain, actual)
    return NamedColumns(words, (*actual, *keys), (*predicted, *replies), tuple(scores))


def _parted(name: str, flat: dict[str, str]) -> list[str]:
    """The three words of "relapsepredmarker", where another column is called "relapse"."""
    words: list[str] = []
    for word in split_name(name):
        found = _GLUED.search(word)
        parts = [word[: found.start()], found[0], word[found.end() :]] if found else []
        glued = any(len(part) > 2 and part in flat for part in parts[::2])
        words += filter(None, parts) if glued else [word]
    return words


def _is_result_of_another(column: Column, flat: dict[str, str]) -> bool:
    """As "prob1_outcome" is of "prob1"."""
    *start, last = split_name(column.name) or [""]
    named = last in ACTUAL | {"outcome", "result"} and "".join(start) in flat
    return named and not PREDICTED & set(start) and column.values.nunique() <= 3


def _is_default_risk(column: Column) -> bool:
    """PD is a lender's probability of default, but also a disease and a distance."""
    words = split_name(column.name)
    percent = is_within(column, 100) and column.values.median() < 30
    named = bool({"pd", "chance"} & set(words))
    return named and column.values.nunique() > 3 and (could_be_probability(column) or percent)


def _keys_and_replies(plain: list[Column], actual: list[str]) -> tuple[list[str], list[str]]:
    """Pairs such as "expected" and "answer", or "human" and "judge", that hold the same values."""

    def only(column: Column, wanted: frozenset[str]) -> bool:
        words = set(split_name(column.name))
        return bool(words & wanted) and words <= wanted | OUTCOME | _REPLY | ACTUAL

    keys = [c for c in plain if c.name in actual or only(c, ACTUAL)]
    expected = [c for c in plain if keys and split_name(c.name) == ["expected"]]
    keys = keys or [c for c in plain if only(c, _KEY)]
    truths = keys or [c for c in plain if only(c, OUTCOME - _REPLY)]
    replies = [
        c for c in plain if c not in truths and (name_contains(c.name, MACHINE) or only(c, _REPLY))
    ]
    pairs = [
        (truth.name, reply.name)
        for truth in truths[:_MOST_PAIRED]
        for reply in (*replies[:_MOST_PAIRED], *expected)
        if (match := match_values(truth, reply, as_labels=True)) and (keys or match.holds)
        if match.holds or only(reply, MACHINE | _REPLY) or could_be_probability(reply)
    ]
    return (
        list(dict.fromkeys(truth for truth, _ in pairs if truth not in actual)),
        list(dict.fromkeys(reply for _, reply in pairs)),
    )
