"""How often the 95% intervals hold the truth, and how often noise is called a result.

    python benchmarks/honesty.py [DATA] [--samples N]

Prints the tables of docs/coverage.md. Exits with 1 if a target is missed.
"""

from __future__ import annotations

import argparse
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from honesty_trials import METRICS, MODELS, SETTINGS, Trial, outcome

from foldwise_core.analysis.leaderboard import Leaderboard
from foldwise_core.errors import UserError
from foldwise_core.execution.engine import Engine
from foldwise_core.results import Results
from foldwise_core.scoring.estimates import t_quantile
from foldwise_core.scoring.primary_metric import metric_key

LEAST_COVERAGE = 0.93
MOST_WIDTH = 1.8  # times that of the plain t
MOST_FALSE_CLAIMS = 0.07

Row = dict[str, object]


def plain_t(fold_scores: np.ndarray) -> tuple[float, float]:
    """The usual interval, which takes the folds for independent."""
    known = fold_scores[~np.isnan(fold_scores)]
    half = t_quantile(len(known) - 1) * known.std(ddof=1) / np.sqrt(len(known))
    return known.mean() - half, known.mean() + half


def intervals_seen(results: Results, truths: dict[str, np.ndarray]) -> Iterator[Row]:
    """An interval that is undefined counts as a miss."""
    standings = Leaderboard(results)
    for model in MODELS:
        for metric, truth in zip(METRICS, truths[model], strict=True):
            score = metric_key(standings.scoring, metric)
            low, high = standings.interval(model, score)
            plain_low, plain_high = plain_t(standings.card(model).by_fold(score))
            yield {
                "Model": model,
                "Metric": metric,
                "truth": truth,
                "estimate": standings.card(model).value(score),
                "covered": low <= truth <= high,
                "width": high - low,
                "plain_covered": plain_low <= truth <= plain_high,
                "plain_width": plain_high - plain_low,
            }


def claims_made(results: Results) -> Row:
    """What the verdict would say. It speaks of one model; here either of them counts."""
    standings = Leaderboard(results)
    tests = [standings.against_guessing(model) for model in MODELS]
    pairs = [pair for pair in standings.pairs if {pair.model_a, pair.model_b} == set(MODELS)]
    return {
        "Beats guessing": any(test is not None and test.beaten for test in tests),
        "Is better than": any(pair.clear for pair in pairs),
    }


def _judged(shown: pd.Series, met: pd.Series) -> pd.Series:
    return shown.where(met, shown + " MISSED")


def coverage_table(seen: Sequence[Row]) -> pd.DataFrame:
    mean = pd.DataFrame(seen).groupby(["Sample", "Model", "Metric"], sort=False).mean()
    ratio = mean.width / mean.plain_width
    columns = {
        "Truth": mean.truth.map("{:.3f}".format),
        "Estimate": mean.estimate.map("{:.3f}".format),
        "Coverage": _judged(mean.covered.map("{:.1%}".format), mean.covered >= LEAST_COVERAGE),
        "Plain t": mean.plain_covered.map("{:.1%}".format),
        "Width": mean.width.map("{:.3f}".format),
        "Against plain t": _judged(ratio.map("{:.2f}".format), ratio <= MOST_WIDTH),
    }
    return pd.DataFrame(columns).reset_index()


def claims_table(made: Sequence[Row]) -> pd.DataFrame:
    rates = pd.DataFrame(made).groupby("Sample", sort=False).mean()
    return rates.apply(
        lambda rate: _judged(rate.map("{:.1%}".format), rate <= MOST_FALSE_CLAIMS)
    ).reset_index()


def markdown(table: pd.DataFrame) -> str:
    rows = [table.columns, ["---"] * table.shape[1], *table.to_numpy()]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def measure(samples: int, folder: Path) -> list[pd.DataFrame]:
    seen: list[Row] = []
    made: list[Row] = []
    with Engine(workers=1) as engine:
        for setting in SETTINGS:
            print(setting.title, file=sys.stderr)
            sample: Row = {"Sample": setting.title}
            for number in range(samples):
                real = outcome(Trial(setting, number, shuffled=False), engine, folder)
                seen += (sample | row for row in intervals_seen(*real))
                noise, _ = outcome(Trial(setting, number, shuffled=True), engine, folder)
                made.append(sample | claims_made(noise))
    return [coverage_table(seen), claims_table(made)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    beside = Path(__file__).resolve().parents[2] / "shared" / "data"
    parser.add_argument("data", nargs="?", type=Path, default=beside, help="the public data")
    parser.add_argument("--samples", type=int, default=200, help="for each setting")
    asked = parser.parse_args()
    if asked.samples < 1:
        parser.error("--samples must be at least 1")
    try:
        tables = measure(asked.samples, asked.data)
    except UserError as refusal:
        parser.error(str(refusal))
    text = "\n\n".join(map(markdown, tables))
    print(text)
    return int("MISSED" in text)


if __name__ == "__main__":
    sys.exit(main())
