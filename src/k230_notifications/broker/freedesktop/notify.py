"""The arguments of `Notify` as a message. A bad hint loses that hint and nothing else."""

import math
import os
import urllib.parse
from collections.abc import Mapping, Sequence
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
from ..model.events import Button, Message, Priority
from ..model.names import is_icon_name
from ..png import Pixels
from .markup import readable

DEFAULT_ACTION = "default"

_STACK_TAGS = (
    "x-dunst-stack-tag",
    "x-canonical-private-synchronous",
    "private-synchronous",
    "synchronous",
)
# Best first. The spellings with an underscore are those of older specifications.
_IMAGES = ("image-data", "image_data", "image-path", "image_path", "icon_data")
_URGENCIES = {0: Priority.ORDINARY, 1: Priority.ORDINARY, 2: Priority.CRITICAL}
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
    entry = _name(hints.get("desktop-entry"))
    app_id = entry and os.path.basename(entry).removesuffix(".desktop")
    body = readable(body[:_MARKUP_CHARACTERS]) + "…" * (len(body) > _MARKUP_CHARACTERS)
    if origin := _name(hints.get("x-kde-origin-name")):
        body = f"{body}\n{origin}".lstrip()
    stack = next(filter(None, (_name(hints.get(name)) for name in _STACK_TAGS)), None)
    labels = dict(zip(actions[::2], actions[1::2], strict=False))
    progress = _integer(hints.get("value"))
    message = Message(
        summary=clean(cut(summary, APP_SUMMARY_BYTES)),
        body=clean(cut(body, APP_BODY_BYTES)),
        tag=stack and f"stack:{stack}",
        category=_name(hints.get("category")),
        priority=_URGENCIES.get(_integer(hints.get("urgency")) or 0, Priority.ORDINARY),
        app_id=app_id or None,
        ttl=None if expire_timeout < 0 else expire_timeout / 1000 or math.inf,
        progress=None if progress is None or progress < 0 else min(progress, 100),
        buttons=_buttons(labels),
        tap=DEFAULT_ACTION in labels,
        transient=_flag(hints.get("transient")),
        resident=_flag(hints.get("resident")),
    )
    images = [image for name in _IMAGES if name in hints and (image := _picture(hints[name]))]
    icon = _path_or_icon(app_icon) or (app_id if app_id and is_icon_name(app_id) else None)
    return Notification(app_name.strip() or app_id or "", icon, images, message)


def _buttons(labels: Mapping[str, str]) -> tuple[Button, ...]:
    offered = [
        (label, key)
        for key, label in labels.items()
        if key != DEFAULT_ACTION and label.strip() and len(key) <= _KEY_CHARACTERS
    ]
    return tuple(Button(one_line(cut(label, LINE_BYTES)), key) for label, key in offered[:BUTTONS])


def _name(value: object) -> str | None:
    return one_line(cut(value, LINE_BYTES)).strip() or None if isinstance(value, str) else None


def _integer(value: object) -> int | None:
    return value if type(value) is int else None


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
