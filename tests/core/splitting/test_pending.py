"""Rows whose outcome is not in yet are predicted by the folds' models, and never scored."""

from contextlib import closing

import pytest
from engine_studies import assert_same_results, study_of
from made_groups import monthly
from scipy.special import logit

from foldwise_core.answer import Heading
from foldwise_core.execution.engine import Engine
from foldwise_core.execution.plan import plan_run
from foldwise_core.figure import View
from foldwise_core.jobs.catalogue import analyse
from foldwise_core.project.archive import open_project, save_project
from foldwise_core.project.evaluation import load_evaluation
from foldwise_core.project.history import record_run
from foldwise_core.project.project import Project, Setup
from foldwise_core.project.store import ProjectStore
from foldwise_core.questions.failure.tables import groups_table
from foldwise_core.questions.figure_set import make_figure

SHIFTED = "Its scores have shifted"
BY_TIME = {"split": "time", "time": "scored_on"}


def waiting(rows=2400, shift=0.0, since=12):
    """Outcomes are blank from a month on, and "risk" may be higher there."""
    frame = monthly(rows)
    late = frame["scored_on"].dt.month >= since
    risk = logit(frame.pop("score")) + shift * late
    return frame.assign(risk=risk, actual=frame["actual"].mask(late))


def study(frame, **settings):
    return study_of(frame, targets=("actual",), **settings)


def run(made):
    with closing(Engine(1)) as engine:
        return engine.run(made)


def december(analysis):
    return groups_table(analysis).query("group == '2024-12'").set_index("metric")


def headlines(analysis):
    return [answer.headline for answer in analysis.answers_to(Heading.FAILURE)]


def caption(analysis, show):
    return make_figure(analysis, "periods", View(options={"period_show": show})).caption


def pending(made):
    return sorted(row for split in plan_run(made).splits for row in split.pending)


@pytest.mark.parametrize(
    ("model", "settings"), [("logistic", {}), ("tree", BY_TIME), ("ensemble", {})]
)
def test_a_month_without_outcomes_shows_its_flag_rate_and_its_shift(model, settings):
    analysis = analyse(run(study(waiting(1200, shift=2), models=[model], **settings)))
    last, earlier = december(analysis), groups_table(analysis).query("group < '2024-12'")
    assert (last.rows["flag_rate"], last.rows["roc_auc"]) == (100, 0)
    assert last.value["flag_rate"] > earlier.query("metric == 'flag_rate'")["value"].max()
    assert last.note["roc_auc"] == "No outcomes yet." and SHIFTED in headlines(analysis)
    assert "by itself" not in caption(analysis, "drift")


def test_a_number_shows_its_predicted_mean():
    frame = waiting(shift=2)
    frame["actual"] = (10 * frame["risk"]).where(frame["actual"].notna())
    last = december(analyse(run(study(frame, task="regression", models=["ridge"]))))
    assert last.value["predicted_mean"] == pytest.approx(10 * frame["risk"][-200:].mean(), abs=0.5)


@pytest.mark.parametrize(
    ("model", "settings", "cause"),
    [("forest", {}, "A date is an input"), ("tree", BY_TIME, "fitted anew")],
)
def test_scores_that_move_by_the_models_own_doing_are_not_called_a_shift(model, settings, cause):
    analysis = analyse(run(study(waiting(3000, since=11), models=[model], **settings)))
    notes = groups_table(analysis).query("metric == 'score_psi'")["note"]
    assert notes.str.contains(cause).any() and SHIFTED not in headlines(analysis)
    assert cause in caption(analysis, "drift")
    assert "No outcomes yet for 2024-11 and 2024-12" in caption(analysis, "score")


def test_the_tested_rows_score_as_they_do_without_the_others():
    frame = waiting(600, shift=50)
    frame.loc[599, ["region", "income"]] = "unheard of", 1e300
    both = (study(rows, models=["logistic", "tree"]) for rows in (frame, frame.dropna()))
    assert_same_results(*map(run, both))


def test_each_row_is_predicted_once_and_by_a_model_that_never_saw_its_subject():
    frame = waiting(600).assign(person=[f"p{row % 60}" for row in range(600)])
    made = study(frame, group="person", repeats=2)
    assert pending(made) == list(range(550, 600))
    for split in plan_run(made).splits:
        assert set(frame["person"][split.pending]).isdisjoint(frame["person"][split.train])


def test_a_holdout_takes_its_share_and_a_test_file_its_own_rows():
    assert 30 < len(pending(study(waiting(), split="holdout", test_share=0.25))) < 70
    assert pending(study(waiting(600), test=waiting(120))) == list(range(710, 720))


def test_sealed_rows_an_undated_file_and_a_long_list_are_left_alone():
    assert not {598, 599} & set(pending(study(waiting(600), sealed=[0, 1, 598, 599])))
    assert not pending(study(waiting(600).drop(columns="scored_on")))
    assert pending(study(waiting(600, since=4))) and not pending(study(waiting(600, since=3)))


def test_a_reopened_project_still_has_them(tmp_path):
    made = study(waiting(600))
    store = ProjectStore(tmp_path / "first")
    project = Project(Setup.of(made.table, made.recipe))
    before = load_evaluation(run(made), (), project.setup.origin, store).analysis(made.recipe)
    save_project(project.with_run(record_run(project, store, before)), store, tmp_path / "p")
    other = ProjectStore(tmp_path / "second")
    after = analyse(other.results(open_project(tmp_path / "p", other).shown_run))
    assert december(after).rows["flag_rate"] == 50 and december(after).equals(december(before))
