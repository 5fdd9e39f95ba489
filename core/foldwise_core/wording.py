"""Counts and lists as they read in a sentence."""

from collections.abc import Iterable
from difflib import get_close_matches


def pluralise(number: float, noun: str, plural: str = "") -> str:
    """'1 row', '7,043 rows'."""
    whole = round(number)
    return f"{whole:,} {noun if whole == 1 else plural or noun + 's'}"


def quote(text: object, most: int = 60) -> str:
    """The user's own text in quotes, on one line and cut to a readable length."""
    line = " ".join(str(text).split())
    return f'"{line if len(line) <= most else line[: most - 1] + "…"}"'


def join_words(items: Iterable[str], most: int = 5) -> str:
    """'a', 'a and b', 'a, b and 3 more'."""
    words = list(items)
    if len(words) > most:
        words = [*words[:most], f"{len(words) - most:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def suggest_name(wanted: str, names: Iterable[str]) -> str:
    """A sentence that offers the nearest of the names, or else lists them."""
    by_lower = {name.casefold(): name for name in names}
    nearest = get_close_matches(wanted.casefold(), by_lower, n=1)
    if nearest:
        return f"Did you mean {quote(by_lower[nearest[0]])}?"
    return f"Choose from {join_words(map(quote, by_lower.values()), most=12)}."


def format_duration(seconds: float) -> str:
    """Rounded as an estimate deserves: '8 s', '3 min', '2 h'."""
    if seconds < 90:
        return f"{max(1, round(seconds))} s"
    return f"{round(seconds / 60)} min" if seconds < 5400 else f"{round(seconds / 3600):,} h"
