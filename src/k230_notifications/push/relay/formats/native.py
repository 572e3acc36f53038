"""The relay's own way to describe an event: as JSON, a form or plain text, or by a command."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ....base.fields import Fields
from ....wire.text import cut, one_line
from ... import api, hint
from .. import limits
from ..errors import Malformed
from ..model import Content, Draft
from . import values
from .posts import Post

_PRIORITIES = {"min": 1, "low": 2, "default": 3, "high": 4, "max": 5, "urgent": 5}
_TRUTH = {"1": True, "true": True, "0": False, "false": False}


def posted_draft(post: Post) -> Draft:
    """Further fields may be in the query. There and in a form, each `choice` adds to `choices`."""
    if (posted := post.body_fields()) is None:
        text = values.utf8(post.content)
        title, body = (
            ("", text) if dict(post.query).get("title") else values.title_and_body("", text)
        )
        posted = [("title", title), ("body", body)]
    pairs = [(n, v) for n, v in (*post.query, *posted) if v != "" or n not in ("title", "body")]
    if choices := [value for name, value in pairs if name == "choice"]:
        pairs = [*(pair for pair in pairs if pair[0] != "choice"), ("choices", choices)]
    given = values.without_repeats([("body" if n == "message" else n, v) for n, v in pairs])
    if isinstance(given.get("text"), str):
        given["text"] = _TRUTH.get(given["text"], given["text"])
    return draft(given)


def draft(given: Mapping[str, Any]) -> Draft:
    fields = values.fields_of(given)
    content = _content(fields)
    usual_kind = hint.INPUT if content.is_question else hint.MESSAGE
    ttl = values.as_number(fields.unchecked("ttl"))
    parsed = Draft(
        kind=fields.choice("kind", hint.EVENT_KINDS) or usual_kind,
        content=content,
        priority=priority(fields.unchecked("priority")),
        session_id=values.optional_identifier(fields, "session_id"),
        turn_id=values.optional_identifier(fields, "turn_id"),
        request_id=values.optional_identifier(fields, "request_id"),
        key=values.optional_identifier(fields, "key"),
        ttl=None if ttl is None else values.number("ttl", ttl, most=limits.LONGEST_EVENT_SECONDS),
    )
    fields.refuse_unknown()
    if parsed.kind == hint.MESSAGE and not (content.title or content.body):
        raise Malformed("a message needs a title or a body")
    if parsed.kind == hint.INPUT_RESOLVED and not parsed.request_id:
        raise Malformed("input_resolved needs the request_id of its input")
    if content.is_question and parsed.kind != hint.INPUT:
        raise Malformed("only an input can have choices or take text")
    return parsed


def priority(value: object) -> int | None:
    """By ntfy's numbers or its names."""
    if value is None:
        return None
    level = _PRIORITIES.get(str(value).lower(), values.as_number(value))
    if type(level) is not int or not api.LOWEST_PRIORITY <= level <= api.HIGHEST_PRIORITY:
        raise Malformed(f"priority must be from 1 to 5, or one of {', '.join(_PRIORITIES)}")
    return level


def _content(fields: Fields) -> Content:
    title, body = fields.get("title", str, ""), fields.get("body", str, "")
    address = fields.optional("link", str)
    if address and not values.link_in(address):
        raise Malformed("link must be an http or https address of at most 1,000 characters")
    takes_text = fields.get("text", bool, False)
    placeholder = cut(one_line(fields.get("placeholder", str, "")), api.CHOICE_BYTES)
    if placeholder and not takes_text:
        raise Malformed("placeholder needs text")
    return replace(
        values.content_of(title, body, values.link_in(address)),
        choices=_choices(fields),
        takes_text=takes_text,
        placeholder=placeholder or None,
    )


def _choices(fields: Fields) -> tuple[str, ...]:
    """They are never cut or cleaned, because the publisher compares the answer with them."""
    choices = tuple(fields.each("choices", str))
    if len(choices) > api.CHOICES or len(set(choices)) < len(choices):
        raise Malformed(f"there may be {api.CHOICES} choices, all different")
    for choice in choices:
        if (
            not choice.strip()
            or one_line(choice) != choice
            or len(choice.encode()) > api.CHOICE_BYTES
        ):
            raise Malformed(f"a choice must be one line of 1 to {api.CHOICE_BYTES} bytes")
    return choices
