"""Every later file of a project is read as its first was."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from table_files import cells_of, codes_of, write_workbook

import foldwise
from foldwise_core.api import batch
from foldwise_core.api.combining import Part, read_as_project, read_beside
from foldwise_core.api.loading import read_again, with_test_table
from foldwise_core.api.predicting import score_rows
from foldwise_core.api.ranked_list import ranked_list, save_rows
from foldwise_core.api.running import Engine, run_setup
from foldwise_core.data.combining.stack import stack_tables
from foldwise_core.data.load import load_pasted, load_table, table_from_frame
from foldwise_core.data.table import ImportOptions
from foldwise_core.jobs.catalogue import check_data
from foldwise_core.project.project import Setup
from foldwise_core.recipe import Keep, RaterColumns, Recipe
from foldwise_core.study.build import make_study, reshape_table
from foldwise_core.study.study import Data

QUICK = {"folds": 3, "no_learning_curve": True, "workers": 1}


def table_of(cells, separator="\t", **options):
    """Text is a text file's cells, with spaces between them, and a list is stored numbers."""
    if isinstance(cells, list):
        return table_from_frame(pd.DataFrame({"x": cells, "w": "word"}), "book")
    lines = [f"x{separator}w", *(f'"{cell}"{separator}word' for cell in cells.split())]
    return load_pasted(
        "\n".join(lines), ImportOptions(header_row=1, separator=separator, **options)
    )


def as_the_model_sees(known, new, **kinds):
    read = read_as_project(Data(known), Recipe(kinds=kinds), new)
    table = reshape_table(Data(known, read), Recipe(split="test_file", kinds=kinds))[0]
    return cells_of(table)["x"][len(known) :], [f.code for f in read.findings if f.level != "note"]


@pytest.mark.parametrize(
    ("known", "new", "wanted"),
    [
        ("12/24/2024 01/05/2024", "11/02/2024", "2024-11-02"),
        ("24/12/2024 01/05/2024", "2/1/2024 3/1/2024 4/1/2024", "2024-01-02 2024-01-03 2024-01-04"),
        ("3,5 1,637", "1,250 2,375", "1.25 2.375"),
        ("1.250,5 980", "1.250", "1250"),
        ("3.5 1,637.5", "1,250", "1250"),
        ("007 012 120", "7 120 9", "007 120 9"),
        ("7 12 A1", "007", "7"),
        ("007 7 012", "7 12", "7 012"),
        ("2.50 big small", "2.5", "2.50"),
        ("10% low high", "10%", "10%"),
        ("TRUE FALSE", "1 0", "TRUE FALSE"),
        ("Yes No", "TRUE false", "Yes No"),
        ("1 0", "yes no", "1 0"),
        ("M F", "0", "0"),
        ("yes no", "0 1 2", "0 1 2"),
        ("5.5% 20% 31%", [0.07, 0.2], "7 20"),
        ("5.5% 20% 31%", [20.0], "20"),
        ("0.2% 0.5% 0.9%", "0.4", "0.4"),
        ([0.05, 0.3], "20%", "0.2"),
        ([5.0, 30.0], "20%", "20"),
        ("1:23.4 2:10.5 3:01.2", "2:30 1:10", "150 70"),
    ],
)
def test_new_rows_are_read_as_the_project_was(known, new, wanted):
    assert as_the_model_sees(table_of(known), table_of(new)) == (wanted.split(), [])


@pytest.mark.parametrize(("known", "new"), [("7 12", "007"), ("1 0", "TRUE"), ("5% 7%", "7%")])
def test_the_kind_that_the_user_chose_is_part_of_the_reading(known, new):
    cells, _ = as_the_model_sees(table_of(known), table_of(new), x="category")
    assert cells[0] in known.split()


@pytest.mark.parametrize(
    ("known", "new", "wanted", "code"),
    [
        ("12/24/2024", "13/02/2024 05/02/2024", "2024-02-13 2024-02-05", "different_columns"),
        ("03/04/2024", "05/02/2024", "2024-02-05", "assumed_date_order"),
        ("5.5% 20% 31%", "0.2", "20", "mixed_units"),
        ("0.1% 20% 90%", [0.5], "50", "mixed_units"),
        ("3,5 4", "1,250 soon", "1.25 soon", "unreadable_cells"),
    ],
)
def test_what_the_project_cannot_settle_is_a_warning(known, new, wanted, code):
    cells, codes = as_the_model_sees(table_of(known), table_of(new))
    assert (" ".join(cells).strip(), codes) == (wanted, [code])


def test_a_file_in_another_order_keeps_it_in_all_its_columns():
    known = load_pasted("x,y\n12/24/2024,12/25/2024")
    cells, codes = as_the_model_sees(known, load_pasted("x,y\n05/02/2024,13/02/2024"))
    assert (cells, set(codes)) == (["2024-02-05"], {"different_columns"})


def test_the_users_choice_for_the_new_file_stands():
    new = table_of("11/02/2024", day_first=True)
    assert as_the_model_sees(table_of("12/24/2024"), new)[0] == ["2024-02-11"]


def test_points_between_commas_say_nothing_of_a_file_with_semicolons():
    found = as_the_model_sees(table_of("3.5 2", ","), table_of("1,250", ";"))
    assert found == (["1.25"], ["assumed_decimal"])


def test_a_workbooks_numbers_have_no_decimal_mark(tmp_path):
    rows = [["x", "w"], *[[1.234 + n, "word"] for n in (0, 1, 2, 3, 4)], ["soon", "word"]]
    book = load_table(write_workbook(tmp_path / "a.xlsx", {"a": rows}))
    assert as_the_model_sees(table_of("3,5 2"), book)[0][0] == "1.234"
    assert as_the_model_sees(book, table_of("1,250", ";"))[0] == ["1.25"]


@pytest.mark.parametrize(
    ("files", "wanted"),
    [
        (["03/04/2024", "12/24/2024"], "2024-03-04 2024-12-24"),
        (["2/1/2024", "3/1/2024", "4/1/2024"], "2024-02-01 2024-03-01 2024-04-01"),
        (["3,5", "1,250"], "3.5 1.25"),
        ([[0.05, 0.3], "20%"], "0.05 0.3 0.2"),
        (["5% 30%", [0.2]], "5 30 20"),
        (["TRUE FALSE", "0 1"], "TRUE FALSE FALSE TRUE"),
        (["0 1", "TRUE FALSE"], "0 1 1 0"),
        (["7 A1", "007 A2"], "007 A1 007 A2"),
    ],
)
def test_added_rows_are_read_alike(files, wanted):
    assert cells_of(stack_tables([*map(table_of, files)]))["x"] == wanted.split()


def test_a_joined_file_takes_the_date_order():
    other = Part(table=load_pasted("x,paid\n11/02/2024,03/04/2024"))
    read = read_beside(other, [Part(table=table_of("12/24/2024"))]).table
    assert cells_of(read) == {"x": ["2024-11-02"], "paid": ["2024-03-04"]}
    assert codes_of(read) == ["converted", "assumed_date_order"]


def test_a_test_file_follows_when_the_first_is_read_again(tmp_path):
    (path := tmp_path / "a.csv").write_text("x,w\n03/04/2024,word\n")
    setup = with_test_table(Setup.of(load_table(path), Recipe(), str(path)), table_of("05/06/2024"))
    again = read_again(setup, ImportOptions(day_first=False))
    assert cells_of(again.data.test_table)["x"] == ["2024-05-06"]


@pytest.mark.filterwarnings("ignore:.leak")
def test_a_saved_project_remembers_and_the_users_cells_come_back(tmp_path):
    rows = "".join(f"{n / 8}\t{n * 12.5}\n".replace(".", ",") for n in range(1, 60))
    (tmp_path / "a.tsv").write_text(f"kg\tprice\n{rows}")
    foldwise.evaluate(tmp_path / "a.tsv", target="price", models="linear", **QUICK).save(
        tmp_path / "p"
    )
    found = foldwise.load(tmp_path / "p").predict(pd.DataFrame({"kg": ["1,250"]}))
    assert (found.kg[0], found.predicted[0]) == ("1,250", pytest.approx(125))


@pytest.fixture(scope="module")
def adults():
    """Trained on those over 17, whose outcome is known and whose shop is open."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"age": rng.uniform(10, 70, 300), "shop": ["open", "open", "shut"] * 100})
    frame["left"] = np.where(frame.age + rng.normal(0, 9, 300) < 40, "yes", "no")
    options = {"target": "left", "models": "logistic", "ignore": "shop", "positive": "yes", **QUICK}
    opened = batch.evaluate(frame, options)
    steps = (Keep("age", ">", "17"), Keep("left", "!=", ""), Keep("shop", "=", "open"))
    setup = replace(opened.project.setup, recipe=replace(opened.project.setup.recipe, steps=steps))
    with Engine(1) as engine:
        evaluation = run_setup(setup, engine)
    return replace(opened, project=replace(opened.project, setup=setup), evaluation=evaluation)


NEW = pd.DataFrame({"age": [12.0, 60, 20, 19], "shop": ["open"] * 3 + ["shut"], "left": None})


def test_rows_that_fail_a_condition_come_back_marked_and_take_no_place_at_the_top(adults):
    rows, findings = batch.predict(adults, NEW, {"top": 1, "reasons": 1})
    assert rows.age.tolist() == NEW.age.tolist()
    assert rows.predicted.fillna("").tolist() == ["", "no", "yes", ""]
    assert rows["left out"][0] == 'fails the condition that "age" is over 17'
    assert rows["left out"].notna().tolist() == [True, False, False, True]
    assert rows.loc[[0, 3], ["score: yes", "rank", "reason 1"]].isna().all(axis=None)
    assert any("no answer for 2 of 4 rows" in finding.seen for finding in findings)


def test_a_file_of_such_rows_alone_comes_back_too(adults):
    rows, _ = batch.predict(adults, NEW[:1], {"top": 1})
    assert rows.predicted.isna().tolist() == [True]


def test_a_condition_that_cannot_be_checked_is_told_of(adults):
    rows, findings = batch.predict(adults, NEW[["age"]], {})
    assert rows.predicted.notna().tolist() == [False, True, True, True]
    assert any("could not be checked" in finding.seen for finding in findings)


def test_the_list_ends_with_the_rows_left_out(adults, tmp_path):
    with Engine(1) as engine:
        scored = score_rows(adults.analysis, engine, table_from_frame(NEW, "new"))
    ranked = ranked_list(adults.analysis, scored)
    assert ranked.file_rows.tolist() == [2, 1, 0, 3]
    assert ranked.subsets["Left out"].tolist() == [False, False, True, True]
    for name in ("a.csv", "a.xlsx"):
        save_rows(ranked, np.arange(4), tmp_path / name)
        assert cells_of(load_table(tmp_path / name))["rank"] == ["1", "2", "", ""]


@pytest.mark.parametrize("long", [False, True])
def test_a_word_for_no_value_is_no_rating_but_none_is(long):
    frame = pd.DataFrame(
        {"a": ["None", "mild", "NA", "mild"], "b": ["None", "mild", "None", "NULL"]}
    )
    layout = RaterColumns(raters=("a", "b"))
    if long:
        frame = frame.reset_index().melt("index")
        layout = RaterColumns(is_long=True, item="index", rater="variable", label="value")
    study = make_study(Data(table_from_frame(frame, "ratings")), Recipe(rating=layout))
    assert study.ratings.labels == ("mild", "None")
    assert sorted(study.ratings.codes.tolist()) == [[-1, 1], [0, -1], [0, 0], [1, 1]]
    assert "na_kept" not in [finding.code for finding in check_data(study)]
