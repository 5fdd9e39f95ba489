import pandas as pd
import pytest

import foldwise
from foldwise_core.data.load import load_table
from foldwise_core.study.terms import currency_in, currency_of, guess_row_name
from foldwise_core.wording import Noun, with_currency


def read(tmp_path, **columns):
    pd.DataFrame(columns).to_csv(tmp_path / "file.csv", index=False)
    return load_table(tmp_path / "file.csv")


@pytest.mark.parametrize(
    ("one", "many"),
    [
        ("customer", "customers"),
        ("policy", "policies"),
        ("person", "people"),
        ("batch", "batches"),
        ("house", "houses"),
        ("business", "businesses"),
        ("survey", "surveys"),
        ("species", "species"),
        ("support ticket", "support tickets"),
        ("SKU", "SKUs"),
    ],
)
def test_a_noun_is_the_same_typed_as_one_or_as_many(one, many):
    assert Noun.of(one) == Noun.of(many) == Noun(one, many)


def test_a_noun_in_a_sentence():
    assert Noun.of("Kunde / Kunden").count(1200) == "1,200 Kunden"
    assert Noun.of("Order").count(1, "sealed") == "1 sealed order"
    assert [Noun.of(word).any for word in ("order", "user", " ")] == ["an order", "a user", "a row"]


def test_money_is_written_as_its_currency_is():
    written = [with_currency("-1,200", sign) for sign in ("", "€", "CHF", "zł")]
    assert written == ["-1,200", "-€1,200", "-CHF 1,200", "-1,200 zł"]


@pytest.mark.parametrize(
    ("name", "each", "noun"),
    [
        ("customerID", 1, "customer"),
        ("Patient No.", 1, "patient"),
        ("cust_id", 1, "customer"),
        ("unique_id", 1, ""),
        ("customer_id", 3, ""),
    ],
)
def test_a_row_is_named_after_an_id_that_does_not_repeat(tmp_path, name, each, noun):
    table = read(tmp_path, **{name: [f"K-{n // each}" for n in range(60)]}, x=[1, 2] * 30)
    assert guess_row_name(table) == noun


def test_the_currency_is_the_only_one_in_the_file(tmp_path):
    table = read(
        tmp_path, fee=["€1.50", "€2.25"], cut=["5%", "7%"], paid_usd=[1.5, 2], europe=[1, 2]
    )
    assert currency_of(table[name] for name in ("fee", "cut", "europe")) == "€"
    assert currency_of([table["paid_usd"]]) == "$"
    assert currency_of(table.columns) == ""
    assert [currency_in([text]) for text in ("20 €", "CHF 5", "30%", "")] == ["€", "CHF", "", ""]


def test_the_words_are_saved_and_can_be_changed_on_export(tmp_path):
    frame = pd.DataFrame({"left": ["yes", "no", "no"] * 20, "risk": [0.8, 0.3, 0.1] * 20})
    run = foldwise.score(frame, actual="left", score="risk", row_name="member", currency="£")
    run.save(tmp_path / "p.foldwise")
    foldwise.load(tmp_path / "p.foldwise").export(tmp_path / "out", no_charts=True, currency="€")
    judging = pd.read_json(tmp_path / "out/summary.json", typ="series")["recipe"]["judging"]
    assert (judging["row_name"], judging["currency"]) == ("member", "€")
