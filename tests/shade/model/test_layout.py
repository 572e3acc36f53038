from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from k230_notifications.shade.model.geometry import TARGET, Box, measure_screen
from k230_notifications.shade.model.layout import lay_out
from k230_notifications.shade.model.viewport import Viewport


@given(
    st.integers(300, 4000),
    st.integers(260, 3000),
    st.booleans(),
    st.booleans(),
    st.booleans(),
    st.integers(90, 400),
)
def test_the_parts_fit_and_never_overlap(width, height, handheld, on_left, typing, header_height):
    bounds = Box(0, 0, width, height)
    layout = lay_out(bounds, header_height, 139, handheld=handheld, on_left=on_left, typing=typing)
    parts = [box for box in (layout.header, layout.feed, layout.footer) if box.height]
    assert all(part.within(layout.sheet).within(bounds) == part for part in parts)
    assert not any(a.within(b).width * a.within(b).height for a, b in combinations(parts, 2))
    assert layout.footer.height >= TARGET and layout.feed.height >= TARGET


@pytest.mark.parametrize(
    ("size", "millimetres", "zoom"),
    [
        ((568, 1232), (0, 0), 1),
        ((1232, 568), (95, 44), 1),
        ((1280, 800), (0, 0), 0.55),
        ((1920, 1080), (16, 9), 0.55),
    ],
)
def test_a_phone_is_filled_and_a_larger_screen_is_not(size, millimetres, zoom):
    assert measure_screen(size, millimetres, 1, None).zoom == zoom


def viewport_of(keys, measured=None):
    def measure(key):
        if measured is not None:
            measured.add(key)
        return 100

    viewport = Viewport(measure)
    viewport.height = 250
    viewport.replace(keys, {})
    return viewport


def test_scrolling_stops_at_both_ends():
    viewport = viewport_of("abcde")
    viewport.scroll(9999)
    assert dict(viewport.placed()) == {"c": -50, "d": 50, "e": 150} and viewport.at_end
    viewport.scroll(-9999)
    assert viewport.at_start


def test_rows_out_of_sight_are_not_measured():
    measured = set()
    list(viewport_of("abcdefgh", measured).placed())
    assert measured == set("abc")


@pytest.mark.parametrize("after", ["XYabcdefgh", "cdefgh", "cabdefgh"])
def test_a_change_above_moves_nothing_in_view(after):
    viewport = viewport_of("abcdefgh")
    viewport.scroll(230)
    viewport.replace(after, viewport.position())
    assert dict(viewport.placed())["d"] == 70
