"""From a type's content to the broker's fields. No I/O."""

import os
from pathlib import Path
from typing import Any

from ..base.language import _
from ..wire.limits import BUTTONS, LABEL_BYTES, LINE_BYTES, LONGEST_TTL_SECONDS, PICTURE_BYTES
from ..wire.text import as_field
from .clock import Moment, local, unix_time
from .contract import Content, Ids, NotificationType
from .state import Parcel

LATE_SECONDS = 60
# With the other fields at their limits, these keep a request within its 4,096 bytes.
SUMMARY_BYTES = 520
BODY_BYTES = 2200


def tag_of(type_id: str, subject: str, stack: str = "") -> str:
    return as_field(f"{type_id}#{stack}#{subject}", LINE_BYTES)


def sender_of(tag: str) -> tuple[str, str]:
    """The type's id, and the subject."""
    type_id, _, rest = tag.partition("#")
    return type_id, rest.partition("#")[2]


def parcel_of(kind: type[NotificationType], content: Content, now: Moment) -> Parcel:
    """ValueError for content that the broker would refuse."""
    if not (content.summary.strip() or content.body.strip()):
        raise ValueError("the content has no text")
    if len(content.buttons) > BUTTONS:
        raise ValueError(f"a card has at most {BUTTONS} buttons")
    if content.progress is not None and content.progress not in range(101):
        raise ValueError("progress is a whole number from 0 to 100")
    if isinstance(kind.image, bytes) and len(kind.image) > PICTURE_BYTES:
        raise ValueError(f"an image has at most {PICTURE_BYTES} bytes")
    lines = [lateness(unix_time(content.due), now) if content.due else "", content.body]
    fields: dict[str, Any] = {
        "summary": as_field(content.summary, SUMMARY_BYTES),
        "body": as_field("\n".join(filter(None, lines)), BODY_BYTES),
        "category": f"x-k230.{kind.id}",
        "group": kind.group and as_field(kind.group, LINE_BYTES),
        "image": os.path.abspath(kind.image) if isinstance(kind.image, Path) else kind.image,
        "actions": [as_field(label, LABEL_BYTES) for label in content.buttons],
        "progress": None if content.progress is None else int(content.progress),
        "ttl": kind.ttl and kind.ttl.total_seconds(),
        **kind.channel._asdict(),
    }
    stack = os.urandom(4).hex() if kind.ids is Ids.STACK and not kind.channel.ongoing else ""
    return Parcel(kind.id, tag_of(kind.id, content.subject, stack), now, fields)


def lateness(due: float, now: Moment) -> str:
    if now.wall - due <= LATE_SECONDS:
        return ""
    today = local(due).date() == now.local().date()
    when = local(due).strftime("%H:%M" if today else "%Y-%m-%d %H:%M")
    return _("Late: this was due at {when}.").format(when=when)


def request_for(parcel: Parcel, now: Moment) -> dict[str, Any] | None:
    """The fields of its `emit` as of now, or None if it is no longer worth showing."""
    assert parcel.fields
    fields: dict[str, Any] = parcel.fields | {"tag": parcel.tag, "key": parcel.key}
    if fields["ongoing"] and parcel.made.boot_id != now.boot_id:
        return None  # its type has looked afresh since the boot, and would not resolve this
    if fields["ttl"] is None:
        return fields if fields["ongoing"] else fields | {"ttl": LONGEST_TTL_SECONDS}
    left = fields["ttl"] - max(0, now.since(parcel.made))
    return fields | {"ttl": min(left, LONGEST_TTL_SECONDS)} if left > 0 else None
