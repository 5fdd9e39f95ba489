import numpy as np
import pytest
from checked_tables import said, table_of

from foldwise_core.errors import UserError
from foldwise_core.external.join import join_by_id, join_by_position
from foldwise_core.external.results import results_from_predictions
from foldwise_core.study.build import make_study
from foldwise_core.study.study import Data


def test_unmatched_and_repeated_ids_are_listed_and_never_guessed():
    outcomes = table_of({"id": ["a", "b", "c", "d", None], "y": [1, 0, 1, 0, 1]}, "outcomes")
    predictions = table_of(
        {"key": ["d", "b", "b", "a", "a", "z", None], "y": [0.4, 0.2, 0.3, 0.9, 0.9, 0.5, 0.6]}
    )
    table = join_by_id(outcomes, predictions, "id", "key")
    np.testing.assert_equal(
        table["y (predicted)"].values.to_numpy(), [0.9, np.nan, np.nan, 0.4, np.nan]
    )
    assert '2 rows of outcomes, 1 with no ID. Unmatched: "c"' in said(table, "unmatched_ids")
    assert '"z"' in said(table, "unmatched_ids")
    assert 'differ. Repeated: "b"' in said(table, "repeated_ids")
    assert 'copies. Repeated: "a"' in said(table, "repeated_ids")


def test_ids_that_lost_their_leading_zeros():
    outcomes = table_of({"id": ["007", "012", "100"], "y": [1, 0, 1]})
    table = join_by_id(outcomes, table_of({"id": [100, 7, 12], "p": [0.1, 0.2, 0.3]}), "id")
    assert list(table["p"].values) == [0.2, 0.3, 0.1]
    assert "leading zeros" in said(table, "unmatched_ids")


def test_files_with_no_id_in_common():
    with pytest.raises(UserError, match="No ID is in both"):
        join_by_id(table_of({"id": ["a", "b"]}), table_of({"id": ["c", "d"]}), "id")


def test_a_file_of_scores_is_matched_by_column_name():
    truth = table_of({"cat": [1, 0, 1], "dog": [0, 1, 1]})
    table, recipe = join_by_position(
        truth, table_of({"dog": [0.1, 0.8, 0.3], "cat": [0.9, 0.2, 0.6]})
    )
    test = results_from_predictions(make_study(Data(table), recipe)).models[1].test
    assert test.classes == ("cat", "dog")
    assert test.scores.tolist() == [[0.9, 0.1], [0.2, 0.8], [0.6, 0.3]]
    with pytest.raises(UserError, match="row for row"):
        join_by_position(truth, table_of({"dog": [0.1], "cat": [0.9]}))
