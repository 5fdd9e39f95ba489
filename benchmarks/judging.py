"""How often the intervals for systems and for a corrected rate hold the truth, in simulation.

Run: python benchmarks/judging.py
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product

import numpy as np
from scipy.special import ndtri

from foldwise_core.questions.systems.estimates import (
    Mean,
    ResultScale,
    paired_difference,
    system_mean,
)
from foldwise_core.scoring.estimates import wilson_interval
from foldwise_core.scoring.prediction_powered import corrected_mean
from foldwise_core.scoring.sample_size import cases_for_margin, cases_to_detect
from foldwise_core.study.design import Design

SAMPLES = 1_000
WANTED = 0.92
RANDOM = np.random.default_rng(0)


def passes(items: int, rates: tuple[float, float], runs: int, sets: int) -> np.ndarray:
    """Two systems' shares of passed runs. Items differ in ease, and so do sets, for each system."""
    luck = RANDOM.normal(size=(items, 1, 1)) + 0.5 * RANDOM.normal(size=(items, 2, 1))
    luck = luck + 0.5 * RANDOM.normal(size=(items, 2, runs))
    if sets:
        luck += 0.5 * RANDOM.normal(size=(sets, 2, 1))[np.arange(items) % sets]
    return (luck / np.sqrt(1.75 if sets else 1.5) < ndtri(rates)[:, None]).mean(axis=2)


def skewed_marks(items: int) -> np.ndarray:
    marks = np.exp(0.6 * RANDOM.normal(size=(items, 1)) + 0.8 * RANDOM.normal(size=(items, 2)))
    return marks * np.array([1.2, 1.0]) / np.exp(0.5)


def system_settings() -> Iterator[
    tuple[str, Callable[[], np.ndarray], tuple[float, float], Design]
]:
    for items, runs, sets in ((30, 1, 0), (200, 1, 0), (30, 5, 0), (200, 1, 10)):
        design = Design(subjects=np.arange(items) % sets if sets else None)
        for rates in ((0.6, 0.5), (0.97, 0.93)):
            name = f"{items} items, {runs} runs, {sets} sets, rates {rates}"
            yield name, partial(passes, items, rates, runs, sets), rates, design
    yield "30 items, skewed marks", partial(skewed_marks, 30), (1.2, 1.0), Design()


def systems() -> Iterator[float]:
    print("Systems: the mean, the difference")
    for name, draw, (first, second), design in system_settings():
        held = np.zeros(2)
        for _ in range(SAMPLES):
            scores = draw()
            scale = ResultScale.of(scores, is_pass_fail=first < 1)
            mean = system_mean(scores[:, 0], design, scale)
            gap = paired_difference(scores[:, 0], scores[:, 1], design, scale)[0]
            held += mean.low <= first <= mean.high, gap.low <= first - second <= gap.high
        print(f"  {name}: {held[0] / SAMPLES:.1%}, {held[1] / SAMPLES:.1%}")
        yield from held / SAMPLES


def judged(
    rows: int, rate: float | np.ndarray, misses: float, alarms: float
) -> tuple[np.ndarray, np.ndarray]:
    actual = RANDOM.random(rows) < rate
    return actual, RANDOM.random(rows) < np.where(actual, 1 - misses, alarms)


def rates() -> Iterator[float]:
    print("The corrected rate, of 1,000 rows: held, and its width over that of the checked alone")
    judges = {"lenient": (0.05, 0.45), "good": (0.08, 0.02), "useless": (0.5, 0.5)}
    for checks, rate, judge in product((30, 200), (0.05, 0.27, 0.6), judges):
        held = width = alone = 0.0
        for _ in range(SAMPLES):
            actual, said = judged(1_000, rate, *judges[judge])
            found = corrected_mean(actual[:checks], said, Design())
            held, width = held + (found.low <= rate <= found.high), width + found.high - found.low
            alone += np.ptp(wilson_interval(actual[:checks].mean(), checks))
        print(
            f"  {checks} checked, rate {rate}, {judge}: {held / SAMPLES:.1%}, {width / alone:.2f}"
        )
        yield held / SAMPLES
    held = 0.0
    for _ in range(SAMPLES):
        marks = skewed_marks(1_000)
        found = corrected_mean(marks[:30, 0], marks[:, 1], Design())
        held += found.low <= 1.2 <= found.high
    print(f"  30 checked, skewed marks: {held / SAMPLES:.1%}")
    yield held / SAMPLES
    held, subjects = 0.0, np.arange(1_000) % 20
    for _ in range(SAMPLES):
        actual, said = judged(1_000, RANDOM.beta(1.5, 3.5, 20)[subjects], 0.1, 0.1)
        found = corrected_mean(actual[:200], said, Design(subjects=subjects))
        held += found.low <= 0.3 <= found.high
    print(f"  200 checked, 20 subjects: {held / SAMPLES:.1%}")
    yield held / SAMPLES


def forecasts() -> None:
    """Follow the advice, and see what comes of it."""
    scale, rates, shown, ratios = ResultScale(0, 1, True), (0.6, 0.55), 0, []

    def compared(items: int) -> tuple[Mean, float, str]:
        scores = passes(items, rates, 1, 0)
        return paired_difference(scores[:, 0], scores[:, 1], Design(), scale)

    first = compared(20_000)[0]
    items = round(cases_to_detect(first.items, first.margin, rates[0] - rates[1], 0.05))
    for _ in range(SAMPLES):
        shown += compared(items)[1] < 0.05
        actual, said = judged(5_000, 0.27, 0.1, 0.1)
        before = corrected_mean(actual[:100], said, Design())
        margin = (before.high - before.low) / 2
        checks = cases_for_margin(100, margin, margin / 2, before.floor)
        after = corrected_mean(actual[: round(min(checks, 4_000))], said, Design())
        ratios.append((after.high - after.low) / 2 / margin)
    print(f"With the {items} items advised, a gap of 5 points shows in {shown / SAMPLES:.0%}")
    print(f"With the checks advised for half the width, it is {np.median(ratios):.2f} of it")


if __name__ == "__main__":
    least = min([*systems(), *rates()])
    forecasts()
    print(f"The lowest coverage is {least:.1%}")
    sys.exit(least < WANTED)
