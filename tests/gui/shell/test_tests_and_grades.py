"""A marker, rating grades and an added column, each from the file to the brief."""

import numpy as np
import pandas as pd
from docx import Document
from made_up_files import customers, written


def brief(user, reports):
    user.click("Export")
    (path,) = reports.rglob("brief.docx")
    return "".join(Document(path).element.xpath("//w:t/text()"))


def test_a_marker_is_cut_unasked_and_its_grades_are_tested(user, tmp_path, reports):
    random = np.random.default_rng(0)
    ill = random.random(200) < 0.3
    marker = (20 + 4 * (1.6 * ill + random.normal(size=200))).round(1)
    frame = pd.DataFrame({"actual": np.where(ill, "yes", "no"), "score": marker})
    user.drop(written(frame, tmp_path / "marker.csv"))
    user.click("Run")
    assert not user.stack.has_page("grades")
    assert user.turn_to("action")[0].headline.startswith("Flag rows with score of")
    user.choose("How to set the threshold", "Specificity")
    user.type_into(user.field("Real share (prevalence)"), "5")
    shown = user.views["cut_off"].figure.table.set_index("Measure")["These rows"]
    assert float(shown["Specificity (others cleared)"][:-1]) >= 90
    assert "PPV at a real share of 5%" in shown
    assert f"score of {shown['Cut-off']}" in brief(user, reports)
    user.choose("Grades", "score")
    assert "no risk to test" in user.turn_to("grades")[0].headline
    assert user.views["grade_table"].figure.table["Rows"].sum() == 200


def test_one_choice_says_whether_a_column_adds_anything(user, tmp_path):
    user.drop(written(customers(), tmp_path / "customers.csv"))
    user.session.edit(folds=2, models=user.session.recipe.models[:1], learning_curve=False)
    user.click("Run")
    user.turn_to("why")
    user.choose("Does a column add anything?", "months")
    assert user.turn_to("why")[0].headline.startswith('"months" adds to the other columns')
    assert user.views["added_value"].isVisible()
    assert "months" in set(user.look_at("odds_ratios").figure.table["Column"])
