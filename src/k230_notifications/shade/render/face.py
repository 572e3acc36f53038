"""The parts of one card, laid out from the top down."""

from typing import Any, Literal, NamedTuple

from ...base.language import _
from ...wire.text import cut, one_line
from ..clients.pictures import Pictures
from ..display.stylesheet import Style
from ..display.text import Text
from ..model.geometry import GUTTER, TARGET, Box
from ..model.intents import Button, Intent, Target
from .buttons import flow_buttons
from .sketch import Sketch

PADDING = 24
ICON = 36
THUMBNAIL = 104
DOT = 14
SHORTEST_NAME = 110  # the width below which a sender's name is not shortened
# Text is cut to this many bytes for each line allowed, so that Pango does not shape text that is
# far too long to show.
LINE_BYTES = 200


class Byline(NamedTuple):
    """Who a card is from.

    The card's icon is the first available of `icon_file`, `icon`, `glyph` and the name's initial.
    """

    name: str
    unverified: bool = False
    icon: str | None = None
    icon_file: str | None = None
    glyph: str | None = None


class Face:
    """Lays out one card from the top down. Methods add parts at `y`, and move `y` below them."""

    def __init__(self, style: Style, width: float, pictures: Pictures, density: float) -> None:
        self.style = style
        self.y: float = PADDING - 2
        self._pictures, self._density = pictures, density
        self._sketch = Sketch(width)
        self._left: float = GUTTER + PADDING
        self._right = width - self._left
        self._width = self._right - self._left
        self._icon_side = max(style.scaled(ICON), (style / "source").line_height)

    def header(self, byline: Byline, age: str, reserved: float, *, unread: bool = False) -> None:
        """Add the icon, name, badge and age, leaving a width of `reserved` free at the right."""
        sketch, side = self._sketch, self._icon_side
        self._icon(byline, Box(self._left, self.y, side, side))
        parts = self._header_parts(byline, age, reserved + (DOT + 12 if unread else 0))
        for node, text, box in parts:
            if node == "badge":
                sketch.box(self.style / node, box.moved(0, self.y).inset(-4, 2))
            sketch.centred(text, box.moved(0, self.y))
        if unread:
            right = max(box.right for _node, _text, box in parts if box.y == 0)
            dot = Box(right + 10, self.y + (side - DOT) // 2, DOT, DOT)
            sketch.box(self.style / "dot", dot)
            sketch.targets.append(Target(dot, _("Unread")))
        self.y += parts[-1][2].bottom + 10

    def header_height(self, byline: Byline, age: str, reserved: float) -> float:
        """Return the height that `header` would add."""
        return self._header_parts(byline, age, reserved)[-1][2].bottom + 10

    def text(
        self, summary: str, body: str, *, lines: tuple[int, int], thumbnail: Any = False
    ) -> bool:
        """Add the summary and body, each cut after its number of lines unless that is 0.

        `thumbnail` is an image, None to keep room for one, or False for none. Returns whether any
        text was cut.
        """
        top, is_cut = self.y, False
        width = self._width - (0 if thumbnail is False else THUMBNAIL + 16)
        for part, given, most in (("summary", summary, lines[0]), ("body", body, lines[1])):
            if whole := given.strip():
                shown = cut(one_line(whole), most * LINE_BYTES) if most else whole
                text = (self.style / part).text(shown, width, lines=most)
                self._sketch.text(text, self._left, self.y)
                self.y += text.height + 3
                is_cut = is_cut or shown != whole or text.is_cut
        self.y -= 3
        if thumbnail is not False:
            box = Box(self._right - THUMBNAIL, top + 4, THUMBNAIL, THUMBNAIL)
            self._image(thumbnail, box)
            self.y = max(self.y, box.bottom)
        return is_cut

    def picture(self, image: Any, height: float) -> None:
        self._image(image, Box(self._left, self.y + 16, self._width, height))
        self.y += 16 + height

    def corner(self, glyph: str, name: str = "", intent: Intent | None = None) -> None:
        """Put a glyph at the top right. With an intent, the whole corner is its button."""
        self._sketch.glyph(
            glyph,
            self.style / "chevron",
            Box(self._right - 32, PADDING - 19 + self._icon_side // 2, 34, 34),
        )
        if intent:
            corner = Box(self._right + PADDING - TARGET, 0, TARGET, TARGET)
            self._sketch.targets.append(Target(corner, name, intent))

    def count(self, count: int, name: str, reserved: float, *, sign: str = "+") -> None:
        """Put a number in a pill at the top right, leaving a width of `reserved` to its right."""
        style = self.style / "count"
        text = style.text(f"{sign}{count}", None)
        width = text.width + 22
        box = Box(self._right - reserved - width, PADDING - 2, width, self._icon_side)
        self._sketch.box(style, box)
        self._sketch.centred(text, box)
        self._sketch.targets.append(Target(box, name))

    def progress(self, percent: int | None) -> None:
        if percent is not None:
            track = Box(self._left, self.y + 14, self._width, 10)
            self._sketch.box(self.style / "track", track)
            self._sketch.box(self.style / "fill", track._replace(width=track.width * percent / 100))
            self._sketch.targets.append(Target(track, _("{percent}%").format(percent=percent)))
            self.y = track.bottom + 2

    def remark(self, node: str, glyph: str, message: str) -> None:
        """Add a message from the shade, such as an error, set apart by a glyph."""
        style = self.style / node
        side = style.scaled(28)
        text = style.label(message, self._width - side - 12)
        box = Box(self._left, self.y + 14, self._width, text.height)
        self._sketch.glyph(glyph, style, Box(box.x, box.y, side, side))
        self._sketch.text(text, box.x + side + 12, box.y)
        self._sketch.targets.append(Target(box, message))
        self.y = box.bottom

    def buttons(self, buttons: list[Button]) -> None:
        """Add buttons, as many to a line as fit."""
        self.y = self._flow(self._sketch, buttons)

    def buttons_height(self, buttons: list[Button]) -> float:
        """Return the height that these buttons would add."""
        return self._flow(Sketch(self._sketch.width), buttons) - self.y

    def finish(self, padding: float) -> Sketch:
        self._sketch.height = max(TARGET, round(self.y + padding))
        return self._sketch

    def background(self) -> None:
        """Draw the card's box beneath its parts. Call it after `finish`, which sets the height."""
        self._sketch.box(self.style, self._whole(), beneath=True)

    def describe(
        self,
        name: str,
        intent: Intent | None,
        detail: str,
        role: Literal["notification"] | None = None,
    ) -> None:
        """Let a tap or a screen reader reach the card as a whole. Call it after `finish`."""
        self._sketch.targets.insert(0, Target(self._whole(), name, intent, detail, role=role))

    def _flow(self, sketch: Sketch, buttons: list[Button]) -> float:
        line = Box(self._left - 6, self.y + (6 if buttons else 0), self._width + 12, 0)
        return flow_buttons(sketch, self.style, "action", buttons, line, margin=12)

    def _header_parts(
        self, byline: Byline, age: str, reserved: float
    ) -> list[tuple[str, Text, Box]]:
        """Return the style node, text and box of each header part. The first line is at y = 0.

        A long name must not push the "unverified" badge out of sight, so the name is shortened to
        make room for the badge and the age. If too little of the name would remain, the badge and
        the age go on a new line instead.
        """
        style, side, gap = self.style, self._icon_side, self.style.scaled(8)
        words = {"badge": _("unverified") if byline.unverified else "", "age": age}
        inline = words | {"age": age and f"· {age}"}
        labels = {node: (style / node).label(w, self._width) for node, w in inline.items() if w}
        x = self._left + side + 12
        room, needed = self._right - reserved - x, sum(t.width + gap for t in labels.values())
        name = (style / "source").text(byline.name, None)
        fits = room - needed >= min(name.width, style.scaled(SHORTEST_NAME))
        if name.width > (room := room - needed if fits else room):
            name = (style / "source").text(byline.name, room)
        parts = [("source", name, Box(x, 0, name.width, side))]
        for node, text in labels.items():
            last = parts[-1][2]
            x, y = last.right + gap, last.y
            if not fits and (y == 0 or x + text.width > self._right):
                x, y = self._left, last.bottom
                text = (style / node).label(words[node], self._width)
            parts.append((node, text.shrink(), Box(x, y, text.width, max(side, text.height))))
        return parts

    def _whole(self) -> Box:
        return Box(GUTTER, 0, self._sketch.width - 2 * GUTTER, self._sketch.height)

    def _icon(self, byline: Byline, box: Box) -> None:
        style, pictures, side = (
            self.style / "icon",
            self._pictures,
            round(box.width * self._density),
        )
        asked = (pictures.get(name, side) for name in (byline.icon_file, byline.icon) if name)
        if picture := next((each for each in asked if not each.failed), None):
            if picture.image:  # the icon's place stays empty until the image is decoded
                self._sketch.picture(picture.image, box, style)
        elif byline.glyph:
            self._sketch.glyph(byline.glyph, style, box.inset(2, 2))
        else:
            self._sketch.box(style / "initial", box)
            self._sketch.centred(style.text(byline.name[:1].upper(), None), box)

    def _image(self, image: Any, box: Box) -> None:
        if image:
            self._sketch.picture(image, box, self.style / "picture", radius=18)
        else:
            self._sketch.box(self.style / "picture", box)
