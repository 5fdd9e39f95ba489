import errno
import json
import subprocess
import sys
import threading
from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pytest
from blank_renderer import Blanks
from sklearn.metrics import confusion_matrix, multilabel_confusion_matrix

from foldwise_core.data.load import table_from_frame
from foldwise_core.errors import Cancelled, UserError
from foldwise_core.export.methods import methods_paragraph
from foldwise_core.export.report_folder import write_report_folder
from foldwise_core.external.results import results_from_predictions
from foldwise_core.jobs.catalogue import analyse
from foldwise_core.recipe import Keep, PredictionColumns, Recipe
from foldwise_core.results import concat_predictions
from foldwise_core.study.build import make_study
from foldwise_core.study.study import Data

CLASSES = np.array(["<script>", "=1+1"])
TARGET = "<i>outcome</i>"
RNG = np.random.default_rng(0)
TRUTH = RNG.random(80) < 0.4
FRAME = pd.DataFrame(
    {
        "customer_id": [f"C{n:03}" for n in range(80)],
        TARGET: CLASSES[TRUTH.astype(int)],
        "score": (TRUTH * 0.3 + RNG.random(80) * 0.7).round(6),
        "amount": RNG.normal(100, 20, 80).round(2),
        **{name: RNG.integers(0, 2, 80) for name in ("a", "b", "said_a", "said_b")},
    }
)
RECIPES = {
    "classification": Recipe(
        targets=(TARGET,), given=(PredictionColumns("score", class_scores={"=1+1": "score"}),)
    ),
    "multilabel": Recipe(
        "multilabel", ("a", "b"), given=(PredictionColumns("m", ("said_a", "said_b")),)
    ),
    "regression": Recipe("regression", ("amount",), given=(PredictionColumns("m", ("score",)),)),
    "clustering": Recipe("clustering", (TARGET,), given=(PredictionColumns("m", ("a",)),)),
}


def analysed(task="classification", **changes):
    recipe = replace(RECIPES[task], **changes)
    return analyse(
        results_from_predictions(make_study(Data(table_from_frame(FRAME, "my.csv")), recipe))
    )


def read(folder, stem, model=None):
    table = pd.read_csv(folder / f"{stem}.csv", encoding="utf-8-sig")
    return table if model is None else table[table["model"] == model]


def everything(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_the_predictions_and_matrix_follow_the_threshold(tmp_path):
    write_report_folder(
        analysed(judging=RECIPES["classification"].with_scoring(rule="fixed", level=0.3).judging),
        tmp_path,
    )
    rows = read(tmp_path, "predictions", "score")
    assert rows.columns.tolist() == [
        *("model", "row", "repeat", "fold", "actual", "predicted"),
        *("score: <script>", "score: =1+1", "customer_id"),
    ]
    assert rows["row"].tolist() == list(range(1, 81))
    assert rows["customer_id"].tolist() == FRAME["customer_id"].tolist()
    assert rows["score: =1+1"].tolist() == FRAME["score"].tolist()
    assert (rows["predicted"] == "'=1+1").tolist() == (FRAME["score"] >= 0.3).tolist()
    matrix = read(tmp_path, "confusion", "score").iloc[:, 2:]
    np.testing.assert_array_equal(matrix, confusion_matrix(TRUTH, FRAME["score"] >= 0.3))


def test_repeats_give_mean_counts(tmp_path):
    results = analysed().results
    once = results["score"].test
    twice = concat_predictions([once, replace(once, repeat=once.repeat + 1, predicted=once.actual)])
    write_report_folder(
        analyse(replace(results, models=(replace(results["score"], test=twice),))), tmp_path
    )
    both = confusion_matrix(TRUTH, once.predicted) + confusion_matrix(TRUTH, TRUTH)
    np.testing.assert_array_equal(read(tmp_path, "confusion").iloc[:, 2:], both / 2)


def test_several_labels_get_a_matrix_each(tmp_path):
    write_report_folder(analysed("multilabel"), tmp_path)
    wanted = multilabel_confusion_matrix(FRAME[["a", "b"]], FRAME[["said_a", "said_b"]])
    counts = read(tmp_path, "confusion_by_label", "m")[["tn", "fp", "fn", "tp"]]
    np.testing.assert_array_equal(counts, wanted.reshape(2, 4))
    assert read(tmp_path, "predictions", "m")["predicted: b"].tolist() == FRAME["said_b"].tolist()


def test_the_summary_and_methods_tell_the_steps_and_rows_left_out(tmp_path):
    analysis = analysed(steps=(Keep("amount", ">", "90"),))
    write_report_folder(analysis, tmp_path)
    about, kept = json.loads((tmp_path / "summary.json").read_text()), FRAME[FRAME["amount"] > 90]
    assert (about["rows_read"], about["rows_used"]) == (80, len(kept))
    assert about["classes"] == kept[TARGET].value_counts().to_dict()
    assert about["recipe"]["steps"][0]["value"] == "90"
    assert about["files"] == sorted(everything(tmp_path))
    for words in (about["steps"][0], f"({80 - len(kept)})", about["versions"]["scikit-learn"]):
        assert words in methods_paragraph(analysis)


def test_the_brief_says_which_rows_it_is_about(tmp_path):
    renderer = Blanks()
    write_report_folder(analysed(steps=(Keep("amount", ">", "90"),)), tmp_path, renderer)
    assert "is over 90" in "".join(i for i in renderer.documents[1] if isinstance(i, str))


@pytest.mark.parametrize("task", RECIPES)
def test_each_task_has_reports_in_which_users_text_stays_text(tmp_path, task):
    analysis, renderer = analysed(task), Blanks()
    write_report_folder(analysis, tmp_path, renderer)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    printed, brief = (
        "".join(i for i in items if isinstance(i, str)) for items in renderer.documents
    )
    for html in (page, printed, brief):
        assert "<script>" not in html and "<i>" not in html and "C001" not in html
    for html in (page.partition("</nav>")[2], printed):
        parts = ("How good?", "Can I trust it?", "Which model?", "Full tables", "Methods")
        starts = [html.index(f">{part}</h2>") for part in parts]
        assert starts == sorted(starts)
    charts = sum(not isinstance(item, str) for item in renderer.documents[0])
    assert page.count('src="data:image/png') == page.count("src=") == charts > 0
    book = openpyxl.load_workbook(tmp_path / "report.xlsx")
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
    assert all(cell.data_type != "f" for cell in cells)
    assert {*analysis.verdict.details, methods_paragraph(analysis)} <= {
        cell.value for cell in cells
    }
    assert [cell.value for cell in book["Scores"][1]][:2] == ["Model", "Score"]
    assert book["Scores"]["A2"].value == analysis.results.models[0].title
    assert book["Scores"]["E2"].value == pytest.approx(analysis.scores["value"][0])


def test_a_new_export_removes_only_what_the_last_one_wrote(tmp_path):
    (tmp_path / "notes.csv").write_text("mine")
    write_report_folder(analysed(), tmp_path, Blanks())
    write_report_folder(analysed("regression"), tmp_path)
    names = set(everything(tmp_path))
    assert not names & {"roc.csv", "roc.png", "report.pdf", "confusion.csv"}
    assert "residuals.csv" in names and (tmp_path / "notes.csv").read_text() == "mine"


@pytest.mark.parametrize("name", ["predictions.csv", "report.pdf", "summary.json"])
def test_a_file_of_the_users_is_never_replaced(tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(UserError, match=name):
        write_report_folder(analysed(), tmp_path, Blanks())
    assert everything(tmp_path) == {name: b"mine"}


def test_a_full_disk_or_a_stop_leaves_the_earlier_export(tmp_path):
    write_report_folder(analysed(), tmp_path)
    before, renderer, stop = everything(tmp_path), Blanks(), threading.Event()

    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    renderer.pdf = full
    with pytest.raises(UserError, match="disk is full"):
        write_report_folder(analysed("regression"), tmp_path, renderer)
    renderer.pdf = lambda *_: stop.set() or b""
    with pytest.raises(Cancelled):
        write_report_folder(analysed("regression"), tmp_path, renderer, stop=stop)
    assert everything(tmp_path) == before


def test_the_export_loads_no_drawing_or_page_library_until_it_needs_one():
    code = "import sys, foldwise_core.export.report_folder; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert not {"PySide6", "jinja2", "xlsxwriter"} & set(loaded.stdout.split())


@pytest.mark.parametrize("task", RECIPES)
def test_the_lookup_table_has_each_row_once_with_its_id_on_the_left(tmp_path, task):
    analysis = analysed(task)
    write_report_folder(analysis, tmp_path)
    chosen, every = (
        read(tmp_path, "chosen_predictions"),
        read(tmp_path, "predictions", analysis.chosen),
    )
    assert list(chosen.columns[:2]) == ["row", every.columns[-1]] and chosen["row"].is_unique
    pd.testing.assert_frame_equal(chosen, every[chosen.columns].reset_index(drop=True))
