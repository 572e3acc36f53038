"""The look of a banner."""

from __future__ import annotations

import math
from functools import lru_cache
from typing import TYPE_CHECKING

from ...base.language import _, ngettext
from ...wire.text import cut, has_unverified_name, one_line
from ..clients.pictures import Pictures
from ..display.stylesheet import Style
from ..model import words
from ..model.banners import Banner
from ..model.geometry import GUTTER, TARGET, Box, ScreenSize
from ..model.intents import Button, Intent, Target, Verb
from .face import LINE_BYTES, PADDING, Byline, Face
from .sketch import Sketch

if TYPE_CHECKING:
    from ...wire.messages import Preview

WIDEST = 720
BODY_LINES, LAPTOP_BODY_LINES = 3, 5
EXPANDED_SUMMARY_LINES = 6
LINE_GAP = 3  # between paragraphs
BUTTONS = 3
# The height of the board's on-screen keyboard in landscape; a banner that is not expanded leaves
# this much free.
KEYBOARD_HEIGHT = 240
CLOSE_WIDTH = 44
COUNT_WIDTH = 70
PROGRESS_HEIGHT = 26
UNDER_BUTTONS = 10


class BannerPainter:
    """Lays out the banners of one output."""

    def __init__(self, style: Style, screen: ScreenSize, pictures: Pictures) -> None:
        self.width = min(screen.width, WIDEST)
        self._style, self._screen, self._pictures = style, screen, pictures
        self._close_width = 0 if screen.handheld else CLOSE_WIDTH
        self._header_margin = style.scaled(COUNT_WIDTH) + self._close_width
        # The background and header take most of a banner's drawing time, and consecutive banners
        # often share them, so they are cached.
        self._backdrop = lru_cache(2)(self._new_backdrop)
        self._header_height = lru_cache(8)(self._measure_header)

    def sketch(self, banner: Banner, more: int) -> Sketch:
        """Lay out a banner. `more` is the number of banners that wait behind it."""
        preview = banner.preview
        if preview["kind"] == "level" and preview["private"]:
            return self._bare_level(preview)
        face, byline = self._face(preview["priority"]), _byline(preview)
        face.y += self._header_height(byline, preview["priority"])
        buttons = _buttons(preview)
        if not self._text(face, banner, buttons) and buttons:
            # The text was cut, so offer only to expand it. A button must never confirm what the
            # owner could not read, such as a pairing code.
            label = _("Show all") if banner.expanded else _("Expand")
            buttons = [Button(label, Intent(Verb.EXPAND, preview["id"]), "down")]
        face.progress(preview["progress"])
        face.buttons(buttons)
        if more:
            name = ngettext("{count} more notification", "{count} more notifications", more)
            face.count(more, name.format(count=more), self._close_width)
        if self._close_width:
            face.corner("close", _("Close"), Intent(Verb.HIDE, preview["id"]))
        sketch = face.finish(UNDER_BUTTONS if buttons else PADDING)
        tap = Intent(Verb.TAP, preview["id"])
        face.describe(words.spoken(preview), tap, preview["body"], "notification")
        sketch.underlay(self._backdrop(byline, preview["priority"], sketch.height))
        return sketch

    def _text(self, face: Face, banner: Banner, buttons: list[Button]) -> bool:
        """Lay out as much text as fits. Returns whether all the text and the buttons fit."""
        preview, expanded = banner
        lowest = self._screen.height - GUTTER
        lowest -= face.buttons_height(buttons) + UNDER_BUTTONS if buttons else PADDING
        lowest -= 0 if preview["progress"] is None else PROGRESS_HEIGHT
        bottom = lowest if expanded else lowest - KEYBOARD_HEIGHT

        def lines(node: str, most: float, spare: int = 0) -> int:
            fitting = (bottom - face.y) // ((face.style / node).line_height + LINE_GAP)
            return int(max(1, min(most, fitting - spare)))

        if preview["private"]:  # a private banner has our wording, not the sender's; never cut it
            face.text(preview["summary"], "", lines=(0, 0))
            return face.y <= lowest
        most = EXPANDED_SUMMARY_LINES if expanded else 2 if buttons else 1
        summary_lines = lines("summary", most, spare=1 if preview["body"] else 0)
        is_cut = face.text(preview["summary"], "", lines=(summary_lines, 0))
        if preview["body"]:
            usual = BODY_LINES if self._screen.handheld else LAPTOP_BODY_LINES
            body_lines = lines("body", math.inf if expanded else usual)
            is_cut |= self._body(face, preview["body"], body_lines)
        return not is_cut and not preview["body_cut"] and face.y <= lowest

    def _body(self, face: Face, body: str, lines: int) -> bool:
        """Add the body in at most `lines` lines, keeping line breaks. Returns whether it is cut."""
        style, width = face.style / "body", self.width - 2 * (GUTTER + PADDING)
        paragraphs = [one_line(each).strip() for each in body.split("\n") if each.strip()]
        while len(paragraphs) > 1:
            used = style.text(cut(paragraphs[0], lines * LINE_BYTES), width, lines=lines).line_count
            if used >= lines:
                break
            face.y += LINE_GAP
            face.text("", paragraphs.pop(0), lines=(0, 0))
            lines -= used
        # The remaining paragraphs are joined, so that an ellipsis marks any text that does not fit.
        face.y += LINE_GAP
        return face.text("", " · ".join(paragraphs), lines=(0, lines))

    def _bare_level(self, preview: Preview) -> Sketch:
        """Lay out a private level indicator, such as volume, as only a bar and a percentage."""
        style, percent = self._style / f"card.{preview['priority']}", preview["progress"] or 0
        name = _("{percent}%").format(percent=percent)
        number = (style / "summary").text(name, None)
        sketch = Sketch(self.width, max(TARGET, number.height + 2 * PADDING))
        whole = Box(GUTTER, 0, self.width - 2 * GUTTER, sketch.height)
        inner = whole.inset(PADDING + 6, 0)
        track = Box(inner.x, whole.height // 2 - 5, inner.width - style.scaled(104), 10)
        sketch.box(style, whole)
        sketch.box(style / "track", track)
        sketch.box(style / "fill", track._replace(width=track.width * percent / 100))
        sketch.centred(number, inner._replace(x=inner.right - number.width, width=number.width))
        tap = Intent(Verb.TAP, preview["id"])
        sketch.targets.append(Target(whole, name, tap, role="notification"))
        return sketch

    def _measure_header(self, byline: Byline, priority: str) -> float:
        return self._face(priority).header_height(byline, "", self._header_margin)

    def _face(self, priority: str) -> Face:
        style = self._style / f"card.{priority}"
        return Face(style, self.width, self._pictures, self._screen.density)

    def _new_backdrop(self, byline: Byline, priority: str, height: float) -> Sketch:
        face = self._face(priority)
        face.header(byline, "", self._header_margin)
        face.y = height
        sketch = face.finish(0)
        face.background()
        return sketch


def _byline(preview: Preview) -> Byline:
    unverified = has_unverified_name(preview)
    # An image that is a name and not a path is meant as the icon: libnotify sends `notify-send -i
    # audio-volume-low` that way.
    if (image := preview["image"]) and not image.startswith("/"):
        return Byline(preview["name"], unverified, image)
    glyph = "alarm" if preview["kind"] in ("alarm", "reminder") else "bell"
    icons = preview["icon"], preview["icon_file"], glyph if preview["private"] else None
    return Byline(preview["name"], unverified, *icons)


def _buttons(preview: Preview) -> list[Button]:
    buttons = [
        Button(label, Intent(Verb.PRESS, preview["id"], (index, label)))
        for index, label in enumerate(preview["actions"])
    ]
    if preview["reply"] is not None:
        buttons.insert(0, Button(_("Reply"), Intent(Verb.REPLY, preview["id"]), "edit"))
    return buttons[:BUTTONS]
