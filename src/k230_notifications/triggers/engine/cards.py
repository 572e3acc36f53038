"""Turning an alert's `Content` into a card that can be sent to the broker."""

import os
from typing import NamedTuple

from ...base.language import _
from ...wire.limits import BUTTONS, LABEL_BYTES, LINE_BYTES, PICTURE_BYTES
from ...wire.messages import Emit
from ...wire.text import as_field
from ..api import Content, Ids, NotificationType
from ..clock import Moment, local, unix_time

LATE_SECONDS = 60
# With the other fields at their limits, these keep a request within its 4,096 bytes.
SUMMARY_BYTES = 520
BODY_BYTES = 1900


class QueuedCard(NamedTuple):
    """One notification on its way to the broker or, with no fields, the withdrawal of one."""

    type_id: str
    tag: str
    made: Moment
    fields: Emit | None
    key: str  # lets the broker ignore the card if we crash and send it a second time

    @property
    def subject(self) -> str:
        return split_tag(self.tag)[1]


def new_card(type_id: str, tag: str, now: Moment, fields: Emit | None) -> QueuedCard:
    return QueuedCard(type_id, tag, now, fields, os.urandom(12).hex())


def failure_card(type_id: str, now: Moment, reason: str | None) -> QueuedCard:
    """Make the card that says why an alert cannot run or, if `reason` is None, its withdrawal."""
    summary = _("The check {id} cannot run").format(id=type_id)
    fields: Emit | None = {"summary": summary, "body": reason, "private": True} if reason else None
    return new_card(type_id, tag_of(type_id, "", stack="failure"), now, fields)


def tag_of(type_id: str, subject: str, stack: str = "") -> str:
    """Make a card's tag. Cards with equal tags replace each other; a unique `stack` avoids that."""
    return as_field(f"{type_id}#{stack}#{subject}", LINE_BYTES)


def split_tag(tag: str) -> tuple[str, str]:
    """Return the `type_id` and the `subject` that `tag_of` put in a tag."""
    type_id, _, rest = tag.partition("#")
    return type_id, rest.partition("#")[2]


def card_of(declared: type[NotificationType], content: Content, now: Moment) -> QueuedCard:
    """Make the card for some content. Raises ValueError if the broker would refuse it."""
    if not (content.summary.strip() or content.body.strip()):
        raise ValueError("the content has no text")
    if len(content.buttons) > BUTTONS:
        raise ValueError(f"a card has at most {BUTTONS} buttons")
    if content.progress is not None and content.progress not in range(101):
        raise ValueError("progress is a whole number from 0 to 100")
    if isinstance(declared.image, bytes) and len(declared.image) > PICTURE_BYTES:
        raise ValueError(f"an image has at most {PICTURE_BYTES} bytes")
    channel = declared.channel
    lines = [_lateness(unix_time(content.due), now) if content.due else "", content.body]
    fields: Emit = {
        "summary": as_field(content.summary, SUMMARY_BYTES),
        "body": as_field("\n".join(filter(None, lines)), BODY_BYTES),
        "group": declared.group and as_field(declared.group, LINE_BYTES),
        "actions": [as_field(label, LABEL_BYTES) for label in content.buttons],
        "progress": None if content.progress is None else int(content.progress),
        "ttl": declared.ttl.total_seconds() if declared.ttl else None,
        "priority": channel.priority,
        "private": bool(channel.private if content.private is None else content.private),
        "ongoing": bool(channel.ongoing),
    }
    stack = os.urandom(4).hex() if declared.ids is Ids.STACK and not channel.ongoing else ""
    return new_card(declared.id, tag_of(declared.id, content.subject, stack), now, fields)


def _lateness(due: float, now: Moment) -> str:
    if now.wall - due <= LATE_SECONDS:
        return ""
    today = local(due).date() == now.local().date()
    when = local(due).strftime("%H:%M" if today else "%Y-%m-%d %H:%M")
    return _("Late: this was due at {when}.").format(when=when)
