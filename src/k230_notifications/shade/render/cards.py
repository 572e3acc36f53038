"""The look of a card: a notification, a conversation, a past notification or a media player."""

from collections.abc import Iterable
from typing import Any

from ...base.language import _, ngettext
from ...wire.limits import LINKS
from ...wire.messages import Card, EarlierEntry, Link
from ...wire.text import has_unverified_name
from ..clients.pictures import Pictures
from ..display.stylesheet import Style
from ..model import links, words
from ..model.intents import Button, Intent, Verb
from ..model.rows import CardRow, EarlierRow, MediaRow
from .face import PADDING, THUMBNAIL, Byline, Face
from .sketch import Sketch

SPACING = 12  # the vertical gap between cards
CORNER = 44  # the header leaves this much room for a chevron
COUNT = 56  # the header's room for a conversation's message count
PICTURE_HEIGHT = 320
MESSAGES_SHOWN = 5  # a conversation shows only its latest messages until it is expanded
MESSAGE_SPACING = 10


class Cards:
    """Lays out cards for one width and one pixel density."""

    def __init__(self, style: Style, width: float, pictures: Pictures, density: float) -> None:
        self.style, self.width = style, width
        self._pictures, self._density = pictures, density

    def card(self, row: CardRow) -> Sketch:
        event, count = row.newest, len(row.messages)
        face = self._face(event["priority"] + (".unread" if row.looks_unread else ""))
        byline = _byline(event, event["icon_file"], anonymous=event["source_id"] == "unknown")
        age = _("ongoing") if event["ongoing"] else row.age
        reserved = CORNER + (face.style.scaled(COUNT) if count > 1 else 0)
        face.header(byline, age, reserved, unread=row.looks_unread)
        has_more = self._text_and_picture(face, row)
        has_chevron = (row.expanded or has_more) and not row.quoted
        if has_chevron:
            glyph, name = ("up", _("Collapse")) if row.expanded else ("down", _("Expand"))
            face.corner(glyph, name, Intent(Verb.EXPAND, event["id"]))
        if count > 1:
            name = ngettext("{count} message", "{count} messages", count).format(count=count)
            face.count(count, name, CORNER if has_chevron else 0, sign="")
        face.progress(event["progress"])
        text = "\n".join(message["body"] for message in row.messages)
        if row.quoted:
            return _finish(face, [], words.spoken(event), text)
        if hint := next(filter(None, (message["hint"] for message in row.messages)), None):
            face.remark("hint", "bell", hint)
        if row.error:
            face.remark("error", "warning", row.error)
        tap, menu = Intent(Verb.TAP, event["id"]), Intent(Verb.MENU, event["id"])
        return _finish(face, _card_buttons(row), words.spoken(event), text, tap, menu)

    def earlier(self, row: EarlierRow) -> Sketch:
        entry = row.entry
        face = self._face(entry["priority"] + (".unread" if row.looks_unread else ""))
        byline = _byline(entry, None, anonymous=entry["trace"] or entry["source_id"] == "unknown")
        face.header(byline, words.time_of_day(entry["timestamp"]), CORNER, unread=row.looks_unread)
        is_cut = face.text(
            entry["summary"], entry["body"], lines=(0, 0) if row.expanded else (2, 3)
        )
        if is_cut or row.expanded:
            face.corner("up" if row.expanded else "down")
        buttons = _link_buttons(entry["id"], entry["links"])
        return _finish(face, buttons, words.spoken(entry), entry["body"], row.tap, row.held)

    def media(self, row: MediaRow) -> Sketch:
        track, face = row.track, self._face("media")
        face.header(Byline(track.player, glyph="music"), "", 0)
        art = self._image(track.art, THUMBNAIL, track.title)
        face.text(track.title, track.artist, lines=(2, 1), thumbnail=art)

        def order(label: str, method: str, usable: bool = True) -> Button:
            intent = Intent(Verb.MEDIA, method) if usable else None
            return Button(label, intent, method.lower(), glyph_only=True)

        toggle = order(_("Pause"), "Pause") if track.playing else order(_("Play"), "Play")
        previous = order(_("Previous"), "Previous", track.has_previous)
        # Play and Pause send the same command, so that the button keeps the keyboard focus as it
        # flips.
        toggle = toggle._replace(intent=Intent(Verb.MEDIA, "PlayPause"))
        buttons = [previous, toggle, order(_("Next"), "Next", track.has_next)]
        return _finish(face, buttons, f"{track.player}: {track.title}", track.artist)

    def _text_and_picture(self, face: Face, row: CardRow) -> bool:
        """Add the summary, the bodies and the picture. Returns whether expanding shows more."""
        event, whole = row.newest, row.expanded
        is_file = (event["image"] or "").startswith("/")
        thumbnail = False if whole else self._image(event["image"], THUMBNAIL)
        first, *rest = row.messages if whole else row.messages[-MESSAGES_SHOWN:]
        has_more = len(rest) + 1 < len(row.messages) or (is_file and thumbnail is not False)
        lines = (0, 0) if whole else (2, 2)
        has_more |= face.text(event["summary"], first["body"], lines=lines, thumbnail=thumbnail)
        for body in filter(str.strip, (message["body"] for message in rest)):
            face.y += MESSAGE_SPACING
            has_more |= face.text("", body, lines=lines)
        if whole and not row.quoted:
            image = self._image(event["image"], self.width if is_file else THUMBNAIL)
            if image is not False:
                face.picture(image, PICTURE_HEIGHT if is_file else THUMBNAIL)
        return has_more

    def _face(self, classes: str) -> Face:
        return Face(self.style / f"card.{classes}", self.width, self._pictures, self._density)

    def _image(self, name: str | None, side: float, version: str = "") -> Any:
        """Return the named picture as a cairo image, or False if there is no usable picture.

        Returns None while the picture is being decoded, and the card then keeps room for it.
        """
        if not name:
            return False
        picture = self._pictures.get(name, round(side * self._density), version)
        return False if picture.failed else picture.image


def _byline(event: Card | EarlierEntry, icon_file: str | None, *, anonymous: bool) -> Byline:
    glyph = "bell" if anonymous else None
    return Byline(event["name"], has_unverified_name(event), event["icon"], icon_file, glyph)


def _presses(event: Card) -> list[Button]:
    return [
        Button(label, Intent(Verb.PRESS, event["id"], (index, label)))
        for index, label in enumerate(event["actions"])
    ]


def _card_buttons(row: CardRow) -> list[Button]:
    """Return a card's buttons: those of its newest message, and the latest links of any message."""
    event, buttons = row.newest, []
    if row.error:
        buttons.append(Button(_("Retry"), Intent(Verb.RETRY, event["id"])))
    if event["reply"] is not None:
        buttons.append(Button(_("Reply"), Intent(Verb.REPLY, event["id"]), "edit"))
    by_url = {link["url"]: link for message in row.messages for link in message["links"]}
    buttons += _presses(event) + _link_buttons(event["id"], list(by_url.values())[-LINKS:])
    return [*buttons, row.offer] if row.offer else buttons


def _link_buttons(event_id: int, given: Iterable[Link]) -> list[Button]:
    buttons = []
    for link in given:
        if address := links.address(link["url"]):
            is_named = link["label"] not in ("", link["url"])
            intent = Intent(Verb.LINK, event_id, link["url"])
            buttons.append(Button(link["label"] if is_named else address.host, intent, "link"))
    return buttons


def _finish(
    face: Face,
    buttons: list[Button],
    name: str,
    text: str,
    tap: Intent | None = None,
    held: Intent | None = None,
) -> Sketch:
    """Add the buttons and the background, and make the whole card a target."""
    face.buttons(buttons)
    sketch = face.finish(10 if buttons else PADDING)
    face.background()
    face.describe(name, tap, text)
    sketch.targets[0] = sketch.targets[0]._replace(held=held)
    sketch.height += SPACING
    return sketch
