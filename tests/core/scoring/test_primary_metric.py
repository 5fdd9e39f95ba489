from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from made_predictions import classified
from sklearn.metrics import recall_score

from foldwise_core.data.load import table_from_frame
from foldwise_core.recipe import Recipe, ScoringOptions
from foldwise_core.scoring.primary_metric import higher_is_better, primary_score, resolve_scoring
from foldwise_core.study.build import make_study
from foldwise_core.study.study import Data


def scoring_of(values, task="classification", **chosen):
    table = table_from_frame(pd.DataFrame({"y": values}), "t")
    return resolve_scoring(
        make_study(Data(table), Recipe(task, ("y",), judging=ScoringOptions(**chosen)))
    )


@pytest.mark.parametrize(
    ("values", "positive"),
    [
        (["Yes", "Yes", "No"], "Yes"),
        ([1, 1, 0], "1"),
        (["ok", "ok", "bad"], "bad"),
        (["a", "b"], "b"),
    ],
)
def test_the_class_to_look_for(values, positive):
    assert scoring_of(values * 4) == ScoringOptions(
        positive=positive, metric="roc_auc", average="class"
    )


def test_each_task_has_its_headline():
    assert scoring_of(list("aabbc") * 3) == ScoringOptions(
        positive="c", metric="f1", average="macro"
    )
    assert scoring_of([1.5, 2.5], "regression") == ScoringOptions(metric="rmse")
    assert not higher_is_better(ScoringOptions(metric="rmse"))


def test_choices_that_no_longer_apply_give_way():
    stale = scoring_of(["no", "yes"] * 3, positive="gone", metric="rmse", average="samples")
    assert stale == scoring_of(["no", "yes"] * 3)


def test_the_headline_value():
    p, scoring = classified(), ScoringOptions(positive="a", metric="recall", average="class")
    assert primary_score(p, scoring) == recall_score(p.actual, p.predicted, pos_label=0)
    assert np.isnan(primary_score(replace(p, scores=None), replace(scoring, metric="roc_auc")))
