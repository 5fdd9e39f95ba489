from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from made_up_files import customers

from foldwise_core.api.editing import first_recipe, with_role, with_step, without_step
from foldwise_core.data.load import table_from_frame
from foldwise_core.errors import UserError
from foldwise_core.recipe import Keep, Recipe, YesNo
from foldwise_core.study import build
from foldwise_core.study.build import make_study
from foldwise_core.study.rows import encode_subjects
from foldwise_core.study.study import Data
from foldwise_core.study.targets import split_tags


def table_of(**columns):
    return table_from_frame(pd.DataFrame(columns), "t")


@pytest.fixture
def table():
    return table_from_frame(customers(60), "customers")


@pytest.mark.parametrize(
    ("values", "task"),
    [
        (["a", "b"] * 30, "classification"),
        ([1, 2, 3] * 20, "classification"),
        ([1.5, 2.5] * 30, "regression"),
        (list(range(21)) * 3, "regression"),
        ([3, 9, 4, 7, 3, 8], "regression"),
        (["red; round", "red", "round; big", "big", "big; red"] * 5, "multilabel"),
        (["Leeds, UK", "Lyon, France", "York, UK"] * 9, "classification"),
    ],
)
def test_the_task_follows_from_the_target(values, task):
    assert first_recipe(table_of(answer=values), ["answer"]).task == task


@pytest.mark.parametrize(
    "cells", [["a; b c", "d"], ["a|b c", "d"], ["['a', 'b c']", "['d']"], ["<a><b c>", "<d>"]]
)
def test_tags_are_read_in_each_spelling(cells):
    assert split_tags(cells) == [["a", "b c"], ["d"]]


def test_rows_left_out_are_counted_once_each():
    table = table_of(x=[1, 1, 2, 3, 4, 9], y=["a", "a", "b", None, "b", None])
    recipe = Recipe(targets=("y",), steps=(Keep("x", "<", "5"),), drop_duplicates=True)
    study = make_study(Data(table), recipe)
    assert study.rows.tolist() == [0, 2, 4]
    assert study.left_out == {build.FILTERED: 1, build.NO_TARGET: 1, build.COPIES: 1}


def test_a_sealed_copy_never_displaces_a_development_row():
    table = table_of(x=[1, 1, 2, 2], y=["a", "a", "b", "b"])
    study = make_study(
        Data(table, sealed=np.array([0])), Recipe(targets=("y",), drop_duplicates=True)
    )
    assert (study.rows.tolist(), study.sealed_rows.tolist()) == ([1, 2], [])


def test_a_yes_no_target_hides_its_source_and_can_be_removed(table):
    recipe = with_step(first_recipe(table), *_stepped(table))
    study = make_study(Data(table), recipe)
    assert (study.classes, "months" in study.inputs) == (("no", "yes"), False)
    assert without_step(recipe, study.table, 0).targets == ("months",)


def _stepped(table):
    step = YesNo("months", ">", "30", "long")
    return build.reshape_table(Data(table), Recipe(steps=(step,)))[0], step


def test_a_column_has_one_role_at_a_time(table):
    recipe = first_recipe(table)
    for role in ("group", "time", "fold", "ignored", "input", "target"):
        recipe = with_role(recipe, table, "months", role)
        assert make_study(Data(table), recipe).role("months") == role
    assert (recipe.split, recipe.task) == ("kfold", "regression")


def test_subjects_share_a_stem_and_blanks_stand_alone():
    column = table_of(code=["S1_1", "S1_2", None, "S2_1", None])["code"]
    assert encode_subjects(column, stem=True).tolist() == [0, 0, 1, 2, 3]


def test_refusals_name_the_cause(table):
    with pytest.raises(UserError, match='Did you mean "plan"'):
        make_study(Data(table), replace(first_recipe(table), ignored=("Plans",)))
    with pytest.raises(UserError, match="not numbers"):
        make_study(Data(table), Recipe("regression", ("plan",)))
    many = table_of(y=[f"class {n}" for n in range(1001)] * 2)
    with pytest.raises(UserError, match="1,000 classes"):
        make_study(Data(many), Recipe(targets=("y",)))


@pytest.mark.parametrize(
    ("file", "target"),
    [
        ("classification/Telco-Customer-Churn.csv", "Churn"),
        ("classification/titanic.csv", "Survived"),
        ("classification/penguins.csv", "species"),
        ("classification/letter-recognition.data", "column_1"),
        ("classification/SMSSpamCollection", "column_1"),
        ("classification/zoo.csv", "column_18"),
        ("classification/bank.csv", "y"),
        ("regression/abalone.csv", "column_9"),
        ("regression/bike-day.csv", "cnt"),
    ],
)
def test_the_target_of_real_files_is_guessed(public_data, file, target):
    from foldwise_core.data.load import load_table

    assert first_recipe(load_table(public_data / file)).targets == (target,)
