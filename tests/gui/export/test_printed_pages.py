"""The brief and the report, read back from their PDFs."""

import os
import subprocess
import sys

import numpy as np
import pytest
from made_up_files import customers, written
from pypdf import PdfReader

COMMAND = "import sys; from foldwise_gui.launch import main; sys.exit(main())"


def positions(page):
    found = []

    def visit(text, cm, tm, *_):
        if text.strip():
            found.append((np.array([tm[4], tm[5], 1]) @ np.reshape(cm, (3, 2))).tolist())

    page.extract_text(visitor_text=visit)
    return np.array(found)


@pytest.mark.parametrize("screen_dpi", ["96", "72"])
def test_they_are_real_text_and_vectors_that_fit_the_page(tmp_path, screen_dpi):
    file = written(customers(900), tmp_path / "customers.csv")
    asked = [
        "evaluate",
        file,
        "--target",
        "left",
        "--models",
        "logistic",
        "--folds",
        "3",
    ]
    asked += ["--action-cost", "20", "--success-value", "300", "--success-rate", "0.3"]
    subprocess.run(
        [sys.executable, "-c", COMMAND, *asked, "--out", tmp_path / "out"],
        env={**os.environ, "QT_FONT_DPI": screen_dpi},
        check=True,
    )
    brief, report = (
        PdfReader(tmp_path / "out" / f"{name}.pdf").pages for name in ("brief", "report")
    )
    text = " ".join(brief[0].extract_text().split())
    assert len(brief) == 1 and 80 <= len(text.split()) <= 450
    for wanted in (
        "left: which customers to act on",
        "Gain after costs",
        "What lies behind it",
        "How far can you rely on it?",
        "Assumptions",
        "Picked at random",
        "Likeliest first",  # a ligature would hide it from a search
    ):
        assert wanted in text
    for page in (*brief, *report):
        across, up = positions(page).T
        assert (
            not page.images
            and across.min() > 30
            and across.max() < 560
            and 20 < up.min() < up.max() < 820
        )
    assert positions(brief[0])[:, 0].max() > 400, "the charts fill the page's width"
