"""Turning the messages of an ntfy topic in push.toml into cards. No I/O."""

import hashlib
from typing import TYPE_CHECKING

from ....base.language import _
from ... import api, tags
from ..cards import SUMMARY_BYTES, Change, Close, links_of, new_card
from ..config import Topic
from ..net.ntfy import Line
from .cursor import News

if TYPE_CHECKING:
    from ....wire.messages import Emit

_ENDINGS = ("message_clear", "message_delete")


def changes_of(news: News) -> list[Change]:
    changes: list[Change] = [_card_about_gap(news.lapsed, news.opened_at)] if news.lapsed else []
    replayed: list[Change] = []
    for topic, line in news.lines:
        if line.event in _ENDINGS:
            changes.append(Close(_tag_of(topic, line)))
        elif line.event == "message":
            changes.append(_card_of(topic, line, age=news.now - line.time))
        else:
            continue
        if line.time < news.opened_at:
            replayed.append(changes[-1])
    news.backlog.hush(replayed, has_more=news.has_more)
    return changes


def _tag_of(topic: Topic, line: Line) -> str:
    """Return the tag of a message's card, from its ntfy sequence id or else its message id.

    An update names the original's id as its sequence id, so it gets the same tag and card.
    """
    return _digest(topic, line.sequence_id or line.id)


def _card_of(topic: Topic, line: Line, age: float) -> "Emit":
    text, links = line.content.decode(errors="replace").strip(), [*line.links[: api.LINKS]]
    if line.is_markdown:
        from ...markdown import plain  # imported late: it takes megabytes, and is seldom needed

        text, found = plain(text, api.LINKS - len(links))
        links += [(each["url"], each["label"]) for each in found]
    summary, body = tags.applied(*_split(line.title, text), list(line.tags))
    fields: Emit = {
        "on_behalf_of": topic.name,
        "key": _digest(topic, line.id),
        "update": bool(line.sequence_id),
        "category": "ntfy.message",
        "priority": "important" if line.priority > api.USUAL_PRIORITY else "ordinary",
        "urgency": "low" if line.priority < api.USUAL_PRIORITY else None,
        "links": links_of([(line.click, ""), *links]),
        "age": age,
    }
    return new_card(_tag_of(topic, line), summary, body, fields)


def _card_about_gap(topics: list[Topic], time: int) -> "Emit":
    body = _("Its server no longer has all that was sent while this device was not connected.")
    if len(topics) > 1:
        body += "\n" + ", ".join(topic.name for topic in topics)
    fields: Emit = {
        "on_behalf_of": topics[0].name,
        "key": _digest(topics[0], f"gap {time}"),
        "category": "ntfy.gap",
        "quiet": True,  # no alert, since perhaps nothing was sent during the gap
    }
    return new_card(_digest(topics[0], "a gap"), _("Some messages may be lost"), body, fields)


def _split(title: str, text: str) -> tuple[str, str]:
    """Return a card's summary and body. Without a title, the text's first line is the summary."""
    if title.strip():
        return title, text
    first, _newline, rest = text.partition("\n")
    # A long first line stays in the body too: JSON escaping may double it past the summary's limit.
    if len(first.encode()) > SUMMARY_BYTES // 2:
        return first, text
    return first.strip() or _("New message"), rest.strip()


def _digest(topic: Topic, name: str) -> str:
    return hashlib.sha256(f"{topic.address.url} {name}".encode()).hexdigest()
