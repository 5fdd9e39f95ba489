import numpy as np
import pandas as pd
import pytest

from foldwise_core.data.inference.missing_codes import find_missing_codes
from foldwise_core.data.load import table_from_frame
from foldwise_core.data.steps import apply_steps

RANDOM = np.random.default_rng(0)
AGES, SCALE = RANDOM.integers(18, 80, 300), RANDOM.integers(1, 6, 300)
SENSOR, DEGREES = RANDOM.uniform(600, 2000, 300), RANDOM.normal(10, 9, 300).round(1)


@pytest.mark.parametrize(
    ("values", "codes", "rows"),
    [
        (AGES, [999], 1),
        (AGES, [99], 20),
        (AGES, [-1], 12),
        (AGES, [-9, 998, 999], 4),
        (SCALE, [9], 12),
        (SCALE, [97, 98, 99], 3),
        (SCALE % 2, [99], 5),
        (SENSOR, [-200], 10),
        (DEGREES, [-9999], 2),
        (DEGREES, [-99.9], 5),
        (DEGREES, [999.9], 5),
    ],
)
def test_codes_are_found(values, codes, rows):
    assert find_missing_codes(np.r_[values, np.nan, codes * rows]) == tuple(codes)


@pytest.mark.parametrize(
    "values",
    [
        RANDOM.integers(0, 100, 500),
        RANDOM.integers(0, 1000, 5000),
        RANDOM.integers(-1, 30, 500),
        RANDOM.integers(-9, 10, 500),
        RANDOM.choice([-1, 0, 1], 200),
        RANDOM.choice([9, 19, 49, 99], 200),
        RANDOM.choice([199, 299, 999], 200),
        RANDOM.choice([3, 4, 5, 6, 8], 200),
        np.r_[AGES, 99],
        np.r_[RANDOM.poisson(1, 300), 9],
        np.r_[RANDOM.normal(0, 60, 300), -200],
    ],
)
def test_real_values_are_left_alone(values):
    assert find_missing_codes(values.astype(float)) == ()


def test_one_fix_serves_every_column_and_nothing_is_dropped_unasked():
    frame = pd.DataFrame({"gas": SENSOR, "heat": DEGREES, "age": AGES})
    frame.loc[:19, ["gas", "heat"]] = -200
    table = table_from_frame(frame, "air")
    (finding,) = table.findings
    assert '"gas" holds -200 there' in finding.message and '"heat"' in finding.message
    assert table["gas"].values.min() == -200
    fixed, _ = apply_steps(table, finding.fix.steps)
    for name in frame:
        np.testing.assert_array_equal(fixed[name].values, frame[name].replace(-200, np.nan))
