import pandas as pd
import pytest
from checked_tables import ordinary

import foldwise

QUICK = {"target": "y", "models": "logistic", "folds": 3, "no_learning_curve": True, "workers": 1}


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"order": "no,maybe"}, 'leaves out "yes"'),
        ({"target": "a", "models": "ridge", "prevalence": 0.1}, "for predicting a category"),
        ({"prevalence": 2}, "between 0 and 1"),
        ({"metric": "quadratic_kappa"}, "needs --order"),
        ({"metric": "oe_ratio"}, "cannot be ranked"),
        ({"known": "a", "known_later": "a"}, "both"),
        ({"known": "regoin"}, "region"),
    ],
)
def test_a_statement_that_cannot_hold_is_refused(options, words):
    with pytest.raises(foldwise.UserError, match=words):
        foldwise.evaluate(ordinary(60), **QUICK | options)


@pytest.mark.parametrize(
    "options",
    [
        {"metric": "gini"},
        {"metric": "ks"},
        {"metric": "net_benefit", "threshold": 0.3},
        {"metric": "npv"},
        {"metric": "precision_in_population", "prevalence": 0.1},
        {"order": "NO,Yes", "tune": True, "by": "region"},
    ],
)
def test_a_new_headline_ranks_the_model_and_exports(options, tmp_path):
    run = foldwise.evaluate(ordinary(200), **QUICK | options)
    scores = run.scores.query("model == 'logistic'").set_index("metric")
    assert scores.loc[options.get("metric", "quadratic_kappa"), "value"] > 0.1
    run.export(tmp_path, no_charts=True)
    assert (tmp_path / "decision_curve.csv").exists()
    if "by" in options:
        groups = pd.read_csv(tmp_path / "groups.csv").query("model == 'logistic'")
        assert (groups.query("metric == 'quadratic_kappa'")["value"] > 0).sum() == 3


def test_a_column_that_comes_too_late_is_left_out():
    run = foldwise.evaluate(ordinary(200), known_later="a", **QUICK)
    assert run.findings.set_index("code")["level"]["late_input"] == "note"
    assert "than guessing" in run.verdict
