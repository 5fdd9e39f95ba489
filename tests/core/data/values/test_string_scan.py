"""A byte scan may be unsure, but it must never be wrong."""

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from foldwise_core.data.values.cells import TextCells
from foldwise_core.data.values.string_scan import all_distinct, all_visible_ascii, contains_any


@given(
    st.lists(st.text("ab #é\0", max_size=3) | st.text("ab", min_size=7, max_size=18), max_size=12),
    st.integers(0, 3),
    st.sampled_from([pa.string(), pa.large_string()]),
)
def test_a_scan_agrees_with_reading_each_text(texts, skipped, kind):
    part, texts = pa.array([*texts, "#"], kind)[skipped : len(texts)], texts[skipped:]
    assert contains_any(part, b"#") == any("#" in text for text in texts)
    bare = [len(text) > 1 and set(text) <= set("ab#") for text in texts]
    assert all_visible_ascii(part) == (bool(texts) and all(bare))
    assert not all_distinct(part) or len(set(texts)) == len(texts)
    assert not texts or not all_distinct(pa.array([*texts, "other", texts[0]], kind))


@pytest.mark.parametrize("form", ["{}", "C{:08}", "customer {} of our shop"])
@pytest.mark.parametrize("last", ["new", None, 17])
def test_many_ids_keep_their_rows(form, last):
    texts = [form.format(number) for number in range(40_000)]
    texts.append(texts[last] if isinstance(last, int) else last)
    cells = TextCells.of(pa.chunked_array([texts[:25_000], texts[25_000:]]))
    assert cells.texts.to_pylist() == list(dict.fromkeys(filter(None, texts)))
    assert [None if code < 0 else texts[code] for code in cells.codes] == texts


def test_usual_ids_are_proved_to_differ():
    assert all_distinct(pa.array([f"C{number}" for number in range(50_000)]))
