"""The card that a relay's event becomes, and the cards that it takes back. No I/O."""

import hashlib
from collections.abc import Iterable
from typing import TYPE_CHECKING

from ....base.language import _, ngettext
from ....wire.limits import LONGEST_TTL_SECONDS
from ....wire.text import ELLIPSIS, as_field
from ... import api, hint
from ..config import Config
from ..state.cards import LOUDNESS, Card, Receipt, new_card
from ..state.enrolment import Enrolment
from .replies import Event

if TYPE_CHECKING:
    from ....wire.messages import Emit

PUSH_CATEGORY = "push."

_LOUDNESS_BY_PRIORITY = {1: "low", 2: "low", 3: "ordinary", 4: "important", 5: "critical"}
_PRIORITY_BY_KIND = {hint.INPUT: 4, hint.TURN_ERROR: 4}
_LABEL_BYTES = 2 * api.CHOICE_BYTES  # once JSON has escaped it


def tag_of(enrolment: Enrolment, event_id: str) -> str:
    return hashlib.sha256(f"{enrolment.installation_id} {event_id}".encode()).hexdigest()


def card_of(event: Event, enrolment: Enrolment, config: Config, now: float) -> Card:
    """An event that has just expired still gets a second, which puts it on the missed list."""
    tag = tag_of(enrolment, event.event_id)
    is_question = bool(event.choices or event.takes_text)
    fields: Emit = {
        **_loudness(event, config.loudest),
        "key": tag,
        "category": PUSH_CATEGORY + event.kind,
        "private": True,
        "storable": True,
        "age": max(0, now - (event.created_at or now)),
        "ttl": min(max(event.expires_at - now, 1), LONGEST_TTL_SECONDS),
        "link": event.link,
        "actions": [as_field(each.strip() or ELLIPSIS, _LABEL_BYTES) for each in event.choices],
        "reply": event.takes_text,
        "placeholder": event.placeholder and as_field(event.placeholder, _LABEL_BYTES),
        "tap": bool(config.on_tap) and not is_question,  # a tap would close it unanswered
    }
    receipt = Receipt(
        event.event_id,
        event.cursor,
        event.kind,
        event.session_id,
        event.turn_id,
        event.request_id,
        event.expires_at,
        list(event.choices),
        is_question,
    )
    if event.title.strip():
        return new_card(tag, event.title, event.body, fields, receipt)
    return new_card(tag, _title_of(event.kind), event.body or event.session_id, fields, receipt)


def card_about_losses(enrolment: Enrolment) -> Card:
    if count := enrolment.expired_events:
        summary = ngettext(
            "{count} notification expired unread", "{count} notifications expired unread", count
        ).format(count=count)
        body = _("This device was out of reach for longer than the relay kept them.")
        if enrolment.has_gap:
            body += " " + _("Others may be lost too.")
    else:
        summary = _("Some notifications may be lost")
        body = _("The relay was restored from a backup, or this device was away for weeks.")
    tag = f"missed {enrolment.installation_id} {enrolment.cursor}"
    fields: Emit = {"key": tag, "category": PUSH_CATEGORY + "missed", "private": False}
    return new_card(tag, summary, body, fields)


def settled_by(event: Event, cards: Iterable[Card]) -> list[str]:
    """The tags of the inputs that it ends, for a relay that does not list them in `withdraws`."""
    return [card.tag for card in cards if card.receipt and _settles(event, card.receipt)]


def _settles(event: Event, earlier: Receipt) -> bool:
    if earlier.kind != hint.INPUT or earlier.session_id != event.session_id:
        return False
    if event.kind == hint.INPUT_RESOLVED:
        return event.request_id is not None and earlier.request_id == event.request_id
    ends_turn = event.kind in (hint.TURN_DONE, hint.TURN_ERROR)
    return ends_turn and event.turn_id is not None and earlier.turn_id == event.turn_id


def _loudness(event: Event, loudest: str) -> "Emit":
    priority = event.priority or _PRIORITY_BY_KIND.get(event.kind, api.USUAL_PRIORITY)
    match min(_LOUDNESS_BY_PRIORITY[priority], loudest, key=LOUDNESS.index):
        case "low":
            return {"urgency": "low"}
        case "important":
            return {"priority": "important", "breakthrough": False}
        case "critical":
            return {"priority": "critical"}
    return {}


def _title_of(kind: str) -> str:
    return {
        hint.MESSAGE: _("New message"),
        hint.TURN_DONE: _("Finished"),
        hint.TURN_ERROR: _("Failed"),
        hint.INPUT: _("Waiting for your input"),
    }[kind]
