"""Made-up files with a trap in them, and sound ones that look a little like them.

Each maker draws a file from a generator. A trap's maker also draws fair rows, on which a model
that learnt from the file gets its true score.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

Random = np.random.Generator
FAIR_ROWS = 1_500


@dataclass(frozen=True)
class Drawn:
    table: pd.DataFrame
    fair: pd.DataFrame | None = None


def _between(random: Random, low: int, high: int) -> int:
    return int(random.integers(low, high))


def _inputs(random: Random, rows: int, width: int = 6) -> pd.DataFrame:
    return pd.DataFrame(random.normal(size=(rows, width))).add_prefix("x")


def _outcome(random: Random, log_odds: object) -> np.ndarray:
    odds = np.asarray(log_odds, dtype=float)
    return np.where(random.logistic(size=len(odds)) < odds, "yes", "no")


def plain(random: Random, rows: int, width: int = 6, strength: float = 0.6) -> pd.DataFrame:
    frame = _inputs(random, rows, width)
    return frame.assign(y=_outcome(random, strength * (frame.x0 - frame.x1))).round(4)


def _shuffled(random: Random, frame: pd.DataFrame) -> pd.DataFrame:
    return frame.iloc[random.permutation(len(frame))].reset_index(drop=True)


def exported_twice(random: Random, rows: int) -> Drawn:
    width = _between(random, 4, 15)
    first = plain(random, rows * 3 // 5, width)
    again = first[: rows - len(first)].round(_between(random, 1, 3))
    return Drawn(_shuffled(random, pd.concat([first, again])), plain(random, FAIR_ROWS, width))


def oversampled(random: Random, rows: int) -> Drawn:
    """SMOTE: each new row lies between a rare row and one of its five nearest."""
    width, share = _between(random, 4, 15), random.uniform(0.1, 0.25)

    def real(count: int) -> pd.DataFrame:
        frame = _inputs(random, count, width)
        return frame.assign(y=_outcome(random, 0.4 * frame.x0 + np.log(share / (1 - share))))

    frame = real(rows * 3 // 5)
    rare = frame[frame.y == "yes"].drop(columns="y").to_numpy()
    nearest = np.argsort(((rare[:, None] - rare) ** 2).sum(axis=2), axis=1)[:, 1:6]
    a = random.integers(len(rare), size=len(frame) - 2 * len(rare))
    b = nearest[a, random.integers(nearest.shape[1], size=len(a))]
    made = rare[a] + random.random((len(a), 1)) * (rare[b] - rare[a])
    both = pd.concat([frame, pd.DataFrame(made).add_prefix("x").assign(y="yes")])
    return Drawn(_shuffled(random, both).round(3), real(FAIR_ROWS))


def _visits(random: Random, rows: int, each: int, width: int, spread: float) -> pd.DataFrame:
    people = plain(random, rows // each, width, 0.3)
    frame = people.loc[people.index.repeat(each)].reset_index(drop=True)
    frame.iloc[:, :width] += random.normal(0, spread, (len(frame), width))
    return frame


def subjects_in_runs(random: Random, rows: int) -> Drawn:
    each, width, spread = _between(random, 3, 9), _between(random, 4, 15), random.uniform(0.1, 0.5)
    fair = _visits(random, FAIR_ROWS, 1, width, spread)
    return Drawn(_visits(random, rows, each, width, spread), fair)


def subjects_shuffled(random: Random, rows: int) -> Drawn:
    each, width, spread = (
        _between(random, 3, 9),
        _between(random, 4, 15),
        random.uniform(0.03, 0.25),
    )
    fair = _visits(random, FAIR_ROWS, 1, width, spread)
    return Drawn(_shuffled(random, _visits(random, rows, each, width, spread)), fair)


def subjects_with_fixed_traits(random: Random, rows: int) -> Drawn:
    """Age, height and weight repeat at each visit, and the readings are new."""

    def visits(count: int, each: int) -> pd.DataFrame:
        people = plain(random, count // each, 3, 0.3)
        people[["x0", "x1", "x2"]] = (people[["x0", "x1", "x2"]] * 12 + 80).round()
        frame = people.loc[people.index.repeat(each)].reset_index(drop=True)
        return frame.join(_inputs(random, len(frame), 2).add_suffix("_reading"))

    return Drawn(_shuffled(random, visits(rows, _between(random, 3, 9))), visits(FAIR_ROWS, 1))


def drifting(random: Random, rows: int) -> Drawn:
    """Two meters creep and the rate wanders. The fair rows are the next tenth, ten times over."""
    size = rows + rows // 10
    time, turns = np.arange(size) / rows, random.uniform(4, 9)
    rate = random.uniform(1.2, 2) * np.sin(2 * np.pi * (turns * time + random.random()))
    meters = np.cumsum(random.normal(0.01, 0.03, (size, 2)), axis=0)

    def at(places: np.ndarray) -> pd.DataFrame:
        frame = _inputs(random, len(places), 3)
        frame[["meter_a", "meter_b"]] = meters[places]
        return frame.assign(y=_outcome(random, rate[places] + 0.2 * frame.x0))

    return Drawn(at(np.arange(rows)), at(np.tile(np.arange(rows, size), 10)))


Leak = Callable[[Random, np.ndarray], dict[str, np.ndarray]]


def _leaking(leak: Leak) -> Callable[[Random, int], Drawn]:
    """In the fair rows, the leaking columns are not known yet: they say nothing of the answer."""

    def draw(random: Random, rows: int) -> Drawn:
        frame, fair = plain(random, rows), plain(random, FAIR_ROWS)
        unknown = leak(random, np.zeros(FAIR_ROWS, dtype=bool))
        known = leak(random, (frame.y == "yes").to_numpy())
        return Drawn(frame.assign(**known), fair.assign(**unknown))

    return draw


def _mostly(random: Random, yes: np.ndarray) -> np.ndarray:
    return yes ^ (random.random(len(yes)) < random.uniform(0.03, 0.08))


def _agreeing(random: Random, yes: np.ndarray) -> dict[str, np.ndarray]:
    return {"letter": np.where(_mostly(random, yes), "sent", "none")}


def _blank(random: Random, yes: np.ndarray) -> dict[str, np.ndarray]:
    return {"mark": np.where(_mostly(random, yes), np.nan, random.normal(50, 9, len(yes)))}


def _compared(random: Random, yes: np.ndarray) -> dict[str, np.ndarray]:
    due = random.lognormal(6, 0.8, len(yes)).round(2)
    part = np.where(_mostly(random, yes), random.uniform(0.1, 0.7, len(yes)), 1)
    return {"due": due, "paid": (due * part).round(2)}


def _recovered(random: Random, yes: np.ndarray) -> dict[str, np.ndarray]:
    some = yes & (random.random(len(yes)) < random.uniform(0.5, 0.9))
    return {"recovered": np.where(some, random.lognormal(5, 1, len(yes)).round(2), 0)}


def _independent(random: Random, rows: int) -> Drawn:
    return Drawn(plain(random, rows, _between(random, 2, 20)))


def _strong_and_sorted(random: Random, rows: int) -> Drawn:
    frame = _inputs(random, rows)
    return Drawn(frame.assign(y=_outcome(random, 2.5 * frame.sum(axis=1))).sort_values("y"))


def _sorted_by_input(random: Random, rows: int) -> Drawn:
    return Drawn(plain(random, rows, strength=1.2).sort_values("x0"))


def _sorted_by_region(random: Random, rows: int) -> Drawn:
    frame, region = _inputs(random, rows), np.sort(random.integers(5, size=rows))
    y = _outcome(random, random.normal(0, 1.5, 5)[region] + 0.5 * frame.x0)
    return Drawn(frame.assign(region=np.array(list("abcde"))[region], y=y))


def _survey(random: Random, rows: int) -> Drawn:
    mood = random.normal(size=(rows, 1))
    answers = np.clip(3 + mood + random.normal(size=(rows, _between(random, 4, 12))), 1, 5).round()
    frame = pd.DataFrame(answers).add_prefix("q").assign(age=random.integers(18, 80, rows))
    return Drawn(frame.assign(y=_outcome(random, 1.5 * mood[:, 0])))


def _skewed_and_related(random: Random, rows: int) -> Drawn:
    size = random.normal(size=(rows, 1))
    frame = pd.DataFrame(np.exp(size + random.normal(0, 0.3, (rows, 5)))).add_prefix("x")
    frame["extra"] = frame.x0 * (random.random(rows) < 0.2)
    frame["shop"] = [f"shop {chr(97 + n)}" for n in random.integers(20, size=rows)]
    return Drawn(frame.assign(y=_outcome(random, 1.5 * size[:, 0] - 1)).round(2))


def _curved_boundary(random: Random, rows: int) -> Drawn:
    frame = _inputs(random, rows, 3)
    return Drawn(frame.assign(y=_outcome(random, 4 * np.sin(2 * frame.x0) * frame.x1)))


def _ordered_without_drift(random: Random, rows: int) -> Drawn:
    return Drawn(plain(random, rows).assign(meter=np.cumsum(random.normal(0.01, 0.03, rows))))


TRAPS: dict[str, Callable[[Random, int], Drawn]] = {
    "Exported twice, once rounded": exported_twice,
    "Oversampled (SMOTE)": oversampled,
    "Subjects in runs, no ID": subjects_in_runs,
    "Subjects shuffled, no ID": subjects_shuffled,
    "Subjects with fixed traits, no ID": subjects_with_fixed_traits,
    "Drift, no date": drifting,
    "A column that agrees 92-97%": _leaking(_agreeing),
    "Blank for most cases": _leaking(_blank),
    "Paid under due": _leaking(_compared),
    "An amount for one class only": _leaking(_recovered),
}
SOUND: dict[str, Callable[[Random, int], Drawn]] = {
    "Independent rows": _independent,
    "Strong inputs, sorted by class": _strong_and_sorted,
    "Sorted by an input": _sorted_by_input,
    "Sorted by region": _sorted_by_region,
    "Survey of 1-5 answers": _survey,
    "Skewed, related amounts": _skewed_and_related,
    "A curved boundary": _curved_boundary,
    "In order, without drift": _ordered_without_drift,
}
