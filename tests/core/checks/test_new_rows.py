import numpy as np
import pandas as pd
import pytest
from checked_tables import ordinary, study_of, table_of
from trapped_tables import analysed, raised

from foldwise_core.api.predicting import predict_rows
from foldwise_core.api.running import Engine
from foldwise_core.checks.new_rows import check_new_rows
from foldwise_core.questions.figure_set import make_figure
from foldwise_core.splitting.new_rows import with_new_rows


def checked(old, new, **changes):
    return check_new_rows(*with_new_rows(study_of(old, **changes), table_of(new)))


@pytest.mark.parametrize("rows", [1, 12, 60, 3_000])
def test_rows_of_the_same_population_raise_nothing(rows):
    def skewed(frame):
        return frame.assign(d=np.exp(frame.d))

    for seed in range(1, 6):
        assert checked(skewed(ordinary(700)), skewed(ordinary(rows, seed))) == ()


def test_one_finding_names_the_columns_that_moved():
    new = ordinary(300, seed=1)
    new = new.assign(a=new.a + 2, c=new.c.where(new.b > 0), region="east")
    (finding,) = checked(ordinary(), new)
    assert (finding.code, finding.level) == ("drift", "warning")
    assert [name for name in "abcd" if f'"{name}"' in finding.seen] == ["a", "c"]
    assert '"region" is "east" in 100% of them' in finding.message


@pytest.mark.parametrize(("rows", "odd"), [(1, 1), (400, 6)])
def test_a_few_values_in_other_units(rows, odd):
    old, new = ordinary(), ordinary(rows, seed=1)
    old["b"] += 10
    new["b"] = (new.b + 10) * np.where(np.arange(rows) < odd, 1_000, 1)
    (finding,) = checked(old, new)
    assert finding.column == "b"
    assert "far outside its range" in finding.message
    assert f"in {odd} row" in finding.message


def test_small_moves_that_add_up_show_in_the_score():
    def rows(count, seed, move):
        frame = ordinary(count, seed)
        frame[list("abcd")] += move
        return frame.assign(y=np.where(frame[list("abcd")].sum(axis=1) > 0.5, "yes", "no"))

    analysis = analysed(rows(900, 0, 0), models=("logistic",), known=tuple("abcd"))
    with Engine(1) as engine:
        _, alike = predict_rows(analysis, engine, table_of(rows(900, 1, 0)))
        _, (finding,) = predict_rows(analysis, engine, table_of(rows(900, 1, 0.22)))
    assert not alike
    assert finding.level == "warning"
    assert 'The average score for "yes"' in finding.seen


def test_a_column_that_the_model_uses_is_named_before_one_that_moved_further():
    old, new = ordinary(900), ordinary(600, seed=1)
    old["y"] = np.where(old.a + old.b > 0, "yes", "no")
    with Engine(1) as engine:
        moved = table_of(new.assign(a=new.a + 1, d=new.d + 1.6))
        _, found = predict_rows(
            analysed(old, models=("logistic",), known=("a", "b")), engine, moved
        )
    (finding,) = (each for each in found if each.code == "drift")
    assert 'differ from the training rows in "a" and "d"' in finding.seen


@pytest.mark.parametrize("changes", [{}, {"split": "time", "time": "date"}])
def test_a_later_week_is_held_against_earlier_weeks(changes):
    hours = pd.date_range("2023-01-01", periods=24 * 372, freq="h")
    frame = ordinary(len(hours)).assign(date=hours, month=hours.month, year=hours.year)
    frame["temperature"] = frame.b - 10 * np.cos(2 * np.pi * hours.day_of_year / 365)
    old, week = frame[: 24 * 365], frame[24 * 365 :]
    assert checked(old, week, **changes) == ()
    (finding,) = checked(old, week.assign(c=week.c + 2), **changes)
    assert finding.column == "c"


def test_a_test_file_from_elsewhere():
    test = ordinary(300, seed=1)
    assert not raised(analysed(ordinary(), ("forest",), test=test), "drift")
    analysis = analysed(ordinary(), ("logistic",), test=test.assign(a=test.a + 1.5))
    (finding,) = raised(analysis, "drift")
    assert finding.column == "a"
    table = make_figure(analysis, "population_shift").table
    assert list(table["Reading"][:3]) == ["Has moved", "Large move", "Little change"]


def test_rows_that_the_model_learnt_from_are_not_new():
    old = ordinary()
    (finding,) = checked(old, old[:100].drop(columns="y"))
    assert finding.code == "known_rows" and "Of these 100 rows, 100 are" in finding.seen


def test_new_rows_may_match_old_ones_where_rows_repeat():
    assert checked(ordinary()[["region", "y"]], ordinary(seed=1)[["region"]]) == ()
