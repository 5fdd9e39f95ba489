"""Normalise column names, and split them into words."""

import re


def tidy_name(name: str) -> str:
    """On one line, with single spaces."""
    return " ".join(name.replace("\ufeff", "").replace("\u200b", "").split())


def name_words(name: str) -> list[str]:
    """'PassengerId' is ['passenger', 'id']."""
    return re.findall(r"[^\W\d_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())
