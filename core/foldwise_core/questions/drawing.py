"""What several figures are built from."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from foldwise_core.analysis.leaderboard import Leaderboard
from foldwise_core.figure import Control, Series, View
from foldwise_core.recipe import BASELINE
from foldwise_core.scoring.real_share import odds_times
from foldwise_core.scoring.scorecard import Scorecard
from foldwise_core.scoring.thresholds.rules import (
    positive_ranking,
)

MOST_DOTS = 3_000


class Undrawable(Exception):
    """Why a figure has nothing to draw. Its controls stay, as another choice may have something."""

    def __init__(self, reason: str, controls: tuple[Control, ...] = ()) -> None:
        super().__init__(reason)
        self.controls = controls


def viewed_model(run: Leaderboard, view: View) -> tuple[str, Scorecard]:
    """The model in view, and its scores."""
    model = run.viewed(view)
    if model is not None and model in run.tested:
        return model, run.card(model)
    if model is not None and run.results[model].error:
        raise Undrawable(f"{run.title(model)} failed: {run.results[model].error}")
    raise Undrawable(
        "Waiting for the first result." if run.running else "There is no result to show."
    )


def make_control(view: View, key: str, label: str, choices: dict[str, str]) -> Control:
    """The first choice is the default."""
    wanted = view.options.get(key)
    return Control(key, label, choices, wanted if wanted in choices else next(iter(choices)))


def offered_controls(*controls: Control) -> tuple[Control, ...]:
    return tuple(c for c in controls if len(c.choices) > 1)


def model_series(
    run: Leaderboard, model: str, selected: str | None, legend: str = "", **style: bool
) -> Series:
    colour = run.colour(model)
    legend = f"{run.title(model)} {legend}".strip()
    return Series(model, legend, colour, dash=max(colour, 0), strong=model == selected, **style)


def stack_series(by: str, pieces: Mapping[str, Mapping[str, object]]) -> pd.DataFrame:
    """One table from the columns of each series."""
    frames = [pd.DataFrame({by: name, **columns}) for name, columns in pieces.items()]
    return pd.concat(frames, ignore_index=True)


def heatmap_table(
    down: tuple[str, Sequence[str]], across: tuple[str, Sequence[str]], **values: object
) -> pd.DataFrame:
    """A heatmap's table, row by row, from the two axes' names and a matrix for each column."""
    return pd.DataFrame(
        {
            down[0]: np.repeat(np.array(down[1], dtype=object), len(across[1])),
            across[0]: np.tile(np.array(across[1], dtype=object), len(down[1])),
            **{name: np.ravel(np.asarray(matrix)) for name, matrix in values.items()},
        }
    )


def unused_name(name: str, taken: Sequence[str]) -> str:
    """A name of our own that none of the user's has."""
    while name in taken:
        name = f"({name})"
    return name


def first_pass(card: Scorecard) -> np.ndarray:
    """The place of each row's first prediction, as repeats test a row again."""
    row = card.predictions.row
    return np.arange(len(row)) if card.passes == 1 else np.unique(row, return_index=True)[1]


def sample_indices(indices: np.ndarray, most: int = MOST_DOTS) -> np.ndarray:
    return np.sort(np.random.default_rng(0).choice(indices, min(most, len(indices)), replace=False))


def threshold_handle(run: Leaderboard, model: str) -> float | None:
    """Where the threshold is drawn; None where there is none to drag."""
    p = run.predictions(model)
    binary = None if model == BASELINE else positive_ranking(p, run.scoring)
    if binary is None:
        return None
    at = run.threshold(model)
    if at is None:
        return (
            odds_times(0.5, run.odds_factor(model))
            if p.probabilities
            else float(np.median(binary.score))
        )
    return at if np.isfinite(at) else float(np.nextafter(binary.score.max(), np.inf))
