"""The parts of one card, laid out from the top down."""

from typing import Any, Literal, NamedTuple

from ...base.language import _
from ...wire.text import cut, one_line
from ..clients.pictures import Pictures
from ..display.stylesheet import Style
from ..model.geometry import GUTTER, TARGET, Box
from ..model.intents import Button, Intent, Target
from .buttons import draw_buttons, natural_width
from .sketch import Sketch

PADDING = 24
ICON = 36
HEADER = ICON + 10
THUMBNAIL = 104
DOT = 14
LINE_BYTES = 200  # more than a line can show; shaping the rest would be wasted


class Sender(NamedTuple):
    """Its picture is the first that there is of a file, an icon, a glyph and its initial."""

    name: str
    unverified: bool = False
    icon: str | None = None
    icon_file: str | None = None
    glyph: str | None = None


class Face:
    def __init__(self, style: Style, width: float, pictures: Pictures, density: float) -> None:
        self.style = style
        self.y: float = PADDING - 2
        self._pictures, self._density = pictures, density
        self._sketch = Sketch(width)
        self._left: float = GUTTER + PADDING
        self._right = width - self._left
        self._width = self._right - self._left

    def header(self, sender: Sender, age: str, reserved: float, *, unread: bool = False) -> None:
        """The name gives way to the mark, so that no name can push the mark out of sight."""
        style, sketch, x = self.style, self._sketch, self._left + ICON + 12
        mark = (style / "badge").text(_("unverified"), None) if sender.unverified else None
        when = (style / "age").text(f"· {age}", None) if age else None
        room = self._right - reserved - x - (DOT + 8 if unread else 0)
        room -= sum(text.width + 12 for text in (mark, when) if text)
        self._icon(sender, Box(self._left, self.y, ICON, ICON))
        name = (style / "source").text(sender.name, room).shrink()
        for text, gap in ((name, 4), (mark, 12), (when, 8)):
            if text:
                box = Box(x, self.y, text.width + (0 if text is name else gap), ICON)
                if text is mark:
                    sketch.box(style / "badge", box.inset(0, 2))
                sketch.centred(text, box)
                x = box.right + (gap if text is name else 0)
        if unread:
            dot = Box(x + 6, self.y + (ICON - DOT) // 2, DOT, DOT)
            sketch.box(style / "dot", dot)
            sketch.targets.append(Target(dot, _("Unread")))
        self.y += HEADER

    def text(
        self, summary: str, body: str, *, lines: tuple[int, int], thumbnail: Any = False
    ) -> bool:
        """No line limit is 0. Returns whether the limits hide anything."""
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
        self._sketch.glyph(glyph, self.style / "chevron", Box(self._right - 32, 23, 34, 34))
        if intent:
            corner = Box(self._right + PADDING - TARGET, 0, TARGET, TARGET)
            self._sketch.targets.append(Target(corner, name, intent))

    def count(self, count: int, name: str, reserved: float) -> None:
        style = self.style / "count"
        text = style.text(f"+{count}", None)
        box = Box(self._right - reserved - text.width - 22, PADDING - 2, text.width + 22, ICON)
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
        """Words of our own, set apart from the sender's."""
        style = self.style / node
        text = style.text(message, self._width - 40, lines=4)
        box = Box(self._left, self.y + 14, self._width, text.height)
        self._sketch.glyph(glyph, style, Box(box.x, box.y, 28, 28))
        self._sketch.text(text, box.x + 40, box.y)
        self._sketch.targets.append(Target(box, message))
        self.y = box.bottom

    def buttons(self, buttons: list[Button], *, one_line: bool = False) -> None:
        """As many to a line as fit."""
        span, lines, used = self._width + 12, list[list[Button]](), 0.0
        for button in buttons:
            width = 0 if one_line else natural_width(self.style / "action", button)
            if not lines or used + width > span:
                lines.append([])
                used = 0
            lines[-1].append(button)
            used += width
        self.y += 6 if lines else 0
        for line in lines:
            box = Box(self._left - 6, self.y, span, TARGET)
            draw_buttons(self._sketch, self.style, "action", line, box, margin=12)
            self.y += TARGET

    def finish(self, padding: float) -> Sketch:
        self._sketch.height = max(TARGET, round(self.y + padding))
        return self._sketch

    def background(self) -> None:
        """Call after `finish`, which settles the height."""
        self._sketch.box(self.style, self._whole(), beneath=True)

    def describe(
        self,
        name: str,
        intent: Intent | None,
        detail: str,
        role: Literal["notification"] | None = None,
    ) -> None:
        """Likewise."""
        self._sketch.targets.insert(0, Target(self._whole(), name, intent, detail, role=role))

    def _whole(self) -> Box:
        return Box(GUTTER, 0, self._sketch.width - 2 * GUTTER, self._sketch.height)

    def _icon(self, sender: Sender, box: Box) -> None:
        style, pictures, side = self.style / "icon", self._pictures, round(ICON * self._density)
        image = sender.icon_file and pictures.file(sender.icon_file, side).image
        if image := image or (sender.icon and pictures.icon(sender.icon, side, style.colour)):
            self._sketch.picture(image, box)
        elif sender.glyph:
            self._sketch.glyph(sender.glyph, style, box.inset(2, 2))
        else:
            self._sketch.box(style / "initial", box)
            self._sketch.centred(style.text(sender.name[:1].upper(), None), box)

    def _image(self, image: Any, box: Box) -> None:
        if image:
            self._sketch.picture(image, box, radius=18)
        else:
            self._sketch.box(self.style / "picture", box)
