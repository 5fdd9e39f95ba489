from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from made_groups import against_women, found, from_july, monthly
from made_predictions import given

from foldwise_core.answer import Heading
from foldwise_core.figure import View
from foldwise_core.questions.failure.tables import groups_table
from foldwise_core.questions.figure_set import make_figure, rows_behind
from foldwise_core.recipe import GroupBy, PredictionColumns, ScoringOptions
from foldwise_core.tasks import Task

COMPAS = Path(__file__).parents[5] / "shared/data/predictions/compas.csv"
CODES = ("score_decline", "group_gap", "weak_segment")


def by(*choices, **scoring):
    return ScoringOptions(
        by=tuple(GroupBy(c) if isinstance(c, str) else c for c in choices), **scoring
    )


def amounts(frame, error):
    predicted = 100 + 10 * np.random.default_rng(1).normal(size=len(frame))
    noise = np.random.default_rng(2).normal(size=len(frame))
    columns = frame.assign(score=predicted, actual=predicted - error(noise))
    return given(columns, PredictionColumns("vendor", ("score",)), task=Task.REGRESSION)


def test_sound_files_seldom_raise_anything():
    runs = [given(monthly(1500, seed)) for seed in range(12)]
    for code in CODES:
        assert sum(bool(found(run, code)) for run in runs) <= 1


def test_a_decline_is_found_unasked_with_its_start_and_what_moved():
    frame = monthly(9000, blurred=from_july)
    frame["income"] += 10 * (frame["scored_on"].dt.month >= 7)
    (finding,) = found(given(frame), "score_decline")
    assert "since 2024-07" in finding.seen
    assert '"income"' in finding.why and "region" not in finding.why
    assert found(given(frame, scoring=by(period="year")), "score_decline") == [finding]


@pytest.mark.parametrize("months", [(1, 2, 3, 4, 5, 6), (6, 7, 8, 9)])
def test_an_improvement_or_a_dip_that_is_over_is_no_decline(months):
    frame = monthly(12_000, blurred=lambda f: 0.9 * f["scored_on"].dt.month.isin(months))
    assert not found(given(frame), "score_decline")


def test_a_date_of_birth_does_not_date_the_rows():
    frame = monthly(blurred=from_july).rename(columns={"scored_on": "birth_date"})
    assert not found(given(frame), "score_decline")


def test_periods_without_outcomes_show_what_needs_none():
    frame = monthly(shifted=lambda f: 1.0 * (f["scored_on"].dt.month == 12))
    december = frame["scored_on"].dt.month == 12
    analysis = given(
        frame.assign(actual=frame["actual"].mask(december)), scoring=by(rule="fixed", level=0.3)
    )
    last = groups_table(analysis).query("group == '2024-12'").set_index("metric")
    assert np.isnan(last.value["roc_auc"]) and last.note["roc_auc"] == "No outcomes yet."
    assert last.value["flag_rate"] == pytest.approx((frame["score"][december] >= 0.3).mean())
    assert (last.rows["flag_rate"], last.rows["roc_auc"]) == (250, 0)
    assert last.value["score_psi"] > 0.25 and "moved" in last.note["score_psi"]
    assert "No outcomes yet for 2024-12" in make_figure(analysis, "periods").caption
    assert not found(analysis, "score_decline")


def test_a_gap_is_raised_unasked_for_sex_and_for_other_columns_when_picked():
    frame = monthly(shifted=against_women)
    (finding,) = found(given(frame), "group_gap")
    alarms = frame.query("actual == 'no'").assign(flag=lambda f: f["score"] >= 0.5).groupby("sex")
    women, men = alarms["flag"].mean()
    assert f'wrongly picks {women:.0%} of the "F" rows' in finding.seen
    assert f"against {men:.0%}" in finding.seen and "conflict" in finding.why
    renamed = frame.rename(columns={"sex": "desk"})
    assert not found(given(renamed), "group_gap")
    assert found(given(renamed, scoring=by("desk")), "group_gap")


def test_no_gap_is_never_called_fair_and_few_rows_say_so():
    assert (
        "does not show that the model is fair"
        in make_figure(given(monthly(6000)), "groups").caption
    )
    assert "too small" in make_figure(given(monthly(120)), "groups").caption


def test_a_small_group_is_shown_and_marked_but_raises_nothing():
    frame = monthly()
    frame.loc[:19, ["sex", "score", "actual"]] = "X", 0.99, "no"
    analysis = given(frame)
    row = groups_table(analysis).query("group == 'X' and metric == 'false_alarm_rate'").iloc[0]
    assert (row["value"], row["rows"], row["note"]) == (1, 20, "Too few rows to rank.")
    assert not found(analysis, "group_gap")


def test_crossed_bands_have_ratios_to_the_chosen_reference():
    choice = GroupBy("income", (50,), "sex", reference="under 50, F")
    frame = monthly(shifted=against_women)
    analysis = given(frame, scoring=by(choice))
    flags = groups_table(analysis).query("column == 'income × sex' and metric == 'flag_rate'")
    wanted = (
        (frame["score"] >= 0.5).groupby([frame["income"] >= 50, frame["sex"]]).mean().to_numpy()
    )
    assert flags["ratio"].tolist() == pytest.approx(wanted / wanted[0])
    view = View(options={"group_by": "income × sex", "group_show": "table"})
    figure = make_figure(analysis, "groups", view)
    assert figure.table["Group"][0] == "under 50, F (reference)"
    behind = rows_behind(analysis, figure, [3], view).table
    assert len(behind) == figure.table["Rows"][3] and set(behind["sex"]) == {"M"}


def test_numbers_have_declines_gaps_and_weak_segments_too():
    frame = monthly()
    assert found(amounts(frame, lambda noise: noise * (1 + from_july(frame))), "score_decline")
    (gap,) = found(amounts(frame, lambda noise: noise + against_women(frame)), "group_gap")
    assert 'too high on average for "F"' in gap.seen
    (weak,) = found(
        amounts(frame, lambda noise: noise * (1 + (frame["region"] == "east"))), "weak_segment"
    )
    assert '"east"' in weak.seen and "RMSE" in weak.seen


def test_one_subjects_many_rows_make_no_gap():
    frame = monthly(300)
    copies = frame.assign(patient=np.arange(300)).loc[np.repeat(np.arange(300), 30)]
    assert found(given(copies.drop(columns=["scored_on", "patient"])), "group_gap")
    assert not any(found(given(copies, group="patient"), code) for code in CODES)


@pytest.mark.skipif(not COMPAS.exists(), reason="needs the public data")
def test_compas_has_propublicas_rates():
    analysis = given(
        pd.read_csv(COMPAS),
        PredictionColumns("compas", score="decile_score"),
        targets=("two_year_recid",),
        scoring=by("race", rule="fixed", level=5),
    )
    rates = groups_table(analysis).set_index(["group", "metric"])["value"]
    seen = [
        rates[g, m]
        for g in ("African-American", "Caucasian")
        for m in ("false_alarm_rate", "miss_rate")
    ]
    assert seen == pytest.approx([0.4485, 0.2799, 0.2345, 0.4772], abs=1e-4)
    assert "race" in [finding.column for finding in found(analysis, "group_gap")]


def test_without_a_threshold_nothing_is_said_of_errors_being_even():
    frame = monthly(shifted=against_women)
    analysis = given(frame.assign(score=900 * frame["score"]))
    said = " ".join(answer.full_text for answer in analysis.answers_to(Heading.FAILURE))
    assert "choose a threshold" in said and "No clear gap" not in said


def test_errors_that_grow_with_the_amounts_are_said_to():
    frame, rng = monthly(), np.random.default_rng(0)
    level = 100 * (1 + from_july(frame))
    columns = frame.assign(score=level, actual=level * rng.normal(1, 0.1, len(frame)))
    analysis = given(columns, PredictionColumns("vendor", ("score",)), task=Task.REGRESSION)
    assert "size of actual went from" in found(analysis, "score_decline")[0].why


def test_the_brief_gets_only_what_was_found():
    def briefed(frame):
        return [a.headline for a in given(frame).answers_to(Heading.FAILURE) if a.in_brief]

    assert briefed(monthly()) == []
    assert 'errors differ by "sex"' in given(monthly(shifted=against_women)).verdict.text
    assert briefed(monthly(shifted=against_women)) == ["Its errors differ by sex"]
