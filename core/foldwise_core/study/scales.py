"""Recognise classes that lie on a known scale, such as mild, moderate and severe."""

from __future__ import annotations

import re
from collections.abc import Sequence

# Lowest first. Words joined by | share a step, and a file may hold only one of them.
_SCALES = (
    "none|no|absent|normal|healthy, minimal|trace|slight, mild|minor, moderate, moderately severe, "
    "marked|major|serious, severe, very severe|profound, critical|extreme|life threatening|"
    "proliferative|catastrophic, fatal",
    "none|no, very low|lowest, low, medium low|lower middle, medium|med|mid|middle|moderate|normal|"
    "average, medium high|upper middle, high, very high|highest, urgent|critical|extreme",
    "terrible|awful|very poor|very bad, poor|bad, below average, fair|average|ok|okay|neutral|"
    "medium|satisfactory, above average, good, very good|great, excellent|premium, "
    "outstanding|ideal",
    "strongly disagree, disagree, somewhat disagree|slightly disagree, neutral|undecided|"
    "neither agree nor disagree, somewhat agree|slightly agree, agree, strongly agree",
    "very dissatisfied|very unsatisfied, dissatisfied|unsatisfied, somewhat dissatisfied, neutral, "
    "somewhat satisfied, satisfied, very satisfied",
    "very negative, negative, somewhat negative, neutral, somewhat positive, positive, "
    "very positive",
    "very unlikely, unlikely, neutral|possible, likely, very likely",
    "never, rarely|seldom, occasionally, sometimes, often|frequently, usually|very often, always",
    "much worse, worse, same|unchanged|no change, better|improved, much better|much improved",
    "xs|tiny|very small, s|small, m|medium, l|large|big, xl|very large|extra large|huge, xxl",
    "beginner|novice|basic, intermediate, advanced, expert",
    "easy, medium|moderate, hard|difficult, very hard",
    "cold, cool, mild, warm, hot",
    "bronze, silver, gold, platinum, diamond",
    "underweight, normal|normal weight|healthy, overweight, obese",
    "detractor, passive, promoter",
    "0, i, ii, iii, iv, v, vi",
    "d, c, cc, ccc, b, bb, bbb, a, aa, aaa",
)
_LETTER_GRADES = "f, e, d, d+, c-, c, c+, b-, b, b+, a-, a, a+"
_GRADED = re.compile(
    r"grad(e|ing)|rating|\bstars?\b|stage|severity|quality|score|level|rank|priority|satisf|tier"
)
_NUMBERED = re.compile(r"(?P<below><|under |up to )?(?P<before>\D*?)(?P<number>-?\d+(\.\d+)?)(.*)")
_RANGE = re.compile(r" ?(-|–|to) ?\D?\d")
_MOST_GRADES = 21


def guess_order(classes: Sequence[str], target: str) -> tuple[str, ...]:
    """The classes from lowest to highest, or nothing where they are on no known scale."""
    if not 3 <= len(classes) <= _MOST_GRADES:
        return ()
    graded = bool(_GRADED.search(_plain(target)))
    words = _without_shared_words([_plain(name) for name in classes])
    scales = (_LETTER_GRADES, *_SCALES) if graded else _SCALES
    for steps in (*(_on_scale(words, scale) for scale in scales), _numbered(classes, graded)):
        if steps and len(set(steps)) == len(classes):
            return tuple(name for _, name in sorted(zip(steps, classes, strict=True)))
    return ()


def _plain(text: str) -> str:
    return " ".join(re.sub(r"_|-(?=\w)", " ", text).casefold().split())


def _without_shared_words(names: list[str]) -> list[str]:
    """ "Low risk" and "High risk" are low and high."""
    shared = set.intersection(*(set(name.split()) for name in names))
    return [" ".join(word for word in name.split() if word not in shared) for name in names]


def _on_scale(words: list[str], scale: str) -> list[float]:
    step = {word: at for at, names in enumerate(scale.split(", ")) for word in names.split("|")}
    # A, B and C name groups as often as grades.
    if not set(words) <= set(step) or (set(words) <= set("abcd") and scale != _LETTER_GRADES):
        return []
    return [step[word] for word in words]


def _numbered(classes: Sequence[str], graded: bool) -> list[float]:
    """Bands such as "18-25", and numbers whose column or wording says that they are grades."""
    found = [match for name in classes if (match := _NUMBERED.fullmatch(name.casefold().strip()))]
    if len(found) < len(classes):
        return []
    bands = sum(bool(_RANGE.match(match[5])) for match in found) >= max(1, len(classes) - 2)
    named = all(_GRADED.search(match[0]) for match in found)
    worded = bool(guess_order([match[5].strip(" -.:=()") for match in found], ""))
    if not (graded or bands or named or worded):
        return []
    return [float(match["number"]) - (1e-9 if match["below"] else 0) for match in found]
