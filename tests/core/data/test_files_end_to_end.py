"""Awkward files and options, from the Python interface to the scores."""

import numpy as np
import pandas as pd
import pytest

import foldwise
from foldwise_core.api import batch
from foldwise_core.api.editing import first_recipe
from foldwise_core.data.load import table_from_frame
from foldwise_core.scoring.primary_metric import resolve_scoring
from foldwise_core.study.build import make_study
from foldwise_core.study.guess import infer_task
from foldwise_core.study.study import Data
from foldwise_core.tasks import Task

QUICK = {"models": ["logistic"], "folds": 3, "no_learning_curve": True, "workers": 1}


def make_frame(no, yes):
    random = np.random.default_rng(0)
    size = random.normal(size=90).round(2)
    return pd.DataFrame(
        {"Size": size, "SPECIES": np.where(size + random.normal(size=90) > 0.6, yes, no)}
    )


def value_of(run, metric):
    scores = run.scores.query("metric == @metric and model != 'baseline'")
    return scores["value"].iloc[0]


@pytest.mark.parametrize(("no", "yes"), [("-", "+"), ("+ve", "-ve"), ("-", "--"), ("A", "A-")])
def test_our_own_predictions_score_the_same_whatever_the_classes(tmp_path, no, yes):
    run = foldwise.evaluate(make_frame(no, yes), target=" species", **QUICK)
    run.export(tmp_path, no_charts=True)
    path = tmp_path / "predictions.csv"
    lines = path.read_bytes().splitlines(keepends=True)
    path.write_bytes(b"".join(line for line in lines if b"baseline" not in line))
    again = foldwise.score(path, actual="ACTUAL", fold_column="Fold")
    assert value_of(again, "roc_auc") == pytest.approx(value_of(run, "roc_auc"), abs=1e-4)


def test_the_header_rows_and_totals_options(tmp_path):
    body = make_frame("yes", "no").iloc[:, ::-1].to_csv(index=False, header=False)
    (path := tmp_path / "a.csv").write_text(f"Will,Leaf\ngrow,size\n{body}Total,7\n")
    run = foldwise.evaluate(path, target="will - grow", header_rows=2, keep_totals=True, **QUICK)
    assert set(run.predictions["actual"]) == {"yes", "no", "Total"}


@pytest.mark.parametrize(("classes", "positive"), [(("yes", "no"), "yes"), (("a", "b"), "b")])
def test_na_is_not_the_class_looked_for(classes, positive):
    frame = make_frame(*classes)
    frame.loc[:5, "SPECIES"] = "NA"
    table = table_from_frame(frame, "t")
    study = make_study(Data(table), first_recipe(table, ("SPECIES",)))
    assert resolve_scoring(study).positive == positive


def test_only_an_unambiguous_name_is_matched():
    table = table_from_frame(pd.DataFrame({"age": [1], "AGE": [2], "Town name": ["a"]}), "t")
    assert [table.match_name(n) for n in ("AGE", "Age", "town  NAME")] == [
        "AGE",
        "Age",
        "Town name",
    ]


@pytest.mark.parametrize(
    ("cells", "task"),
    [
        ([f"{50 + n % 15}%" for n in range(40)], Task.REGRESSION),
        ([f"{n % 10 * 10}%" for n in range(400)], Task.REGRESSION),
        ([n % 15 for n in range(40)], Task.REGRESSION),
        ([n % 15 for n in range(400)], Task.CLASSIFICATION),
        ([n % 10 for n in range(40)], Task.CLASSIFICATION),
        (["0%", "100%"] * 20, Task.CLASSIFICATION),
    ],
)
def test_a_small_file_of_amounts_is_not_that_many_classes(cells, task):
    assert infer_task(table_from_frame(pd.DataFrame({"y": cells}), "t").columns) == task


def test_a_date_in_the_year_9999_can_be_an_input():
    frame = make_frame("no", "yes").assign(until=["2024-03-31", "9999-12-31", "1500-01-01"] * 30)
    assert value_of(foldwise.evaluate(frame, target="SPECIES", **QUICK), "roc_auc") > 0.7


def test_a_fixed_code_is_missing_in_new_rows_too_and_is_not_reported_again():
    frame = make_frame("no", "yes")
    frame.loc[:5, "Size"] = 999
    opened = batch.evaluate(frame, {"target": "SPECIES", "fix": "missing_code", **QUICK})
    coded, findings = batch.predict(opened, frame, {})
    blank, _ = batch.predict(opened, frame.replace(999, np.nan), {})
    scores = [rows.filter(regex="yes$") for rows in (coded, blank)]
    assert scores[0].size and scores[0].equals(scores[1])
    assert "missing_code" not in {finding.code for finding in findings}
