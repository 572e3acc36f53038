"""The look of the open shade's fixed parts: the header, the footer, the toast and the menu."""

import math
from typing import NamedTuple

from ...base.language import _
from ...wire.messages import Dnd
from ..display.stylesheet import Style
from ..model import words
from ..model.geometry import GUTTER, TARGET, Box
from ..model.intents import Button, Intent, Menu, Target, Verb
from ..model.layout import HANDLE_HEIGHT
from .buttons import GLYPH, draw_button, flow_buttons, text_and_button
from .sketch import Sketch

MARGIN = GUTTER + 14  # the side margin of text that is not on a card
FIELD_LINES = 4
FIELD_SIDE, FIELD_ABOVE = 24, 22  # the gap beside a field's text, and the least gap above it
TWO_COLUMNS_WIDTH = 1000


class FieldView(NamedTuple):
    """A snapshot of a text field's contents, for drawing."""

    label: str
    placeholder: str
    text: str
    caret: int
    composing: str


def button_line(width: float, y: float) -> Box:
    """Return the box for a line of buttons, widened to make up for the buttons' own margins."""
    return Box(GUTTER - 6, y, width - 2 * GUTTER + 12, TARGET)


def glyph_in(style: Style, box: Box) -> Box:
    """Return an icon's box, centred in `box`. Icons grow at half the rate of the text size."""
    side = (GLYPH + style.scaled(GLYPH)) // 2
    return box.inset((box.width - side) / 2, (box.height - side) / 2)


def clock_header(shade: Style, width: float, now: float, dnd: Dnd | None) -> Sketch:
    """The time and the date. The state of Do Not Disturb goes beside the time, if it fits."""
    sketch, room = Sketch(width), width - 2 * MARGIN
    clock = (shade / "clock").label(words.time_of_day(now), room).shrink()
    date = (shade / "date").label(words.date(now), room).shrink()
    sketch.text(clock, MARGIN - 2, 22)
    sketch.text(date, MARGIN, 21 + clock.height)
    sketch.height = 21 + clock.height + date.height
    if quiet := dnd and words.quiet(dnd):
        style, beside = shade / "status", room - clock.width - 16
        text = style.label(quiet, max(1, beside)).shrink()
        if beside >= style.scaled(140) and text.height <= clock.height:
            x, y = width - MARGIN - text.width, 26 + (clock.height - text.height) // 2
        else:
            text, x, y = style.label(quiet, room).shrink(), MARGIN, sketch.height
            sketch.height += text.height
        sketch.text(text, x, y)
        sketch.targets.append(Target(Box(x, y, text.width, text.height), quiet))
    sketch.height += 21
    return sketch


def title_header(shade: Style, width: float, title: str) -> Sketch:
    text = (shade / "title").label(title, width - 2 * MARGIN).shrink()
    sketch = Sketch(width, text.height + 44)
    sketch.text(text, MARGIN, 28)
    sketch.targets.append(Target(Box(0, 0, width, sketch.height), title))
    return sketch


def button_footer(shade: Style, width: float, buttons: tuple[Button, ...]) -> Sketch:
    """Lay out the footer: the page's buttons, above the handle that closes the shade."""
    sketch = Sketch(width)
    bottom = flow_buttons(sketch, shade, "control", buttons, button_line(width, 10))
    sketch.height = bottom + HANDLE_HEIGHT
    sketch.box(shade / "handle", Box(width / 2 - 56, sketch.height - 20, 112, 7))
    return sketch


def field_footer(
    shade: Style, width: float, most_height: float, field: FieldView, submit: Button
) -> Sketch:
    """Lay out the text field between Back and `submit`. Both buttons stay at its bottom edge."""
    sketch, style, top = Sketch(width), shade / "field", 5
    if field.label:
        label = (shade / "recipient").text(field.label, width - 2 * MARGIN, lines=2).shrink()
        sketch.text(label, MARGIN, top + 3)
        top += label.height + 3
    lines = max(1, min(FIELD_LINES, int((most_height - top - TARGET) // style.line_height) + 1))
    line = button_line(width, top)
    box = draw_field(
        sketch,
        style,
        line.inset(TARGET, 0),
        field.text,
        field.caret,
        composing=field.composing,
        placeholder=field.placeholder,
        name=field.label or field.placeholder,
        most_lines=lines if field.text or field.composing else 1,
    )
    foot = Box(line.x, box.bottom - TARGET, TARGET, TARGET)
    back = Button(_("Back"), Intent(Verb.BACK), "back", glyph_only=True)
    draw_button(sketch, shade, "control", back, foot)
    draw_button(sketch, shade, "control.primary", submit, foot._replace(x=box.right))
    sketch.height = box.bottom + 5
    return sketch


def draw_field(
    sketch: Sketch,
    style: Style,
    box: Box,
    text: str,
    caret: int,
    *,
    composing: str = "",
    placeholder: str = "",
    name: str = "",
    most_lines: int = 4,
) -> Box:
    """Draw a field down from `box.y`, and return the box that it took.

    The field grows to `most_lines`, and then scrolls to keep the caret in view. `composing` is text
    that an input method has not yet committed, and is shown underlined before the caret. `name` is
    what a screen reader calls the field.
    """
    before, width = text[:caret] + composing, box.width - 2 * FIELD_SIDE
    typed = style.text(before + text[caret:], width, lines=0)
    if composing:
        typed.underline(text[:caret], composing)
    shown = typed
    if not text and not composing:
        shown = (style / "placeholder").text(placeholder, width, lines=most_lines)
    height = shown.height if shown.line_count < most_lines else most_lines * style.line_height
    above = max(FIELD_ABOVE, (TARGET - style.line_height) // 2)
    box = box._replace(height=max(TARGET, height + 2 * above))
    inside = Box(box.x + FIELD_SIDE, box.y + above, width, height)
    mark = typed.caret(before)
    y = inside.y - max(0, mark.bottom - height)
    sketch.box(style, box.inset(2, 7))
    sketch.clipped(shown, inside.x, y, inside)
    sketch.box(style / "caret", Box(round(inside.x + mark.x) - 1, y + mark.y, 3, mark.height))

    def index_at(across: float, down: float) -> int:
        return caret if composing else typed.index_at(across - FIELD_SIDE, box.y + down - y)

    tap, held, content = Intent(Verb.TYPE), Intent(Verb.FIELD_MENU), before + text[caret:]
    sketch.targets.append(
        Target(box, name, tap, content, role="entry", held=held, index_at=index_at)
    )
    return box


def toast(shade: Style, width: float, message: str, button: Button | None) -> Sketch:
    sketch, style = Sketch(width), shade / "toast"
    inside = Box(GUTTER + 26, 0, width - 2 * GUTTER - 26, 0)
    sketch.height = text_and_button(sketch, style, inside, [(style, message, 0)], button)
    box = Box(GUTTER, 0, width - 2 * GUTTER, sketch.height)
    sketch.box(style, box, beneath=True)
    sketch.targets.insert(0, Target(box, message))
    return sketch


def menu(shade: Style, width: float, choices: Menu) -> Sketch:
    """A title and a list of options, in two columns where there is room."""
    sketch, style, left = Sketch(width), shade / "choices", GUTTER + 26
    y: float = 24 if choices.title else 4
    # A title is never cut, since it may be a link's host name, whose end identifies the site.
    for part, line, most_lines in (("summary", choices.title, 0), ("body", choices.detail, 2)):
        if line:
            text = (style / part).text(line, width - 2 * left, lines=most_lines)
            sketch.text(text, left, y)
            y += text.height + 6
    sketch.targets.append(Target(Box(0, 0, width, y), choices.title, description=choices.detail))
    columns = 2 if width >= TWO_COLUMNS_WIDTH and len(choices.options) > 3 else 1
    each, span = math.ceil(len(choices.options) / columns), (width - 2 * GUTTER) // columns
    bottoms = [y + 6] * columns
    for index, option in enumerate(choices.options):
        column = index // each
        label = (style / "option").label(option.label, span - 100).shrink()
        box = Box(GUTTER + column * span, bottoms[column], span, max(TARGET, label.height + 24))
        lead = box._replace(width=84)
        sketch.glyph(option.glyph or "", style / "icon", glyph_in(style, lead))
        sketch.text(label, lead.right - 4, box.y + (box.height - label.height) // 2)
        sketch.targets.append(Target(box, option.label, option.intent))
        bottoms[column] = box.bottom
    sketch.height = max(bottoms) + 10
    sketch.box(style, Box(GUTTER, 0, width - 2 * GUTTER, sketch.height), beneath=True)
    return sketch
