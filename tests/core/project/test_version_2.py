"""Projects in version 2 of the format, beside the scores and predictions that they gave."""

from pathlib import Path

import pandas as pd
import pytest

import foldwise
from foldwise_core.api.projects import open_saved, temporary_store

FIXTURES = Path(__file__).with_name("version-2")
SCORE_KEY = ["model", "metric", "average", "class"]


def stored(name):
    return pd.read_csv(FIXTURES / name, keep_default_na=False, na_values={"value": ""})


# The ensemble's network sums in an order that depends on the processor.
@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(("model", "tolerance"), [("boosting", 1e-4), ("ensemble", 0.02)])
def test_it_keeps_its_scores_and_predicts_what_it_did(model, tolerance):
    run, then = foldwise.load(FIXTURES / f"{model}.foldwise"), stored(f"{model}-scores.csv")
    now = then[SCORE_KEY].merge(run.scores, how="left")
    pd.testing.assert_series_equal(now["value"], then["value"], atol=1e-6)
    now, then = run.predict(FIXTURES / "new-rows.csv"), stored(f"{model}-predictions.csv")
    assert now["score: Yes"].tolist() == pytest.approx(then["score: Yes"].tolist(), abs=tolerance)
    assert model == "ensemble" or now["predicted"].tolist() == then["predicted"].tolist()


def test_compared_raters_keep_their_agreement():
    analysis = open_saved(FIXTURES / "raters.foldwise", temporary_store()).analysis
    assert analysis.on_trial == "AI"
    then = stored("raters-agreement.csv")
    assert analysis.agreement["value"].tolist() == pytest.approx(then["value"].tolist())


def test_it_keeps_its_number_of_folds_whatever_the_size_of_later_data():
    opened = open_saved(FIXTURES / "boosting.foldwise", temporary_store())
    folds = len(opened.analysis.card("boosting").folds)
    assert opened.project.setup.recipe.folds == opened.analysis.study.recipe.folds == folds
