"""The look of all in the open shade that does not scroll."""

import math

from ...base.language import _
from ...wire.messages import Dnd
from ..display.stylesheet import Style
from ..model import words
from ..model.geometry import GUTTER, TARGET, Box
from ..model.intents import Button, Intent, Target, Verb
from ..model.layout import FIELD_HEIGHT, HEADER_HEIGHT
from ..model.menus import Menu
from .buttons import GLYPH, draw_button, draw_buttons, draw_trailing
from .sketch import Sketch

MARGIN = GUTTER + 14


def line_of_buttons(width: float, y: float) -> Box:
    return Box(GUTTER - 6, y, width - 2 * GUTTER + 12, TARGET)


def header(shade: Style, width: float, now: float, dnd: Dnd | None) -> Sketch:
    sketch, room = Sketch(width, HEADER_HEIGHT), width - 2 * MARGIN
    clock = (shade / "clock").text(words.time_of_day(now), room).shrink()
    sketch.text(clock, MARGIN - 2, 22)
    sketch.text((shade / "date").text(words.date(now), room).shrink(), MARGIN, 104)
    if quiet := dnd and words.quiet(dnd):
        text = (shade / "status").text(quiet, room - clock.width - 16).shrink()
        box = Box(width - MARGIN - text.width, 52, text.width, text.height)
        sketch.text(text, box.x, box.y)
        sketch.targets.append(Target(box, quiet))
    return sketch


def controls(
    shade: Style, width: float, height: float, buttons: tuple[Button, ...], stacked: bool
) -> Sketch:
    """The page's buttons and the handle, where a thumb reaches."""
    sketch = Sketch(width, height)
    for number, line in enumerate((buttons[:1], buttons[1:]) if stacked else (buttons,)):
        draw_buttons(sketch, shade, "control", line, line_of_buttons(width, 10 + number * TARGET))
    sketch.box(shade / "handle", Box(width / 2 - 56, height - 20, 112, 7))
    return sketch


def text_field(
    shade: Style, width: float, typed: str, caret: int, placeholder: str, submit: Button
) -> Sketch:
    sketch, line, style = Sketch(width, FIELD_HEIGHT), line_of_buttons(width, 5), shade / "field"
    back = Button(_("Back"), Intent(Verb.BACK), "back", glyph_only=True)
    draw_button(sketch, shade, "control", back, line._replace(width=TARGET))
    box = line.inset(TARGET, 0)
    sketch.box(style, box.inset(2, 7))
    inside = box.inset(24, 0)
    text = style.text(typed, None) if typed else (style / "placeholder").text(placeholder, None)
    caret_x = text.caret_x(typed[:caret]) if typed else 0
    x = inside.x - max(0, caret_x - inside.width)  # a long text slides to keep the caret in view
    sketch.clipped(text, x, box.y + (TARGET - text.height) // 2, inside)
    sketch.box(style / "caret", Box(round(x + caret_x) - 1, box.y + 31, 3, TARGET - 62))
    sketch.targets.append(Target(box, placeholder, Intent(Verb.TYPE), typed, role="entry"))
    draw_button(sketch, shade, "control.primary", submit, Box(box.right, box.y, TARGET, TARGET))
    return sketch


def toast(shade: Style, width: float, message: str, button: Button | None) -> Sketch:
    sketch, style = Sketch(width, TARGET), shade / "toast"
    box = Box(GUTTER, 0, width - 2 * GUTTER, TARGET)
    sketch.box(style, box)
    sketch.targets.append(Target(box, message))
    room = draw_trailing(sketch, style, box, button, "") + 20 if button else box.width
    text = style.text(message, room - 48, lines=2)
    sketch.text(text, box.x + 26, (TARGET - text.height) // 2)
    return sketch


def menu(shade: Style, width: float, most_height: float, choices: Menu) -> Sketch:
    """In as many columns as it takes to fit."""
    sketch, style, left = Sketch(width), shade / "choices", GUTTER + 26
    y: float = 24
    for part, line in (("summary", choices.title), ("body", choices.detail)):
        if line:
            # The end of a link's host says whose it is, so a title is never cut.
            text = (style / part).text(line, width - 2 * left, lines=2 if part == "body" else 0)
            sketch.text(text, left, y)
            y += text.height + 6
    sketch.targets.append(Target(Box(0, 0, width, y), choices.title, description=choices.detail))
    columns = math.ceil(len(choices.options) / max(1, (most_height - y - 16) // TARGET))
    lines, span = math.ceil(len(choices.options) / columns), (width - 2 * GUTTER) // columns
    for index, option in enumerate(choices.options):
        box = Box(GUTTER + index // lines * span, y + 6 + index % lines * TARGET, span, TARGET)
        label = (style / "option").text(option.label, span - 100).shrink()
        glyph = Box(box.x + 26, box.y + (TARGET - GLYPH) // 2, GLYPH, GLYPH)
        sketch.glyph(option.glyph or "", style / "icon", glyph)
        sketch.text(label, glyph.right + 22, box.y + (TARGET - label.height) // 2)
        sketch.targets.append(Target(box, option.label, option.intent))
    sketch.height = y + 16 + lines * TARGET
    sketch.box(style, Box(GUTTER, 0, width - 2 * GUTTER, sketch.height), beneath=True)
    return sketch


def placeholder(shade: Style, width: float, away: bool) -> Sketch:
    style = shade / ("empty.away" if away else "empty")
    title = _("Notifications are unavailable") if away else _("All caught up")
    hint = _("Waiting for the service to return") if away else _("New notifications appear here")
    sketch, halo = Sketch(width), Box(width / 2 - 84, 0, 168, 168)
    sketch.box(style / "halo", halo)
    sketch.glyph("warning" if away else "bell", style / "halo", halo.inset(44, 44))
    sketch.height = halo.bottom + 30
    for part, line in (("summary", title), ("body", hint)):
        text = (style / part).text(line, width - 2 * MARGIN, lines=2, centred=True)
        sketch.text(text, MARGIN, sketch.height)
        sketch.height += text.height + 8
    sketch.targets.append(Target(Box(0, 0, width, sketch.height), title, description=hint))
    return sketch
