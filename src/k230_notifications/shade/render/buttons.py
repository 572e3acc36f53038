"""Buttons, laid out so that no label is ever cut."""

from collections.abc import Sequence

from ..display.stylesheet import Style
from ..display.text import Text
from ..model.geometry import TARGET, Box
from ..model.intents import Button, Target
from .sketch import Sketch

GLYPH = 32
PADDING = 36  # the minimum space left and right of a label, both sides together
LABEL_SPACE = 12  # the minimum space above a label, and below it


def natural_width(style: Style, button: Button) -> float:
    """The width at which the label takes one line."""
    if button.glyph_only:
        return TARGET
    return max(TARGET, style.text(button.label, None).width + _lead(style, button) + PADDING + 16)


def button_height(style: Style, button: Button, width: float, margin: float = 7) -> float:
    """The height that the label needs in a button of this width."""
    if button.glyph_only:
        return TARGET
    return max(TARGET, _label(style, button, width).height + 2 * (margin + LABEL_SPACE))


def flow_buttons(
    sketch: Sketch,
    parent: Style,
    node: str,
    buttons: Sequence[Button],
    line: Box,
    margin: float = 7,
) -> float:
    """Draw buttons down from `line.y`, as many to a line as fit. Returns their bottom edge.

    A button that is wider than a line has one to itself, and its label wraps.
    """
    style, y = parent / node, line.y
    for placed in _lines(style, buttons, line):
        height = max(button_height(style, button, box.width, margin) for button, box in placed)
        for button, box in placed:
            draw_button(sketch, parent, node, button, box._replace(y=y, height=height), margin)
        y += height
    return y


def draw_button(
    sketch: Sketch, parent: Style, node: str, button: Button, box: Box, margin: float = 7
) -> None:
    """Draw one button in a box that has been measured for it."""
    style = parent / (node + (".on" if button.checked else "" if button.intent else ".off"))
    sketch.box(style, box.inset(6, margin))
    side = _glyph_side(style)
    x = box.x + (box.width - side) // 2
    if not button.glyph_only:
        lead, text = _lead(style, button), _label(style, button, box.width).shrink()
        x = box.x + (box.width - lead - text.width) // 2
        sketch.text(text, x + lead, box.y + (box.height - text.height) // 2)
    if button.glyph:
        sketch.glyph(button.glyph, style, Box(x, box.y + (box.height - side) // 2, side, side))
    sketch.targets.append(
        Target(box, button.label, button.intent, checked=button.checked, held=button.held)
    )


def text_and_button(
    sketch: Sketch,
    parent: Style,
    box: Box,
    paragraphs: Sequence[tuple[Style, str, int]],
    button: Button | None,
    about: str = "",
) -> float:
    """Draw text at the box's left and a plain button at its right. Returns their bottom edge.

    Each paragraph is a style, a text and a line limit (0 for none). A button that would squeeze the
    text goes beneath the text. `about` tells a screen reader what the button acts on.
    """
    action = parent / "action.plain"
    width = min(box.width, natural_width(action, button)) if button else 0
    height = button_height(action, button, width) if button else 0
    room = box.width - max(width, PADDING // 2)
    is_beside = room >= parent.scaled(160) or all(
        style.text(words, None).width <= room for style, words, _ in paragraphs
    )
    room = room if is_beside else box.width - PADDING // 2
    texts = [
        (style.text(words, room, lines=most) if most else style.label(words, room)).shrink()
        for style, words, most in paragraphs
    ]
    needed = sum(text.height for text in texts)
    bottom = box.y + max(TARGET, needed + 4 * LABEL_SPACE - 8, height if is_beside else 0)
    y = box.y + (bottom - box.y - needed) // 2
    for text in texts:
        sketch.text(text, box.x, y)
        y += text.height
    if not button:
        return bottom
    top, height = (box.y, bottom - box.y) if is_beside else (y, height)
    draw_button(sketch, parent, "action.plain", button, Box(box.right - width, top, width, height))
    sketch.targets[-1] = sketch.targets[-1]._replace(description=about)
    return top + height


def _lines(style: Style, buttons: Sequence[Button], line: Box) -> list[list[tuple[Button, Box]]]:
    lines: list[list[tuple[Button, float]]] = []
    for button in buttons:
        width = min(line.width, natural_width(style, button))
        room = line.width - sum(each for _, each in lines[-1]) if lines else 0
        # An icon-only button, such as Back, should not take a whole line, so the next button stays
        # beside it and wraps its label.
        if room >= 2 * TARGET and [each.glyph_only for each, _ in lines[-1]] == [True]:
            width = min(width, room)
        if width > room:
            lines.append([])
        lines[-1].append((button, width))
    return [_spread(each, line) for each in lines]


def _spread(buttons: list[tuple[Button, float]], line: Box) -> list[tuple[Button, Box]]:
    """Share a line's spare width among its buttons. Icon-only ones stay square beside labels."""
    spare = line.width - sum(width for _, width in buttons)
    labelled = sum(not button.glyph_only for button, _ in buttons)
    x, placed = line.x, []
    for button, width in buttons:
        grows = not labelled or not button.glyph_only
        right = x + width + (spare / (labelled or len(buttons)) if grows else 0)
        placed.append((button, line._replace(x=round(x), width=round(right) - round(x))))
        x = right
    return placed


def _glyph_side(style: Style) -> int:
    """Return an icon's size. It grows at half the text's rate, so it still fits a square button."""
    return (GLYPH + style.scaled(GLYPH)) // 2


def _lead(style: Style, button: Button) -> int:
    """The room for a glyph before the label."""
    return _glyph_side(style) + 10 if button.glyph else 0


def _label(style: Style, button: Button, width: float) -> Text:
    return style.label(button.label, width - _lead(style, button) - PADDING, centred=True)
