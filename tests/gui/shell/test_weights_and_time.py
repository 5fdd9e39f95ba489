import numpy as np
from made_up_files import customers, patients, written

from foldwise_gui.widgets.form import NumberBox


def test_a_named_weight_is_used_and_another_can_be_chosen(user, tmp_path):
    frame = customers(200).assign(survey_weight=np.arange(200) % 3 + 1.5)
    user.drop(written(frame, tmp_path / "survey.csv"))
    sentence = user.workspace.setup.sentence
    assert '"survey_weight" as sampling weights' in sentence.text()
    user.choose("Sampling weight", "None")
    assert "weight" not in sentence.text()
    user.choose("Sampling weight", "months")
    assert '"months" as sampling weights' in sentence.text()


def test_time_to_an_event_is_set_up_in_a_dialog_and_has_a_page(user, tmp_path):
    frame = patients().drop(columns="status").rename(columns={"died": "left"})
    user.drop(written(frame, tmp_path / "members.csv"))
    user.choose("Kind of problem", "an event in time")
    user.click("Use these")
    horizon = user.field("Horizon", NumberBox)
    assert horizon.text() == "6 months"
    user.type_into(horizon, "400")
    assert "The longest that would do" in user.session.preflight.problem
    user.type_into(horizon, "24")
    user.click("Run")
    assert "left before 24 months" in user.turn_to("quality")[0].text
    assert "highest predicted risk" in user.turn_to("by_when")[1].headline
    curves = user.look_at("risk_curves").figure.table.query("time == 24")
    assert curves["per 100 with the event"].is_monotonic_decreasing and len(curves) == 3
    assert 24 in set(user.look_at("horizons").figure.table["time"])
    user.choose("Kind of problem", "a category")
    assert "cox" not in {choice.key for choice in user.session.recipe.models}
