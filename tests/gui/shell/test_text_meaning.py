from made_up_files import written
from meanings import texts
from PySide6.QtWidgets import QFileDialog

from foldwise_core.api import text_models
from foldwise_core.errors import UserError


def test_meaning_is_asked_for_once_and_words_work_without_it(
    user, tmp_path, monkeypatch, text_model_folder
):
    def offline(*details):
        raise UserError("The model hub cannot be reached.")

    monkeypatch.setattr(text_models, "download_model", offline)
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(text_model_folder))
    user.drop(written(texts(0), tmp_path / "notes.csv"))
    session = user.session
    session.edit(kinds={"note": "text"}, folds=2, learning_curve=False)
    session.edit(models=session.recipe.models[:1])
    user.wait()

    user.choose("Read text", "By meaning too")
    assert all(words in user.dialog().text() for words in ("English", "24 MB"))
    user.click("Download", user.dialog())
    assert "cannot be reached" in user.dialog().text()
    user.click("OK", user.dialog())
    assert user.field("Read text").currentText() == "By its words"

    user.choose("Read text", "With another model…")
    user.click("Run")
    assert session.evaluation.results.recipe.text_model.name == text_model_folder.name
    user.choose("Read text", "By its words")
    assert session.recipe.text_model is None and session.stale
