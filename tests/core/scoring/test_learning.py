import numpy as np
import pytest

from foldwise_core.scoring.learning import CurvePoint, extrapolate_score, more_data_outlook
from foldwise_core.scoring.metrics.catalogue import MetricKey


def curve(level, noise):
    rng = np.random.default_rng(0)
    return [
        CurvePoint(
            step, n, level(n), {(0, k): level(n) + rng.normal() * noise for k in range(5)}, 1
        )
        for step, n in enumerate((100, 200, 400, 800))
    ]


@pytest.mark.parametrize(
    ("metric", "level", "noise", "expected"),
    [
        ("accuracy", lambda n: 0.9 - 3 / n**0.5, 0.002, "helps"),
        ("accuracy", lambda n: 0.9 - 3 / n**0.5, 0.1, "unclear"),
        ("accuracy", lambda n: 0.9, 0.002, "level"),
        ("rmse", lambda n: 100 + 900 / n**0.5, 0.5, "helps"),
        ("rmse", lambda n: 100, 0.5, "level"),
    ],
)
def test_whether_more_rows_would_help(metric, level, noise, expected):
    assert more_data_outlook(curve(level, noise), MetricKey(metric)) == expected


def test_the_forecast_follows_a_power_law_to_twice_the_rows():
    stages = curve(lambda n: 0.9 - 3 / n**0.5, 0)
    assert extrapolate_score(stages, MetricKey("accuracy")) == pytest.approx(0.9 - 3 / 40)
