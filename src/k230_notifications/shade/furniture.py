"""The look of all in the shade that is not a notification."""

from typing import Any

from ..base.language import _, ngettext
from . import words
from .geometry import GUTTER, TARGET, Box
from .inbox import Fold, Heading, Muted
from .intents import Intent, Verb
from .sketch import Sketch, Target
from .theme import Style

MARGIN = GUTTER + 14
HEADER_HEIGHT = 156
HANDLE_HEIGHT = 30


def header(shade: Style, width: float, now: float, dnd: dict[str, Any] | None) -> Sketch:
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


def controls_height(*, stacked: bool) -> int:
    return 10 + TARGET * (2 if stacked else 1) + HANDLE_HEIGHT


def controls(
    shade: Style, width: float, dnd: dict[str, Any] | None, *, clearable: bool, stacked: bool
) -> Sketch:
    """Do Not Disturb, Clear all and the handle, where a thumb reaches."""
    sketch = Sketch(width, controls_height(stacked=stacked))
    first = Box(GUTTER - 6, 10, width - 2 * GUTTER + 12, TARGET)
    if stacked:
        second = first.moved(0, TARGET)
    else:
        second = Box(first.x + first.width * 0.62, first.y, first.width * 0.38, TARGET)
        first = first._replace(width=first.width - second.width)
    active = bool(dnd and dnd["active"])
    style = shade / ("control.on" if active else "control" if dnd else "control.off")
    toggle = Target(first, _("Do Not Disturb"), Intent(Verb.DND) if dnd else None, checked=active)
    _button(sketch, style, toggle, "moon")
    clear = Target(second, _("Clear all"), Intent(Verb.CLEAR) if clearable else None)
    _button(sketch, shade / ("control" if clearable else "control.off"), clear)
    sketch.box(shade / "handle", Box(width / 2 - 56, sketch.height - 20, 112, 7))
    return sketch


def toast(shade: Style, width: float, message: str, *, undoable: bool) -> Sketch:
    sketch, style = Sketch(width, TARGET), shade / "toast"
    box = Box(GUTTER, 0, width - 2 * GUTTER, TARGET)
    sketch.box(style, box)
    sketch.targets.append(Target(box, message))
    room = _trailing(sketch, style, box, _("Undo"), Intent(Verb.UNDO)) if undoable else box.width
    text = style.text(message, room - 48, lines=2)
    sketch.text(text, box.x + 26, (TARGET - text.height) // 2)
    return sketch


def placeholder(shade: Style, width: float, *, away: bool) -> Sketch:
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


def heading(shade: Style, width: float, row: Heading) -> Sketch:
    sketch, style = Sketch(width, 54), shade / "heading"
    total = style.text(str(row.total), 100).shrink()
    sketch.text(style.text(row.title, width - 2 * MARGIN - 60).shrink(), MARGIN, 14)
    sketch.text(total, width - MARGIN - total.width, 14)
    sketch.targets.append(Target(Box(0, 0, width, 54), row.title, description=str(row.total)))
    return sketch


def fold(shade: Style, width: float, row: Fold) -> Sketch:
    more = ngettext("Show {count} more", "Show {count} more", row.folded).format(count=row.folded)
    sketch, box = Sketch(width, TARGET), Box(GUTTER, 0, width - 2 * GUTTER, TARGET)
    target = Target(box, more if row.folded else _("Show fewer"), Intent(Verb.UNFOLD, row.group))
    _button(sketch, shade / "action.plain", target, "down" if row.folded else "up")
    return sketch


def muted(shade: Style, width: float, row: Muted) -> Sketch:
    sketch, style = Sketch(width, TARGET + 12), shade / "card.muted"
    box = Box(GUTTER, 0, width - 2 * GUTTER, TARGET)
    sketch.box(style, box)
    sketch.glyph("silenced", style / "age", Box(box.x + 26, 33, 32, 32))
    room = _trailing(sketch, style, box, _("Unmute"), Intent(Verb.UNMUTE, row.source_id))
    sketch.targets[-1] = sketch.targets[-1]._replace(description=row.name)
    name = (style / "body").text(row.name, room - 72).shrink()
    sketch.text(name, box.x + 72, (TARGET - name.height) // 2)
    return sketch


def _trailing(sketch: Sketch, parent: Style, box: Box, label: str, intent: Intent) -> float:
    """A button at the end of a box. Returns the width that it leaves."""
    style = parent / "action.plain"
    width = max(TARGET, style.text(label, box.width / 2).width + 56)
    _button(sketch, style, Target(Box(box.right - width, box.y, width, TARGET), label, intent))
    return box.width - width


def _button(sketch: Sketch, style: Style, target: Target, glyph: str | None = None) -> None:
    box, lead = target.box, 44 if glyph else 0
    text = style.text(target.name, box.width - lead - 40).shrink()
    x = box.x + (box.width - lead - text.width) // 2
    sketch.box(style, box.inset(6, 7))
    if glyph:
        sketch.glyph(glyph, style, Box(x, box.y + 33, 32, 32))
    sketch.text(text, x + lead, box.y + (box.height - text.height) // 2)
    sketch.targets.append(target)
