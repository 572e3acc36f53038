"""The choices that the shade offers before it acts."""

from typing import NamedTuple

from ...base.language import _
from ...wire.messages import Dnd, Event
from . import links, words
from .intents import Button, Intent, Verb

HOUR = 3600
SHORT_SNOOZE_SECONDS = 15 * 60


class Menu(NamedTuple):
    title: str
    detail: str
    options: tuple[Button, ...]


def for_card(event: Event) -> Menu:
    def option(label: str, verb: Verb, detail: object, glyph: str) -> Button:
        return Button(label, Intent(verb, event["id"], detail), glyph)

    options = [
        option(_("Mute for an hour"), Verb.MUTE, HOUR, "silenced"),
        option(_("Mute for good"), Verb.MUTE, None, "silenced"),
        option(_("Hide its previews"), Verb.PREVIEWS, "hidden", "bell")
        if event["preview_level"] == "text"
        else option(_("Show its previews"), Verb.PREVIEWS, "text", "bell"),
    ]
    if event["dismissible"]:
        options[:0] = [
            option(_("Snooze for 15 minutes"), Verb.SNOOZE, SHORT_SNOOZE_SECONDS, "clock"),
            option(_("Snooze for an hour"), Verb.SNOOZE, HOUR, "clock"),
        ]
    return Menu(event["source"], "", tuple(options))


def for_dnd(dnd: Dnd) -> Menu:
    options = [
        Button(_("For an hour"), Intent(Verb.DND, "on", HOUR), "clock"),
        Button(_("Until morning"), Intent(Verb.DND, "morning"), "moon"),
        Button(_("Turn off"), Intent(Verb.DND, "off"), "bell")
        if dnd["active"]
        else Button(_("Until I turn it off"), Intent(Verb.DND, "on"), "silenced"),
    ]
    return Menu(_("Do Not Disturb"), words.quiet(dnd), tuple(options))


def for_link(link: links.Address) -> Menu:
    return Menu(link.host, link.url, (Button(_("Open"), Intent(Verb.OPEN_LINK, link.url), "link"),))
