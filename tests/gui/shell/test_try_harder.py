import pytest
from made_up_files import customers, written


def test_try_harder_adds_the_ensemble_alone_and_the_answer_tells_what_came_of_it(user, tmp_path):
    user.drop(written(customers()[:200], tmp_path / "customers.csv"))
    user.session.edit(split="holdout", test_share=0.4, learning_curve=False)
    user.wait()
    user.click("Run")
    card, fits = user.workspace.answers.model, user.session.engine.fits
    assert "A stronger model may do better." in card.text.text()

    user.click("Try harder (about ")

    assert user.session.engine.fits == fits + 1
    assert user.session.evaluation.results["ensemble"].test is not None
    assert any(words in card.text.text() for words in ("Trying harder took", "found no more"))
    with pytest.raises(LookupError):
        user.button("Try harder", card)
