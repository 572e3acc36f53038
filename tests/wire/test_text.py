import json
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from k230_notifications.wire.text import clean, cut, cut_as_json, one_line


@pytest.mark.parametrize(
    "character", ["界", "e\u0301", "👍🏽", "👩‍👩‍👧", "🇵🇹", "\u1112\u1161\u11ab", "कि"]
)
def test_a_cut_falls_between_the_characters_that_a_reader_sees(character):
    for limit in range(30, 70):
        kept = cut(character * 40, limit).removesuffix("…")
        assert kept == character * ((limit - 3) // len(character.encode()))


@given(st.text(), st.integers(3, 40))
def test_a_cut_fits_and_changes_nothing_that_fitted(text, limit):
    shortened = cut(text, limit)
    assert len(shortened.encode()) <= limit
    if len(text.encode()) <= limit:
        assert shortened == text
    else:
        assert shortened.endswith("…") and text.startswith(shortened[:-1])


@given(st.text('"\\aé'), st.integers(3, 40))
def test_a_cut_for_json_counts_the_escapes(text, limit):
    assert len(json.dumps(cut_as_json(text, limit), ensure_ascii=False).encode()) <= limit + 2


@given(st.text())
def test_only_line_breaks_and_tabs_are_left_of_the_controls(text):
    assert {c for c in clean(text) if unicodedata.category(c) == "Cc"} <= {"\n", "\t"}
    assert not any(unicodedata.category(c) == "Cc" for c in one_line(text))
