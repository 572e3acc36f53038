"""The text and the layout of the glance, the black clock screen that covers the apps.

The glance shows our own wording, counts and times, and the button labels of a ringing notification.
It shows a summary or a body only if the sender marked the notification public. The setting that
allows text on banners does not apply here.
"""

from datetime import datetime
from typing import Any, NamedTuple

from ...base.language import _, ngettext
from ...wire.messages import Preview, State
from ...wire.text import cut
from ..display.stylesheet import Style
from ..model import words
from ..model.geometry import PANEL_WIDTH, Box
from ..model.intents import Intent, Target, Verb
from ..render.face import LINE_BYTES
from ..render.sketch import Sketch

MARGIN = 36
COLUMN_WIDTH = PANEL_WIDTH - 2 * MARGIN
BODY_LINES = 3
SLIDER_HEIGHT, SLIDER_GAP, KNOB = 104, 20, 88
# The clock shifts by multiples of this many pixels each minute, to avoid burn-in on an AMOLED.
WANDER = 4


class Scene(NamedTuple):
    """Everything that the glance shows, except the time. A scene never holds private text."""

    unread: int | None = None  # the unread count; None while the broker is unreachable
    headline: str = ""
    body: str = ""
    choices: tuple[tuple[str, Intent], ...] = ()  # the label and the intent of each slider
    is_call: bool = False
    next_reminder: datetime | None = None
    trouble: str = ""


def scene_of(state: State | None) -> Scene:
    if not state:
        return Scene()
    scene = Scene(state["unread"] + state["missed"])
    rung = [each for each in state["banners"] if each["ringing"] or each["ring_actions"]]
    public = [each for each in state["banners"] if each["public"] and each["kind"] != "level"]
    if not (preview := next(iter(rung + public), None)):
        return scene
    return scene._replace(
        headline=preview["summary"] if preview["public"] else preview["kind_label"],
        body=preview["body"] if preview["public"] else "",
        choices=_choices(preview),
        is_call=preview["kind"] == "call",
    )


def _choices(preview: Preview) -> tuple[tuple[str, Intent], ...]:
    if preview["ringing"] and not preview["ring_actions"]:
        return ((_("Stop"), Intent(Verb.HIDE, preview["id"])),)
    return tuple(
        (label, Intent(Verb.PRESS, preview["id"], (index, label)))
        for index, label in enumerate(preview["ring_actions"])
    )


class Slider(NamedTuple):
    """A button that is pressed by dragging its knob from one end of its track to the other."""

    track: Box
    intent: Intent

    @property
    def travel(self) -> float:
        return self.track.width - SLIDER_HEIGHT

    @property
    def grip(self) -> Box:
        """The part of the track where a drag must start."""
        return self.track._replace(width=1.25 * SLIDER_HEIGHT)

    def draw_knob(self, canvas: Any, style: Style, offset: float) -> None:
        knob, whole = Sketch(KNOB, KNOB), Box(0, 0, KNOB, KNOB)
        knob.box(style / "knob", whole)
        knob.glyph("right", style / "knob", whole.inset(20, 20))
        room = self.track.inset((SLIDER_HEIGHT - KNOB) / 2, (self.track.height - KNOB) / 2)
        knob.draw(canvas, room.x + offset, room.y)


def lay_out(style: Style, bounds: Box, scene: Scene, now: datetime) -> tuple[Sketch, list[Slider]]:
    """Lay out the glance, and return its sketch and its sliders.

    The clock is above the notification on a tall screen, and beside it on a wide one.
    """
    sketch = Sketch(bounds.width, bounds.height)
    room = _hint(sketch, style, bounds)
    width = min(room.width, COLUMN_WIDTH)
    middle = room.inset((room.width - width) // 2, 0)
    tracks = _tracks(style / "slider", width, scene)
    if scene.headline and room.width >= 2 * (width + MARGIN) and room.width > room.height:
        clock_area, area = (middle.moved(side * (width / 2 + MARGIN), 0) for side in (-1, 1))
        clock = _clock(style, clock_area, scene, now)
        alert = _alert(style, width, scene, room.height - tracks.height)
        above_clock = (room.height - clock.height) * 0.45
        below_tracks = max(0, room.height - alert.height - tracks.height) // 2
    else:
        # The sliders are at the bottom, under the thumb.
        clock_area, area, below_tracks = room, middle, 0
        clock = _clock(style, room._replace(height=room.height - tracks.height), scene, now)
        alert = _alert(style, width, scene, room.height - tracks.height - clock.height - MARGIN)
        above_clock = (room.height - clock.height - alert.height - tracks.height) * 0.3
    across, down = (now.minute % 5 - 2) * WANDER, (now.minute % 3 - 1) * WANDER
    sketch.place(clock, clock_area.x + across, room.y + max(0, round(above_clock)) + down)
    top = room.bottom - below_tracks - tracks.height
    sketch.place(alert, area.x, top - alert.height)
    sketch.place(tracks, area.x, top)
    placed = (target.moved(area.x, top) for target in tracks.targets)
    return sketch, [Slider(each.box, each.intent) for each in placed if each.intent]


class _Column:
    """Centred lines of text, from the top down."""

    def __init__(self, style: Style, width: float) -> None:
        self.sketch, self._style = Sketch(width), style

    def add(self, node: str, line: str, *, above: float = 0, lines: int = 0) -> None:
        sketch = self.sketch
        shown = cut(line, lines * LINE_BYTES) if lines else line
        text = (self._style / node).text(shown, sketch.width, lines=lines, centred=True)
        box = Box(0, sketch.height + above, sketch.width, text.height)
        sketch.text(text, box.x, box.y)
        sketch.targets.append(Target(box, line))
        sketch.height = box.bottom

    def lines_that_fit(self, node: str, height: float) -> int:
        return int((height - self.sketch.height) // (self._style / node).line_height)


def _hint(sketch: Sketch, style: Style, bounds: Box) -> Box:
    """Add "Swipe up to leave" at the bottom, and return the free area above it."""
    handle = Box(bounds.width // 2 - 60, bounds.bottom - 22, 120, 8)
    hint = _Column(style, bounds.width - 2 * MARGIN)
    hint.add("hint", _("Swipe up to leave"))
    hint.sketch.targets[0] = hint.sketch.targets[0]._replace(intent=Intent(Verb.CLOSE))
    top = handle.y - 14 - hint.sketch.height
    sketch.box(style / "handle", handle)
    sketch.place(hint.sketch, MARGIN, top)
    return Box(MARGIN, MARGIN // 2, bounds.width - 2 * MARGIN, top - MARGIN)


def _clock(style: Style, area: Box, scene: Scene, now: datetime) -> Sketch:
    """Lay out the time, the date, the unread count and the next reminder.

    If they do not fit, as with very large text, the clock shrinks and the date is left out.
    """

    def column(clock_node: str, *, with_date: bool) -> Sketch:
        lines = _Column(style, area.width)
        lines.add(clock_node, time_of_day)
        if with_date:
            lines.add("date", words.date(now.timestamp()))
        lines.add("status" if scene.unread else "note", _count(scene.unread), above=MARGIN)
        if due := scene.next_reminder:
            when = words.day_and_time(due, now.date())
            lines.add("note", _("Next reminder: {time}").format(time=when), above=8)
        return lines.sketch

    time_of_day = words.time_of_day(now.timestamp())
    fits_across = (style / "clock").text(time_of_day, None).width <= area.width
    usual = column("clock" if fits_across else "summary", with_date=True)
    return usual if usual.height <= area.height else column("summary", with_date=False)


def _count(unread: int | None) -> str:
    if unread is None:
        return _("Notifications are unavailable")
    if not unread:
        return _("Nothing unread")
    return ngettext("{count} unread", "{count} unread", unread).format(count=unread)


def _alert(style: Style, width: float, scene: Scene, height: float) -> Sketch:
    """Lay out the notification's text and any error, in as many lines as fit above the sliders."""
    column, height = _Column(style, width), height - SLIDER_GAP
    if scene.headline:
        lines = 2 if column.lines_that_fit("summary", height) >= 2 else 1
        column.add("summary", scene.headline, lines=lines)
    if scene.trouble:
        column.add("status", scene.trouble)
    if scene.body and (lines := min(BODY_LINES, column.lines_that_fit("body", height))) > 0:
        column.add("body", scene.body, lines=lines)
    column.sketch.height += SLIDER_GAP
    return column.sketch


def _tracks(style: Style, width: float, scene: Scene) -> Sketch:
    """Lay out the sliders' tracks, each with one touch target. The knobs are drawn separately."""
    sketch = Sketch(width)
    for label, intent in scene.choices:
        room = width - SLIDER_HEIGHT - MARGIN
        text = style.text(label, room, lines=2, centred=True).shrink()
        track = Box(0, sketch.height, width, max(SLIDER_HEIGHT, text.height + 8))
        sketch.box(style, track)
        sketch.centred(text, track._replace(x=SLIDER_HEIGHT, width=room))
        sketch.targets.append(Target(track, label, intent, _("Slide to the right")))
        sketch.height = track.bottom + SLIDER_GAP
    return sketch
