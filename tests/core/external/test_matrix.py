import pytest

from foldwise_core.errors import UserError
from foldwise_core.external.matrix import matrix_table, parse_matrix, stated_orientation
from foldwise_core.external.results import results_from_predictions
from foldwise_core.study.build import make_study
from foldwise_core.study.study import Data

UNNAMED, NAMED, NUMBERED = ["Class 1", "Class 2"], ["no", "yes"], ["0", "1"]


@pytest.mark.parametrize(
    ("text", "classes"),
    [
        ("50 10\n5 35", UNNAMED),
        ("50,10\r\n5,35\r\n", UNNAMED),
        ("50, 10; 5, 35", UNNAMED),
        ("[[50 10]\n [ 5 35]]", UNNAMED),
        ("array([[50, 10], [5, 35]])", UNNAMED),
        ("50\t10\t60\n5\t35\t40\n55\t45\t100", UNNAMED),
        ("no\tyes\n50\t10\n5\t35", NAMED),
        ("no 50 10\nyes 5 35", NAMED),
        ("\tno\tyes\tTotal\nno\t50\t10\t60\nyes\t5\t35\t40\nTotal\t55\t45\t100", NAMED),
        (";yes;no\nno;10;50\nyes;35;5", NAMED),
        ("\t\tPredicted\t\n\t\tno\tyes\nActual\tno\t50\t10\n\tyes\t5\t35", NAMED),
        ("\tPredicted no\tPredicted yes\nActual no\t50\t10\nActual yes\t5\t35", NAMED),
        ("|  | no | yes |\n|---|---|---|\n| no | 50 | 10 |\n| yes | 5 | 35 |", NAMED),
        ("          Reference\nPrediction no yes\n       no  50  10\n       yes  5  35", NAMED),
        ("  a  b   <-- classified as\n 50 10 |  a = no\n  5 35 |  b = yes", NAMED),
        ("\t0\t1\n0\t50\t10\n1\t5\t35", NUMBERED),
        ("   0  1\n0 50 10\n1  5 35", NUMBERED),
        ("pred 0 1 All\nactual\n0 50 10 60\n1 5 35 40\nAll 55 45 100", NUMBERED),
        ("pred 0 1\nactual\n0 50 10\n1 5 35", NUMBERED),
        ("          Reference\nPrediction  0  1\n         0 50 10\n         1  5 35", NUMBERED),
        ("\t\tPredicted\n\t\t0\t1\nActual\t0\t50\t10\n\t1\t5\t35", NUMBERED),
        ("         on time  late\non time  50  10\nlate  5  35", ["on time", "late"]),
        ("  Class 1  Class 2\nClass 1  50  10\nClass 2  5  35", UNNAMED),
        ("   Predicted 0  Predicted 1\nActual 0  50  10\nActual 1  5  35", NUMBERED),
    ],
)
def test_layouts(text, classes):
    assert parse_matrix(text) == (classes, [[50, 10], [5, 35]])


def test_thousands_blanks_and_a_class_that_is_never_predicted():
    assert parse_matrix("1,200 30\n40 2,500")[1] == [[1200, 30], [40, 2500]]
    assert parse_matrix("100,200\n300,400")[1] == [[100, 200], [300, 400]]
    assert parse_matrix("\ta\tb\na\t7\t\nb\t\t3")[1] == [[7, 0], [0, 3]]
    assert parse_matrix("\ta\tc\na\t7\t1\nb\t2\t2\nc\t0\t3")[1] == [[7, 0, 1], [2, 0, 2], [0, 0, 3]]
    assert parse_matrix("0 1 2\n1 5 0\n2 0 9")[1] == [[0, 1, 2], [1, 5, 0], [2, 0, 9]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "No rows"),
        ("1 2 9\n4 5 6", "2 rows and 3 columns"),
        ("1 2\n3 4 5", "as many"),
        ("0.9 0.1\n0.2 0.8", "not a count"),
        ("90% 10%\n20% 80%", "not a count"),
        ("5 -1\n2 8", "Row 1, column 2"),
        ("a 5 1\nb 2 8\nTotal 7 10", "not the sum"),
        ("\ta\tx\na\t5\t1\nb\t2\t8", "same names"),
    ],
)
def test_refusals(text, cause):
    with pytest.raises(UserError, match=cause):
        parse_matrix(text)


def test_stated_orientation():
    assert stated_orientation("     Reference\nPrediction a b\na 1 2\nb 3 4") is False
    assert stated_orientation("\tPredicted a\tPredicted b\nActual a\t1\t2\nActual b\t3\t4") is True
    assert stated_orientation("1 2\n3 4") is None


@pytest.mark.parametrize(("actual_in_rows", "missed"), [(True, 5), (False, 10)])
def test_either_orientation(actual_in_rows, missed):
    table, recipe = matrix_table(NAMED, [[50, 10], [5, 35]], actual_in_rows)
    test = results_from_predictions(make_study(Data(table), recipe)).models[1].test
    assert test.design.counts[(test.actual == 1) & (test.predicted == 0)].sum() == missed
    assert test.design.counts.sum() == 100
