from dataclasses import replace

import numpy as np
import pytest
from checked_tables import fixed, found, judged, ordinary, study_of

from foldwise_core.api.editing import first_recipe
from foldwise_core.data.load import load_table
from foldwise_core.findings import LEVELS, Finding, Fix
from foldwise_core.jobs.catalogue import check_data
from foldwise_core.recipe import Rename
from foldwise_core.study.build import make_study
from foldwise_core.study.study import Data
from foldwise_core.tasks import Task


def test_ordinary_data_raises_nothing():
    assert check_data(study_of(ordinary())) == ()
    assert check_data(study_of(ordinary(), [], Task.CLUSTERING)) == ()
    assert check_data(study_of(ordinary(), ["b"])) == ()


def test_training_on_a_file_of_predictions_is_flagged():
    frame = ordinary().rename(columns={"y": "actual"})
    frame["predicted"] = np.where(frame.a > 0, "yes", "no")
    (finding,) = found(study := study_of(frame, ["actual"]), "predictions_as_inputs")
    assert finding.level == "warning"
    assert "predicted" not in fixed(study, finding).inputs
    (finding,) = found(study_of(frame[["actual", "predicted"]], ["actual"]), finding.code)
    assert finding.level == "serious"


@pytest.mark.parametrize(
    ("name", "code"), [("probability", "predictions_as_inputs"), ("fold", "fold_column")]
)
def test_sealed_rows_have_no_say_in_what_a_column_seems_to_be(name, code):
    frame, row = ordinary(), np.arange(400)
    early = row % 5 if name == "fold" else 1 / (1 + np.exp(-frame.a))
    frame[name] = np.where(row < 200, early, 1000.5 + row)
    study = study_of(frame)
    assert not found(study, code)
    assert found(make_study(replace(study.data, sealed=row[200:]), study.recipe), code)


@pytest.mark.parametrize(
    ("path", "target", "alarms"),
    [
        ("classification/penguins.csv", "species", set()),
        ("classification/zoo.csv", "column_18", {"few_events", "rare_class"}),
        ("classification/titanic.csv", "Survived", set()),
        ("classification/Telco-Customer-Churn.csv", "Churn", set()),
        ("classification/credit-g.arff", "class", set()),
        ("regression/abalone.csv", "column_9", set()),
        ("regression/bike-day.csv", "cnt", {"leak"}),
        ("traps/credit-leak.csv", "class", {"leak"}),
        ("traps/credit-dups.csv", "class", {"duplicates"}),
        ("traps/credit-imbal.csv", "class", {"few_events", "rare_class"}),
    ],
)
def test_public_data(public_data, path, target, alarms):
    table = load_table(public_data / path)
    findings = check_data(make_study(Data(table), first_recipe(table, [target])))
    assert {finding.code for finding in findings if finding.level != "note"} == alarms
    levels = [LEVELS.index(finding.level) for finding in findings]
    assert levels == sorted(levels)


@pytest.mark.parametrize("task", Task)
@pytest.mark.parametrize("rows", [1, 2, 25, 120])
def test_awkward_tables_are_checked_without_error(task, rows):
    frame = ordinary(rows).assign(same=1, blank=np.nan, huge=1e150, x=np.arange(rows) % 2)
    frame.loc[1:, "a"] = np.nan
    targets = {"regression": ["b"], "multilabel": ["y", "x"]}.get(task, ["y"])
    codes = {finding.code for finding in check_data(study_of(frame, targets, task))}
    assert ("few_rows" in codes) == (rows < 50)


def test_an_id_that_was_kept_as_a_number():
    frame = ordinary().sort_values("y").assign(ticket=5000 + np.arange(400))
    study = study_of(frame, kinds={"ticket": "number"})
    (finding,) = found(study, "id_column")
    assert finding.level == "serious"
    assert not found(study, "leak")
    assert "ticket" not in fixed(study, finding).inputs


def test_distinct_amounts_are_no_id():
    salaries = np.sort(np.random.default_rng(0).choice(np.arange(20_000, 90_000), 400, False))
    assert not found(
        study_of(ordinary().assign(pay=salaries), kinds={"pay": "number"}), "id_column"
    )


def test_an_input_that_only_rows_with_no_outcome_have_is_blank_and_not_constant():
    frame = ordinary()
    frame.loc[350:, "y"] = None
    study = study_of(frame.assign(late=frame["a"].where(frame["y"].isna())))
    (finding,) = found(study, "blank_column")
    assert finding.fix.ignore == ("late",) and not found(study, "constant_column")


def test_constant_columns():
    study = study_of(ordinary().assign(country="UK", once=[1] + [0] * 399))
    (finding,) = found(study, "constant_column")
    assert finding.done and '"country"' in finding.seen and "once" not in finding.seen


def test_missing_targets_and_rare_classes():
    frame = ordinary()
    frame.loc[:2, "y"], frame.loc[3:4, "y"] = None, "maybe"
    study = study_of(frame)
    assert "3 rows" in found(study, "missing_target")[0].seen
    assert not found(study, "imbalance")
    (finding,) = found(study, "rare_class")
    assert '"maybe" (2 rows)' in finding.seen
    assert fixed(study, finding).classes == ("no", "yes")


def test_rare_labels():
    frame = ordinary().assign(x=np.arange(400) % 2, z=(np.arange(400) < 3).astype(int))
    study = study_of(frame, ["y", "x", "z"])
    (finding,) = found(study, "rare_class")
    after = fixed(study, finding)
    assert after.classes == ("y", "x")
    assert "z" not in after.inputs


def test_imbalance_offers_a_threshold_at_the_share_of_the_class():
    study = study_of(ordinary().assign(y=["fraud"] * 20 + ["fine"] * 380))
    (finding,) = found(study, "imbalance")
    assert "95%" in finding.why
    recipe = fixed(study, finding).recipe
    assert (recipe.judging.rule, recipe.judging.level, recipe.class_weights) == (
        "fixed",
        0.05,
        False,
    )


@pytest.mark.parametrize(("column", "stray"), [("y", "Yes"), ("region", "NORTH")])
def test_spellings_merge_into_the_commonest(column, stray):
    frame = ordinary()
    frame.loc[:4, column] = stray
    study = study_of(frame)
    (finding,) = found(study, "similar_labels")
    assert finding.fix.steps == (Rename(column, {stray: stray.lower()}),)
    fixed(study, finding)


def test_spellings_of_tags():
    tags = ["rock; pop", "Rock; jazz", "rock", "pop; hard Rock", "rock; jazz"] * 80
    study = study_of(ordinary().assign(y=tags), task="multilabel")
    (finding,) = found(study, "similar_labels")
    assert fixed(study, finding).classes == ("hard Rock", "jazz", "pop", "rock")


def test_a_test_file_with_full_stops_and_a_new_class():
    test = ordinary(900, seed=1)
    test["y"] += "."
    test.loc[:3, "y"] = "maybe"
    study = study_of(ordinary(), test=test)
    assert '4 rows of "maybe",' in found(study, "unseen_class")[0].seen
    (finding,) = found(study, "similar_labels")
    assert finding.level == "serious"
    assert fixed(study, finding).classes == ("maybe", "no", "yes")


def test_a_fold_column_is_offered_but_not_used():
    study = study_of(ordinary().assign(cv_fold=np.arange(400) % 5))
    assert study.design.folds is None
    assert fixed(study, found(study, "fold_column")[0]).design.folds.max() == 4


def test_a_finding_of_the_reader_goes_once_it_is_fixed():
    study = study_of(ordinary())
    notice = Finding(
        "na_kept", "note", "Seen.", fix=Fix("", steps=(Rename("region", {"east": None}),))
    )
    study = make_study(Data(replace(study.data.table, findings=(notice,))), study.recipe)
    fixed(study, found(study, "na_kept")[0])


def test_existing_predictions_get_only_the_checks_that_apply():
    columns = {"actual": list("aabb"), "predicted": list("abab"), "n": [500, 40, 30, 400]}
    assert check_data(judged(columns, predicted=["predicted"], count="n").study) == ()
    study = judged(columns, predicted=["predicted"]).study
    assert fixed(study, found(study, "count_column")[0]).recipe.count == "n"


def test_stacked_models():
    columns = {"model": ["baseline"] * 4 + ["tree"] * 4, "actual": list("ab") * 4}
    study = judged(columns | {"predicted": list("aaaaabab")}, predicted=["predicted"]).study
    assert list(fixed(study, found(study, "stacked_models")[0]).rows) == [4, 5, 6, 7]
