"""The look of each row in the open shade."""

from ...base.language import _
from ..display.stylesheet import Style
from ..model import rows
from ..model.geometry import GUTTER, TARGET, Box
from ..model.intents import Button, Target
from .buttons import draw_button, draw_buttons, draw_trailing
from .cards import SPACING, Cards
from .controls import MARGIN, line_of_buttons
from .sketch import Sketch

HEADING_HEIGHT = 54


def sketch_row(cards: Cards, row: rows.Row) -> Sketch:
    shade, width = cards.style, cards.width
    match row:
        case rows.Card():
            return cards.card(row)
        case rows.MissedCard():
            return cards.missed(row)
        case rows.MediaCard():
            return cards.media(row)
        case rows.Heading():
            return _heading(shade, width, row)
        case rows.Buttons():
            sketch, node = Sketch(width, TARGET), "action.plain" if row.plain else "control"
            draw_buttons(sketch, shade, node, row.buttons, line_of_buttons(width, 0))
            return sketch
        case rows.Entry():
            return _entry(shade, width, row)
        case rows.Steppers():
            return _steppers(shade, width, row)
        case rows.Note():
            return _note(shade, width, row.text)


def _heading(shade: Style, width: float, row: rows.Heading) -> Sketch:
    style, sketch = shade / "heading", Sketch(width, TARGET if row.clear else HEADING_HEIGHT)
    box = Box(GUTTER, 0, width - 2 * GUTTER, sketch.height)
    total = "" if row.total is None else str(row.total)
    sketch.targets.append(Target(box, row.title, description=total))
    room = box.width
    if row.clear:
        room = draw_trailing(sketch, shade, box, Button(_("Clear"), row.clear), row.title)
    title = style.text(row.title, room - 100).shrink()
    top = (sketch.height - title.height) // 2
    sketch.text(title, MARGIN, top)
    if total:
        sketch.text(style.text(f"· {total}", None), MARGIN + title.width + 8, top)
    return sketch


def _entry(shade: Style, width: float, row: rows.Entry) -> Sketch:
    style = shade / ("card.muted" if row.glyph == "silenced" else "card.reminder")
    box = Box(GUTTER, 0, width - 2 * GUTTER, TARGET + (12 if row.detail else 0))
    sketch = Sketch(width, box.height + SPACING)
    sketch.box(style, box)
    sketch.glyph(row.glyph, style / "age", Box(box.x + 26, (box.height - 32) // 2, 32, 32))
    sketch.targets.append(Target(box, row.title, description=row.detail))
    room = draw_trailing(sketch, style, box, row.button, row.title) - 72
    lines = [(style / "body").text(row.title, room).shrink()]
    if row.detail:
        lines.append((style / "age").text(row.detail, room).shrink())
    y = (box.height - sum(line.height for line in lines)) // 2
    for line in lines:
        sketch.text(line, box.x + 72, y)
        y += line.height
    return sketch


def _steppers(shade: Style, width: float, row: rows.Steppers) -> Sketch:
    sketch, line = Sketch(width, TARGET), line_of_buttons(width, 0)
    each = line.width // len(row.steppers)
    for index, stepper in enumerate(row.steppers):
        box = Box(line.x + index * each, 0, each, TARGET)
        middle = box.inset(TARGET, 0)
        sketch.box(shade / "stepper", box.inset(6, 7))
        draw_button(sketch, shade, "control", stepper.less, box._replace(width=TARGET))
        sketch.centred((shade / "stepper").text(stepper.value, middle.width).shrink(), middle)
        sketch.targets.append(Target(middle, stepper.value))
        draw_button(sketch, shade, "control", stepper.more, Box(middle.right, 0, TARGET, TARGET))
    return sketch


def _note(shade: Style, width: float, message: str) -> Sketch:
    text = (shade / "note").text(message, width - 2 * MARGIN, lines=4, centred=True)
    sketch = Sketch(width, text.height + 48)
    sketch.text(text, MARGIN, 24)
    sketch.targets.append(Target(Box(0, 0, width, sketch.height), message))
    return sketch
