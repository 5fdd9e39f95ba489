import json

import numpy as np
import pandas as pd
import pytest

import foldwise
from foldwise_core.api import batch, projects
from foldwise_core.api.viewing import make_figure
from foldwise_core.errors import UserError
from foldwise_core.export.tables import public_tables
from foldwise_core.study.guess_raters import guess_raters

RATERS = ["first", "second", "machine"]


def labelled(care=(0.92, 0.92, 0.92), items=1500, shares=(0.5, 0.3, 0.2)):
    random, names = np.random.default_rng(0), ["billing", "fault", "praise"][: len(shares)]
    truth = random.choice(names, items, p=shares)
    return pd.DataFrame(
        {
            name: np.where(random.random(items) < p, truth, random.choice(names, items, p=shares))
            for name, p in zip(RATERS, care, strict=True)
        }
    )


def agree(frame, rater=RATERS, **options):
    return batch.agree(frame, {"rater": rater, **options}).analysis


def codes(run):
    return {finding.code: finding.level for finding in run.findings}


@pytest.mark.parametrize(
    ("care", "items", "level", "words"),
    [
        ((0.92, 0.92, 0.94), 1500, "good", "as well as the others"),
        ((0.92, 0.92, 0.6), 1500, "bad", "agrees less"),
        ((0.92, 0.92, 0.92), 40, "caution", "Too close to call"),
        ((0.4, 0.4, 0.7), 1500, "caution", "the others agree too little"),
    ],
)
def test_the_rater_on_trial_is_set_against_the_others(care, items, level, words):
    answer = agree(labelled(care, items), trial="MACHINE").main_answers[0]
    assert answer.level == level and words in answer.full_text


def test_always_giving_the_commonest_label_does_not_pass_the_trial():
    frame = labelled((0.7, 0.7, 0), 3000, (0.93, 0.07)).assign(machine="billing")
    answer = agree(frame, trial="machine").main_answers[0]
    assert answer.numbers["matches"] > answer.numbers["others_match"] - 0.02
    assert answer.level == "bad" and "luck" in answer.text


@pytest.mark.parametrize(
    ("care", "items", "shares", "words"),
    [
        (0.95, 1500, (0.5, 0.5), "agree well"),
        (0.95, 12, (0.5, 0.5), "Too few items"),
        (0.6, 1500, (0.5, 0.5), "often disagree"),
        (0.6, 1500, (0.95, 0.05), "could be luck"),
        (0.0, 1500, (0.95, 0.05), "beyond luck"),
    ],
)
def test_agreement_is_worded_by_what_luck_cannot_explain(care, items, shares, words):
    assert words in agree(labelled([care] * 3, items, shares)).main_answers[0].headline


def test_the_vote_on_trial_is_never_counted():
    frame = pd.DataFrame({"first": list("xxy"), "second": list("yxy"), "machine": list("xyy")})
    assert public_tables(agree(frame))["consensus"]["consensus"].tolist() == list("xxy")
    run = agree(frame, trial="machine")
    consensus = public_tables(run)["consensus"]
    assert consensus["consensus"].isna().tolist() == [True, False, False]
    assert consensus["raters"].tolist() == [2, 2, 2]
    assert make_figure(run, "disputed_items").table["Row"].tolist() == [1, 2]


def test_a_long_table_and_untidy_spellings_give_the_same_figures():
    wide = labelled(items=200)
    wide.loc[::7, "second"] = None
    expected = agree(wide)
    assert not codes(expected)
    untidy = wide.assign(machine=wide["machine"].str.title())
    long = (
        untidy.rename_axis("ticket id")
        .reset_index()
        .melt("ticket id", var_name="rater", value_name="label")
    )
    run = agree(long, "RATER", item="ticket id", label="label")
    assert codes(run) == {"similar_labels": "note"}
    assert guess_raters(run.study.table) == run.study.recipe.rating
    assert run.overall == expected.overall
    assert agree(untidy).overall == expected.overall
    assert guess_raters(expected.study.table).raters == tuple(RATERS)


def test_a_rater_with_its_own_spellings_takes_over_the_answer():
    frame = labelled(items=200)
    run = agree(frame.assign(machine=frame["machine"].str[0]), trial="machine")
    assert codes(run) == {"own_labels": "serious"}
    assert "cannot be compared" in run.main_answers[0].headline
    assert codes(agree(frame.replace({"machine": {"fault": "bug"}}))) == {"own_labels": "warning"}
    assert codes(agree(frame.assign(second=frame["first"]))) == {"copied_rater": "warning"}


def test_an_order_is_offered_and_never_assumed():
    frame = labelled(items=200).replace({"billing": "low", "fault": "medium", "praise": "high"})
    assert "ordered_classes" in codes(run := agree(frame))
    assert "quadratic_kappa" not in set(run.agreement["metric"])
    run = agree(frame, order="low,medium,high")
    assert not codes(run) and "quadratic_kappa" in set(run.agreement["metric"])
    assert make_figure(run, "pair_matrix").table["first"].unique().tolist()[1] == "medium"


@pytest.mark.parametrize(
    "columns",
    [
        {"first": ["x", "x"], "second": ["x", "x"], "machine": ["x", "x"]},
        {"first": ["x", None], "second": [None, "y"], "machine": ["y", "y"]},
    ],
)
def test_hardly_any_data_still_gives_every_answer_and_figure(columns):
    for trial in (None, "machine"):
        run = agree(pd.DataFrame(columns), trial=trial)
        assert run.main_answers[0].level != "good"
        assert "nan" not in run.verdict.text + "".join(a.full_text for a in run.main_answers)
        figures = [make_figure(run, key) for key in tuple(run.figures)]
        assert all(figure.empty or len(figure.table) for figure in figures)


@pytest.mark.parametrize(
    ("change", "options", "words"),
    [
        ({}, {"rater": ["first"]}, "at least two"),
        ({}, {"rater": ["first", "FIRST"]}, "twice"),
        ({}, {"trial": "machin"}, 'mean "machine"'),
        ({"second": None}, {}, 'no label from "second"'),
        ({}, {"rater": "first", "item": "second", "label": "machine"}, "second, different label"),
    ],
)
def test_refusals_name_the_cause(change, options, words):
    with pytest.raises(UserError, match=words):
        agree(labelled((0.5, 0.5, 0.5), 50).assign(**change), **options)


def test_it_saves_and_exports_like_any_project(tmp_path):
    opened = batch.agree(labelled(items=100), {"rater": RATERS, "trial": "machine"})
    projects.save(opened, tmp_path / "p.foldwise")
    again = foldwise.load(tmp_path / "p.foldwise")
    assert again.verdict == opened.analysis.verdict.text
    again.export(tmp_path / "out", no_charts=True)
    summary = json.loads((tmp_path / "out/summary.json").read_text(encoding="utf-8"))
    assert {"agreement.csv", "consensus.csv", "findings.csv", "columns.csv"} < set(summary["files"])
    assert "scores.csv" not in summary["files"] and summary["rater_on_trial"] == "machine"
    with pytest.raises(UserError, match="compares raters"):
        again.predict(labelled(items=5))


def test_disputes_are_counted_of_the_items_with_two_labels():
    first = ["a", "b"] * 250
    second = ["b"] * 14 + first[14:40] + [None] * 460
    opened = batch.agree(pd.DataFrame({"x": first, "y": second}), {"rater": ["x", "y"]})
    review = opened.analysis.main_answers[2]
    assert review.headline == "Review 7 disputed items of 40"
    assert review.text.startswith("Only 40 of the 500 items have two labels or more.")
    assert "With 40 shared items, their agreement is known to" in str(opened.analysis.all_answers)
