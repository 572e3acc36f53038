"""The look of each kind of row in `model/rows.py`. Every row is as tall as its text needs."""

from ...base.language import _
from ..display.stylesheet import Style
from ..model import rows
from ..model.geometry import GUTTER, TARGET, Box
from ..model.intents import Button, Target
from .buttons import flow_buttons, text_and_button
from .cards import SPACING, Cards
from .controls import MARGIN, button_line, glyph_in
from .sketch import Sketch

CELL_HEIGHT = 84  # less than the usual touch target, so that all 24 hours fit on one screen
TOGGLE_WIDTH, TOGGLE_HEIGHT = 84, 48
HALO = 168
# A title's line limit: the shade's own titles fit at any text size, but a sender's may be cut.
MOST_LINES = 4


def sketch_row(cards: Cards, row: rows.Row, view_height: float) -> Sketch:
    shade, width = cards.style, cards.width
    match row:
        case rows.CardRow():
            return cards.card(row)
        case rows.EarlierRow():
            return cards.earlier(row)
        case rows.MediaRow():
            return cards.media(row)
        case rows.Heading():
            return _heading(shade, width, row)
        case rows.Buttons():
            sketch, node = Sketch(width), "action.plain" if row.plain else "control"
            sketch.height = flow_buttons(sketch, shade, node, row.buttons, button_line(width, 0))
            return sketch
        case rows.Item():
            return _item(shade, width, row)
        case rows.Switch():
            return _switch(shade, width, row)
        case rows.Grid():
            return _grid(shade, width, row)
        case rows.Note():
            return _note(shade, width, row.text)
        case rows.Placeholder():
            return _placeholder(shade, width, view_height, row)


def _heading(shade: Style, width: float, row: rows.Heading) -> Sketch:
    style, sketch = shade / "heading", Sketch(width)
    total = "" if row.total is None else str(row.total)
    title = f"{row.title} · {total}" if total else row.title
    if row.clear:
        inside, clear = Box(MARGIN, 0, width - MARGIN - GUTTER, 0), Button(_("Clear"), row.clear)
        sketch.height = text_and_button(
            sketch, shade, inside, [(style, title, MOST_LINES)], clear, row.title
        )
    else:
        text = style.text(title, width - 2 * MARGIN, lines=MOST_LINES).shrink()
        sketch.height = text.height + 26
        sketch.text(text, MARGIN, 13)
    box = Box(GUTTER, 0, width - 2 * GUTTER, sketch.height)
    sketch.targets.insert(0, Target(box, row.title, description=total))
    return sketch


def _item(shade: Style, width: float, row: rows.Item) -> Sketch:
    style, sketch = shade / "card", Sketch(width)
    paragraphs = [(style / "item", row.title, MOST_LINES)]
    if row.detail:
        paragraphs.append((style / "age", row.detail, 0))
    inside = Box(GUTTER + 72, 0, width - 2 * GUTTER - 72, 0)
    height = text_and_button(sketch, style, inside, paragraphs, row.button, row.title)
    box = Box(GUTTER, 0, width - 2 * GUTTER, height)
    sketch.box(style, box, beneath=True)
    sketch.glyph(row.glyph, style / "age", glyph_in(style, box._replace(x=box.x + 4, width=76)))
    sketch.targets.insert(0, Target(box, row.title, row.tap, row.detail))
    sketch.height = height + SPACING
    return sketch


def _switch(shade: Style, width: float, row: rows.Switch) -> Sketch:
    """Lay out a label and its toggle as one button. A sender's own toggles are indented."""
    left, right = GUTTER + 72 if row.about else MARGIN + 12, width - MARGIN - 12
    label = (shade / "item").label(row.label, right - TOGGLE_WIDTH - 16 - left).shrink()
    sketch = Sketch(width, max(TARGET, label.height + 32))
    sketch.text(label, left, (sketch.height - label.height) // 2 - SPACING // 2)
    top = (sketch.height - TOGGLE_HEIGHT - SPACING) // 2
    style = shade / ("toggle.on" if row.on else "toggle")
    toggle = Box(right - TOGGLE_WIDTH, top, TOGGLE_WIDTH, TOGGLE_HEIGHT)
    thumb = Box(right - TOGGLE_HEIGHT if row.on else toggle.x, top, TOGGLE_HEIGHT, TOGGLE_HEIGHT)
    sketch.box(style, toggle)
    sketch.box(style / "thumb", thumb.inset(6, 6))
    box = Box(GUTTER, 0, width - 2 * GUTTER, sketch.height)
    sketch.targets.append(Target(box, row.label, row.flip, row.about, checked=row.on))
    return sketch


def _grid(shade: Style, width: float, row: rows.Grid) -> Sketch:
    line = button_line(width, 0).inset(2, 0)
    each = line.width / len(row.cells)
    is_caption = not any(cell and cell.button.intent for cell in row.cells)
    text_height = (shade / "cell").line_height
    sketch = Sketch(width, text_height + 8 if is_caption else max(CELL_HEIGHT, text_height + 28))
    for index, cell in enumerate(row.cells):
        if not cell:
            continue
        button, box = cell.button, Box(round(line.x + index * each), 0, round(each), sketch.height)
        style = shade / ("cell.on" if button.checked else "cell" if button.intent else "cell.off")
        style = shade / "cell.off.small" if is_caption else style
        sketch.box(style, box.inset(4, 4))
        if button.glyph:
            sketch.glyph(button.glyph, style, glyph_in(style, box))
        else:
            sketch.centred(style.label(cell.text, box.width - 16).shrink(), box)
        sketch.targets.append(Target(box, button.label, button.intent, checked=button.checked))
    return sketch


def _note(shade: Style, width: float, message: str) -> Sketch:
    text = (shade / "note").label(message, width - 2 * MARGIN, centred=True)
    sketch = Sketch(width, text.height + 48)
    sketch.text(text, MARGIN, 24)
    sketch.targets.append(Target(Box(0, 0, width, sketch.height), message))
    return sketch


def _placeholder(shade: Style, width: float, view_height: float, row: rows.Placeholder) -> Sketch:
    away = row.broker_away
    style = shade / ("empty.away" if away else "empty")
    title = _("Notifications are unavailable") if away else _("All caught up")
    hint = _("Waiting for the service to return") if away else _("New notifications appear here")
    texts = [
        (style / part).label(line, width - 2 * MARGIN, centred=True)
        for part, line in (("summary", title), ("body", hint))
    ]
    needed = HALO + 30 + sum(text.height + 8 for text in texts)
    # Leave room for the two rows of buttons that can follow the placeholder.
    spare = view_height - needed - 2 * TARGET if row.roomy else 0
    sketch, halo = Sketch(width), Box((width - HALO) / 2, max(20, round(spare * 0.45)), HALO, HALO)
    sketch.box(style / "halo", halo)
    sketch.glyph("warning" if away else "bell", style / "halo", halo.inset(44, 44))
    y = halo.bottom + 30
    for text in texts:
        sketch.text(text, MARGIN, y)
        y += text.height + 8
    sketch.height = y + 20
    sketch.targets.append(Target(Box(0, 0, width, sketch.height), title, description=hint))
    return sketch
