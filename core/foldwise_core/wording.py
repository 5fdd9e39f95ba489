"""Counts and lists as they read in a sentence."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from unicodedata import bidirectional


def pluralise(number: float, noun: str, plural: str = "") -> str:
    """'1 row', '7,043 rows'."""
    whole = round(number)
    return f"{whole:,} {noun if whole == 1 else plural or noun + 's'}"


# Such words may go with a class, but tell a reader nothing. Negations do, and so are not here.
_FILLERS = (
    "a about again am an and any are as at be been being but by can could did do does for from get "
    "got had has have he hello her here hi him his how i if in into is it its just like me my need "
    "of on once one or our please s she should so some t than thank thanks that the their them "
    "then there these they this those to us ve want was we were what when where which who why will "
    "with would you your"
)
FILLER_WORDS = _FILLERS.split()
_IRREGULAR = {"person": "people", "child": "children", "man": "men", "woman": "women"}
_IRREGULAR |= {"mouse": "mice", "analysis": "analyses", "diagnosis": "diagnoses", "bus": "buses"}
_IRREGULAR |= {word: word for word in ("series", "species", "fish", "sheep", "staff", "aircraft")}
_IRREGULAR |= {word: f"{word}s" for word in ("movie", "cookie", "cache", "stomach", "menu")}


@dataclass(frozen=True)
class Noun:
    """What a row is. In an f-string it is the singular."""

    one: str = "row"
    many: str = "rows"

    def __str__(self) -> str:
        return self.one

    @staticmethod
    def of(typed: str) -> Noun:
        """From "customer", "customers" or, for any other language, "Kunde/Kunden"."""
        one, _, many = (" ".join(part.split()) for part in typed.partition("/"))
        if not one or many:
            return Noun(one, many) if one else Noun()
        start, space, last = one.rpartition(" ")
        last = _singular(last.lower() if last.istitle() else last)
        return Noun(start + space + last, start + space + _plural(last))

    def count(self, number: float, adjective: str = "") -> str:
        """'1 customer', '7,043 sealed customers'."""
        return pluralise(number, *(f"{adjective} {word}".strip() for word in (self.one, self.many)))

    @property
    def any(self) -> str:
        """'a customer', 'an order'."""
        vowel = re.match(r"(?!us[aeu]|uni|eu)[aeiou]|hour", self.one, re.I)
        return f"{'an' if vowel else 'a'} {self.one}"

    @property
    def heading(self) -> str:
        return self.many[0].upper() + self.many[1:]


def _singular(word: str) -> str:
    if word in _IRREGULAR:
        return word
    regular = re.sub(r"(?<=..)ies$", "y", re.sub(r"(?<=ss|sh|ch|.x)es$", "", word))
    regular = re.sub(r"(?<=[^sui])s$", "", regular) if regular == word else regular
    return next((one for one, many in _IRREGULAR.items() if many == word), regular)


def _plural(word: str) -> str:
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    if re.search(r"[^aeiou]y$", word):
        return f"{word[:-1]}ies"
    return f"{word}es" if word.endswith(("s", "x", "z", "sh", "ch")) else f"{word}s"


def with_currency(number: str, currency: str) -> str:
    """A number that is written already: '€1,200', '-$5', 'CHF 90', '90 zł'."""
    if not currency:
        return number
    if currency[0].islower() or currency == "Kč":
        return f"{number} {currency}"
    gap = " " if currency[-1].isalpha() or currency[-1] == "." else ""
    return f"{'-' if number.startswith('-') else ''}{currency}{gap}{number.removeprefix('-')}"


def shorten_names(names: Iterable[str], most: int) -> dict[str, str]:
    """Each name on one line and cut to `most` characters, keeping what tells it from the others."""
    lines = {name: " ".join(name.split()) for name in names}
    short = {name: _cut(line, most, len(line)) for name, line in lines.items()}
    uses = Counter(short.values())
    ordered = sorted(set(lines.values()))
    for name, line in lines.items():
        if uses[short[name]] > 1:
            at = bisect_left(ordered, line)
            nearest = ordered[max(at - 1, 0) : at] + ordered[at + 1 : at + 2]
            shared = max((_shared_start(line, other) for other in nearest), default=0)
            short[name] = _cut(line, most, shared)
    uses, numbers = Counter(short.values()), Counter[str]()
    for name in sorted(lines):  # where one difference is not enough, they are numbered
        if uses[text := short[name]] > 1:
            numbers[text] += 1
            short[name] = f"{text[: max(most - 3, 1)]} #{numbers[text]}"
    return short


def _shared_start(first: str, second: str) -> int:
    pairs = enumerate(zip(first, second, strict=False))
    return next((index for index, (a, b) in pairs if a != b), min(len(first), len(second)))


def _cut(line: str, most: int, keep: int) -> str:
    """The start of the line, and the part around the character at `keep`, or else its end."""
    if len(line) <= most:
        return line
    head = max(1, (most - 1) * (2 if keep >= len(line) else 1) // 3)
    room = max(1, most - head - 1)
    start = keep - (room - 1) // 3
    if start + room >= len(line):
        return f"{line[:head]}…{line[-room:]}"
    return (
        f"{line[:head]}…{line[start : start + max(room - 1, 1)]}…"
        if start > head
        else line[: most - 1] + "…"
    )


def isolate(text: str) -> str:
    """Keep right-to-left text from reordering the numbers and punctuation beside it."""
    right_to_left = not text.isascii() and any(bidirectional(c) in ("R", "AL") for c in text)
    return f"\u2068{text}\u2069" if right_to_left else text


def shorten(text: object, most: int = 18, among: Iterable[str] = ()) -> str:
    """The user's own text on one line, cut to a readable length and unlike the names `among`."""
    return isolate(_short(str(text), most, among))


def quote(text: object, most: int = 60, among: Iterable[str] = ()) -> str:
    """As `shorten`, in quotation marks."""
    return isolate(f'"{_short(str(text), most, among)}"')


def _short(text: str, most: int, among: Iterable[str]) -> str:
    return shorten_names([text, *(among if len(text) > most else ())], most)[text]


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
