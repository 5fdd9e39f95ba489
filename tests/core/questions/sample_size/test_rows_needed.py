import numpy as np
import pandas as pd
import pytest

import foldwise


def scored(rows, **options):
    random = np.random.default_rng(0)
    sick = np.arange(rows) % 5 == 0
    frame = pd.DataFrame(
        {"actual": np.where(sick, "yes", "no"), "score": random.normal(sick * 1.0)}
    )
    run = foldwise.score(frame, actual="actual", score="score", **options)
    answers = [each for each in run._analysis.all_answers if "rows_needed" in each.figures]
    return run, next(iter(answers), None)


def test_the_rows_advised_give_the_margin_that_was_picked():
    _, answer = scored(1000, margin=0.02)
    rows = answer.numbers["rows"]
    assert answer.numbers["rarer"] == pytest.approx(rows / 5, rel=0.05) and '"yes"' in answer.text
    run, enough = scored(rows, margin=0.03)
    auc = run.scores.query("metric == 'roc_auc' and `class` == 'yes' and model == 'score'").iloc[0]
    assert (auc["high"] - auc["low"]) / 2 == pytest.approx(0.02, rel=0.15)
    assert enough.headline == "There are enough rows for ±0.03"


def test_it_is_said_unasked_only_of_a_wide_range():
    assert scored(100)[1].numbers["rows"] > 200
    assert scored(2000)[1] is None
