"""Projects in version 3 of the format, beside the scores and predictions that they gave."""

from pathlib import Path

import pandas as pd
import pytest

import foldwise
from foldwise_core.api.projects import open_saved, temporary_store

FIXTURES = Path(__file__).with_name("version-3")
TRAINED = ["inferred", "weighted", "skewed", "follow-up"]


def assert_same_numbers(now, name):
    then = pd.read_csv(FIXTURES / f"{name}-predictions.csv").select_dtypes(float).dropna(axis=1)
    pd.testing.assert_frame_equal(now[then.columns], then, rtol=1e-3, check_dtype=False)
    assert then.size


@pytest.mark.parametrize("name", [*TRAINED, "forecast", "systems"])
def test_it_keeps_its_scores(name):
    path = FIXTURES / f"{name}-scores.csv"
    then = pd.read_csv(path, keep_default_na=False, na_values={"value": ""}, dtype={"class": str})
    now = then.drop(columns="value").merge(
        foldwise.load(FIXTURES / f"{name}.foldwise").tables["scores"], how="left"
    )
    pd.testing.assert_series_equal(now["value"], then["value"], rtol=1e-5, atol=1e-6)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("name", TRAINED)
def test_it_predicts_what_it_did(name):
    run = foldwise.load(FIXTURES / f"{name}.foldwise")
    assert_same_numbers(run.predict(FIXTURES / "new-rows.csv"), name)


def test_it_keeps_its_forecast():
    assert_same_numbers(foldwise.load(FIXTURES / "forecast.foldwise").forecast, "forecast")


def test_it_keeps_what_was_inferred_apart_from_what_was_asked():
    opened = open_saved(FIXTURES / "inferred.foldwise", temporary_store())
    study = opened.analysis.study
    assert (study.recipe.group, study.recipe.ignored) == ("patient", ("closed",))
    assert (study.asked.group, study.asked.ignored, opened.stale) == (None, (), False)
