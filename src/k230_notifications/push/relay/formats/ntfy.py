"""ntfy's way to publish (https://docs.ntfy.sh/publish/). The topic is the session."""

import contextlib
import email.errors
import email.header
import json
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ... import hint
from ..errors import Malformed
from ..model import Draft, RelayEvent
from . import drafts, values
from .posts import MULTIPART, Post

# Each option's name in JSON, and its names in the query or a header, where `X-` may come first.
_OPTIONS = {
    "title": ("title", "t", "ti"),
    "message": ("message", "m"),
    "priority": ("priority", "prio", "p"),
    "tags": ("tags", "tag", "ta"),
    "click": ("click",),
    "actions": ("actions", "action"),
    "attach": ("attach", "a"),
    "filename": ("filename", "file", "f"),
    "markdown": ("markdown", "md"),
    "sequence_id": ("sequence-id", "sid"),
    "private": ("private",),  # not an option in ntfy itself
    # The relay refuses a request that uses either of these two.
    "delay": ("delay", "at", "in"),
    "template": ("template", "tpl"),
    # The relay ignores these, and says so in its reply.
    "icon": ("icon",),
    "email": ("email", "e-mail", "mail", "e"),
    "call": ("call",),
    "cache": ("cache",),
    "firebase": ("firebase",),
    "unifiedpush": ("unifiedpush", "up"),
}
_OPTION_BY_NAME = {
    prefix + name: option
    for option, names in _OPTIONS.items()
    for name in names
    for prefix in ("x-", "")
}
_SAME_AS_OURS = ("title", "priority", "tags", "markdown", "sequence_id", "private")
_HTTP_PRIORITY = re.compile(r"u=\d.*|i")  # RFC 9218's unrelated `Priority`, which proxies add

# One value in the short form of `Actions`: an optional `name=`, the text, and a closing , or ;
_ACTION_VALUE = re.compile(
    r"""\s*(?:([-.\w]+)\s*=\s*)?("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[^,;]*)\s*([,;]|$)"""
)
_ACTIONS_CHARACTERS = 8192  # as much as a header holds


def from_text(post: Post, topic: str, sequence_id: str | None) -> Draft:
    """Make a draft from a request to /TOPIC. The body is text, a file, or ntfy's JSON."""
    given = _options(post)
    files: list[bytes] = []
    if post.media_type == MULTIPART:  # as Apprise sends a file
        pairs, files = post.form()
        given |= {name.lower(): value for name, value in pairs or [] if value}
    elif "filename" in given and post.content and not values.picture_type(post.content):
        if "message" not in given and values.is_text(post.content):
            given["message"] = values.utf8(post.content)
        else:  # the file is reported as ignored
            files = [post.content]
            given.setdefault("message", given["filename"])
    elif post.is_file(has_title="title" in given, has_message="message" in given):
        files = [post.content]
    elif posted := _misdirected_json(post):
        given |= posted
    elif post.content:
        given["message"] = post.text()
    given |= {"topic": topic} | ({"sequence_id": sequence_id} if sequence_id else {})
    return _draft(given, files)


def from_json(post: Post) -> Draft:
    return _draft(_options(post) | _fields_in(post), [])


def withdrawal(topic: str, sequence_id: str) -> Draft:
    return Draft(
        hint.INPUT_RESOLVED,
        session_id=values.identifier("topic", topic),
        request_id=values.identifier("sequence_id", sequence_id),
        is_report=True,
    )


def reply(event: RelayEvent, what: str = "message") -> dict[str, object]:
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


def options_in(named: Mapping[str, str], content_type: str = "") -> dict[str, Any]:
    """ntfy's options among headers or query parameters, by their names in JSON."""
    given: dict[str, Any] = {}
    for name in sorted(named.keys() & _OPTION_BY_NAME.keys(), key=list(_OPTION_BY_NAME).index):
        value = _decoded(named[name]).strip()
        if value and not (name == "priority" and _HTTP_PRIORITY.fullmatch(value)):
            given.setdefault(_OPTION_BY_NAME[name], value)
    if "message" in given:
        given["message"] = given["message"].replace("\\n", "\n")
    if content_type.lower().startswith("text/markdown"):
        given["markdown"] = True
    return given


def translated(given: Mapping[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """Translate ntfy's options to the relay's fields. Also returns the unusable options' names."""
    ours = {name: name for name in (*_SAME_AS_OURS, "delay", "template")}
    ours |= {"message": "body", "click": "link", "topic": "session_id"}
    fields = {ours[name]: value for name, value in given.items() if name in ours}
    ignored = [name for name in given if name not in (*ours, "actions", "attach", "filename")]
    actions = _actions(given.get("actions", []))
    links = [each for each in actions if str(each.get("action")).lower() == "view"]
    if "actions" in given and (not links or len(links) < len(actions)):
        ignored.append("actions")
    if "attach" in given:  # offered as a link, since a device never fetches a sender's URL
        links.append({"url": given["attach"], "label": given.get("filename", "Attachment")})
    return fields | ({"links": links} if links else {}), ignored


def _draft(given: dict[str, Any], files: list[bytes]) -> Draft:
    fields, ignored = translated(given)
    values.identifier("topic", given.get("topic"))
    if not any(str(fields.get(name, "")).strip() for name in ("title", "body")):
        fields["title"] = given.get("filename", "Picture" if files else "triggered")
    draft = drafts.draft(fields, files=files, first_line_is_title=True, ignored=ignored)
    as_sent = ({"link": "click", "links": "actions"}.get(name, name) for name in draft.ignored)
    return replace(draft, ignored=tuple(dict.fromkeys(as_sent)))


def _options(post: Post) -> dict[str, Any]:
    query = {name.lower(): value for name, value in post.query}
    unknown = query.keys() - _OPTION_BY_NAME.keys() - {"topic"}
    options = options_in(query | dict(post.headers), post.content_type)
    return {name: query[name] for name in sorted(unknown) if query[name]} | options


def _fields_in(post: Post) -> dict[str, Any]:
    """Parse the body's JSON as ntfy does: ignore the case of names, and drop empty values."""
    posted = values.json_object(post.text().encode())
    return {name.lower(): value for name, value in posted.items() if value}


def _misdirected_json(post: Post) -> dict[str, Any] | None:
    """Return the body's fields if it is ntfy's JSON, which Uptime Kuma and others post to a topic.

    Returns None for any other JSON, which is then the message's text.
    """
    if post.content.lstrip().startswith(b"{"):
        with contextlib.suppress(Malformed):
            posted = _fields_in(post)
            has_text = any(isinstance(posted.get(name), str) for name in ("title", "message"))
            if has_text and ("topic" in posted or posted.keys() <= _OPTIONS.keys()):
                return posted
    return None


def _actions(given: object) -> list[dict[str, Any]]:
    """Parse ntfy's actions, from JSON or the short form `view, Open, https://example.org; ...`."""
    if isinstance(given, str) and given.startswith("["):
        try:
            given = json.loads(given)
        except (ValueError, RecursionError):
            return []
    if isinstance(given, list):
        found = [each for each in given if isinstance(each, dict)]
        return [{name.lower(): value for name, value in each.items()} for each in found]
    actions: list[dict[str, Any]] = [{}]
    for name, value, mark in _ACTION_VALUE.findall(str(given)[:_ACTIONS_CHARACTERS]):
        action, value = actions[-1], value.strip()
        if len(value) > 1 and value[0] == value[-1] and value[0] in "\"'":
            value = value[1:-1].replace(f"\\{value[0]}", value[0])
        unnamed = [each for each in ("action", "label", "url") if each not in action]
        if value and (name or unnamed):
            action[name.lower() or unnamed[0]] = value
        if mark == ";":
            actions.append({})
    return [each for each in actions if each]


def _decoded(header: str) -> str:
    """Decode RFC 2047, which clients use when they cannot put UTF-8 in a header."""
    if "=?" in header and header.isascii():
        with contextlib.suppress(email.errors.MessageError, LookupError, ValueError):
            return str(email.header.make_header(email.header.decode_header(header)))
    return header
