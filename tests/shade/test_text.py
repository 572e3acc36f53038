"""Text, fields and buttons, laid out with no compositor."""

import itertools

import pytest

from k230_notifications.shade.display.stylesheet import Style, load_stylesheets
from k230_notifications.shade.display.text import next_character
from k230_notifications.shade.model.geometry import TARGET, Box
from k230_notifications.shade.model.intents import Button
from k230_notifications.shade.render.buttons import flow_buttons
from k230_notifications.shade.render.controls import draw_field
from k230_notifications.shade.render.sketch import Sketch

FAMILY = "👨\u200d👩\u200d👧"


@pytest.fixture(scope="module")
def style():
    return Style("shade", load_stylesheets(None))


@pytest.mark.parametrize(
    "characters",
    [
        ["f", "i", " ", "e\u0301", FAMILY, "🇵🇹", "🇧🇷", "👍🏽", "\n", "好"],
        ["ש", "ל", "a", "1", "ם"],
        [FAMILY],
        ["\u0301", "a"],
    ],
)
def test_the_caret_steps_over_whole_characters(characters):
    text, stops = "".join(characters), [0, *itertools.accumulate(map(len, characters))]
    assert [next_character(text, stop, 1) for stop in stops] == [*stops[1:], len(text)]
    assert [next_character(text, stop, -1) for stop in stops] == [0, *stops[:-1]]


def test_a_point_gives_the_index_whose_caret_is_there(style):
    words = "Olá, até já " * 8
    text = style.text(words, 300, lines=0)
    caret = text.caret(words[:50])
    assert caret.y > 0
    assert text.index_at(caret.x + 1, caret.y + 5) == 50


def test_a_field_grows_to_its_limit(style):
    def height(text):
        box = Box(0, 0, 300, 0)
        return draw_field(Sketch(300), style / "field", box, text, 0, composing="に").height

    assert TARGET == height("") < height("a\nb") < height("a\n" * 3) == height("a\n" * 50)


def test_buttons_take_more_lines_as_text_grows():
    def boxes(text_size):
        labels = "Yes", "No", "Remind me about all of this tomorrow morning"
        sketch, style = Sketch(540), Style("shade", load_stylesheets(None, text_size=text_size))
        buttons = [Button(label, None) for label in labels]
        bottom = flow_buttons(sketch, style, "control", buttons, Box(0, 0, 540, 0))
        assert bottom == sketch.targets[-1].box.bottom
        return [target.box for target in sketch.targets]

    yes, no, long = boxes(2)
    assert (yes.y, yes.right, no.right, long.y) == (no.y, no.x, 540, no.bottom)
    assert long.height > boxes(1)[-1].height >= TARGET


def test_a_label_shrinks_before_it_breaks_a_word():
    style = Style("shade", load_stylesheets(None, text_size=2))
    assert style.text("Notifications", 200, lines=0).line_count == 2
    label = style.label("Notifications", 200)
    assert (label.line_count, label.is_cut) == (1, False)
    assert 170 < label.width <= 200
    assert style.label(":00", 60).line_count == 1
    assert style.label("Notifications", 60).line_count > 1
