"""From a line of bytes to checked values. Whatever is wrong raises Refused."""

import json
from typing import TypeVar

from ...base.fields import Fields
from ...wire.errors import Refused
from ...wire.limits import LINE_BYTES, LONGEST_TTL_SECONDS

Number = TypeVar("Number", int, float)


def invalid(detail: str) -> Refused:
    return Refused("invalid-request", detail)


def read_request(line: bytes) -> Fields:
    if not line.endswith(b"\n"):
        raise invalid("a request ends with a newline")
    try:
        fields = json.loads(line.decode())
    except (ValueError, RecursionError):
        raise invalid("the request is not JSON in UTF-8") from None
    if not isinstance(fields, dict):
        raise invalid("a request is a JSON object")
    return Fields(fields, _bad_field)


def within(name: str, value: Number | None, least: Number, most: Number) -> Number | None:
    if value is not None and not least <= value <= most:
        raise invalid(f"{name} must be from {least} to {most}")
    return value


def seconds(name: str, value: float | None) -> float | None:
    if value is not None and not 0 < value <= LONGEST_TTL_SECONDS:
        raise invalid(f"{name} must be a number of seconds above 0, and at most 30 days")
    return value


def short(name: str, value: str | None) -> str | None:
    """An empty one counts as none."""
    if value and len(value.encode()) > LINE_BYTES:
        raise invalid(f"{name} holds at most {LINE_BYTES} bytes")
    return value or None


def word(name: str, value: str | None) -> str | None:
    if value and not value.isprintable():
        raise invalid(f"{name} holds a control character")
    return short(name, value)


def _bad_field(detail: str) -> Refused:
    return Refused("invalid-priority") if detail.startswith("priority ") else invalid(detail)
