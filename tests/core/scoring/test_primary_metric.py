from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from made_predictions import classified
from sklearn.metrics import recall_score

from foldwise_core.data.load import table_from_frame
from foldwise_core.recipe import Judging, Recipe
from foldwise_core.scoring.primary_metric import headline_value, higher_is_better, settled
from foldwise_core.study.build import make_study
from foldwise_core.study.study import Data


def judging_of(answers, task="classification", **chosen):
    table = table_from_frame(pd.DataFrame({"y": answers}), "t")
    return settled(make_study(Data(table), Recipe(task, ("y",), judging=Judging(**chosen))))


@pytest.mark.parametrize(
    ("answers", "positive"),
    [
        (["Yes", "Yes", "No"], "Yes"),
        ([1, 1, 0], "1"),
        (["ok", "ok", "bad"], "bad"),
        (["a", "b"], "b"),
    ],
)
def test_the_class_to_look_for(answers, positive):
    assert judging_of(answers * 4) == Judging(positive=positive, metric="roc_auc", average="class")


def test_each_task_has_its_headline():
    assert judging_of(list("aabbc") * 3) == Judging(positive="c", metric="f1", average="macro")
    assert judging_of([1.5, 2.5], "regression") == Judging(metric="rmse")
    assert not higher_is_better(Judging(metric="rmse"))


def test_choices_that_no_longer_apply_give_way():
    stale = judging_of(["no", "yes"] * 3, positive="gone", metric="rmse", average="samples")
    assert stale == judging_of(["no", "yes"] * 3)


def test_the_headline_value():
    p, judging = classified(), Judging(positive="a", metric="recall", average="class")
    assert headline_value(p, judging) == recall_score(p.actual, p.predicted, pos_label=0)
    assert np.isnan(headline_value(replace(p, scores=None), replace(judging, metric="roc_auc")))
