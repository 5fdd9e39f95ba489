"""A plain answer to one of the user's questions."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Literal

from foldwise_core.findings import Finding, Fix

AnswerLevel = Literal["good", "caution", "bad", "unknown"]

# A level is always shown by its word, never by colour alone.
LEVEL_WORDS: dict[AnswerLevel, str] = {
    "good": "Good",
    "caution": "Take care",
    "bad": "Problem",
    "unknown": "Note",
}


class Heading(StrEnum):
    """In the order of the report."""

    BEST = "Which is best?"
    RATE = "What is the true rate?"
    PROMISE = "Did it hold?"
    QUALITY = "How good?"
    GRADES = "Do the grades hold?"
    TRUST = "Can I trust it?"
    MODEL = "Which model?"
    WHY = "Why?"
    ACTION = "What should I do?"
    FAILURE = "Where does it fail?"


@dataclass(frozen=True)
class KeyFigure:
    label: str
    value: str
    remark: str = ""  # such as its range


@dataclass(frozen=True)
class Decision:
    """What lets an answer open the brief: a title for the page, and the figures to set large."""

    title: str
    key_figures: tuple[KeyFigure, ...]


@dataclass(frozen=True)
class Answer:
    """What the window, the brief, the report and summary.json all say. Its text is never markup."""

    question: Heading
    level: AnswerLevel
    headline: str  # a few words, with no full stop
    text: str = ""  # a sentence or two, in the user's own names and counts
    numbers: dict[str, float] = field(default_factory=dict)  # those that the words rest on
    figures: tuple[str, ...] = ()  # the keys of the figures that back it, the most telling first
    assumptions: tuple[str, ...] = ()  # what the user typed and nothing has checked, as sentences
    in_brief: bool = True  # False for a detail, or for a prompt that only the window can act on
    detail: str = ""  # the same conclusion in technical terms
    findings: tuple[Finding, ...] = ()  # those that it tells of
    decision: Decision | None = None
    choices: tuple[Fix, ...] = ()  # where it puts a question to the user, the answers

    def after(self, start: str) -> Answer:
        """The same answer, with words before its headline."""
        return replace(self, headline=f"{start}{self.headline[0].lower()}{self.headline[1:]}")

    @property
    def full_text(self) -> str:
        return f"{self.headline}{'?' if self.choices else '.'} {self.text}".strip()


@dataclass(frozen=True)
class Verdict:
    """The main answers joined, followed by their technical details."""

    answers: tuple[Answer, ...]

    @property
    def details(self) -> tuple[str, ...]:
        return tuple(answer.detail for answer in self.answers if answer.detail)

    @property
    def text(self) -> str:
        return " ".join((*(answer.full_text for answer in self.answers), *self.details))
