import numpy as np
from made_up_files import customers, written


def test_a_named_weight_is_used_and_another_can_be_chosen(user, tmp_path):
    frame = customers(200).assign(survey_weight=np.arange(200) % 3 + 1.5)
    user.drop(written(frame, tmp_path / "survey.csv"))
    sentence = user.workspace.setup.sentence
    assert '"survey_weight" as sampling weights' in sentence.text()
    user.choose("Sampling weight", "None")
    assert "weight" not in sentence.text()
    user.choose("Sampling weight", "months")
    assert '"months" as sampling weights' in sentence.text()
