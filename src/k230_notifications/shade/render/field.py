"""A text field of several lines, with its caret."""

from ..display.stylesheet import Style
from ..model.geometry import TARGET, Box
from ..model.intents import Intent, Target, Verb
from .sketch import Sketch

SIDE = 24  # the gap between the field's side and its text
LEAST_ABOVE = 22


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
    before, width = text[:caret] + composing, box.width - 2 * SIDE
    typed = style.text(before + text[caret:], width, lines=0)
    if composing:
        typed.underline(text[:caret], composing)
    shown = typed
    if not text and not composing:
        shown = (style / "placeholder").text(placeholder, width, lines=most_lines)
    height = shown.height if shown.line_count < most_lines else most_lines * style.line_height
    above = max(LEAST_ABOVE, (TARGET - style.line_height) // 2)
    box = box._replace(height=max(TARGET, height + 2 * above))
    inside = Box(box.x + SIDE, box.y + above, width, height)
    mark = typed.caret(before)
    y = inside.y - max(0, mark.bottom - height)
    sketch.box(style, box.inset(2, 7))
    sketch.clipped(shown, inside.x, y, inside)
    sketch.box(style / "caret", Box(round(inside.x + mark.x) - 1, y + mark.y, 3, mark.height))

    def index_at(across: float, down: float) -> int:
        return caret if composing else typed.index_at(across - SIDE, box.y + down - y)

    tap, held, content = Intent(Verb.TYPE), Intent(Verb.FIELD_MENU), before + text[caret:]
    sketch.targets.append(
        Target(box, name, tap, content, role="entry", held=held, index_at=index_at)
    )
    return box
