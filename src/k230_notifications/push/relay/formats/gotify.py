"""Gotify's way to publish (https://gotify.net/docs/pushmsg)."""

from datetime import UTC, datetime

from ..errors import Malformed
from ..model import Draft, RelayEvent
from . import drafts, values
from .posts import Post

_PRIORITIES = (1, 2, 2, 2, 3, 3, 3, 3, 4, 4, 5)  # the relay's priority for each of Gotify's 0 to 10
_USED = {"title", "message", "priority", "extras", "session_id", "private"}
_USED_EXTRAS = {"client::display", "client::notification"}


def draft(post: Post) -> Draft:
    form, files = post.form()
    given = {name.lower(): value for name, value in (*post.query, *(form or []))}
    extras = values.fields_of(given).get("extras", dict, {})
    shown = extras.get("client::notification")
    fields = {
        "title": given.get("title"),
        "body": given.get("message"),
        "session_id": given.get("session_id"),
        "private": given.get("private") or post.is_private,
        "priority": _priority(given.get("priority")),
        "markdown": _within(extras, "client::display", "contentType") == "text/markdown",
        "link": _within(shown, "click", "url"),
    }
    # Offer the picture as a link, since a device never fetches a URL that a sender chose.
    if address := _within(shown, "bigImageUrl"):
        fields["links"] = [{"url": address, "label": "Picture"}]
    ignored = [*(given.keys() - _USED), *(extras.keys() - _USED_EXTRAS)]
    if not (fields["title"] or fields["body"]):
        raise Malformed("send `message`, in JSON or a form")
    return drafts.draft(fields, files=files, first_line_is_title=True, ignored=sorted(ignored))


def reply(event: RelayEvent) -> dict[str, object]:
    return {
        "id": event.cursor,
        "appid": event.publisher,
        "title": event.content.title,
        "message": event.content.body,
        "date": datetime.fromtimestamp(event.created_at, UTC).isoformat(),
    }


def _priority(given: object) -> int | None:
    if given in (None, ""):
        return None
    if type(level := values.as_number(given)) is not int:
        raise Malformed("priority must be a whole number")
    return _PRIORITIES[min(max(level, 0), len(_PRIORITIES) - 1)]


def _within(value: object, *names: str) -> object:
    for name in names:
        value = value.get(name) if isinstance(value, dict) else None
    return value
