"""From a line of bytes to checked values. Whatever is wrong raises Refused."""

import json
from typing import Any, NamedTuple, TypeVar

from ...wire.errors import Refused
from ...wire.limits import BUTTONS, LARGEST_ID, LINE_BYTES, LONGEST_TTL_SECONDS
from ...wire.text import clean, one_line
from ..model.events import PRIORITIES, Button, Message, Priority
from ..model.names import is_icon_name

T = TypeVar("T")

_KINDS = {bool: "true or false", int: "a whole number", str: "a string", list: "an array"}


def invalid(detail: str) -> Refused:
    return Refused("invalid-request", detail)


class Request:
    """A field that is absent or null gives None."""

    def __init__(self, line: bytes) -> None:
        if not line.endswith(b"\n"):
            raise invalid("a request ends with a newline")
        try:
            fields = json.loads(line.decode())
        except (ValueError, RecursionError):
            raise invalid("the request is not JSON in UTF-8") from None
        if not isinstance(fields, dict):
            raise invalid("a request is a JSON object")
        self.fields: dict[str, Any] = fields

    def get(self, name: str, kind: type[T]) -> T | None:
        value = self.fields.get(name)
        return None if value is None else _checked(name, value, kind)

    def require(self, name: str, kind: type[T]) -> T:
        return _checked(name, self.fields.get(name), kind)

    def number(self, name: str, lowest: int, highest: int) -> int | None:
        value = self.get(name, int)
        if value is not None and not lowest <= value <= highest:
            raise invalid(f"{name} must be from {lowest} to {highest}")
        return value

    def seconds(self, name: str) -> float | None:
        value = self.fields.get(name)
        if value is None:
            return None
        if type(value) not in (int, float) or not 0 < value <= LONGEST_TTL_SECONDS:
            raise invalid(f"{name} must be a number of seconds above 0, and at most 30 days")
        return float(value)

    def name(self, name: str) -> str | None:
        """A short string, of which an empty one counts as none."""
        value = self.get(name, str)
        if value and len(value.encode()) > LINE_BYTES:
            raise invalid(f"{name} holds at most {LINE_BYTES} bytes")
        return value or None


class Emit(NamedTuple):
    message: Message
    container: int | None
    picture_file: str | None
    key: str | None
    on_behalf_of: str | None


def parse_emit(request: Request) -> Emit:
    summary = clean(request.get("summary", str) or "")
    body = clean(request.get("body", str) or "")
    image = request.get("image", str) or None
    picture_file = image if image and image.startswith("/") and "\0" not in image else None
    if image and not picture_file and not is_icon_name(image):
        raise invalid("image must be an icon's name or an absolute path")
    category, group = request.name("category"), request.name("group")
    message = Message(
        summary=summary,
        body=body,
        tag=request.name("tag"),
        category=category and one_line(category),
        priority=_priority(request),
        private=request.get("private", bool),
        ongoing=bool(request.get("ongoing", bool)),
        group=group and one_line(group),
        ttl=request.seconds("ttl"),
        progress=request.number("progress", 0, 100),
        image=None if picture_file else image,
        buttons=_buttons(request),
        tap=bool(request.get("tap", bool)),
    )
    if not summary.strip() and not body.strip():
        raise invalid("a notification needs a summary or a body")
    container = request.number("target", 1, LARGEST_ID)
    return Emit(message, container, picture_file, request.name("key"), request.name("on_behalf_of"))


def _priority(request: Request) -> Priority:
    label = request.fields.get("priority")
    if label is None:
        return Priority.ORDINARY
    if not isinstance(label, str) or label not in PRIORITIES:
        raise Refused("invalid-priority")
    return PRIORITIES[label]


def _buttons(request: Request) -> tuple[Button, ...]:
    labels = [_checked("each action", label, str) for label in request.get("actions", list) or []]
    if len(labels) > BUTTONS or not all(label.strip() for label in labels):
        raise invalid(f"actions holds at most {BUTTONS} labels, none of them empty")
    return tuple(Button(one_line(label)) for label in labels)


def _checked(name: str, value: object, kind: type[T]) -> T:
    if type(value) is not kind:
        raise invalid(f"{name} must be {_KINDS[kind]}")
    if isinstance(value, str):
        try:
            value.encode()
        except UnicodeEncodeError:
            raise invalid(f"{name} holds half of a surrogate pair") from None
    return value
