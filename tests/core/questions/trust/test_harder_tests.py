import re
import threading

import numpy as np
import pandas as pd
import pytest
from checked_tables import ordinary, study_of
from trapped_tables import (
    after_fix,
    analysed,
    drifting,
    exported_twice,
    noise,
    oversampled,
    raised,
    rerun,
    visits,
)

import foldwise
from foldwise_core.api.editing import first_recipe
from foldwise_core.data.examples.catalogue import EXAMPLES
from foldwise_core.design.signs import find_signs
from foldwise_core.jobs.catalogue import analyse, check_data
from foldwise_core.questions.figure_set import make_figure
from foldwise_core.questions.trust.harder_tests import harder_tests

HARDER = {"near_copies", "row_order", "possible_leak"}


def signs_of(frame, *targets, **changes):
    study = study_of(frame, *targets, **changes)
    return [sign.code for sign in find_signs(study, check_data(study))]


def alarms(analysis):
    return [finding for finding in analysis.findings if finding.code in HARDER]


def mostly(frame, share=0.05):
    return (frame.y == "yes").to_numpy() ^ (np.random.default_rng(3).random(len(frame)) < share)


@pytest.mark.parametrize(
    ("make", "code"),
    [
        (exported_twice, "near_copies"),
        (oversampled, "near_copies"),
        (lambda: visits(0.1).sample(frac=1, random_state=0), "near_copies"),
        (visits, "row_order"),
        (lambda: visits().sort_values("y", kind="stable"), "row_order"),
        (lambda: drifting().drop(columns=["b", "c", "d", "region"]), "row_order"),
    ],
)
def test_a_trap_is_named_with_the_lower_score_first_and_its_fix_cures_it(make, code):
    analysis = analysed(make(), models=("tree" if "meter" in make() else "knn",))
    (finding,) = alarms(analysis)
    assert (finding.code, finding.level) == (code, "serious")
    harder, usual = map(int, re.findall(r"(\d+)%", finding.seen)[:2])
    assert usual == round(100 * analysis.value(analysis.chosen))
    assert harder < min(usual - 5, 62)
    first = analysis.main_answers[0]
    assert (first.level, first.text) == ("bad", finding.seen)
    assert first.headline == f"Falls to {harder}% in a harder test"
    assert len(first.full_text.split()) <= 45
    assert finding.seen in analysis.verdict.text
    cured = after_fix(analysis, finding)
    assert not alarms(cured)
    assert round(100 * cured.value(cured.chosen)) == harder


@pytest.mark.parametrize("task", ["regression", "multilabel", "three classes"])
def test_near_copies_in_the_other_tasks(task):
    frame, other = noise(200), ordinary(200, seed=7)
    frame["y"] = {"regression": other.a, "three classes": other.region}.get(task, frame.y)
    targets = ["y", "z"] if task == "multilabel" else ["y"]
    frame = frame.assign(z=other.y) if task == "multilabel" else frame
    (finding,) = alarms(analysed(exported_twice(frame), models=("forest",), targets=targets))
    assert finding.code == "near_copies"
    assert ("is off by" in finding.seen) == (task == "regression")


@pytest.mark.parametrize("split", ["holdout", "test_file"])
def test_near_copies_across_a_single_split(split):
    frame = exported_twice(noise(400))
    changes = {"split": split, "test_share": 0.3} if split == "holdout" else {"test": frame[500:]}
    analysis = analysed(frame if split == "holdout" else frame[:500], ("tree",), **changes)
    assert raised(analysis, "near_copies")


def test_dated_rows_are_retested_on_later_rows():
    frame = drifting().assign(day=pd.date_range("2020-01-01", periods=600))
    analysis = analysed(frame, models=("forest",))
    (finding,) = alarms(analysis)
    assert analysis.main_answers[0].text.startswith("On later rows")
    assert finding.fix.settings == {"split": "time", "time": "day"}


def test_oversampling_only_the_training_file_is_no_trap():
    analysis = analysed(oversampled(), test=noise(300, seed=5).drop(columns="region"))
    assert [test.failed for test in harder_tests(analysis, "knn")] == [False]
    assert not alarms(analysis)


LEAKS = {
    "agrees": lambda f: {"later": np.where(mostly(f), "sent", "none")},
    "blank": lambda f: {"later": f.b.where(mostly(f))},
    "zero": lambda f: {"later": np.where(mostly(f), np.exp(f.b), 0)},
    "comparing": lambda f: {"due": np.exp(f.b), "paid": np.exp(f.b - mostly(f))},
    "leaves out": lambda f: {"later": mostly(f) * 1, "again": 5 * mostly(f) + f.b},
}


@pytest.mark.parametrize("kind", LEAKS)
def test_a_soft_leak_is_measured_without_its_columns(kind):
    frame = noise(400)
    columns = LEAKS[kind](frame)
    analysis = analysed(frame.assign(**columns), models=("tree",))
    (finding,) = alarms(analysis)
    assert (finding.code, finding.level) == ("possible_leak", "warning")
    assert set(finding.fix.ignore) == set(columns)
    assert (analysis.main_answers[0].level, analysis.main_answers[0].text) == (
        "caution",
        finding.seen,
    )
    assert kind in finding.why or kind == "agrees"
    assert not alarms(after_fix(analysis, finding))


def test_a_strong_input_that_others_can_replace_is_no_leak():
    frame = noise(400)
    frame[list("abcd")] += np.outer(frame.y == "yes", [3.2, 1.7, 1.7, 1.7])
    analysis = analysed(frame, models=("logistic",))
    assert [test.failed for test in harder_tests(analysis, "logistic")] == [False]
    assert not alarms(analysis)
    assert make_figure(analysis, "harder_tests").table["Result"].iloc[1] == "No large, clear fall"


def test_sound_files_show_no_sign():
    frame = ordinary(600)
    by_region = frame.assign(y=np.where(frame.region == "east", "no", frame.y)).sort_values(
        "region"
    )
    many_classes = ordinary(300).assign(y=[f"kind {n % 20}" for n in range(300)])
    many_classes[list("abcd")] += np.random.default_rng(0).normal(0, 30, (20, 4))[
        np.arange(300) % 20
    ]
    for table in (frame, frame.sort_values("y"), by_region):
        assert signs_of(table) == []
    assert "near_copies" not in signs_of(many_classes.drop(columns="region"))
    assert not raised(analysed(many_classes), "near_copies")
    assert signs_of(frame.assign(y=frame.a + frame.b).sort_values("y")) == []
    assert signs_of(frame[["y"]].assign(only=mostly(frame) * 1)) == []
    assert signs_of(drifting(), split="time") == []


def test_a_file_sorted_by_an_honest_input_raises_no_alarm():
    frame = ordinary(500)
    assert not alarms(analysed(frame.assign(y=frame.a + frame.b / 2).sort_values("a"), ("tree",)))


def test_every_model_is_retested_once_the_best_has_failed():
    analysis = analysed(exported_twice(), models=("logistic", "tree"))
    assert raised(analysis, "near_copies")[0].level == "serious"
    scoring = analysis.study.recipe.with_scoring(model="logistic").judging
    (finding,) = alarms(analyse(analysis.results.with_scoring(scoring)))
    assert finding.level == "warning"
    assert "Logistic regression does not clearly fall" in finding.why


def test_copies_are_serious_only_where_they_inflate_the_score():
    frame = pd.concat([ordinary(300), ordinary(300)])
    (harmless,) = raised(analysed(frame, models=("logistic",)), "duplicates")
    (harmful,) = raised(analysed(frame, models=("forest",)), "duplicates")
    assert (harmless.level, harmful.level) == ("warning", "serious")
    assert harmful.seen.startswith("With one copy of each row")
    assert "row 301 repeats row 1" in harmful.why


def test_a_harder_test_that_was_stopped_is_not_passed_over_in_silence():
    study, stop = analysed(exported_twice()).study, threading.Event()

    def stop_at_the_harder_test(progress):
        if "harder" in progress.text:
            stop.set()

    (finding,) = alarms(rerun(study.data, study.recipe, stop, report=stop_at_the_harder_test))
    assert "has no result" in finding.seen


def test_harder_tests_are_saved_and_exported_and_their_fix_can_be_asked_for(tmp_path):
    options = {"target": "y", "models": ["tree"], "folds": 5, "no_learning_curve": True}
    run = foldwise.evaluate(exported_twice(), **options)
    run.save(tmp_path / "run.foldwise")
    again = foldwise.load(tmp_path / "run.foldwise")
    assert "near_copies" in set(again.findings["code"])
    assert again.verdict == run.verdict
    fixed = foldwise.evaluate(exported_twice(), fix="near_copies", **options)
    asked = foldwise.evaluate(exported_twice(), keep_near_copies_together=True, **options)
    assert "near_copies" not in set(fixed.findings["code"])
    pd.testing.assert_frame_equal(fixed.scores, asked.scores)


def test_the_example_of_a_trap_is_caught():
    table = next(example for example in EXAMPLES if example.key == "tremors").load()
    recipe = first_recipe(table)
    analysis = analysed(
        pd.DataFrame({c.name: c.values for c in table.columns}), targets=recipe.targets
    )
    assert [finding.level for finding in alarms(analysis)] == ["serious"]
