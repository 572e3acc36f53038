"""Parsers for the values that all formats share. An error names the field, never its value."""

import contextlib
import json
import re
from collections.abc import Collection, Mapping
from typing import Any

from ....base.fields import Fields
from ....wire.text import clean, cut, one_line
from ... import api
from ..errors import Malformed
from ..model import Content

_PICTURES = {
    "image/png": rb"\x89PNG\r\n\x1a\n",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"(?s)RIFF....WEBP",
}
_TRUTH = {"1": True, "true": True, "yes": True, "0": False, "false": False, "no": False}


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


def is_text(content: bytes) -> bool:
    with contextlib.suppress(UnicodeDecodeError):
        return "\0" not in content.decode()  # UTF-16 can pass as UTF-8, but has NULs
    return False


def utf8(content: bytes) -> str:
    if not is_text(content):
        raise Malformed("the text must be UTF-8")
    return content.decode("utf-8-sig")


def picture_type(content: bytes) -> str | None:
    """Detect a picture's media type from its first bytes, since `curl` labels any body a form."""
    return next((name for name, start in _PICTURES.items() if re.match(start, content)), None)


def fields_of(given: Mapping[str, Any]) -> Fields:
    return Fields(given, lambda detail: Malformed(ascii_only(detail)))


def ascii_only(detail: str) -> str:
    """Escape and cut text that quotes a sender's field name, which could hold anything."""
    return detail.encode("ascii", "backslashreplace").decode()[:400]


def identifier(name: str, value: object) -> str:
    if not isinstance(value, str) or not api.IDENTIFIER.fullmatch(value):
        raise Malformed(f"{name} must be 1 to 200 letters, digits or any of _.:@-")
    return value


def optional_identifier(fields: Fields, name: str) -> str | None:
    value = fields.unchecked(name)
    return None if value is None else identifier(name, value)


def as_number(value: object) -> object:
    """Convert a string of digits, as in a query, to an int. Other values pass through."""
    return int(value) if isinstance(value, str) and re.fullmatch(r"-?[0-9]{1,16}", value) else value


def as_truth(value: object) -> object:
    """Convert a word such as `yes` or `0` to a bool. Other values pass through."""
    return _TRUTH.get(value.lower(), value) if isinstance(value, str) else value


def flag(fields: Fields, name: str) -> bool:
    if type(value := as_truth(fields.unchecked(name) or False)) is not bool:
        raise Malformed(f"{name} must be true or false")
    return value


def number(name: str, value: object, least: int = 1, most: int = api.LARGEST_NUMBER) -> int:
    if type(value) is not int or not least <= value <= most:
        raise Malformed(f"{name} must be a whole number from {least} to {most}")
    return value


def content_of(title: str, body: str, link: str | None = None) -> Content:
    """Clean and cut a card's text. If there is no body, an overlong title also becomes the body."""
    title, body = clean(title).strip(), clean(body).strip()
    short_title = cut(one_line(title), api.TITLE_BYTES)
    if not body and short_title != one_line(title):
        body = title
    return Content(short_title, cut(body, api.BODY_BYTES), link)


def title_and_body(title: str, text: str) -> tuple[str, str]:
    """Return a title and a body. With no title given, the text's first line becomes the title."""
    if title.strip():
        return title, text
    whole = clean(text).strip()
    first_line, _, rest = whole.partition("\n")
    return first_line, rest if len(first_line.encode()) <= api.TITLE_BYTES else whole
