"""The look of a notification: on a banner, in the shade and in the missed list."""

from functools import lru_cache
from typing import Any

from ...base.language import _, ngettext
from ...wire.messages import Event, MissedEvent, Preview
from ..clients.pictures import Pictures
from ..display.stylesheet import Style
from ..model import links, words
from ..model.geometry import TARGET
from ..model.intents import Button, Intent, Verb
from ..model.rows import Card, MediaCard, MissedCard
from .face import HEADER, PADDING, THUMBNAIL, Face, Sender
from .sketch import Sketch

SPACING = 12  # between cards
CORNER = 44  # of the header, for a chevron or a close button
BANNER_BUTTONS = 3  # in one line, under which the board's keyboard still fits in landscape
PICTURE_HEIGHT = 320


class Cards:
    def __init__(self, style: Style, width: float, pictures: Pictures, density: float) -> None:
        self.style, self.width = style, width
        self._pictures, self._density = pictures, density
        # Most of a banner's cost, and the same for a run of them from one sender.
        self._backdrop = lru_cache(2)(self._new_backdrop)

    def banner(self, preview: Preview, more: int, *, closable: bool) -> Sketch:
        face, buttons = self._face(preview["priority"]), _presses(preview)[:BANNER_BUTTONS]
        face.y += HEADER
        face.text(preview["summary"], preview["body"], lines=(1, 1 if buttons else 2))
        face.progress(preview["progress"])
        face.buttons(buttons, one_line=True)
        if more:
            name = ngettext("{count} more notification", "{count} more notifications", more)
            face.count(more, name.format(count=more), CORNER if closable else 0)
        if closable:
            face.corner("close", _("Close"), Intent(Verb.HIDE, preview["id"]))
        sketch = face.finish(10 if buttons else PADDING)
        tap = Intent(Verb.TAP, preview["id"])
        face.describe(words.spoken(preview), tap, preview["body"], "notification")
        sender = _sender(preview, preview["icon_file"], anonymous=preview["private"])
        sketch.underlay(self._backdrop(sender, preview["priority"], sketch.height, closable))
        return sketch

    def card(self, row: Card) -> Sketch:
        event, event_id = row.event, row.event["id"]
        face = self._face(event["priority"] + (".unread" if row.unread else ""))
        sender = _sender(event, event["icon_file"], anonymous=event["source_id"] == "unknown")
        age = _("ongoing") if event["ongoing"] else row.age
        face.header(sender, age, CORNER, unread=row.unread)
        is_file = (event["image"] or "").startswith("/")
        expand = Intent(Verb.EXPAND, event_id)
        if row.expanded:
            face.text(event["summary"], event["body"], lines=(0, 0))
            side = self.width if is_file else THUMBNAIL
            if (image := self._image(event["image"], side, face)) is not False:
                face.picture(image, PICTURE_HEIGHT if is_file else THUMBNAIL)
            face.corner("up", _("Collapse"), expand)
        else:
            image = self._image(event["image"], THUMBNAIL, face)
            is_cut = face.text(event["summary"], event["body"], lines=(2, 2), thumbnail=image)
            if is_cut or (is_file and image is not False):
                face.corner("down", _("Expand"), expand)
        face.progress(event["progress"])
        if event["hint"]:
            face.remark("hint", "bell", event["hint"])
        buttons = _buttons(event)
        if row.error:
            face.remark("error", "warning", row.error)
            buttons.insert(0, Button(_("Retry"), Intent(Verb.RETRY, event_id)))
        face.buttons(buttons)
        tap = Intent(Verb.TAP, event_id)
        return _finish(face, 10 if buttons else PADDING, words.spoken(event), tap, event["body"])

    def missed(self, row: MissedCard) -> Sketch:
        event, face = row.event, self._face(row.event["priority"] + ".missed")
        face.header(_sender(event, None, anonymous=event["trace"]), row.age, CORNER)
        body = event["body"] if row.expanded else ""
        face.text(event["summary"], body, lines=(0, 0) if row.expanded else (1, 1))
        face.corner("up" if row.expanded else "down")
        toggle = Intent(Verb.EXPAND_MISSED, event["id"])
        return _finish(face, PADDING, words.spoken(event), toggle, body)

    def media(self, row: MediaCard) -> Sketch:
        track, face = row.track, self._face("media")
        face.header(Sender(track.player, glyph="music"), "", 0)
        art = self._image(track.art, THUMBNAIL, face, track.title)
        face.text(track.title, track.artist, lines=(2, 1), thumbnail=art)

        def order(label: str, method: str, usable: bool = True) -> Button:
            intent = Intent(Verb.MEDIA, method) if usable else None
            return Button(label, intent, method.lower(), glyph_only=True)

        toggle = order(_("Pause"), "Pause") if track.playing else order(_("Play"), "Play")
        previous = order(_("Previous"), "Previous", track.has_previous)
        # One intent for both, so that the keyboard's focus stays on the button.
        toggle = toggle._replace(intent=Intent(Verb.MEDIA, "PlayPause"))
        face.buttons([previous, toggle, order(_("Next"), "Next", track.has_next)])
        return _finish(face, 10, f"{track.player}: {track.title}", None, track.artist)

    def _face(self, classes: str) -> Face:
        return Face(self.style / f"card.{classes}", self.width, self._pictures, self._density)

    def _new_backdrop(self, sender: Sender, priority: str, height: float, closable: bool) -> Sketch:
        face = self._face(priority)
        face.header(sender, "", 0.7 * TARGET + (CORNER if closable else 0))
        face.y = height
        sketch = face.finish(0)
        face.background()
        return sketch

    def _image(self, name: str | None, side: float, face: Face, version: str = "") -> Any:
        """A cairo image; None while it is decoded, so that it has room; False if there is none."""
        if not name:
            return False
        pixels = round(side * self._density)
        if not name.startswith("/"):
            return self._pictures.icon(name, pixels, (face.style / "picture").colour) or False
        picture = self._pictures.file(name, pixels, version)
        return False if picture.failed else picture.image


def _sender(
    event: Event | Preview | MissedEvent, icon_file: str | None, *, anonymous: bool
) -> Sender:
    unverified = event["source"] != event["name"]
    glyph = "bell" if anonymous else None
    return Sender(event["name"], unverified, event["icon"], icon_file, glyph)


def _presses(event: Event | Preview) -> list[Button]:
    return [
        Button(label, Intent(Verb.PRESS, event["id"], (index, label)))
        for index, label in enumerate(event["actions"])
    ]


def _buttons(event: Event) -> list[Button]:
    buttons = _presses(event)
    if event["reply"] is not None:
        buttons.insert(0, Button(_("Reply"), Intent(Verb.REPLY, event["id"]), "edit"))
    for link in event["links"]:
        if address := links.address(link["url"]):
            is_named = link["label"] not in ("", link["url"])
            intent = Intent(Verb.LINK, event["id"], link["url"])
            buttons.append(Button(link["label"] if is_named else address.host, intent, "link"))
    return buttons


def _finish(face: Face, padding: float, name: str, intent: Intent | None, detail: str) -> Sketch:
    sketch = face.finish(padding)
    face.background()
    face.describe(name, intent, detail)
    sketch.height += SPACING
    return sketch
