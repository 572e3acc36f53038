"""Parsing the arguments of `Notify`. An invalid hint is ignored, and the rest is still used."""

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
    LONGEST_PREVIEW_SECONDS,
)
from ...wire.text import clean, cut, one_line
from ..identity.apps import Claim
from ..model.events import Button, Priority, Urgency
from ..model.links import links_in
from ..model.names import is_icon_name, is_sound
from ..storage.pictures import Pixels
from .markup import readable

DEFAULT_ACTION = "default"
REPLY_ACTION = "inline-reply"
# The default tag of a level (a volume or brightness display), so that each replaces the last.
LEVEL_TAG = "level:"
# A progress bar with a timeout this short gets a banner at every update, as a volume display does.
BRIEF_SECONDS = 3.0

# The hints that can hold an image, best first. Names with an underscore are from older
# specifications.
_IMAGES = ("image-data", "image_data", "image-path", "image_path", "icon_data")
_MARKUP_CHARACTERS = 4 * APP_BODY_BYTES  # leaves room for the tags around a body at its limit
_KEY_CHARACTERS = 1024
_PATH_CHARACTERS = 4096

Picture = str | Pixels  # the string is an absolute path, or else an icon's name


class Notification(NamedTuple):
    claim: Claim
    icon_path: str | None
    images: list[Picture]  # candidates for the card's image; the first usable one is shown
    replaces_id: int
    alerts_each_step: bool  # whether every update of the progress bar gets a banner
    fields: dict[str, Any]  # for `build_message`, once the sender's identity has been added


def parse_notify(
    app_name: str,
    replaces_id: int,
    app_icon: str,
    summary: str,
    body: str,
    actions: Sequence[str],
    hints: Mapping[str, Any],
    expire_timeout: int,
) -> Notification:
    # Parse only the hints that are present: the app is waiting, and most apps send few hints.
    fields = _hinted(hints) if hints else {}
    _add_text(fields, summary, body, hints.get("x-kde-origin-name"))
    if actions:
        _add_actions(fields, actions, hints.get("x-kde-reply-placeholder-text"))
    if expire_timeout >= 0:
        fields["ttl"] = expire_timeout / 1000 or math.inf
        fields["banner_seconds"] = min(fields["ttl"], LONGEST_PREVIEW_SECONDS)
    images = [image for name in _IMAGES if name in hints and (image := _picture(hints[name]))]
    icon = _path_or_icon(app_icon) if app_icon else None
    icon_path = icon if icon and icon.startswith("/") else None
    claim = Claim(app_name[:LINE_BYTES].strip(), fields.get("app_id"), None if icon_path else icon)
    alerts_each_step = "progress" in fields and _add_bar(fields, hints, replaces=bool(replaces_id))
    return Notification(claim, icon_path, images, replaces_id, alerts_each_step, fields)


def _add_bar(fields: dict[str, Any], hints: Mapping[str, Any], *, replaces: bool) -> bool:
    """Return whether every update of a progress bar gets a banner, and adjust `fields` to suit.

    A level (a volume or brightness display) alerts at every update, while a download alerts once.
    Many volume scripts do not mark their bar as a level, but do send a stack tag or a short
    timeout.
    """
    if fields.get("transient") or "x-canonical-private-synchronous" in hints:
        fields["level"] = True
        if not replaces:
            fields.setdefault("tag", LEVEL_TAG)
    elif "tag" not in fields and fields.get("ttl", math.inf) > BRIEF_SECONDS:
        return False
    if fields.get("urgency") is Urgency.LOW:  # volume scripts often send LOW, yet want a banner
        del fields["urgency"]
    return True


def _hinted(hints: Mapping[str, Any]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    # Sorted, so that the same hint always wins when two hints set one field.
    for name in sorted(hints.keys() & _FIELDS):
        field, read = _FIELDS[name]
        if field not in fields and (value := read(hints[name])) is not None:
            fields[field] = value
    if fields.get("urgency") is Urgency.CRITICAL:
        fields["priority"] = Priority.CRITICAL
    return fields


def _add_text(fields: dict[str, Any], summary: str, body: str, origin: object) -> None:
    text, anchors = readable(body[:_MARKUP_CHARACTERS])
    text = clean(text).strip() + "…" * (len(body) > _MARKUP_CHARACTERS)
    summary = clean(summary[:_MARKUP_CHARACTERS]).strip()
    if links := links_in(f"{summary}\n{text}", anchors):
        fields["links"] = links
    if origin and (origin := _name(origin)):
        text = f"{text}\n{origin}".lstrip()
    fields.update(summary=cut(summary, APP_SUMMARY_BYTES), body=cut(text, APP_BODY_BYTES))


def _add_actions(fields: dict[str, Any], actions: Sequence[str], placeholder: object) -> None:
    labels = dict(zip(actions[::2], actions[1::2], strict=False))
    fields["tap"] = labels.pop(DEFAULT_ACTION, None) is not None
    if labels.pop(REPLY_ACTION, None) is not None:
        fields["reply"] = _name(placeholder) or ""
    offered = [key for key in labels if labels[key].strip() and len(key) <= _KEY_CHARACTERS]
    fields["buttons"] = tuple(Button(_name(labels[key]) or "?", key) for key in offered[:BUTTONS])


def _name(value: object) -> str | None:
    if not isinstance(value, str):
        return None
    return cut(one_line(value[:_KEY_CHARACTERS]), LINE_BYTES).strip() or None


def _app_id(value: object) -> str | None:
    return os.path.basename(_name(value) or "") or None


def _stack_tag(value: object) -> str | None:
    name = _name(value)
    return name and f"stack:{name}"


def _urgency(value: object) -> Urgency | None:
    return Urgency(value) if type(value) is int and 0 <= value <= Urgency.CRITICAL else None


def _sound(value: object) -> str | None:
    sound = _path_or_icon(value) if isinstance(value, str) else None
    return sound if sound and is_sound(sound) else None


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
            is_whole = (
                min(width, height) > 0
                and channels == (4 if alpha else 3)
                and stride >= row
                # The last row need not be padded to the stride.
                and (height - 1) * stride + row <= len(data)
            )
            return Pixels(width, height, stride, channels, data) if is_whole else None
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
    "sound-file": ("sound", _sound),
    "sound-name": ("sound", _sound),
    "suppress-sound": ("silent", _flag),
    "urgency": ("urgency", _urgency),
    "value": ("progress", _progress),
    "x-dunst-stack-tag": ("tag", _stack_tag),
    "x-canonical-private-synchronous": ("tag", _stack_tag),
    "private-synchronous": ("tag", _stack_tag),
    "synchronous": ("tag", _stack_tag),
}
