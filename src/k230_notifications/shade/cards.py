"""The look of a notification, on the banner and in the shade."""

from ..base.language import _
from ..wire.text import cut, one_line
from . import words
from .geometry import GUTTER, TARGET, Box
from .inbox import Card, Event
from .intents import Intent, Verb
from .pictures import Pictures
from .sketch import Sketch, Target
from .theme import Style, Text

SPACING = 12  # between cards
PADDING = 24
ICON = 36
HEADER = ICON + 10
THUMBNAIL = 104
LINE_BYTES = 200  # more than a line can show; shaping the rest would be wasted
BACKDROP_FIELDS = ("priority", "name", "verified", "private", "icon", "icon_file")


class Cards:
    def __init__(self, style: Style, width: float, pictures: Pictures, density: float) -> None:
        self.style, self.width = style, width
        self.pictures, self.density = pictures, density

    def banner_text(self, preview: Event) -> Sketch:
        face = _Face(self, preview)
        face.y += HEADER
        face.text(summary_lines=1, body_lines=2, reserved=0)
        face.progress()
        return face.finish(PADDING)

    def banner_backdrop(self, preview: Event, height: float) -> Sketch:
        """All of a banner but its text. It depends only on the height and BACKDROP_FIELDS."""
        face = _Face(self, preview)
        face.header("", reserved=0)
        face.y = height
        sketch = face.finish(0)
        face.background()
        return sketch

    def card(self, row: Card) -> Sketch:
        event, face = row.event, _Face(self, row.event)
        face.header(_("ongoing") if event["ongoing"] else row.age, reserved=44)
        if row.expanded:
            face.text(summary_lines=0, body_lines=0, reserved=0)
            face.picture()
            face.chevron("up", _("Collapse"))
        else:
            top, reserved = face.y, THUMBNAIL + 16 if event["image"] else 0
            is_cut = face.text(summary_lines=2, body_lines=2, reserved=reserved)
            face.thumbnail(top + 4)
            if is_cut or _is_file(event["image"]):
                face.chevron("down", _("Expand"))
        face.progress()
        buttons = [
            (label, Intent(Verb.PRESS, event["id"], (index, label)))
            for index, label in enumerate(event.get("actions", ()))
        ]
        if row.error:
            face.error(words.trouble(row.error))
            buttons.insert(0, (_("Retry"), Intent(Verb.RETRY, event["id"])))
        face.buttons(buttons)
        sketch = face.finish(10 if buttons else PADDING)
        whole, tap = face.background(), Intent(Verb.TAP, event["id"])
        sketch.targets.insert(0, Target(whole, words.spoken(event), tap, event["body"]))
        sketch.height += SPACING
        return sketch


class _Face:
    """Lays the parts of one card out from the top down."""

    def __init__(self, cards: Cards, event: Event) -> None:
        self._cards, self._event = cards, event
        self._style = cards.style / f"card.{event['priority']}"
        self._sketch = Sketch(cards.width)
        self._left: float = GUTTER + PADDING
        self._right = cards.width - self._left
        self._width = self._right - self._left
        self.y: float = PADDING - 2

    def header(self, age: str, reserved: float) -> None:
        """The name gives way to the mark, so that no name can push the mark out of sight."""
        style, x = self._style, self._left + ICON + 12
        mark = None if self._event["verified"] else (style / "badge").text(_("unverified"), 200)
        when = (style / "age").text(f"· {age}", 200) if age else None
        room = self._right - reserved - x - (mark.width + 28 if mark else 0)
        room -= when.width + 8 if when else 0
        self._icon(Box(self._left, self.y, ICON, ICON))
        x = self._in_header((style / "source").text(self._event["name"], room), x) + 8
        if mark:
            self._sketch.box(style / "badge", Box(x + 2, self.y + 2, mark.width + 18, ICON - 4))
            x = self._in_header(mark, x + 11) + 17
        if when:
            self._in_header(when, x)
        self.y += HEADER

    def text(self, *, summary_lines: int, body_lines: int, reserved: float) -> bool:
        """Returns whether expanding would show more."""
        is_cut = False
        for part, lines in (("summary", summary_lines), ("body", body_lines)):
            if whole := self._event[part].strip():
                shown = cut(one_line(whole), lines * LINE_BYTES) if lines else whole
                text = (self._style / part).text(shown, self._width - reserved, lines=lines)
                self._sketch.text(text, self._left, self.y)
                self.y += text.height + 3
                is_cut = is_cut or shown != whole or text.is_cut
        self.y -= 3
        return is_cut

    def chevron(self, direction: str, name: str) -> None:
        self._sketch.glyph(direction, self._style / "chevron", Box(self._right - 32, 23, 34, 34))
        corner = Box(self._right + PADDING - TARGET, 0, TARGET, TARGET)
        self._sketch.targets.append(Target(corner, name, Intent(Verb.EXPAND, self._event["id"])))

    def thumbnail(self, top: float) -> None:
        if self._event["image"]:
            box = Box(self._right - THUMBNAIL, top, THUMBNAIL, THUMBNAIL)
            self._image(box)
            self.y = max(self.y, box.bottom)

    def picture(self) -> None:
        if self._event["image"]:
            height = 320 if _is_file(self._event["image"]) else THUMBNAIL
            self._image(Box(self._left, self.y + 16, self._width, height))
            self.y += 16 + height

    def progress(self) -> None:
        if (percent := self._event["progress"]) is not None:
            track = Box(self._left, self.y + 14, self._width, 10)
            self._sketch.box(self._style / "track", track)
            self._sketch.box(
                self._style / "fill", track._replace(width=track.width * percent / 100)
            )
            self._sketch.targets.append(Target(track, _("{percent}%").format(percent=percent)))
            self.y = track.bottom + 2

    def error(self, message: str) -> None:
        style = self._style / "error"
        text = style.text(message, self._width - 40, lines=3)
        box = Box(self._left, self.y + 14, self._width, text.height)
        self._sketch.glyph("warning", style, Box(box.x, box.y, 28, 28))
        self._sketch.text(text, box.x + 40, box.y)
        self._sketch.targets.append(Target(box, message))
        self.y = box.bottom

    def buttons(self, buttons: list[tuple[str, Intent]]) -> None:
        """As many to a line as fit, sharing its spare width."""
        style, span = self._style / "action", self._width + 12
        lines: list[list[tuple[Text, float, str, Intent]]] = []
        for label, intent in buttons:
            text = style.text(label, span - 56).shrink()
            width: float = max(TARGET, text.width + 56)
            if not lines or sum(each[1] for each in lines[-1]) + width > span:
                lines.append([])
            lines[-1].append((text, width, label, intent))
        self.y += 6 if lines else 0
        for line in lines:
            x, spare = self._left - 6.0, (span - sum(each[1] for each in line)) / len(line)
            for text, width, label, intent in line:
                box = Box(x, self.y, width + spare, TARGET)
                self._sketch.box(style, box.inset(6, 12))
                self._centre(text, box)
                self._sketch.targets.append(Target(box, label, intent))
                x = box.right
            self.y += TARGET

    def finish(self, padding: float) -> Sketch:
        self._sketch.height = max(TARGET, round(self.y + padding))
        return self._sketch

    def background(self) -> Box:
        """Call after `finish`, which settles the height."""
        whole = Box(GUTTER, 0, self._sketch.width - 2 * GUTTER, self._sketch.height)
        self._sketch.box(self._style, whole, beneath=True)
        return whole

    def _in_header(self, text: Text, x: float) -> float:
        self._sketch.text(text.shrink(), x, self.y + (ICON - text.height) // 2)
        return x + text.width

    def _centre(self, text: Text, box: Box) -> None:
        middle = box.inset((box.width - text.width) // 2, (box.height - text.height) // 2)
        self._sketch.text(text, middle.x, middle.y)

    def _icon(self, box: Box) -> None:
        event, style, pictures = self._event, self._style / "icon", self._cards.pictures
        side = round(ICON * self._cards.density)
        pixbuf = event["icon_file"] and pictures.file(event["icon_file"], side).pixbuf
        if pixbuf := pixbuf or (event["icon"] and pictures.icon(event["icon"], side, style.colour)):
            self._sketch.picture(pixbuf, box)
        elif event.get("private") or event.get("source_id") == "unknown":
            self._sketch.glyph("bell", style, box.inset(2, 2))
        else:
            self._sketch.box(style / "initial", box)
            self._centre(style.text(event["name"][:1].upper(), 2 * ICON).shrink(), box)

    def _image(self, box: Box) -> None:
        """The box is the same whether or not the picture loads, so its arrival moves nothing."""
        image, style, pictures = self._event["image"], self._style / "picture", self._cards.pictures
        middle = box.inset((box.width - 56) / 2, (box.height - 56) / 2)
        if _is_file(image):
            picture = pictures.file(image, round(box.width * self._cards.density))
            if picture.pixbuf:
                self._sketch.picture(picture.pixbuf, box, radius=18)
                return
            self._sketch.box(style, box)
            if not picture.failed:
                return
        else:
            self._sketch.box(style, box)
            if icon := pictures.icon(image, round(56 * self._cards.density), self._style.colour):
                self._sketch.picture(icon, middle)
                return
        self._sketch.glyph("broken", style, middle)
        self._sketch.targets.append(Target(box, _("The picture cannot be shown")))


def _is_file(image: str | None) -> bool:
    return image is not None and image.startswith("/")
