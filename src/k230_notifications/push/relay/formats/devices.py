"""Strict parsing of a device's requests, and the JSON of the events that it reads."""

import contextlib
from typing import Any, cast

from ....base.fields import Fields
from ....wire.text import clean
from ... import api, hint, webpush
from ..errors import Malformed
from ..model import RESOLVED, UPDATED, RelayEvent, Scope, Sessions, Subscription
from . import values


def registration(content: bytes) -> tuple[Subscription, int | None]:
    """Parse a registration. Also returns `after`, the cursor where the device's events start."""
    fields = values.fields_of(values.json_object(content))
    kinds = _distinct(fields, "event_kinds", len(hint.EVENT_KINDS))
    if not kinds <= set(hint.EVENT_KINDS):
        raise Malformed(f"event_kinds must be among {', '.join(hint.EVENT_KINDS)}")
    wanted = Subscription(
        fields.require("endpoint", str),
        *_keys(fields.require("keys", dict)),
        nonce=_nonce(fields, "registration_nonce"),
        revision=values.number("registration_revision", fields.unchecked("registration_revision")),
        scope=Scope(kinds, _sessions(fields)),
    )
    after = fields.number("after", int, 0, api.LARGEST_NUMBER)
    fields.refuse_unknown()
    return wanted, after


def confirmation(content: bytes) -> tuple[int, str]:
    fields = values.fields_of(values.json_object(content))
    given = values.number("generation", fields.unchecked("generation")), _nonce(fields, "challenge")
    fields.refuse_unknown()
    return given


def answer(content: bytes) -> api.Answer:
    fields = values.fields_of(values.json_object(content))
    given: api.Answer = {"event_id": values.identifier("event_id", fields.unchecked("event_id"))}
    if (choice := fields.text("choice", api.CHOICE_BYTES)) is not None:
        given["choice"] = choice
    if fields.unchecked("text") is not None:
        given["text"] = clean(fields.text("text", api.ANSWER_BYTES) or "")
    fields.refuse_unknown()
    if ("choice" in given) == ("text" in given):
        raise Malformed("give either choice or text")
    return given


def dismissals(content: bytes) -> list[str]:
    fields = values.fields_of(values.json_object(content))
    listed = fields.require("event_ids", list)
    fields.refuse_unknown()
    if len(listed) > api.DISMISSED_EVENTS:
        raise Malformed(f"event_ids may list {api.DISMISSED_EVENTS}")
    return [values.identifier("each of event_ids", each) for each in listed]


def shown(event: RelayEvent) -> api.FeedEvent:
    always = ("cursor", "event_id", "kind", "created_at", "expires_at", "session_id")
    content = event.content
    optional: dict[str, Any] = {
        "turn_id": event.turn_id,
        "request_id": event.request_id,
        "priority": event.priority,
        "private": content.is_private,
        "link": content.link or next((each.url for each in content.links), None),
        "links": [each._asdict() for each in content.links],
        "picture": event.picture,
        "card_id": event.card_id,
        UPDATED: event.reason == UPDATED,
        RESOLVED: event.reason == RESOLVED,
        "choices": content.choices,
        "text": content.takes_text,
        "placeholder": content.placeholder,
        "withdraws": event.withdraws,
    }
    fields = {name: getattr(event, name) for name in always}
    fields |= {"title": content.title, "body": content.body}
    return cast(api.FeedEvent, fields | {name: value for name, value in optional.items() if value})


def _sessions(fields: Fields) -> Sessions:
    mode = fields.choice("session_scope", (api.EXPLICIT, api.AUTHORIZED))
    if (mode == api.AUTHORIZED) == ("session_ids" in fields.values):
        raise Malformed("give either session_ids, or session_scope `authorized` without them")
    if mode == api.AUTHORIZED:
        return None
    listed = _distinct(fields, "session_ids", api.SESSION_IDS)
    return frozenset(values.identifier("each of session_ids", session) for session in listed)


def _keys(keys: dict[str, Any]) -> tuple[bytes, bytes]:
    if keys.keys() == {"p256dh", "auth"}:
        with contextlib.suppress(ValueError, TypeError):
            p256dh, auth = (webpush.from_base64url(keys[name]) for name in ("p256dh", "auth"))
            webpush.load_public_key(p256dh)
            if len(auth) == webpush.AUTH_BYTES:
                return p256dh, auth
    raise Malformed("keys must hold p256dh, a P-256 point, and auth, 16 bytes, in base64url")


def _distinct(fields: Fields, name: str, most: int) -> frozenset[str]:
    listed = fields.each(name, str)
    if not 1 <= len(set(listed)) == len(listed) <= most:
        raise Malformed(f"{name} must be a list of 1 to {most} different names")
    return frozenset(listed)


def _nonce(fields: Fields, name: str) -> str:
    if not api.NONCE.fullmatch(value := fields.require(name, str)):
        raise Malformed(f"{name} must be 16 to 128 characters of base64url")
    return value
