"""Made-up monthly risk scores, sound or with a planted fault."""

import numpy as np
import pandas as pd
from scipy.special import expit


def monthly(rows=3000, seed=0, blurred=lambda frame: 0, shifted=lambda frame: 0):
    """A calibrated `score` for `actual`. `blurred` is the share of it that is noise in each row,
    and `shifted` is added to its log odds."""
    rng = np.random.default_rng(seed)
    month = np.arange(rows) * 12 // rows
    frame = pd.DataFrame(
        {
            "scored_on": (np.datetime64("2024-01") + month).astype("M8[D]")
            + rng.integers(28, size=rows),
            "sex": rng.choice(["F", "M"], rows, p=[0.45, 0.55]),
            "region": rng.choice(["east", "north", "south", "west"], rows),
            "income": rng.normal(50, 10, rows).round(1),
        }
    )
    risk, noise = rng.normal(size=(2, rows))
    share = np.asarray(blurred(frame), dtype=float)
    seen = np.sqrt(1 - share) * risk + np.sqrt(share) * noise
    return frame.assign(
        score=expit(1.5 * seen - 1 + shifted(frame)),
        actual=np.where(rng.random(rows) < expit(1.5 * risk - 1), "yes", "no"),
    )


def from_july(frame):
    return 0.8 * (frame["scored_on"].dt.month >= 7)


def against_women(frame):
    return 0.7 * (frame["sex"] == "F")


def found(analysis, code):
    return [finding for finding in analysis.findings if finding.code == code]
