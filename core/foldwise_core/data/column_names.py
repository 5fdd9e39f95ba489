"""Normalise column names, and split them into words."""

import re


def tidy_name(name: str) -> str:
    """The name on one line, with single spaces and no invisible characters."""
    return " ".join(name.replace("\ufeff", "").replace("\u200b", "").split())


def name_words(name: str) -> list[str]:
    """The lower-case words of a name: 'PassengerId' gives ['passenger', 'id']."""
    return re.findall(r"[^\W\d_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())
