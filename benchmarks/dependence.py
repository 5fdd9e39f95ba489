"""Whether intervals and tests hold when rows share subjects, or errors follow one another.

    python benchmarks/dependence.py [--files N] [--only WORD]

Prints the tables of docs/coverage.md on subjects and dated rows. The data is invented.
"""

from __future__ import annotations

import argparse
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pandas as pd
from failures import markdown
from scipy.signal import lfilter
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.data.load import table_from_frame
from foldwise_core.external.results import results_from_predictions
from foldwise_core.jobs.catalogue import analyse, prepare
from foldwise_core.questions.failure import checks
from foldwise_core.recipe import PredictionColumns, Recipe
from foldwise_core.study.study import Data
from foldwise_core.tasks import Task

Random = np.random.Generator
CHECKS = (checks.score_decline, checks.group_gap, checks.weak_segment)


@dataclass(frozen=True)
class Setting:
    """Two equally good models. Each one's error is its own noise, plus parts that rows share."""

    title: str
    rows: int
    days: int = 365
    memory: float = 0.9  # the correlation of one day's part with the next day's
    daily: float = 0.0  # the share of the errors' variance that the day holds
    subjects: int = 0
    personal: float = 0.0  # and that the subject holds
    sites: bool = False  # subjects of uneven sizes, with both sexes in each
    classes: bool = False
    fault: str = ""


def wandering(random: Random, days: int, memory: float) -> np.ndarray:
    """A stationary AR(1) series of variance 1."""
    shocks = random.normal(size=days)
    shocks[1:] *= np.sqrt(1 - memory**2)
    return lfilter([1], [1, -memory], shocks)


def draw(s: Setting, random: Random) -> pd.DataFrame:
    day, count = np.arange(s.rows) * s.days // s.rows, max(s.subjects, 1)
    sizes = random.lognormal(0, 0.7 * s.sites, count)
    subject = random.choice(count, s.rows, p=sizes / sizes.sum())
    woman = random.random(s.rows) < 0.5
    if s.subjects and not s.sites:
        woman = subject % 2 == 0
    later = day / s.days * (s.fault == "slide") + (day >= s.days / 2) * (s.fault == "step")

    def error() -> np.ndarray:
        return (1 + 1.5 * later) * (
            np.sqrt(s.daily) * wandering(random, s.days, s.memory)[day]
            + np.sqrt(s.personal) * random.normal(size=count)[subject]
            + np.sqrt(1 - s.daily - s.personal) * random.normal(size=s.rows)
        ) + 0.6 * woman * (s.fault == "gap")

    risk = random.normal(size=s.rows)
    frame = pd.DataFrame(
        {
            "date": np.datetime64("2022-01-01") + day,
            "sex": np.where(woman, "F", "M"),
            "region": np.array(list("ABCD"))[
                subject // 2 % 4 if s.subjects else risk.argsort() % 4
            ],
        }
    )
    if s.subjects:
        frame["hospital" if s.sites else "patient"] = [f"S{number}" for number in subject]
    if not s.classes:
        return frame.assign(actual=10 * risk, a=10 * risk + error(), b=10 * risk + error())
    event = random.random(s.rows) < expit(2 * risk - 1)
    a, b = (expit(risk - 1 + error() * (0.5 + event) / 1.5) for _ in "ab")
    return frame.assign(actual=np.where(event, "yes", "no"), a=a, b=b)


@cache
def true_auc() -> float:
    """Errors have variance 1 however they are shared, so it is the same for every setting."""
    frame = draw(Setting("", 2_000_000, classes=True), np.random.default_rng(0))
    return float(roc_auc_score(frame["actual"] == "yes", frame["a"]))


def judge(s: Setting, seed: int) -> Analysis:
    """Neither the date nor the subject is declared."""
    models = tuple(
        PredictionColumns(n, score=n) if s.classes else PredictionColumns(n, (n,)) for n in "ab"
    )
    recipe = Recipe(
        task=Task.CLASSIFICATION if s.classes else Task.REGRESSION,
        targets=("actual",),
        given=models,
    )
    recipe = replace(recipe, judging=replace(recipe.judging, model="a"))
    table = table_from_frame(draw(s, np.random.default_rng(seed)), "made-up")
    study, checked = prepare(Data(table), recipe)
    return analyse(results_from_predictions(study), checked)


def soundness(s: Setting, run: Analysis) -> list[bool]:
    low, high = run.interval("a")
    held = low <= (true_auc() if s.classes else 1) <= high
    raised = [any(check(run)) for check in CHECKS]
    return [run.study.design.stretches is not None, held, *raised, run.pairs[0].clear]


def power(s: Setting, run: Analysis) -> list[bool]:
    if s.fault == "gap":
        return [any(checks.group_gap(run)), False, False]
    said = "".join(finding.seen for finding in checks.score_decline(run))
    return [bool(said), "slide" in said, "one step" in said]


SEPARATE = Setting("Separate rows, a number", 730, 730)
DAILY = Setting("One row a day for two years, memory 0.9", 730, 730, daily=1)
BUSY = Setting("Five rows a day that share half their error", 1_825, daily=0.5)
BUSY_CLASSES = replace(BUSY, title="The same with two classes", classes=True)
SITES = Setting("30 sites of uneven size", 1_500, subjects=30, personal=0.5, sites=True)
PATIENTS = Setting("150 patients, two classes", 1_500, subjects=150, personal=0.9, classes=True)
BOTH = replace(SITES, title="30 sites and shared days", rows=1_825, daily=0.3, personal=0.3)
SOUND = (
    SEPARATE,
    replace(DAILY, title="One row a day for one year, memory 0.5", rows=365, days=365, memory=0.5),
    DAILY,
    replace(DAILY, title="One row a day for one year, memory 0.9", rows=365, days=365),
    replace(DAILY, title="One row a day for two years, memory 0.97", memory=0.97),
    BUSY,
    BUSY_CLASSES,
    SITES,
    PATIENTS,
    BOTH,
)
PLANTED = tuple(
    replace(s, title=f"{s.title}: {fault}", fault=fault)
    for s, faults in (
        (SEPARATE, ("slide", "step")),
        (DAILY, ("slide", "step")),
        (BUSY, ("slide", "gap")),
        (SITES, ("gap",)),
        (BOTH, ("step", "gap")),
    )
    for fault in faults
)


def measure(
    s: Setting, files: int, outcome: Callable[[Setting, Analysis], list[bool]]
) -> list[str]:
    shares = np.mean([outcome(s, judge(s, seed)) for seed in range(files)], axis=0)
    return [s.title, *(f"{share:.1%}" for share in shares)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=200, help="for each setting")
    parser.add_argument("--only", default="", help="a pattern for the settings' titles")
    asked = parser.parse_args()
    sound = ["File", "Stretches used", "Coverage", "Decline", "Gap", "Weak segment", "Better model"]
    planted = ["File", "Found", "Called a slide", "Called a step"]
    for head, settings, outcome in ((sound, SOUND, soundness), (planted, PLANTED, power)):
        rows = [
            measure(s, asked.files, outcome) for s in settings if re.search(asked.only, s.title)
        ]
        print(markdown([head, *rows]), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
