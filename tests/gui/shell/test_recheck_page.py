import numpy as np
from made_up_files import customers, exported, written
from pypdf import PdfReader

import foldwise


def test_a_later_file_dropped_on_a_project_is_rechecked_sent_and_learnt(user, tmp_path, reports):
    project, options = tmp_path / "churn.foldwise", {"no_learning_curve": True, "workers": 1}
    foldwise.evaluate(customers(600), target="left", models="logistic", folds=3, **options).save(
        project
    )
    later = customers(500, seed=1)
    later["calls"] = np.random.default_rng(0).permutation(later["calls"])

    user.drop(project)
    assert not user.stack.has_page("promise")
    user.drop(written(later, tmp_path / "june.csv"))
    user.click("Recheck")
    user.wait()
    assert user.stack.current.spec.key == "promise"
    first, cause, *_ = user.stack.current.strip.answers
    assert first.headline == "On june.csv: the model no longer holds"
    assert cause.headline == 'The link to left has changed in "calls"'
    assert user.views["rechecks"].figure.table["kind"].tolist() == ["promise", "broken"]

    user.click("Export this recheck")
    (folder,) = reports.iterdir()
    (page,) = PdfReader(folder / "brief.pdf").pages
    assert "did the promise come true" in " ".join(page.extract_text().split())
    assert exported(folder, "promise.csv")["kept"][0] == "no"

    user.click("Train again on all rows")
    user.wait()
    assert len(user.session.setup.data.table) == 1100 and len(user.session.project.runs) == 2
