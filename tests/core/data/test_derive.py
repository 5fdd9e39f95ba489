from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from table_files import cells_of

from foldwise_core.api.deriving import derive_from_words, read_edges
from foldwise_core.data.derive import ARITHMETIC, derive_column
from foldwise_core.data.load import load_pasted
from foldwise_core.data.profile import format_cells_briefly
from foldwise_core.data.steps import apply_steps
from foldwise_core.data.table import Column
from foldwise_core.data.values.decimals import without_noise
from foldwise_core.errors import UserError
from foldwise_core.recipe import Rename

TABLE = load_pasted(
    "who,debt,income,opened,asked\n"
    "a,10,0,2024-03-04,2024-03-01\n"
    "a,30,60,2024-01-31,2024-03-01\n"
    "b,,999,2024-02-01,\n"
    "a,18,9,2024-03-04,2025-03-04\n"
    "b,65,10,2024-12-29,2024-12-29"
)


def made(words, *later, own_rows=None):
    step = derive_from_words(TABLE, ["new", *words.split()])
    return cells_of(apply_steps(TABLE, [step, *later], own_rows=own_rows)[0])["new"]


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("over debt income", ["", "0.5", "", "2", "6.5"]),
        ("minus DEBT income", ["10", "-30", "", "9", "55"]),
        ("plus debt income", ["10", "90", "", "27", "75"]),
        ("times debt 12", ["120", "360", "", "216", "780"]),
        ("days opened asked", ["-3", "30", "", "365", "0"]),
        ("part opened weekday", ["Monday", "Wednesday", "Thursday", "Monday", "Sunday"]),
        ("part asked month", ["March", "March", "", "March", "December"]),
        ("part asked quarter", ["Q1", "Q1", "", "Q1", "Q4"]),
        ("part asked year", ["2024", "2024", "", "2025", "2024"]),
        ("bands debt 18,30", ["under 18", "30 and over", "", "18 to under 30", "30 and over"]),
        ("earlier debt who,opened", ["30", "", "", "30", ""]),  # the same day is not earlier
    ],
)
def test_each_operation(words, expected):
    assert made(words) == expected


def test_rows_that_were_learnt_from_never_draw_on_new_rows():
    assert made("earlier debt who,opened", own_rows=1) == ["", "", "", "30", ""]


def test_a_code_that_is_made_missing_later_leaves_the_new_column_too():
    assert made("times income 2", Rename("income", {"999": None})) == ["0", "120", "", "18", "20"]


@pytest.mark.parametrize(
    ("words", "refusal"),
    [
        ("over who income", "does not hold numbers"),
        ("minus asked opened", "days between"),
        ("days debt asked", "does not hold dates"),
        ("ovr debt income", 'Did you mean "over"'),
        ("bands debt 30,18", "rising"),
        ("earlier debt who", "who,opened"),
    ],
)
def test_a_slip_is_refused_with_its_remedy(words, refusal):
    with pytest.raises(UserError, match=refusal):
        made(words)


def test_bands_are_read_as_people_type_them():
    assert read_edges("18, 30,65") == read_edges("18 30 65") == (18, 30, 65)
    assert read_edges("5,000, 10,000") == (5000, 10_000)
    assert read_edges("0,5; 1,5") == read_edges("0.5,1.5") == (0.5, 1.5)


def test_long_fractions_are_shown_briefly():
    numbers = [271 / 6, 1234567890123.0, 123456789.25, 2e-9 / 3, np.nan]
    shown = format_cells_briefly(Column("x", "number", pd.Series(numbers)), [0, 1, 2, 3, 4])
    assert [cell[:12] for cell in shown] == [
        "45.16666667",
        "123456789012",
        "123456789.25",
        "6.666666667e",
        "",
    ]
    assert shown[1] == "1234567890123"


@pytest.mark.parametrize("operation", ["plus", "minus", "times", "over"])
def test_arithmetic_gives_the_decimal_that_a_person_would_get(operation):
    whole = np.random.default_rng(0).integers(1, 10**6, (2000, 2)).tolist()
    pairs = [(Decimal(a) / 100, Decimal(b) / 10) for a, b in whole]
    if operation == "over":
        pairs = [(a * b, b) for a, b in pairs]
    table = load_pasted("a,b\n" + "\n".join(f"{a:.3f},{b:.1f}" for a, b in pairs))
    step = derive_from_words(table, ["new", operation, "a", "b"])
    exact = [float(ARITHMETIC[operation].function(a, b)) for a, b in pairs]
    assert derive_column(table, step).values.tolist() == exact


def test_long_numbers_lose_no_digit():
    values = np.array([1 / 3, 2.0**53 - 1, 1e-300, 1e300, 0])
    assert without_noise(values, values).tolist() == values.tolist()
