"""Gotify's way to publish (https://gotify.net/docs/pushmsg)."""

from datetime import UTC, datetime

from ... import hint
from ..errors import Malformed
from ..model import Draft, Event
from . import values
from .posts import Post

_PRIORITIES = (1, 2, 2, 2, 3, 3, 3, 3, 4, 4, 5)  # ours, for each of its 0 to 10


def draft(post: Post) -> Draft:
    fields = values.fields_of(dict([*post.query, *(post.body_fields() or [])]))
    text = values.title_and_body(fields.get("title", str, ""), fields.get("message", str, ""))
    if not text[0]:
        raise Malformed("send `message`, in JSON or a form")
    level = values.as_number(fields.unchecked("priority"))
    if level is not None and type(level) is not int:
        raise Malformed("priority must be a whole number")
    click = fields
    for name in ("extras", "client::notification", "click"):
        click = values.fields_of(click.get(name, dict, {}))
    return Draft(
        hint.MESSAGE,
        values.content_of(*text, values.link_in(click.optional("url", str))),
        session_id=values.optional_identifier(fields, "session_id"),
        priority=None if level is None else _PRIORITIES[min(max(level, 0), len(_PRIORITIES) - 1)],
    )


def reply(event: Event) -> dict[str, object]:
    return {
        "id": event.cursor,
        "appid": event.publisher,
        "title": event.content.title,
        "message": event.content.body,
        "date": datetime.fromtimestamp(event.created_at, UTC).isoformat(),
    }
