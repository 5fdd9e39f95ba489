"""The back-test of rating grades, and the period that the PSI refers to."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import beta

from foldwise_core.api import batch
from foldwise_core.errors import UserError
from foldwise_core.export.sendable import sendable_tables
from foldwise_core.questions.figure_set import make_figure

STATED = {"A": 0.01, "B": 0.05, "C": 0.1, "D": 0.3}


def loans(rows=600, **events):
    """Each grade has exactly as many defaults as it states, unless told otherwise."""
    parts = [
        pd.DataFrame({"grade": g, "pd": p, "bad": np.arange(rows) < events.get(g, round(p * rows))})
        for g, p in STATED.items()
    ]
    return pd.concat(parts).astype({"bad": int}).sample(frac=1, random_state=0, ignore_index=True)


def judged(frame, **options):
    return batch.score(frame, {"actual": "bad", "positive": 1, "score": "pd"} | options).analysis


def answer(run):
    return next(each for each in run.all_answers if "grades" in each.figures)


def test_grades_are_found_by_name_and_tested_by_jeffreys_rule():
    run = judged(loans(B=60))
    table = run.tables()["grades"]
    assert list(table.grade) == ["D", "C", "B", "A"] and list(table.events) == [180, 60, 60, 6]
    wanted = beta.cdf(table.expected, table.events + 0.5, 600 - table.events + 0.5)
    assert table.p_too_low.to_numpy() == pytest.approx(wanted)
    assert table.cumulative_events[1] == pytest.approx(240 / 306)
    assert answer(run).level == "bad" and answer(run).headline.endswith('low in grade "B"')
    assert run.found("grade_fails") and make_figure(run, "leaderboard").extras[:2] == ("Gini", "KS")


@pytest.mark.parametrize(
    ("frame", "headline"),
    [
        (loans(), "The grades hold"),
        (loans(B=40), "The grades hold"),  # p is 0.035 alone, but four were tested
        (loans(rows=40), "No grade clearly fails"),
        (loans(D=100), 'The stated risk is too high in grade "D"'),
    ],
)
def test_the_answer_claims_no_more_than_the_rows_show(frame, headline):
    run = judged(frame)
    assert answer(run).headline == headline and not run.found("grade_fails")


def test_a_subjects_copies_fail_no_grade():
    copies = pd.concat([loans(100, B=8).assign(firm=range(400))] * 8)
    assert judged(copies, independent=True).found("grade_fails")
    assert not judged(copies, group="firm").found("grade_fails")


def test_a_column_that_is_only_named_like_grades_is_left_alone():
    frame = loans().assign(grade=np.arange(2400) % 4)
    assert "grades" not in judged(frame).figures and "grades" not in judged(frame).tables()
    with pytest.raises(UserError, match="is the outcome"):
        judged(frame, grade="bad")


def test_a_score_is_cut_into_bands_and_only_their_order_is_judged():
    frame = loans(B=200).assign(pd=lambda f: 900 * f.pd + np.arange(2400) / 1000)
    run = judged(frame, grade="pd")
    table = run.tables()["grades"]
    assert 8 <= len(table) <= 10 and table.rows.sum() == 2400 and table.p_too_low.isna().all()
    assert answer(run).level == "caution" and "than in a worse grade" in answer(run).text


def test_no_report_names_a_grade_of_a_few_people():
    few = pd.DataFrame({"grade": "Smith", "pd": [0.01] * 3, "bad": 1})
    run = judged(pd.concat([loans(), few]))
    assert "1 small grade" in answer(run).headline and "Smith" not in run.verdict.text
    assert "Smith" not in set(sendable_tables(run, run.tables())["grades"].grade)


def test_the_psi_refers_to_the_period_that_is_chosen():
    month = np.arange(2400) % 4
    frame = loans().assign(when=pd.to_datetime("2024-01-15") + pd.to_timedelta(31 * month, "D"))
    frame["pd"] = frame.pd * np.where(month == 0, 2, 1)
    psi = {}
    for chosen in (None, "when=2024-03"):
        rows = judged(frame, reference=chosen).tables()["groups"].query("metric == 'score_psi'")
        psi[rows.reference.iloc[0]] = (rows.value > 0.1).tolist()
    assert psi == {"2024-01": [False, True, True, True], "2024-03": [True, False, False, False]}
