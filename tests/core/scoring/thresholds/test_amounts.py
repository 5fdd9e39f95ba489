import pytest

from foldwise_core.errors import UserError
from foldwise_core.scoring.thresholds.amounts import parse_amount


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("action_cost", " 20 ", 20),
        ("action_cost", "20,5", 20.5),
        ("success_value", "$1,200", 1200),
        ("success_value", "1.200,50 €", 1200.5),
        ("budget", "1 500", 1500),
        ("budget", "", None),
        *(("success_rate", text, 0.3) for text in ("30%", "30", "0.3", "0,3", "3 in 10", "3/10")),
        ("success_rate", "0.5%", 0.005),
        ("auto_accuracy", "99", 0.99),
    ],
)
def test_amounts_are_read_as_people_type_them(name, text, value):
    assert parse_amount(name, text) == value


def test_the_users_decimal_mark_settles_what_could_be_either():
    assert [parse_amount("success_value", "1.200", mark) for mark in ".,"] == [1.2, 1200]


@pytest.mark.parametrize(
    ("name", "text", "remedy"),
    [
        ("action_cost", "-20", "minus"),
        ("action_cost", "twenty", "not a number"),
        ("action_cost", "20%", "not a number"),
        ("success_value", "3k", "not a number"),
        ("success_value", "inf", "not a number"),
        ("success_value", "1e40", "at most"),
        ("success_rate", "130%", "0% to 100%"),
        ("success_rate", "3 in 0", "0% to 100%"),
        ("budget", "2.5", "whole number"),
        ("budget", "$10,000", "not a sum of money"),
        ("auto_accuracy", "100%", "under 100%"),
    ],
)
def test_a_bad_amount_is_refused_with_the_remedy(name, text, remedy):
    with pytest.raises(UserError, match=remedy):
        parse_amount(name, text)
