import numpy as np
import pandas as pd
import pytest
from checked_tables import fixed, found, ordinary, study_of

DAYS = pd.date_range("2021-01-01", periods=400)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("when", DAYS),
        ("when", DAYS[::-1]),
        ("when", DAYS.strftime("%d %b %Y")),
        ("when", [f"{2015 + n // 80}-Q{n // 20 % 4 + 1}" for n in range(400)]),
        ("week", np.arange(400) // 8),
        ("timestamp", 1_600_000_000 + 3_600 * np.arange(400)),
    ],
)
def test_rows_in_time_order(name, values):
    study = study_of(ordinary().assign(**{name: values}))
    (finding,) = found(study, "time_order")
    assert (finding.level, finding.column) == ("warning", name)
    assert fixed(study, finding).recipe.time == name


def test_shuffled_dates_matter_only_where_the_answers_drift():
    frame = ordinary().assign(when=DAYS)
    assert not found(study_of(frame.sample(frac=1, random_state=0)), "time_order")
    frame["y"] = frame.a.cumsum()
    (finding,) = found(study_of(frame.sample(frac=1, random_state=0)), "time_order")
    assert finding.level == "serious"


def test_birthdays_and_years_of_manufacture_do_not_date_a_row():
    frame = ordinary().assign(date_of_birth=DAYS, year=1990 + np.arange(400) // 20)
    frame["y"] = frame.year + 3 * frame.a
    assert not found(study_of(frame.sample(frac=1, random_state=0)), "time_order")
