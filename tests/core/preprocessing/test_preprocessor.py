import numpy as np
import pandas as pd
import pytest
from engine_studies import plain_frame, table_of
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.naive_bayes import CategoricalNB, GaussianNB

from foldwise_core.models.naive_bayes import fit_naive_bayes
from foldwise_core.models.neighbours import NeighbourIndex
from foldwise_core.models.spec import FitData
from foldwise_core.preprocessing.inputs import read_inputs
from foldwise_core.preprocessing.preprocessor import PreprocessingOptions, Preprocessor
from foldwise_core.preprocessing.text import tokenize


def prepared(frame, y, train=None, **options):
    inputs = read_inputs(table_of(frame).columns, np.arange(len(frame)))
    rows = np.arange(train or len(frame))
    return Preprocessor(
        inputs.take(rows), np.asarray(y)[rows], 2, PreprocessingOptions(**options)
    ), inputs


def test_a_gap_gets_the_training_median_and_a_mark():
    frame = pd.DataFrame({"x": [1, 2, 9, np.nan, 1000, np.nan]})
    preparation, inputs = prepared(frame, [0, 1, 0, 1, 0, 1], train=4)
    x = preparation.matrix("dense", inputs)
    assert x[5, 0] == pytest.approx(x[1, 0])
    assert x[:4, 0].mean() == pytest.approx(0, abs=1e-6)
    assert x[:, 1].tolist() == [0, 0, 0, 1, 0, 1]


def test_categories_are_ordered_by_training_answers_and_an_unseen_one_is_neutral():
    frame = pd.DataFrame({"c": [*"aabbcccc", "new"]})
    preparation, inputs = prepared(frame, [1, 1, 0, 0, 1, 1, 1, 1, 1], train=8)
    a, b, c, new = preparation.matrix("trees", inputs)[[0, 2, 4, 8], 0]
    assert b < new == a < c
    assert preparation.matrix("dense", inputs).sum(axis=1).tolist() == [1] * 8 + [0]


def test_many_values_stay_sparse_and_are_cut_short_for_dense_models():
    frame = pd.DataFrame({"zip": [f"z{i % 400}" for i in range(4_000)]})
    preparation, inputs = prepared(frame, np.arange(4_000) % 2)
    assert sparse.issparse(preparation.matrix("linear", inputs))
    assert preparation.matrix("linear", inputs).shape == (4_000, 400)
    assert preparation.matrix("dense", inputs).shape == (4_000, 50)


def test_a_date_gives_its_weekday():
    days = pd.date_range("2024-01-01", periods=140)
    weekend = (days.day_of_week >= 5).astype(int)
    preparation, inputs = prepared(pd.DataFrame({"day": days}), weekend)
    columns = preparation.matrix("trees", inputs).T
    assert any(column[weekend == 1].min() > column[weekend == 0].max() for column in columns)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Win £100, NOW!", ["win", "100", "now"]),
        ("Größe CAFÉ", ["grösse", "café"]),
        ("很好ok", ["很", "好", "ok", "很好"]),
        ("हिन्दी भाषा।", ["हिन्दी", "भाषा"]),
    ],
)
def test_words(text, words):
    assert tokenize(text) == words


def test_word_weights_come_from_training_rows_and_match_scikit_learn():
    notes = ["red red fox", "slow red dog", "quick dog", "red zebra dog dog"]
    preparation, inputs = prepared(pd.DataFrame({"note": notes}), [0, 1, 0, 1], train=3)
    expected = TfidfVectorizer(sublinear_tf=True).fit(notes[:3]).transform(notes).toarray()
    np.testing.assert_allclose(preparation.matrix("linear", inputs).toarray(), 3 * expected, 1e-5)
    limited, _ = prepared(pd.DataFrame({"note": notes}), [0, 1, 0, 1], train=3, max_words=2)
    assert [inputs.words[place] for place in limited.words] == ["dog", "red"]


def test_words_are_reduced_only_for_dense_models():
    notes = [f"w{i} w{i + 1} w{i + 200}" for i in range(150)]
    preparation, inputs = prepared(pd.DataFrame({"note": notes}), np.arange(150) % 2)
    assert sparse.issparse(preparation.matrix("trees", inputs))
    assert preparation.matrix("dense", inputs).shape == (150, 100)


def test_selection_is_not_fooled_by_a_column_with_many_values():
    frame = plain_frame(600)
    y = (frame["signal"] + 4 * frame["noise"] > 0).astype(int)
    frame = frame[["signal", "colour"]].assign(many=[f"v{i % 100}" for i in range(600)])
    preparation, _ = prepared(frame, y, select=1)
    assert (len(preparation.numbers.kept), preparation.levels) == (1, [])


def test_naive_bayes_joins_what_scikit_learn_gives_for_each_kind():
    frame = plain_frame(2_000)
    y = (frame["class"] == "yes").to_numpy(dtype=int)
    preparation, inputs = prepared(frame[["signal", "noise", "colour"]], y)
    x = preparation.matrix("parts", inputs)
    mine = fit_naive_bayes(FitData(x, y, 2, None, {"smoothing": 1.0}, 0)).predict(x)
    numbers, codes = frame[["signal", "noise"]], pd.factorize(frame["colour"])[0][:, None]
    joint = GaussianNB().fit(numbers, y).predict_proba(numbers)
    joint *= CategoricalNB().fit(codes, y).predict_proba(codes) / np.bincount(y)
    np.testing.assert_allclose(mine, joint / joint.sum(axis=1, keepdims=True), atol=0.005)


@pytest.mark.parametrize(("rows", "k"), [(3, 3), (40, 15), (2_500, 1), (2_500, 15), (1_100, 200)])
def test_neighbours_are_exact(rows, k):
    random = np.random.default_rng(0)
    points, queries = (random.normal(size=(n, 6)).astype(np.float32) for n in (rows, 300))
    distances = np.linalg.norm(queries[:, None] - points, axis=2)
    found = np.take_along_axis(distances, NeighbourIndex(points).nearest(queries, k), axis=1)
    np.testing.assert_allclose(np.sort(found), np.sort(distances)[:, :k], atol=1e-4)
