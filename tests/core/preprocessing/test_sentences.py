import os
import shutil

import numpy as np
import pandas as pd
import pytest
from meanings import texts

import foldwise
from foldwise_core.api.text_models import get_text_model
from foldwise_core.data.load import table_from_frame
from foldwise_core.data.values.kinds import convert_kind
from foldwise_core.errors import Cancelled, UserError
from foldwise_core.preprocessing.sentences import embedding, store
from foldwise_core.preprocessing.sentences.encoder import SentenceEncoder
from foldwise_core.recipe import TextModel

QUICK = {"kind": "note=text", "no_learning_curve": True, "workers": 1}
LOGISTIC = {"target": "kind", "models": "logistic", **QUICK}


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("FOLDWISE_HOME", str(tmp_path / "home"))


@pytest.fixture
def model(text_model_folder):
    return get_text_model(text_model_folder)


@pytest.fixture
def encoded(monkeypatch, model):
    """Every text that goes through the network."""
    store.open_model(model)
    seen, encode = [], SentenceEncoder.encode
    monkeypatch.setattr(
        SentenceEncoder, "encode", lambda self, batch: seen.extend(batch) or encode(self, batch)
    )
    return seen


def embed(values, model, stopped=bool, report=None):
    column = convert_kind(table_from_frame(pd.DataFrame({"t": values, "n": 1}), "t")["t"], "text")
    return embedding.embed_columns([column], np.arange(len(values)), model, stopped, report)[0].T


def test_meaning_carries_over_to_words_never_seen_and_survives_saving(text_model_folder, tmp_path):
    new = texts(1)

    def right(run):
        return (run.predict(new[["note"]])["predicted"] == new["kind"]).mean()

    assert right(foldwise.evaluate(texts(0), folds=3, **LOGISTIC)) <= 0.6
    run = foldwise.evaluate(texts(0), folds=3, text_model=text_model_folder, **LOGISTIC)
    assert right(run) >= 0.9
    run.save(tmp_path / "p.foldwise")
    again = foldwise.load(tmp_path / "p.foldwise")
    pd.testing.assert_frame_equal(again.predict(new, reasons=1), run.predict(new, reasons=1))


def test_a_project_opens_without_its_model_and_says_how_to_get_it(
    text_model_folder, tmp_path, monkeypatch
):
    run = foldwise.evaluate(texts(0), folds=3, text_model=text_model_folder, **LOGISTIC)
    run.save(tmp_path / "p.foldwise")
    expected = run.predict(texts(1))
    monkeypatch.setenv("FOLDWISE_HOME", str(tmp_path / "another computer"))
    again = foldwise.load(tmp_path / "p.foldwise")
    pd.testing.assert_frame_equal(again.scores, run.scores)
    with pytest.raises(UserError, match=r"is not on this computer.*--text-model"):
        again.predict(texts(1))
    pd.testing.assert_frame_equal(again.predict(texts(1), text_model=text_model_folder), expected)


def test_texts_are_clustered_by_meaning(text_model_folder):
    notes = pd.DataFrame(
        {
            "note": [
                *("My card was stolen", "Someone took my credit card", "I lost my debit card"),
                *("A thief has my Visa", "Wallet and bank cards missing", "Mastercard got nicked"),
                *("It will rain tomorrow", "Heavy storms are forecast", "Sunny weather ahead"),
                *("Snow showers tonight", "Cloudy skies with drizzle", "Expect wind and hail"),
            ],
            "topic": ["card"] * 6 + ["weather"] * 6,
        }
    )
    run = foldwise.evaluate(
        notes,
        task="clustering",
        target="topic",
        models="kmeans",
        text_model=text_model_folder,
        **QUICK,
    )
    found = run.predictions.query("model == 'kmeans'")
    assert (pd.crosstab(found["actual"], found["predicted"]).max(axis=1) == 6).all()
    assert found["predicted"].nunique() == 2


def test_each_text_is_encoded_once_and_never_depends_on_its_neighbours(model, encoded):
    first = embed(["a red car", "a dog", "a red car", None], model)
    assert sorted(encoded) == ["a dog", "a red car"]
    assert not first[3].any() and np.linalg.norm(first[0]) == pytest.approx(1, abs=0.01)
    embed(["a dog", "a much longer text about something else"], model)
    assert len(encoded) == 3
    for path in (store.models_folder() / model.sha256 / "vectors").iterdir():
        path.write_bytes(path.read_bytes()[:100])
    again = embed(["something quite different, and longer", "a dog"], model)
    assert len(encoded) == 5 and (again[1] == first[1]).all()


def test_stop_keeps_what_was_encoded(model, encoded):
    values, progress = [f"text {n}" for n in range(40)], []
    with pytest.raises(Cancelled):
        embed(values, model, lambda: bool(encoded))
    done = len(encoded)
    embed(values, model, report=lambda *counts: progress.append(counts))
    assert 0 < done < 40 == len(encoded) and progress[0] == (0, 40 - done)


def test_only_long_texts_are_said_to_be_cut(text_model_folder):
    def said(frame):
        run = foldwise.evaluate(frame, folds=3, text_model=text_model_folder, **LOGISTIC)
        return run.findings.query("code == 'texts_cut'")["message"].tolist()

    frame = texts(0)
    frame.loc[0, "note"] = "the dog ran home " * 60
    assert not said(frame)
    frame.loc[0, "note"] = "the dog ran home " * 70
    assert "1 long text (of 24)" in said(frame)[0]


def test_a_folder_without_a_sound_model_is_refused(text_model_folder, tmp_path):
    with pytest.raises(UserError, match="holds no text model"):
        get_text_model(tmp_path)
    shutil.copyfile(text_model_folder / "tokenizer.json", tmp_path / "tokenizer.json")
    whole = (text_model_folder / "onnx/model_quantized.onnx").read_bytes()
    (tmp_path / "model.onnx").write_bytes(whole[: len(whole) // 2])
    with pytest.raises(UserError, match=r"is damaged.*words alone"):
        get_text_model(tmp_path)
    assert not list(store.models_folder().iterdir())


def test_a_copy_that_was_damaged_later_is_noticed_and_mended(model, text_model_folder):
    (store.models_folder() / model.sha256 / "model.onnx").write_bytes(b"")
    with pytest.raises(UserError, match="is damaged"):
        store.open_model(model)
    assert get_text_model(text_model_folder) == model
    assert store.open_model(model)[0].width == embedding.USUAL_WIDTH


def test_a_project_cannot_name_a_path(tmp_path):
    with pytest.raises(UserError, match="is not on this computer"):
        store.open_model(TextModel(name="m", sha256=str(tmp_path)))


def test_nothing_is_fetched_for_a_table_that_could_not_use_it(monkeypatch):
    monkeypatch.setattr("foldwise_core.api.text_models.download_model", None)
    with pytest.raises(UserError, match="no input is of that kind"):
        foldwise.evaluate(texts(0).assign(note=range(24), n=1.5), target="kind", text_model="a/b")
    monkeypatch.setattr(embedding, "MOST_TEXTS", 20)
    with pytest.raises(UserError, match="At most 20 texts"):
        foldwise.evaluate(texts(0), text_model="a/b", **LOGISTIC)


def test_the_runtime_is_told_not_to_report_its_use(text_model_folder, monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    get_text_model(text_model_folder)
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"
