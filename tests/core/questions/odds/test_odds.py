"""Unpenalised odds ratios, and whether a column adds anything to the others."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy.special import expit
from scipy.stats import chi2

from foldwise_core.api import batch
from foldwise_core.errors import UserError
from foldwise_core.export.sendable import sendable_figure
from foldwise_core.questions.figure_set import make_figure
from foldwise_core.questions.model.run_comparison import compare_analyses
from foldwise_core.questions.odds.added_value import added_value
from foldwise_core.questions.odds.regression import fit_logistic
from foldwise_core.study.design import Design


def patients(rows=240):
    random = np.random.default_rng(1)
    frame = pd.DataFrame(random.normal(size=(rows, 3)), columns=["age", "marker", "noise"])
    frame["ward"] = random.choice(list("abc"), rows, p=[0.5, 0.3, 0.2])
    odds = 1.2 * frame.age + 0.6 * frame.marker + (frame.ward == "b") - 1
    return frame.assign(age=50 + 10 * frame.age, ill=1 * (random.random(rows) < expit(odds)))


def trained(frame, **options):
    quick = {"target": "ill", "models": "logistic", "folds": 3, "no_learning_curve": True}
    return batch.evaluate(frame, quick | {"workers": 1} | options).analysis


def test_the_table_and_the_test_are_those_of_plain_logistic_regression():
    frame = patients()
    frame.loc[:2, "marker"] = np.nan
    run = trained(frame, adds="marker")
    full, without = (
        smf.logit(f"ill ~ age + noise + ward{more}", frame.dropna()).fit(disp=0)
        for more in (" + marker", "")
    )
    table = run.tables()["odds_ratios"].set_index("term")
    names = {"(intercept)": "Intercept", "age": "age", "ward = b": "ward[T.b]"}
    for mine, theirs in names.items():
        wanted = [
            *np.exp([full.params[theirs], *full.conf_int().loc[theirs]]),
            full.pvalues[theirs],
        ]
        assert list(table.loc[mine].iloc[:4]) == pytest.approx(wanted, rel=1e-3)
    found = added_value(run, ("marker",))
    assert found.p_value == pytest.approx(chi2.sf(2 * (full.llf - without.llf), 1))
    assert '"marker" adds to the other columns' in run.verdict.text
    assert not added_value(run, ("noise",)).clear
    text = run.answers_to("Why?")[-1].text
    assert f"{full.params['age']:.4g} × age" in text and "missing number: 3 rows" in text

    # Two runs that differ by that column get the same test, where their scores cannot decide.
    runs = {"Run 1": trained(frame, ignore="marker"), "Run 2": run}
    assert compare_analyses(runs, same_data=True).numbers["p_value"] == found.p_value
    assert "odds_ratios" not in runs["Run 1"].tables()


def test_counts_equal_repeated_rows_and_a_subjects_copies_add_no_evidence():
    frame = patients()
    x, y = frame[["age", "marker"]].to_numpy(), frame.ill.to_numpy() == 1
    once, again = fit_logistic(x, y, Design()), np.arange(len(y)).repeat(4)
    counted = fit_logistic(x, y, Design(counts=np.full(len(y), 4.0)))
    assert counted.errors == pytest.approx(once.errors / 2, rel=1e-3)
    copied = fit_logistic(x[again], y[again], Design(subjects=again))
    assert copied.errors == pytest.approx(once.errors, rel=0.05)


def test_separation_and_repeats_blank_only_their_own_lines():
    frame = patients().assign(months=lambda f: 12 * f.age)
    frame.loc[frame.ward == "c", "ill"] = 0
    frame.loc[[0, 1], "ward"] = "Smith"
    run = trained(frame, adds="months", known="ward")
    table = run.tables()["odds_ratios"].set_index("term")
    assert table.odds_ratio[["ward = c", "months"]].isna().all()
    assert table.odds_ratio[["age", "ward = b", "(intercept)"]].notna().all()
    sent = sendable_figure(make_figure(run, "odds_ratios"))
    assert "only one outcome" in sent.caption and "Smith" not in sent.table.to_string()
    assert '"months" adds nothing' in run.verdict.text


def test_classes_that_separate_get_a_message_and_no_ratio():
    run = trained(patients().assign(ill=lambda f: 1 * (f.age > 52)), adds="noise", known="age")
    assert 'The classes separate: "age"' in make_figure(run, "odds_ratios").empty
    assert run.tables()["odds_ratios"].odds_ratio.isna().all()
    with pytest.raises(UserError, match="is not an input of this run"):
        trained(patients(), adds="noise", ignore="noise")
