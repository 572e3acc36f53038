"""Turning a relay's events into cards to show, change or close. No I/O."""

import hashlib
from typing import TYPE_CHECKING

from ....base.language import _, ngettext
from ....wire.limits import LONGEST_TTL_SECONDS
from ....wire.text import ELLIPSIS, as_field
from ... import api, hint
from ..cards import (
    LABEL_BYTES,
    LOUDNESS,
    RELAY_CATEGORY,
    CardContext,
    Change,
    Close,
    links_of,
    new_card,
    source_of,
)
from ..config import SHOWABLE_KINDS, Config
from ..state.enrolment import Enrolment, QueuedAnswer
from .replies import CheckedEvent

if TYPE_CHECKING:
    from ....wire.messages import Emit

# The kinds of card that concern the relay: one for each kind of event shown, and the agent's own
# two, for lost events and for an answer that did not count.
LOSSES, LATE_ANSWER = "missed", "answer"
CARD_KINDS = (*SHOWABLE_KINDS, LOSSES, LATE_ANSWER)

_LOUDNESS_BY_PRIORITY = {1: "low", 2: "low", 3: "ordinary", 4: "important", 5: "critical"}
_PRIORITY_BY_KIND = {hint.INPUT: 4, hint.TURN_ERROR: 4}


def tag_of(enrolment: Enrolment, event_id: str) -> str:
    return hashlib.sha256(f"{enrolment.installation_id} {event_id}".encode()).hexdigest()


def changes_of(
    event: CheckedEvent, enrolment: Enrolment, config: Config, now: float
) -> list[Change]:
    changes: list[Change] = []
    if event.is_resolved and hint.INPUT in config.shown_kinds:
        title = _("Resolved: {alert}").format(alert=event.title)
        alert = event._replace(kind=hint.INPUT, title=title)
        changes.append({**card_of(alert, enrolment, config, now), "resolved": True})
    if not event.is_updated:
        changes += [Close(tag_of(enrolment, each)) for each in event.withdraws]
    if event.kind in config.shown_kinds:
        changes.append(card_of(event, enrolment, config, now))
    return changes


def card_of(event: CheckedEvent, enrolment: Enrolment, config: Config, now: float) -> "Emit":
    """Build the card for an event of the relay's feed.

    If the event has just expired, its card gets one second, so the broker records it as missed.
    """
    is_question = bool(event.choices or event.takes_text)
    question = event.title if is_question and not event.is_private else ""
    context = CardContext(
        enrolment.installation_id, event.event_id, event.cursor, event.choices, question
    )
    fields: Emit = {
        **_loudness(event, config.loudest),
        "key": tag_of(enrolment, event.event_id),
        "update": bool(event.card_id),
        "context": context.encode(),
        "subsource": source_of(event.session_id),
        "category": RELAY_CATEGORY + event.kind,
        "discreet": True,
        "private": event.is_private or None,
        "age": min(max(0, now - (event.created_at or now)), LONGEST_TTL_SECONDS),
        "ttl": min(max(event.expires_at - now, 1), LONGEST_TTL_SECONDS),
        "links": links_of(event.links),
        "actions": [as_field(each.strip() or ELLIPSIS, LABEL_BYTES) for each in event.choices],
        "reply": event.takes_text,
        "placeholder": event.placeholder and as_field(event.placeholder, LABEL_BYTES),
        "tap": bool(config.on_tap) and not is_question,  # a tap would close it unanswered
    }
    tag = tag_of(enrolment, event.card_id or event.event_id)
    if event.title.strip():
        return new_card(tag, event.title, event.body, fields)
    return new_card(tag, _title_of(event.kind), event.body or event.session_id, fields)


def advice_on_loudness(event: CheckedEvent, config: Config) -> str | None:
    """Return advice for the owner if the setting `loudest` stops this event being critical."""
    is_held_back = event.priority == api.HIGHEST_PRIORITY and config.loudest != "critical"
    if is_held_back and event.kind in config.shown_kinds:
        return _(
            'Sent as urgent. Set loudest = "critical" in push.toml to let such events through.'
        )
    return None


def card_about_losses(enrolment: Enrolment) -> "Emit":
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
    fields: Emit = {"key": tag, "category": RELAY_CATEGORY + LOSSES, "private": False}
    return new_card(tag, summary, body, fields)


def card_about_answer(answer: QueuedAnswer, outcome: str) -> "Emit":
    reason = {
        "late": _("Another answer came first."),
        "gone": _("The question had expired, or was taken back."),
        "invalid": _("The relay refused it."),
    }[outcome]
    tag = f"answer {answer.event_id[:100]}"
    fields: Emit = {"key": tag, "category": RELAY_CATEGORY + LATE_ANSWER, "discreet": True}
    body = f"{answer.question}\n{reason}".strip()
    return new_card(tag, _("Your answer did not count"), body, fields)


def _loudness(event: CheckedEvent, loudest: str) -> "Emit":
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
