import numpy as np
import pandas as pd
from made_up_files import written
from pypdf import PdfReader


def orders():
    days, random = pd.date_range("2024-01-01", periods=63), np.random.default_rng(0)
    usual = np.where(days.weekday < 5, 200, 120)
    shops = (
        pd.DataFrame({"date": days, "shop": shop, "orders": random.poisson(usual * size)})
        for shop, size in (("North", 1), ("South", 2))
    )
    return pd.concat(shops), np.r_[usual, 2 * usual]


def test_open_run_export_and_then_judge_one_from_elsewhere(user, tmp_path, reports):
    frame, usual = orders()
    user.drop(written(frame, tmp_path / "orders.csv"))
    assert user.field("Job").currentText() == "Forecast"
    assert not user.workspace.setup.row_name.isVisible()
    user.click("Run")
    assert user.workspace.answers.quality.headline.text().startswith("Next week, about 3,")
    assert len(user.look_at("forecast_table").figure.table) == 7
    assert set(user.look_at("series_errors").figure.table["Series"]) == {"North", "South"}
    user.choose("Model", "Theta")
    assert user.workspace.answers.model.headline.text() == "Theta is in use"

    user.click("Export")
    (folder,) = reports.iterdir()
    brief = " ".join(PdfReader(folder / "brief.pdf").pages[0].extract_text().split())
    assert brief.index("Next week, about 3,") < brief.index("How far can you rely on it?")
    assert len(pd.read_csv(folder / "tables/forecast.csv")) == 14

    user.session.begin(None)
    user.drop(written(frame.assign(forecast=usual * 1.3), tmp_path / "bought.csv"))
    user.click("Run")
    assert user.workspace.answers.quality.headline.text().startswith("Worse than repeating")
