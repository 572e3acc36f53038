"""ntfy's way to publish (https://docs.ntfy.sh/publish/). The topic is the session.

What has no meaning here, such as an icon or an e-mail address, is ignored.
"""

import contextlib
import email.errors
import email.header
import re
from typing import Any

from ... import hint, tags
from ..errors import Malformed
from ..model import Draft, Event
from . import native, values
from .posts import Post

# Each goes in the query or a header, with or without `X-` before it.
_NAMES = {
    "title": ("title", "t", "ti"),
    "message": ("message", "m"),
    "priority": ("priority", "prio", "p"),
    "tags": ("tags", "tag", "ta"),
    "click": ("click",),
    "attach": ("attach", "a"),
    "filename": ("filename", "file", "f"),
    "delay": ("delay", "at", "in"),
    "sequence_id": ("sequence-id", "sid"),
}
_HTTP_PRIORITY = re.compile(r"u=\d.*|i")  # RFC 9218's header of that name, which proxies add


def from_text(post: Post, topic: str, sequence_id: str | None) -> Draft:
    given = _parameters(post) | {"topic": topic}
    if sequence_id:
        given["sequence_id"] = sequence_id
    # With a file's name, the body is that file. Its text stands in if there is no message.
    if post.content and not ("filename" in given and "message" in given):
        given["message"] = values.utf8(post.content)
    return _draft(given)


def from_json(post: Post) -> Draft:
    posted = {name: value for name, value in values.json_object(post.content).items() if value}
    return _draft(_parameters(post) | posted)


def withdrawal(topic: str, sequence_id: str) -> Draft:
    return Draft(
        hint.INPUT_RESOLVED,
        session_id=values.identifier("topic", topic),
        request_id=values.identifier("sequence_id", sequence_id),
        is_report=True,
    )


def reply(event: Event, what: str = "message") -> dict[str, object]:
    return {
        "id": event.event_id,
        **({"sequence_id": event.request_id} if event.request_id else {}),
        "time": event.created_at,
        "expires": event.expires_at,
        "event": what,
        "topic": event.session_id,
        "title": event.content.title,
        "message": event.content.body,
    }


def _draft(given: dict[str, Any]) -> Draft:
    fields = values.fields_of(given)
    if "delay" in given:
        raise Malformed("the relay cannot delay a message; send it when it is due")
    title, body = values.title_and_body(
        fields.get("title", str, ""), fields.get("message", str, "")
    )
    title, body = tags.applied(title or "triggered", body, fields.each("tags", str))
    addresses = [fields.optional("click", str), *_viewed(given), fields.optional("attach", str)]
    link = next(filter(None, map(values.link_in, addresses)), None)
    return Draft(
        hint.MESSAGE,
        values.content_of(title, body, link),
        session_id=values.identifier("topic", given.get("topic")),
        priority=native.priority(given.get("priority")),
        request_id=values.optional_identifier(fields, "sequence_id"),
        is_report=True,
    )


def _viewed(given: dict[str, Any]) -> list[str | None]:
    actions = map(values.fields_of, values.fields_of(given).each("actions", dict))
    return [each.optional("url", str) for each in actions if each.unchecked("action") == "view"]


def _parameters(post: Post) -> dict[str, Any]:
    found = {name.lower(): value for name, value in post.query}
    for name, value in post.headers.items():
        if not (name == "priority" and _HTTP_PRIORITY.fullmatch(value)):
            found[name] = _decoded(value)
    given: dict[str, Any] = {}
    for field, names in _NAMES.items():
        for name in (*(f"x-{name}" for name in names), *names):
            if value := found.get(name, "").strip():
                given.setdefault(field, value)
    if "message" in given:
        given["message"] = given["message"].replace("\\n", "\n")
    if "tags" in given:
        given["tags"] = [tag.strip() for tag in given["tags"].split(",")]
    return given


def _decoded(header: str) -> str:
    """A client that cannot put UTF-8 in a header follows RFC 2047."""
    if "=?" in header and header.isascii():
        with contextlib.suppress(email.errors.MessageError, LookupError, ValueError):
            return str(email.header.make_header(email.header.decode_header(header)))
    return header
