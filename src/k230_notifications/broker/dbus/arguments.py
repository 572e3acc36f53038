"""The arguments of `Notify` as a message. A bad hint loses that hint and nothing else."""

import math
import os
import urllib.parse
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from ...wire.limits import (
    APP_BODY_BYTES,
    APP_SUMMARY_BYTES,
    BUTTONS,
    LINE_BYTES,
    PICTURE_BYTES,
    PICTURE_SIDE_PIXELS,
)
from ...wire.text import clean, cut, one_line
from ..model.events import Button, Message, Priority, Urgency
from ..model.names import is_icon_name
from ..storage.png import Pixels
from .markup import readable

DEFAULT_ACTION = "default"

# Best first. The spellings with an underscore are those of older specifications.
_IMAGES = ("image-data", "image_data", "image-path", "image_path", "icon_data")
_CRITICAL = 2  # of the three urgencies; low and normal are both ordinary
_MARKUP_CHARACTERS = 4 * APP_BODY_BYTES  # leaves room for the tags around a body at its limit
_KEY_CHARACTERS = 1024
_PATH_CHARACTERS = 4096

Picture = str | Pixels  # the string is an absolute path, or else an icon's name


class Notification(NamedTuple):
    app: str
    icon: str | None
    images: list[Picture]  # the first that can be kept is the image
    message: Message


def parse_notify(
    app_name: str,
    app_icon: str,
    summary: str,
    body: str,
    actions: Sequence[str],
    hints: Mapping[str, Any],
    expire_timeout: int,
) -> Notification:
    body = readable(body[:_MARKUP_CHARACTERS]) + "…" * (len(body) > _MARKUP_CHARACTERS)
    if origin := _name(hints.get("x-kde-origin-name")):
        body = f"{body}\n{origin}".lstrip()
    # Only what was sent is looked at, as the app is waiting and most send few hints.
    fields: dict[str, Any] = {}
    for name in sorted(hints.keys() & _FIELDS):  # sorted, so that the same stack tag always wins
        field, read = _FIELDS[name]
        fields[field] = fields.get(field) or read(hints[name])
    if actions:
        labels = dict(zip(actions[::2], actions[1::2], strict=False))
        fields |= {"buttons": _buttons(labels), "tap": DEFAULT_ACTION in labels}
    if expire_timeout >= 0:
        fields["ttl"] = expire_timeout / 1000 or math.inf
    if fields.get("priority"):
        fields["urgency"] = Urgency.CRITICAL
    message = Message(
        clean(cut(summary, APP_SUMMARY_BYTES)), clean(cut(body, APP_BODY_BYTES)), **fields
    )
    images = [image for name in _IMAGES if name in hints and (image := _picture(hints[name]))]
    app_id = message.app_id
    icon = app_icon and _path_or_icon(app_icon)
    icon = icon or (app_id if app_id and is_icon_name(app_id) else None)
    return Notification(app_name.strip()[:LINE_BYTES] or app_id or "", icon, images, message)


def _buttons(labels: Mapping[str, str]) -> tuple[Button, ...]:
    offered = [
        (label, key)
        for key, label in labels.items()
        if key != DEFAULT_ACTION and label.strip() and len(key) <= _KEY_CHARACTERS
    ]
    return tuple(Button(one_line(cut(label, LINE_BYTES)), key) for label, key in offered[:BUTTONS])


def _name(value: object) -> str | None:
    return one_line(cut(value, LINE_BYTES)).strip() or None if isinstance(value, str) else None


def _app_id(value: object) -> str | None:
    return os.path.basename(_name(value) or "").removesuffix(".desktop") or None


def _stack_tag(value: object) -> str | None:
    name = _name(value)
    return name and f"stack:{name}"


def _priority(value: object) -> Priority:
    return Priority.CRITICAL if type(value) is int and value == _CRITICAL else Priority.ORDINARY


def _progress(value: object) -> int | None:
    return min(value, 100) if type(value) is int and value >= 0 else None


def _flag(value: object) -> bool:
    return isinstance(value, int) and bool(value)


def _picture(value: object) -> Picture | None:
    match value:
        case str():
            return _path_or_icon(value)
        case [int(width), int(height), int(stride), int(alpha), 8, int(channels), bytes(data)]:
            row = width * channels
            sound = (
                0 < width <= PICTURE_SIDE_PIXELS
                and 0 < height <= PICTURE_SIDE_PIXELS
                and channels == (4 if alpha else 3)
                and stride >= row
                # The last row need not be padded to the stride.
                and (height - 1) * stride + row <= len(data) <= PICTURE_BYTES
            )
            return Pixels(width, height, stride, channels, data) if sound else None
    return None


def _path_or_icon(text: str) -> str | None:
    if len(text) > _PATH_CHARACTERS:
        return None
    for prefix in ("file://localhost/", "file:///"):
        if text.startswith(prefix):
            text = "/" + urllib.parse.unquote(text.removeprefix(prefix), errors="surrogateescape")
    is_path = text.startswith("/") and "\0" not in text
    return text if is_path or is_icon_name(text) else None


# Each hint that sets a field of the message, and how to read it.
_FIELDS: dict[str, tuple[str, Callable[[object], object]]] = {
    "category": ("category", _name),
    "desktop-entry": ("app_id", _app_id),
    "resident": ("resident", _flag),
    "transient": ("transient", _flag),
    "urgency": ("priority", _priority),
    "value": ("progress", _progress),
    "x-dunst-stack-tag": ("tag", _stack_tag),
    "x-canonical-private-synchronous": ("tag", _stack_tag),
    "private-synchronous": ("tag", _stack_tag),
    "synchronous": ("tag", _stack_tag),
}
