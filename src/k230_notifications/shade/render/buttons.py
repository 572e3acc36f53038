"""Buttons, in a line."""

from collections.abc import Sequence

from ..display.stylesheet import Style
from ..model.geometry import TARGET, Box
from ..model.intents import Button, Target
from .sketch import Sketch

GLYPH = 32
LEAD = GLYPH + 10  # before a label
PADDING = 36  # the least that a button has beside its label


def natural_width(style: Style, button: Button) -> float:
    if button.glyph_only:
        return TARGET
    label = style.text(button.label, None).width
    return max(TARGET, label + (LEAD if button.glyph else 0) + PADDING + 16)


def draw_buttons(
    sketch: Sketch,
    parent: Style,
    node: str,
    buttons: Sequence[Button],
    line: Box,
    margin: float = 7,
) -> None:
    """They share the spare width, or the shortage. Beside labels, a lone glyph stays square."""
    widths = [natural_width(parent / node, button) for button in buttons]
    spare = line.width - sum(widths)
    if spare < 0:
        shares = [width - TARGET for width in widths]
    else:
        shares = [float(not button.glyph_only) for button in buttons]
    shares = shares if any(shares) else [1.0] * len(buttons)
    x = line.x
    for button, width, share in zip(buttons, widths, shares, strict=True):
        right = x + width + spare * share / sum(shares)
        box = Box(round(x), line.y, round(right) - round(x), line.height)
        draw_button(sketch, parent, node, button, box, margin)
        x = right


def draw_button(
    sketch: Sketch, parent: Style, node: str, button: Button, box: Box, margin: float = 7
) -> None:
    style = parent / (node + (".on" if button.checked else "" if button.intent else ".off"))
    sketch.box(style, box.inset(6, margin))
    x = box.x + (box.width - GLYPH) // 2
    if not button.glyph_only:
        lead = LEAD if button.glyph else 0
        text = style.text(button.label, box.width - lead - PADDING).shrink()
        x = box.x + (box.width - lead - text.width) // 2
        sketch.text(text, x + lead, box.y + (box.height - text.height) // 2)
    if button.glyph:
        sketch.glyph(button.glyph, style, Box(x, box.y + (box.height - GLYPH) // 2, GLYPH, GLYPH))
    sketch.targets.append(Target(box, button.label, button.intent, checked=button.checked))


def draw_trailing(sketch: Sketch, parent: Style, box: Box, button: Button, about: str) -> float:
    """A plain button at the end of a box. Returns the width that it leaves."""
    width = min(box.width / 2, natural_width(parent / "action.plain", button))
    place = Box(box.right - width, box.y, width, box.height)
    draw_button(sketch, parent, "action.plain", button, place)
    sketch.targets[-1] = sketch.targets[-1]._replace(description=about)
    return box.width - width
