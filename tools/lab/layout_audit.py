"""Runs `k230-shade`, and reports on stderr each piece of text that it draws badly.

A line is "layout: FAULT: TEXT". Only the test knows which text is a sender's, and so may be cut.
"""

import itertools
import sys

from k230_notifications.shade.cli import main
from k230_notifications.shade.model.geometry import Box
from k230_notifications.shade.render.sketch import Sketch

add_text, add_glyph, add_sketch, draw = Sketch.text, Sketch.glyph, Sketch.place, Sketch.draw
SLACK = 1.5  # pixels, for rounding and overhanging letters


def parts(sketch):
    """The name and the inked box of each text and glyph."""
    return vars(sketch).setdefault("audited", [])


def report(fault, words):
    print(f"layout: {fault}: {words!r}", file=sys.stderr, flush=True)


def text(sketch, text, x, y):
    layout = text._layout
    words, ink = layout.get_text(), layout.get_pixel_extents()[0]
    if text.is_cut:
        report("cut", words)
    for line in layout.get_lines_readonly()[1:]:
        around = words.encode()[line.start_index - 1 : line.start_index + 1]
        if around.replace(b":", b"0").isalnum():
            report("broken word", words)
    if ink.width:
        parts(sketch).append((words, Box(x + ink.x, y + ink.y, ink.width, ink.height)))
    add_text(sketch, text, x, y)


def glyph(sketch, name, style, box):
    parts(sketch).append((f"<{name}>", box.inset(box.width / 6, box.height / 6)))
    add_glyph(sketch, name, style, box)


def place(sketch, other, x, y):
    parts(sketch).extend((words, box.moved(x, y)) for words, box in parts(other))
    add_sketch(sketch, other, x, y)


def checked_draw(sketch, *where):
    for words, box in parts(sketch):
        named = (each for each in sketch.targets if each.name == words)
        buttons = [each.box for each in named if each.intent and not each.role]
        rooms = buttons or [Box(0, 0, sketch.width, sketch.height)]
        if not any(_is_inside(box, room) for room in rooms):
            report("outside", words)
    for (one, first), (other, second) in itertools.combinations(parts(sketch), 2):
        if min(first.within(second)[2:]) > SLACK:
            report("overlap", f"{one} / {other}")
    draw(sketch, *where)


def _is_inside(box, room):
    shown = box.within(room)
    return shown.width > box.width - SLACK and shown.height > box.height - SLACK


if __name__ == "__main__":
    Sketch.text, Sketch.glyph, Sketch.place, Sketch.draw = text, glyph, place, checked_draw
    sys.exit(main())
