import numpy as np
import pandas as pd
import pytest
from checked_tables import inferred, ordinary, study_of

from foldwise_core.design.context import CheckContext
from foldwise_core.design.signs import time_order
from foldwise_core.splitting.splits import make_splits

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
    sign = time_order(CheckContext(study_of(ordinary().assign(**{name: values}))))
    assert sign.fix.settings == {"split": "time", "time": name}


def test_dates_change_the_test_only_where_the_answers_drift():
    frame = ordinary().assign(when=DAYS)
    assert inferred(frame)[1] == inferred(frame.sample(frac=1, random_state=0))[1] == []
    frame["y"] = frame.a.cumsum()
    study, codes = inferred(frame.sample(frac=1, random_state=0))
    assert (codes, study.recipe.split, study.role("when")) == (["time_order"], "time", "time")


def test_birthdays_and_years_of_manufacture_do_not_date_a_row():
    frame = ordinary().assign(date_of_birth=DAYS, year=1990 + np.arange(400) // 20)
    frame["y"] = frame.year + 3 * frame.a
    assert not time_order(CheckContext(study_of(frame.sample(frac=1, random_state=0))))


@pytest.mark.parametrize("split", ["time", "holdout"])
def test_snapshots_are_tested_on_later_months_of_other_subjects(split):
    frame = ordinary(600).assign(month=np.arange(600) // 50, who=np.arange(600) % 50)
    splits = make_splits(study_of(frame, split=split, time="month", group="who"))
    assert len(splits) == (9 if split == "time" else 1)
    for each in splits:
        train, test = frame.iloc[each.train], frame.iloc[each.test]
        assert train.month.max() < test.month.min() and not set(train.who) & set(test.who)
