"""The values that every format is made of. A refusal names the field and never quotes its value."""

import contextlib
import json
import re
import string
from collections.abc import Collection, Mapping
from typing import Any
from urllib.parse import quote

from ....base.fields import Fields
from ....wire.text import clean, cut, one_line
from ... import api
from ..errors import Malformed
from ..model import Content


def json_object(content: bytes) -> dict[str, Any]:
    try:
        fields = json.loads(content, object_pairs_hook=without_repeats)
    except (ValueError, RecursionError):
        raise Malformed("the body is not valid JSON") from None
    if not isinstance(fields, dict):
        raise Malformed("the body must be a JSON object")
    return fields


def without_repeats(pairs: Collection[tuple[str, Any]]) -> dict[str, Any]:
    if len(fields := dict(pairs)) < len(pairs):
        raise Malformed("a field is given twice")
    return fields


def utf8(content: bytes) -> str:
    with contextlib.suppress(UnicodeDecodeError):
        if b"\0" not in content:  # UTF-16 with no byte-order mark would decode
            return content.decode("utf-8-sig")
    raise Malformed("the text must be UTF-8")


def fields_of(given: Mapping[str, Any]) -> Fields:
    return Fields(given, lambda detail: Malformed(ascii_only(detail)))


def ascii_only(detail: str) -> str:
    """A refusal can quote the name of an unknown field, which could be anything."""
    return detail.encode("ascii", "backslashreplace").decode()[:400]


def identifier(name: str, value: object) -> str:
    if not isinstance(value, str) or not api.IDENTIFIER.fullmatch(value):
        raise Malformed(f"{name} must be 1 to 200 letters, digits or any of _.:@-")
    return value


def optional_identifier(fields: Fields, name: str) -> str | None:
    value = fields.unchecked(name)
    return None if value is None else identifier(name, value)


def as_number(value: object) -> object:
    """A query, a form and a header have only text."""
    return int(value) if isinstance(value, str) and re.fullmatch(r"[0-9]{1,16}", value) else value


def number(name: str, value: object, least: int = 1, most: int = api.LARGEST_NUMBER) -> int:
    if type(value) is not int or not least <= value <= most:
        raise Malformed(f"{name} must be a whole number from {least} to {most}")
    return value


def link_in(address: str | None) -> str | None:
    """None unless it is one that a device may open."""
    link = quote((address or "").strip(), safe=string.punctuation)
    return link if api.LINK.fullmatch(link) else None


def content_of(title: str, body: str, link: str | None = None) -> Content:
    """Long text is cut. A title that is cut stays whole in the body, if that is free."""
    title, body = clean(title).strip(), clean(body).strip()
    short_title = cut(one_line(title), api.TITLE_BYTES)
    if not body and short_title != one_line(title):
        body = title
    return Content(short_title, cut(body, api.BODY_BYTES), link)


def title_and_body(title: str, text: str) -> tuple[str, str]:
    """With no title, the first line is it."""
    if title.strip():
        return title, text
    whole = clean(text).strip()
    first_line, _, rest = whole.partition("\n")
    return first_line, rest if len(first_line.encode()) <= api.TITLE_BYTES else whole
