import pytest
from made_groups import monthly

from foldwise_core.api.grouping import parse_edges, with_typed_groupings
from foldwise_core.data.load import table_from_frame
from foldwise_core.errors import UserError
from foldwise_core.recipe import GroupBy, Recipe

TABLE = table_from_frame(
    monthly(1200).assign(**{"a*b=c": "x", "ticket": [f"T{n}" for n in range(1200)]}), "made.csv"
)


def typed(by=(), bands=(), references=()):
    return with_typed_groupings(
        Recipe(targets=("actual",)), TABLE, by, bands, references
    ).judging.by


@pytest.mark.parametrize(
    ("text", "edges"),
    [
        ("30,50", (30, 50)),
        (" 30 50 ", (30, 50)),
        ("1,000, 5,000", (1000, 5000)),
        ("0,5; 1,5", (0.5, 1.5)),
        ("-1.5,0", (-1.5, 0)),
        ("", ()),
    ],
)
def test_bands_are_read_as_people_type_them(text, edges):
    assert parse_edges(text) == edges


def test_columns_are_crossed_banded_and_given_a_reference():
    assert typed(["sex*income", "a*b=c"], ["income=40,60"], ["region=west", "a*b=c=x"]) == (
        GroupBy("sex", crossed="income", crossed_edges=(40, 60)),
        GroupBy("a*b=c", reference="x"),
        GroupBy("region", reference="west"),
    )


@pytest.mark.parametrize(
    ("choice", "words"),
    [
        ({"by": ["regoin"]}, 'Did you mean "region"'),
        ({"by": ["sex*regoin"]}, 'Did you mean "region"'),
        ({"by": ["sex*sex"]}, "with itself"),
        ({"by": ["actual"]}, "the outcome itself"),
        ({"by": ["ticket"]}, "1,200 groups"),
        ({"bands": ["sex=1"]}, "does not hold numbers"),
        ({"bands": ["income=1,000"]}, "rising numbers"),
        ({"bands": ["income=low"]}, "rising numbers"),
        ({"bands": ["30,50"]}, "age=30,50"),
        ({"references": ["region=wets"]}, 'Did you mean "west"'),
        ({"references": ["income=50"]}, "your own bands"),
    ],
)
def test_a_choice_that_cannot_apply_is_refused_with_its_remedy(choice, words):
    with pytest.raises(UserError, match=words):
        typed(**choice)
