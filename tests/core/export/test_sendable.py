"""Canaries: marked values are planted in the data, and no file that is sent on may hold one."""

import json
import re
import struct
import zipfile
import zlib
from dataclasses import asdict, replace

import numpy as np
import pandas as pd
import pytest

import foldwise
from foldwise_core.analysis.people import People
from foldwise_core.data.load import table_from_frame
from foldwise_core.export.methods import methods_paragraph
from foldwise_core.external.results import results_from_predictions
from foldwise_core.findings import Finding
from foldwise_core.jobs.catalogue import analyse
from foldwise_core.recipe import Keep, PredictionColumns, Recipe, Rename
from foldwise_core.study.build import make_study
from foldwise_core.study.design import Design
from foldwise_core.study.study import Data
from foldwise_core.tasks import Task
from foldwise_gui.cli.main import run_command

CANARY = re.compile(r"zq[a-z]+|987,?654|1931", re.IGNORECASE)
ROWS = 240
QUICK = ["--folds", "3", "--no-learning-curve", "--workers", "1"]


def chunk(kind, content):
    return struct.pack(">I", len(content)) + kind + content + struct.pack(">I", zlib.crc32(content))


class Recorder:
    """Keeps everything that a picture or a PDF is drawn from."""

    def __init__(self):
        self.texts = []

    def png(self, figure, low=False):
        words = (figure.title, figure.caption, figure.source, figure.x, figure.y, figure.series)
        drawn = figure.table.select_dtypes(exclude="number")
        self.texts.append(f"{words} {figure.guides} {drawn.to_csv()}")
        header = chunk(b"IHDR", struct.pack(">IIBBBBB", 8, 8, 8, 0, 0, 0, 0))
        return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IEND", b"")

    def pdf(self, document):
        for item in (item for group in document.groups for item in group):
            self.texts.append(item) if isinstance(item, str) else self.png(item)
        return b"%PDF"


@pytest.fixture
def export(tmp_path, monkeypatch):
    """Runs a command, and gives the text that is sent on and the text of the CSV files."""
    recorder = Recorder()
    monkeypatch.setattr("foldwise_gui.export.renderer.headless_renderer", lambda: recorder)
    monkeypatch.chdir(tmp_path)

    def run(*words, **frames):
        for name, frame in frames.items():
            frame.to_csv(f"{name}.csv", index=False)
        assert run_command([*words, "--out", "out"]) == 0
        out = tmp_path / "out"
        summary = json.loads((out / "summary.json").read_text(encoding="utf-8"))
        sheets = pd.read_excel(out / "report.xlsx", sheet_name=None, header=None, dtype=str)
        sent = [
            *recorder.texts,
            re.sub(r"base64,[^\"]*", "", (out / "report.html").read_text(encoding="utf-8")),
            *(re.sub(r"\d*\.\d{4,}", "", sheet.to_csv()) for sheet in sheets.values()),
            *(str(summary[key]) for key in ("verdict", "answers", "methods")),
        ]
        kept = [path.read_text(encoding="utf-8") for path in out.glob("*.csv")]
        assert recorder.texts
        return "\n".join(sent), "\n".join(kept).lower()

    return run


def leaks(text):
    return {text[max(m.start() - 60, 0) : m.end() + 10] for m in CANARY.finditer(text)}


def people():
    """Whatever starts with Zq belongs to under five people, as do 987654 and the year 1931."""
    rng = np.random.default_rng(0)
    x, team = rng.normal(size=ROWS).round(2), rng.choice(["north", "south", "west"], ROWS)
    pay = (50 + 10 * x + 15 * (team == "north") + rng.normal(0, 6, ROWS)).round(1)
    frame = pd.DataFrame(
        {
            "email": [f"zqmail{n}@example.org" for n in range(ROWS)],
            "x": x,
            "team": team,
            "gender": rng.choice(["F", "M"], ROWS),
            "savings": (pay * 20 + rng.normal(0, 200, ROWS)).round().clip(max=1900),
            "age": rng.integers(20, 60, ROWS).astype(str),
            "seen": pd.date_range("2024-01-01", periods=ROWS).strftime("%Y-%m-%d"),
            "pay": pay,
            "left": np.where(pay + rng.normal(0, 8, ROWS) > 58, "yes", "no"),
        }
    ).astype({"team": object, "gender": object})
    frame.loc[:2, ["team", "pay", "left"]] = "Zqteam", 140.0, "yes"
    frame.loc[3, "team"] = "zqteam"
    frame.loc[4, "gender"] = "Zqgender"
    frame.loc[5, "age"] = "ask Zqcell"
    frame.loc[6, "savings"] = 987654
    frame.loc[7, "seen"] = "1931-05-05"
    return frame


def with_notes(frame):
    rng = np.random.default_rng(1)
    words = ["called", "about", "the", "bill", "and", "asked", "for", "help", "today", "again"]
    notes = [" ".join(rng.choice(words, 9)) for _ in range(ROWS)]
    frame = frame.assign(notes=notes)
    frame.loc[(frame["left"] == "yes") & (rng.random(ROWS) < 0.5), "notes"] += " angry"
    frame.loc[frame.index[frame["left"] == "yes"][-4:], "notes"] += " Zqname Zqname Zqname"
    return frame


@pytest.mark.parametrize(
    ("target", "other", "model"),
    [("left", "pay", "logistic"), ("pay", "left", "ridge"), ("pay", "left", "tree")],
)
def test_trained_models(export, target, other, model):
    options = ["--target", target, "--ignore", other, "--models", model, "--explain", *QUICK]
    by = ["--by", "team", "--by", "team*gender", "--reference", "team=Zqteam"]
    sent, kept = export("evaluate", "data.csv", *options, *by, data=people())
    assert not leaks(sent)
    assert "north" in sent and "of under 5 people" in sent
    assert all(word in kept for word in ("zqteam", "zqcell", "zqgender", "zqmail"))


def test_free_text(export):
    data = with_notes(people())[["notes", "left"]]
    options = ["--target", "left", "--kind", "notes=text", "--models", "logistic", "--explain"]
    sent, _ = export("evaluate", "data.csv", *options, *QUICK, data=data)
    assert not leaks(sent)
    assert "angry" in sent and "zqname" in set(pd.read_csv("out/words.csv")["word"])


def test_clusters(export):
    options = ["--task", "clustering", "--models", "kmeans", "--clusters", "4"]
    sent, _ = export("evaluate", "data.csv", *options, data=with_notes(people()))
    assert not leaks(sent)


@pytest.mark.parametrize("declared", [["--group", "patient"], []])
def test_many_rows_of_one_subject_are_one_person(export, declared):
    rng = np.random.default_rng(0)
    patient = np.repeat(np.arange(16), 40)
    data = pd.DataFrame(
        {
            "patient": [f"Zqpatient{chr(97 + n)}" for n in patient],
            "ward": np.where(patient < 2, "Zqward", np.where(patient % 2, "east", "west")),
            "x": (rng.normal(size=16)[patient] + rng.normal(0, 0.3, 640)).round(2),
            "ill": np.where(rng.random(640) < np.where(patient % 3, 0.05, 0.9), "yes", "no"),
        }
    )
    options = ["--target", "ill", "--models", "logistic", "--explain", *declared, *QUICK]
    sent, kept = export(
        "evaluate", "data.csv", *options, "--by", "ward", "--by", "patient", data=data
    )
    assert not leaks(sent)
    assert "east" in sent and "zqward" in kept


def test_joins_steps_and_a_test_file(export):
    data = people().drop(columns="pay")
    more = pd.DataFrame({"email": [*data["email"][9:], "zqstranger@example.org"], "calls": 1})
    more["calls"] = np.arange(len(more)) % 7
    options = ["--target", "left", "--models", "logistic", "--fix", "similar_labels", *QUICK]
    join = ["--join", "more.csv", "--on", "email"]
    sent, kept = export("evaluate", "data.csv", *options, *join, data=data, more=more)
    assert not leaks(sent)
    assert "no match for 9 rows" in sent and "zqstranger" in kept
    options = ["--target", "left", "--models", "logistic", "--test-file", "later.csv"]
    sent, kept = export("evaluate", "data.csv", *options, data=data[8:], later=data[:120])
    assert not leaks(sent)


def test_existing_predictions(export):
    data = people().drop(columns="pay")
    answers = data[["email"]].assign(guess=data["left"].shift(fill_value="no"))
    answers = pd.concat([answers[3:], answers[30:32]])
    options = ["--actual", "left", "--predicted", "guess", "--by", "team", "--id", "email"]
    files = ["data.csv", "--predictions-file", "answers.csv"]
    sent, _ = export("score", *files, *options, data=data, answers=answers)
    assert not leaks(sent)
    assert "zqmail30" in pd.read_csv("out/findings.csv")["message"].sum()


def test_raters(export):
    data = people().assign(first=lambda f: f["left"], second=lambda f: f["left"].shift().bfill())
    sent, kept = export("agree", "data.csv", "--rater", "first", "--rater", "second", data=data)
    assert not leaks(sent)
    assert "zqmail" in kept


def test_raters_who_give_marks(export):
    data = people().assign(first=lambda f: f["pay"], second=lambda f: (f["pay"] + f["x"]).round(1))
    sent, _ = export("agree", "data.csv", "--rater", "first", "--rater", "second", data=data)
    assert not leaks(sent)


@pytest.mark.parametrize(
    ("step", "said"),
    [
        (Keep("email", "!=", "zqmail9@example.org"), '"email" is not a value of under 5 people'),
        (Keep("team", "!=", "north"), 'where "team" is not north'),
        (Rename("team", {"Zqteam": None, "west": "w"}), '"west" becomes "w", with 1 value of'),
    ],
)
def test_a_step_names_only_a_value_that_enough_people_have(step, said):
    table = table_from_frame(people().assign(guess=lambda f: f["left"]), "data")
    given = (PredictionColumns("guess", predicted=("guess",)),)
    recipe = Recipe(Task.CLASSIFICATION, ("left",), given=given, steps=(step,))
    methods = methods_paragraph(analyse(results_from_predictions(make_study(Data(table), recipe))))
    assert said in methods and not leaks(methods)


def test_a_released_project_has_its_examples_inside_the_sentence(export, tmp_path):
    data = people().drop(columns="pay")
    data.to_csv("data.csv", index=False)
    foldwise.evaluate("data.csv", target="left", models="logistic", folds=3).save("new.foldwise")
    old = 'Column "age", row 6: "ask Zqcell" is not a number, so it counts as missing.'
    finding = asdict(Finding("unreadable_cells", "warning", old, column="age"))
    del finding["examples"]

    def as_released(stored):
        return stored | {"findings": [finding]} if "findings" in stored else stored

    with zipfile.ZipFile("new.foldwise") as new, zipfile.ZipFile("old.foldwise", "w") as released:
        for name in new.namelist():
            content = new.read(name)
            if name.endswith(".json"):
                content = json.dumps(json.loads(content, object_hook=as_released))
            released.writestr(name, content)
    sent, _ = export("export", "old.foldwise")
    assert not leaks(sent)
    assert old in pd.read_csv("out/findings.csv")["message"].sum()


def test_five_people_are_enough_and_a_counted_row_is_its_cases():
    frame = pd.DataFrame({"x": np.arange(20.0), "y": ["a", "b"] * 10, "who": np.arange(20) // 2})
    data = Data(table_from_frame(frame, "data"))
    rows = People(make_study(data, Recipe(Task.CLASSIFICATION, ("y",))))
    assert rows.too_few(np.arange(4)) and not rows.too_few(np.arange(5))
    subjects = People(make_study(data, Recipe(Task.CLASSIFICATION, ("y",), group="who")))
    assert subjects.too_few(np.arange(8)) and not subjects.too_few(np.arange(9))
    counted = People(replace(rows.study, design=Design(counts=np.full(20, 3.0))))
    assert counted.too_few(np.arange(1)) and not counted.too_few(np.arange(2))
