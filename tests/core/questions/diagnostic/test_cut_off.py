"""A score as a diagnostic test: its cut-off, ratios and predictive values."""

import math
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import class_likelihood_ratios, roc_curve

import foldwise
from foldwise_core.api import batch
from foldwise_core.data.load import table_from_frame
from foldwise_core.errors import UserError
from foldwise_core.external.guess import guess_recipe
from foldwise_core.questions.diagnostic.cut_off import cut_off_of
from foldwise_core.questions.figure_set import make_figure
from foldwise_core.scoring.metrics.catalogue import MetricKey


def patients(gap=1.6, rows=150):
    random = np.random.default_rng(3)
    ill = random.random(rows) < 0.3
    marker, other = (20 + 4 * (g * ill + random.normal(size=rows)) for g in (gap, 0.5))
    return pd.DataFrame({"ill": np.where(ill, "yes", "no"), "marker": marker, "other": other})


def judged(frame, **options):
    given = {"actual": "ill", "positive": "yes", "score": "marker"} | options
    return batch.score(frame, given).analysis


def lead(run):
    return next(answer for answer in run.all_answers if "cut_off" in answer.figures)


@pytest.mark.parametrize("rule", ["youden", "sensitivity=0.9", "specificity=95%"])
def test_a_rule_picks_the_cut_off_that_the_roc_curve_shows(rule):
    frame = patients()
    alarms, found, at = roc_curve(frame.ill == "yes", frame.marker, drop_intermediate=False)
    merit = {"y": found - alarms, "se": found >= 0.9, "sp": found * (alarms <= 0.05)}
    best = next(values for key, values in merit.items() if rule.startswith(key)).argmax()
    (row,) = judged(frame, cut_off=rule).tables()["cutoffs"].query("chosen == 'yes'").itertuples()
    wanted = at[best], found[best], 1 - alarms[best]
    assert (row.threshold, row.sensitivity, row.specificity) == pytest.approx(wanted)
    assert (row.lr_positive, row.lr_negative) == pytest.approx(
        class_likelihood_ratios(frame.ill == "yes", frame.marker >= row.threshold)
    )


def test_typing_the_cut_off_that_is_shown_gives_the_counts_that_are_shown():
    frame = patients(gap=0.9)
    run = judged(frame, cut_off="youden")
    said = r"threshold of ([\d.]+) .*?finds (\d+) .*? (\d+) false .*?expect (\d+) found"
    level, found, alarms, expected = map(float, re.search(said, run.verdict.text).groups())
    typed = judged(frame, threshold=level).card("marker").cells("yes")
    assert (typed.tp, typed.fp) == (found, alarms) and level != run.threshold("marker")
    assert found - 4 < expected < found
    assert f"finds {found:g} of" in make_figure(run, "confusion").caption
    assert f"{level:g} or more" in lead(run).headline and f"finds {found:g} of" in lead(run).text
    assert f"Picks {found + alarms:g} tested" in make_figure(run, "threshold").caption


def test_what_to_expect_is_of_the_cut_off_shown_where_two_far_apart_nearly_tie():
    counts = {"yes": [2, 12, 1, 8, 18], "no": [37, 20, 3, 8, 4]}
    rows = [(ill, at + 1) for ill, each in counts.items() for at in np.arange(5).repeat(each)]
    run = judged(pd.DataFrame(rows, columns=["ill", "marker"]), cut_off="youden")
    for metric in ("recall", "specificity"):
        found = cut_off_of(run, "marker").measure(metric)
        assert found.value - 0.05 < found.expected < found.value


def test_likelihood_ratios_have_the_log_interval_and_copies_add_no_evidence():
    counts = {"ill": ["yes", "yes", "no", "no"], "marker": [9, 3, 9, 3], "n": [26, 15, 14, 58]}
    table, score = pd.DataFrame(counts), MetricKey("lr_positive")
    half = 1.959964 * np.sqrt(1 / 26 - 1 / 41 + 1 / 14 - 1 / 72)
    wanted = 26 / 41 / (14 / 72) * np.exp([-half, half])
    assert judged(table, count="n", threshold=5).interval("marker", score) == pytest.approx(wanted)
    people = table.loc[table.index.repeat(table.n)].drop(columns="n").assign(who=range(113))
    copies = judged(pd.concat([people] * 4), threshold=5, group="who")
    assert copies.interval("marker", score) == pytest.approx(wanted, rel=0.2)


def test_predictive_values_follow_bayes_rule_and_leave_the_counts_alone():
    plain, rare = (judged(patients(), cut_off="youden", prevalence=s) for s in (None, 0.02))
    assert plain.tables()["cutoffs"].equals(rare.tables()["cutoffs"])
    cut = cut_off_of(rare, "marker")
    odds, right = 0.02 / 0.98 * cut.measure("lr_positive").value, "precision_in_population"
    assert cut.measure(right).value == pytest.approx(odds / (1 + odds))
    assert cut_off_of(plain, "marker").at_share(0.02).measure(right) == pytest.approx(
        cut.measure(right)
    )
    assert "at the real share of 2%" in lead(rare).text


def test_a_marker_that_falls_with_the_class_is_cut_in_its_own_units():
    frame = patients().assign(marker=lambda f: (50 - f.marker).round(1))
    answer = lead(judged(frame, score="no=marker", cut_off="youden"))
    level = float(re.search(r"of ([\d.]+) or less", answer.headline)[1])
    assert f"finds {(frame.marker[frame.ill == 'yes'] <= level).sum()} of" in answer.text


def test_only_a_real_test_is_called_good():
    useless, strong = (lead(judged(patients(gap), cut_off="youden")) for gap in (0, 9))
    assert (useless.level, useless.decision) == ("bad", None)
    assert strong.level == "good" and "sensitivity 100%" in strong.text
    strict = lead(judged(patients(1.8, 900), cut_off="specificity=1"))
    assert strict.level == "caution" and "weak test" in strict.text


def test_the_difference_of_two_aucs_has_the_interval_of_its_test():
    run = judged(patients(), score=["marker", "other"])
    pair = next(x for x in run.pairs if {x.model_a, x.model_b} == {"marker", "other"})
    z = 1.959964 * pair.difference / (pair.high - pair.difference)
    assert pair.p_value == pytest.approx(math.erfc(z / 2**0.5), rel=1e-4)
    assert pair.low + pair.high == pytest.approx(2 * pair.difference)
    assert list(run.comparisons)[-2:] == ["low", "high"] and "cut_off" not in run.figures


def test_the_window_cuts_a_marker_unasked_but_not_a_probability():
    frame = patients().drop(columns="other")
    for values, rule in ((frame.marker, "youden"), (frame.marker / 50, "default")):
        table = table_from_frame(frame.assign(marker=values), "made.csv")
        assert guess_recipe(table, ["ill"], ["marker"]).judging.rule == rule


def test_a_saved_project_keeps_its_rule(tmp_path):
    run = foldwise.score(patients(), actual="ill", score="marker", cut_off="specificity=0.9")
    run.save(tmp_path / "test.foldwise")
    assert foldwise.load(tmp_path / "test.foldwise").verdict == run.verdict


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"cut_off": "sensitivity=90"}, "give youden, or a share"),
        ({"cut_off": "youden", "threshold": 3}, "only one of them"),
        ({"cut_off": "youden", "score": None, "predicted": "said"}, "needs a score"),
    ],
)
def test_a_rule_that_cannot_apply_is_refused(options, words):
    with pytest.raises(UserError, match=words):
        judged(patients().assign(said=lambda f: f.ill), **options)
