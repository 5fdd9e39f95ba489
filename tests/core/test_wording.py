from hypothesis import given
from hypothesis import strategies as st

from foldwise_core.wording import quote, shorten_names

START = "The customer cancelled after contacting support "


@given(st.sets(st.text("ab", max_size=40), max_size=12), st.integers(6, 30))
def test_shortened_names_stay_distinct_and_short(names, most):
    short = shorten_names(names, most)
    assert len(set(short.values())) == len(names)
    assert all(len(text) <= most + 1 for text in short.values())


def test_a_shortened_name_keeps_the_part_that_differs():
    names = [f"{START}{word} and was never heard from again" for word in ("once", "twice")]
    assert ["once" in quote(names[0], 24, names), "twice" in quote(names[1], 24, names)] == [
        True,
        True,
    ]
    assert quote(f"{START}alpha", 24).endswith('alpha"')


def test_only_right_to_left_text_is_isolated():
    assert (quote("כן"), quote("Größe")) == ('\u2068"כן"\u2069', '"Größe"')
