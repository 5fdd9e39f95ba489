"""The brief about a list of new rows, read back from its Word file, and the window's folder."""

import json
import re

import docx
import pytest
from blank_renderer import Blanks
from made_up_files import customers, exported, written
from sklearn.datasets import load_iris

import foldwise
from foldwise_core.answer import Heading
from foldwise_core.api import batch, projects
from foldwise_core.api.exporting import write_report_folder
from foldwise_core.api.ranked_list import current_list
from foldwise_core.errors import UserError
from foldwise_core.questions.figure_set import make_figure

QUICK = {"target": "left", "models": "logistic", "folds": 3, "no_learning_curve": True}
CALLS = {"action_cost": 20, "success_value": 90, "budget": 60, "currency": "€", "workers": 1}
NEW = customers(200, seed=2)


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    new = written(NEW.drop(columns="left"), tmp_path_factory.mktemp("new") / "june.csv")
    words = {"note": "For <b>Monday</b>\x07.\nFrom Ana."}
    return batch.evaluate(customers(900), QUICK | CALLS | words | {"new_rows": new})


def text_of(path):
    return "\n".join(p.text for p in docx.Document(path).element.body.xpath(".//w:p"))


def test_it_leads_with_the_list_then_gives_the_drivers_and_the_assumptions(opened, tmp_path):
    write_report_folder(opened.analysis, tmp_path, Blanks())
    text, plans = text_of(tmp_path / "brief.docx"), exported(tmp_path, "decision.csv")
    listed, past = (plans.set_index("strategy").loc[name] for name in ("list", "model"))
    parts = (
        "left: which customers to act on",
        "For <b>Monday</b>.\nFrom Ana.",
        f"Act on the top 60 customers in june.csv, to earn about €{listed.profit:,.0f}",
        "If every action works",
        "Cost\n€1,200",
        f"likely €{listed.low:,.0f} to €{listed.high:,.0f}",
        "Break-even",
        "What sets them apart",
        '"calls"',
        "Assumptions",
    )
    starts = [text.index(part) for part in parts]
    assert starts == sorted(starts) and f"{past.profit:,.0f}" not in text
    assert len(docx.Document(tmp_path / "brief.docx").inline_shapes) == 1
    for name in ("report.html", "summary.json"):
        assert not re.search(r"C2\d{5}\b", (tmp_path / name).read_text(encoding="utf-8") + text)


def test_the_list_earns_what_was_said(opened):
    plan = opened.analysis.answers_to(Heading.ACTION)[0]
    top = current_list(opened.analysis).file_rows[:60]
    came = 90 * (NEW["left"].iloc[top] == "Yes").sum() - 20 * 60
    assert plan.numbers["low"] <= came <= plan.numbers["high"]


def test_the_threshold_shown_is_where_the_list_ends(opened):
    lowest = current_list(opened.analysis).values["score: Yes"][59]
    assert make_figure(opened.analysis, "threshold").threshold == lowest
    assert opened.analysis.threshold("logistic") > lowest


def test_the_list_is_saved_with_the_project(opened, tmp_path):
    projects.save(opened, tmp_path / "p.foldwise")
    write_report_folder(opened.analysis, tmp_path / "before")
    foldwise.load(tmp_path / "p.foldwise").export(tmp_path / "after", no_charts=True)
    before, after = (exported(tmp_path / name, "new_rows.csv") for name in ("before", "after"))
    assert after.equals(before) and len(after) == 200 and after["reason 3"].notna().any()


def test_subfolders_hold_the_charts_and_tables_and_are_replaced_file_by_file(opened, tmp_path):
    write_report_folder(opened.analysis, tmp_path, Blanks(), subfolders=True)
    assert {path.name for path in tmp_path.iterdir()} == {
        *("brief.pdf", "brief.docx", "report.pdf", "report.html", "report.xlsx", "list.xlsx"),
        *("charts", "tables"),
    }
    listed = json.loads((tmp_path / "tables/summary.json").read_text(encoding="utf-8"))["files"]
    assert {tmp_path / name for name in listed} == {p for p in tmp_path.rglob("*") if p.is_file()}
    (tmp_path / "tables/mine.csv").write_text("mine")
    write_report_folder(opened.analysis, tmp_path)
    assert [path.name for path in tmp_path.glob("*/*")] == ["mine.csv"]
    (tmp_path / "tables/scores.csv").write_text("mine")
    with pytest.raises(UserError, match=r"tables/scores\.csv"):
        write_report_folder(opened.analysis, tmp_path, subfolders=True)


def test_with_many_classes_it_leads_with_what_the_model_can_decide_of_the_list(tmp_path):
    iris = load_iris(as_frame=True)
    frame = iris.data.assign(kind=iris.target_names[iris.target])
    options = {"target": "kind", "row_name": "flower", "new_rows": iris.data[::3], "workers": 1}
    analysis = batch.evaluate(frame, QUICK | options | {"auto_accuracy": 0.97}).analysis
    write_report_folder(analysis, tmp_path, Blanks())
    alone = (exported(tmp_path, "new_rows.csv")["decided by"] == "model").sum()
    assert 0 < alone < 50
    assert f"Let the model decide {alone} of the 50 flowers" in text_of(tmp_path / "brief.docx")


def test_it_speaks_of_customers_and_never_of_rows_or_flags(opened, tmp_path):
    write_report_folder(opened.analysis, tmp_path, Blanks())
    text = text_of(tmp_path / "brief.docx")
    assert "tests on customers that the models have not seen" in text
    said = " ".join([text, *(answer.full_text for answer in opened.analysis.all_answers)])
    assert not re.findall(r"[^.]*\b(?:rows?|flag\w*)\b[^.]*", said)
