"""The card that a topic's message becomes. No I/O."""

import hashlib
from typing import TYPE_CHECKING

from ....base.language import _
from ... import api, tags
from ..config import Topic
from ..net.ntfy import Line
from ..state.cards import SUMMARY_BYTES, Card, new_card

if TYPE_CHECKING:
    from ....wire.messages import Emit


def tag_of(topic: Topic, line: Line) -> str:
    """A message without a sequence can be updated too, by its id."""
    return _digest(topic, line.sequence_id or line.id)


def card_of(topic: Topic, line: Line, age: float) -> Card:
    summary, body = tags.applied(*_texts_of(line), list(line.tags))
    fields: Emit = {
        "on_behalf_of": topic.name,
        "key": _digest(topic, line.id),
        "category": "ntfy.message",
        "priority": "important" if line.priority > api.USUAL_PRIORITY else "ordinary",
        "urgency": "low" if line.priority < api.USUAL_PRIORITY else None,
        "link": line.click if api.LINK.fullmatch(line.click) else None,
        "age": age,
    }
    return new_card(tag_of(topic, line), summary, body, fields)


def card_about_gap(topics: list[Topic], time: int) -> Card:
    body = _("Its server no longer has all that was sent while this device was not connected.")
    if len(topics) > 1:
        body += "\n" + ", ".join(topic.name for topic in topics)
    fields: Emit = {
        "on_behalf_of": topics[0].name,
        "key": _digest(topics[0], f"gap {time}"),
        "category": "ntfy.gap",
        "quiet": True,  # there may have been no message at all
    }
    return new_card(_digest(topics[0], "a gap"), _("Some messages may be lost"), body, fields)


def _texts_of(line: Line) -> tuple[str, str]:
    """The summary and the body."""
    text = line.content.decode(errors="replace").strip()
    if line.title.strip():
        return line.title, text
    first, _newline, rest = text.partition("\n")
    if len(first.encode()) > SUMMARY_BYTES // 2:  # escaping may double it, and it would be cut
        return first, text
    return first.strip() or _("New message"), rest.strip()


def _digest(topic: Topic, name: str) -> str:
    return hashlib.sha256(f"{topic.address.url} {name}".encode()).hexdigest()
