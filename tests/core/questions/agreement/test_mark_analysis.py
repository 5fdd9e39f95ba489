import numpy as np
import pandas as pd
import pytest

from foldwise_core.api import batch
from foldwise_core.api.viewing import make_figure
from foldwise_core.export.tables import public_tables
from foldwise_core.study.guess_raters import guess_raters

RATERS = ["first", "second", "machine"]


def marked(errors=(2, 2, 2), items=400, lean=0):
    random = np.random.default_rng(0)
    table = random.normal(60, 15, (items, 1)) + random.normal((0, 0, lean), errors, (items, 3))
    return pd.DataFrame(table, columns=RATERS)


def agree(frame, rater=RATERS, **options):
    return batch.agree(frame, {"rater": rater, **options}).analysis


@pytest.mark.parametrize(
    ("frame", "trial", "level", "words"),
    [
        (marked().round(), None, "good", "agree very well"),
        (marked(), None, "good", "agree very well"),
        ((marked() / 5).round() * 5, None, "good", "agree very well"),
        (marked((12, 12, 12)).round(), None, "caution", "only moderately"),
        (marked((30, 30, 30)).round(), None, "bad", "often disagree"),
        (marked(items=4).round(), None, "caution", "Too few items"),
        (marked(), "machine", "good", "as well as the others"),
        (marked((2, 2, 5)), "machine", "bad", "agrees less"),
        (marked(lean=6), "machine", "bad", "agrees less"),
        (marked((30, 30, 10)), "machine", "caution", "the others agree too little"),
    ],
)
def test_marks_agree_by_being_close(frame, trial, level, words):
    run = agree(frame, trial=trial)
    answer = run.main_answers[0]
    assert answer.level == level and words in answer.full_text
    assert set(run.agreement["metric"]) == {"icc"}
    empty = {key for key in tuple(run.figures) if make_figure(run, key).empty}
    assert empty <= {"disputed_items"}


def test_a_lean_and_a_slip_are_named_only_where_they_are():
    assert agree(marked()).main_answers[2].headline == "No item stands out"
    frame = marked(lean=-6).round()
    frame.loc[9, "second"] += 50
    run = agree(frame)
    assert make_figure(run, "disputed_items").table["Row"].tolist() == [10]
    assert '"machine" marks 6' in run.main_answers[2].text and "lower" in run.main_answers[2].text
    consensus = public_tables(agree(frame, trial="machine"))["consensus"]["consensus"]
    assert consensus.tolist() == frame[RATERS[:2]].median(axis=1).tolist()


def test_codes_and_ordered_grades_stay_labels():
    random = np.random.default_rng(0)
    truth, other = random.integers(1, 31, (400, 1)), random.integers(1, 31, (400, 3))
    codes = pd.DataFrame(np.where(random.random((400, 3)) < 0.8, truth, other), columns=RATERS)
    assert "fleiss_kappa" in agree(codes).overall
    grades = (marked() / 8).round().clip(0, 12)
    assert "icc" in agree(grades).overall
    order = [f"{grade:g}" for grade in np.unique(grades)]
    assert "quadratic_kappa" in set(agree(grades, order=order).agreement["metric"])


def test_a_word_is_a_gap_and_a_long_table_gives_the_same():
    wide = marked().round(1)
    wide.loc[::50, "second"] = np.nan
    expected = agree(wide.assign(pages=np.arange(400) % 37))
    assert guess_raters(expected.study.table).raters == tuple(RATERS)
    wordy = agree(wide.astype(object).fillna("absent"))
    assert wordy.overall == expected.overall and "absent" in wordy.findings[0].message
    long = wide.reset_index().melt("index", var_name="who", value_name="mark")
    assert agree(long, "who", item="index", label="mark").overall == expected.overall
