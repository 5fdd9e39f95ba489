import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import foldwise
from foldwise_core.data.table import Column
from foldwise_core.study.guess import infer_task
from foldwise_core.tasks import Task


@pytest.mark.parametrize(
    ("counts", "task"),
    [
        ({0: 900, 0.5: 7, 1: 982}, Task.CLASSIFICATION),
        ({1: 90, 1.5: 3, 1.25: 1, 2: 98}, Task.CLASSIFICATION),
        ({0: 900, 0.5: 7, 1: 2}, Task.REGRESSION),
        ({0: 900, 1: 900, 2.5: 7}, Task.REGRESSION),
        ({0: 50, 0.25: 50, 0.5: 50, 1: 50}, Task.REGRESSION),
        ({0: 900, 1: 900} | {n / 20: 1 for n in range(1, 20)}, Task.REGRESSION),
    ],
)
def test_a_few_draws_do_not_make_an_amount(counts, task):
    values = pd.Series(np.repeat(list(counts), list(counts.values())), dtype=float)
    assert infer_task([Column("won", "number", values)]) == task


@pytest.mark.parametrize("draws", [7, 200])
def test_a_lone_score_is_for_winning(draws):
    random = np.random.default_rng(0)
    chance = random.random(600)
    won = np.where(np.arange(600) < draws, 0.5, random.random(600) < chance)
    scores = foldwise.score(pd.DataFrame({"won": won, "p": chance}), actual="won", score="p").scores
    auc = scores.query("model == 'p' and metric == 'roc_auc' and `class` == '1'")["value"]
    assert auc.tolist() == pytest.approx([roc_auc_score(won == 1, chance)])
