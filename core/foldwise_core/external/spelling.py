"""Tie the labels of a prediction to the classes that the actual column spells."""

from __future__ import annotations

import re
from collections.abc import Sequence

from foldwise_core.data.values.labels import group_similar_labels
from foldwise_core.findings import Finding
from foldwise_core.study.targets import NO, YES
from foldwise_core.wording import join_words, quote


def match_classes(names: Sequence[str], classes: Sequence[str]) -> dict[str, str]:
    """The class that each name means. A name that means none is absent."""
    known = set(classes)
    meant = {name: name for name in names if name in known}
    plain = {name: re.sub(r"^(-?\d+)\.0*$", r"\1", name.strip()) for name in names}
    alike = {
        spelling: next((label for label in group if label in known), None)
        for group in group_similar_labels(list(dict.fromkeys([*classes, *plain.values()])))
        for spelling in group
    }
    answers = _yes_and_no(classes)
    for name, spelling in plain.items():
        label = spelling if spelling in known else alike.get(spelling)
        if label is None and spelling.casefold() in YES | NO:
            label = answers.get(spelling.casefold() in YES)
        if label is not None:
            meant.setdefault(name, label)
    # Where both 0 and -1 are predicted, only the one that is spelt as a class means it.
    return {
        name: label
        for name, label in meant.items()
        if name == label or name in alike or plain[name] == label or label not in names
    }


def _yes_and_no(classes: Sequence[str]) -> dict[bool, str]:
    """The two classes as yes and no, where that is what they are."""
    answers = {label.casefold() in YES: label for label in classes if label.casefold() in YES | NO}
    return answers if len(answers) == len(classes) == 2 else {}


def respelling_findings(column: str, meant: dict[str, str]) -> list[Finding]:
    changes = [f"{quote(a)} as {quote(b)}" for a, b in meant.items() if a != b]
    if not changes:
        return []
    return [
        Finding(
            "similar_labels",
            "note",
            f"Column {quote(column)} spells the classes differently from the actual outcomes, "
            f"so Foldwise read {join_words(changes)}.",
            "Otherwise every such prediction would count as wrong.",
            "If they are different classes, rename them.",
            column,
        )
    ]
