"""Making a draft event from the relay's own fields, into which the other formats are translated.

An unsupported field does not cause a refusal: the draft lists the field as ignored, and the reply
names it. The exceptions are `template` and `delay`: ignoring them would deliver the wrong text, or
deliver it at the wrong time.
"""

import dataclasses
from collections.abc import Iterable, Mapping
from typing import Any

from ....base.fields import Fields
from ....wire.text import cut, one_line
from ... import api, hint, tags, urls
from .. import limits
from ..errors import Malformed
from ..model import Content, Draft, Link, Upload
from . import values

MOST_IGNORED = 32  # the most ignored fields that one reply names

_FIELDS = {
    *("title", "body", "markdown", "tags", "link", "links", "private", "priority", "kind", "ttl"),
    *("choices", "text", "placeholder", "session_id", "turn_id", "request_id", "sequence_id"),
    *("key", "delay", "template"),
}
_PRIORITIES = {"min": 1, "low": 2, "default": 3, "high": 4, "max": 5, "urgent": 5}


def draft(
    given: Mapping[str, Any],
    *,
    files: Iterable[bytes] = (),
    first_line_is_title: bool = False,
    ignored: Iterable[str] = (),
) -> Draft:
    """Make a draft of fields and uploaded files. `ignored` names any untranslated fields."""
    fields = values.fields_of(given)
    if given.get("delay"):
        raise Malformed("the relay cannot delay a message; send it when it is due")
    if values.as_truth(given.get("template") or False) is not False:
        raise Malformed("the relay cannot fill in a template; send the finished text")
    unused = [*ignored, *(name for name in given if name not in _FIELDS and given[name])]
    content = _content(fields, first_line_is_title, unused)
    picture = _picture(files, unused)
    if picture and not (content.title or content.body):
        content = dataclasses.replace(content, title="Picture")

    usual_kind = hint.INPUT if content.is_question else hint.MESSAGE
    ttl = values.as_number(fields.unchecked("ttl"))
    sequence_id = values.optional_identifier(fields, "sequence_id")
    parsed = Draft(
        kind=fields.choice("kind", hint.EVENT_KINDS) or usual_kind,
        content=content,
        picture=picture,
        priority=_priority(fields.unchecked("priority")),
        session_id=values.optional_identifier(fields, "session_id"),
        turn_id=values.optional_identifier(fields, "turn_id"),
        request_id=sequence_id or values.optional_identifier(fields, "request_id"),
        is_report=bool(sequence_id),
        key=values.optional_identifier(fields, "key"),
        ttl=None if ttl is None else values.number("ttl", ttl, most=limits.LONGEST_EVENT_SECONDS),
        ignored=tuple(map(values.ascii_only, dict.fromkeys(unused)))[:MOST_IGNORED],
    )
    if parsed.kind == hint.MESSAGE and not (content.title or content.body):
        raise Malformed("a message needs a title or a body")
    if parsed.kind == hint.INPUT_RESOLVED and not parsed.request_id:
        raise Malformed("input_resolved needs the request_id of its input")
    if content.is_question and parsed.kind != hint.INPUT:
        raise Malformed("only an input can have choices or take text")
    return parsed


def _priority(value: object) -> int | None:
    """A priority, from ntfy's number or its name."""
    if value in (None, ""):
        return None
    level = _PRIORITIES.get(str(value).lower(), values.as_number(value))
    if type(level) is not int or not api.LOWEST_PRIORITY <= level <= api.HIGHEST_PRIORITY:
        raise Malformed(f"priority must be from 1 to 5, or one of {', '.join(_PRIORITIES)}")
    return level


def _content(fields: Fields, first_line_is_title: bool, unused: list[str]) -> Content:
    title, body = fields.get("title", str, ""), fields.get("body", str, "")
    address, links = fields.optional("link", str), _links(fields, unused)
    if address and not urls.link(address):
        unused.append("link")
    if values.flag(fields, "markdown"):
        from ... import markdown  # imported late, since it is slow to load

        plain, found = markdown.plain(body, api.LINKS - len(links))
        body = plain or body  # keep the source if it was all markup
        links += [Link(**each) for each in found]
    if first_line_is_title:
        title, body = values.title_and_body(title, body)
    if tagged := _tags(fields):
        title, body = tags.applied(title, body, tagged)
    takes_text = values.flag(fields, "text")
    placeholder = cut(one_line(fields.get("placeholder", str, "")), api.CHOICE_BYTES)
    if placeholder and not takes_text:
        unused.append("placeholder")
    return dataclasses.replace(
        values.content_of(title, body, urls.link(address)),
        links=tuple(links),
        is_private=values.flag(fields, "private"),
        choices=_choices(fields),
        takes_text=takes_text,
        placeholder=placeholder if placeholder and takes_text else None,
    )


def _links(fields: Fields, unused: list[str]) -> list[Link]:
    links: list[Link] = []
    for each in map(values.fields_of, fields.each("links", dict)):
        if (url := urls.link(each.optional("url", str))) and len(links) < api.LINKS:
            label = one_line(each.get("label", str, "")).strip() or url
            links.append(Link(url, cut(label, api.CHOICE_BYTES)))
        else:
            unused.append("links")
    return links


def _tags(fields: Fields) -> list[str]:
    if isinstance(fields.unchecked("tags"), str):
        return [tag.strip() for tag in fields.require("tags", str).split(",")]
    return fields.each("tags", str)


def _picture(files: Iterable[bytes], unused: list[str]) -> Upload | None:
    """The first of the files that is a picture of a size that the relay keeps."""
    picture = None
    for content in files:
        media_type = values.picture_type(content)
        if media_type and not picture and len(content) <= api.PICTURE_BYTES:
            picture = Upload(media_type, content)
        else:
            unused.append("attachment")
    return picture


def _choices(fields: Fields) -> tuple[str, ...]:
    """Check a question's choices. Long ones are refused, as a cut answer would not match them."""
    choices = tuple(fields.each("choices", str))
    if len(choices) > api.CHOICES or len(set(choices)) < len(choices):
        raise Malformed(f"there may be {api.CHOICES} choices, all different")
    for choice in choices:
        is_one_line = bool(choice.strip()) and one_line(choice) == choice
        if not is_one_line or len(choice.encode()) > api.CHOICE_BYTES:
            raise Malformed(f"a choice must be one line of 1 to {api.CHOICE_BYTES} bytes")
    return choices
