import pandas as pd
from made_up_files import written
from pypdf import PdfReader

from foldwise_core.data.examples.synthetic_ratings import labelled_tickets


def test_from_the_welcome_page_to_the_brief(user, tmp_path, answer_files, reports):
    answer_files.append(written(pd.DataFrame(labelled_tickets()), tmp_path / "tickets.csv"))
    user.click("Compare raters…")
    assert user.session.recipe.rating.raters == ("First person", "Second person", "AI")
    assert user.session.recipe.judging.on_trial == "AI"
    user.click("Run")
    answers = user.workspace.answers
    user.choose("On trial", "Nobody")
    assert "AI" not in answers.quality.headline.text()
    user.choose("On trial", "AI")
    assert answers.quality.headline.text() == '"AI" agrees less than the others do'
    assert '"billing" and "refund"' in answers.model.text.text()
    assert not user.session.stale and not user.workspace.stack.has_page("why")
    assert "Message" in user.look_at("disputed_items").figure.table

    user.click("Export")
    (folder,) = reports.iterdir()
    assert "agrees less" in " ".join(
        PdfReader(folder / "brief.pdf").pages[0].extract_text().split()
    )
    assert len(pd.read_csv(folder / "tables/consensus.csv")) == 400
