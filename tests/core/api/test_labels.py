import numpy as np
import pandas as pd
import pytest
from made_up_files import exported

import foldwise
from foldwise_core.api import batch
from foldwise_core.api.labels import suggestions
from foldwise_core.splitting.new_rows import with_new_rows
from foldwise_core.study.build import make_study
from foldwise_core.study.corrections import corrected_labels
from foldwise_core.study.study import Data

QUICK = {"models": "logistic", "folds": 3, "no_learning_curve": True, "workers": 1}
QUICK["known"] = "a"
TRUTH = np.resize(["fault", "praise"], 600)
FRAME = pd.DataFrame(np.random.default_rng(0).normal(size=(600, 2)).round(3), columns=["a", "b"])
FRAME["a"] += 5 * (TRUTH == "fault")
FRAME["kind"] = np.where(FRAME.index % 21 == 0, TRUTH[::-1], TRUTH)


@pytest.fixture(scope="module")
def accepted():
    return foldwise.evaluate(FRAME, target="kind", accept_labels="all", **QUICK)


def test_accepting_changes_no_score_and_says_what_it_would(accepted, tmp_path):
    assert accepted.scores.equals(foldwise.evaluate(FRAME, target="kind", **QUICK).scores)
    accepted.save(tmp_path / "p.foldwise")
    foldwise.load(tmp_path / "p.foldwise").export(tmp_path / "out", no_charts=True)
    table = exported(tmp_path / "out", "corrected.csv")
    changed = table["kind"] != FRAME["kind"]
    assert (table["kind"] != TRUTH).sum() < 8 and changed.sum() > 20
    assert table["kind before correction"].dropna().equals(FRAME["kind"][changed])
    assert f"{changed.sum()} labels are corrected" in (tmp_path / "out/summary.json").read_text()


def test_the_corrected_table_warns_of_its_score_and_hides_the_old_labels(accepted, tmp_path):
    accepted.export(tmp_path, no_charts=True)
    again = batch.evaluate(tmp_path / "corrected.csv", QUICK | {"target": "kind"}).analysis
    assert again.study.inputs == ("a", "b")
    fair = float(again.found("corrected_labels").seen.rstrip(".").split()[-1])
    assert fair == pytest.approx(accepted._analysis.value("logistic"), abs=0.02)
    assert again.value("logistic") > fair + 0.02


def test_new_rows_learn_from_corrections_and_other_data_gets_none(accepted):
    study = accepted._analysis.study
    longer, _ = with_new_rows(study, study.data.table)
    labels = corrected_labels(study)
    assert np.flatnonzero(longer.actual[:600] != study.actual).tolist() == sorted(labels) != []
    other = batch.evaluate(FRAME[::-1], QUICK | {"target": "kind"}).analysis.study.data.table
    assert not corrected_labels(make_study(Data(other), study.recipe))


def test_only_a_doubtful_label_can_be_accepted(accepted):
    assert 2 not in suggestions(accepted._analysis)
    with pytest.raises(foldwise.UserError, match="row 2 does not look wrong"):
        foldwise.evaluate(FRAME, target="kind", accept_labels=[2], **QUICK)
