"""Validating the relay's replies. No I/O. A reply that breaks the API raises ValueError."""

from typing import Any, NamedTuple

from ....base.fields import Fields
from ....base.language import _
from ... import api, webpush
from ...hint import EVENT_KINDS, FROZEN_KINDS
from ...urls import base_url, is_loopback
from ..net.trouble import Trouble
from ..state.enrolment import Enrolment


class Capabilities(NamedTuple):
    vapid_key: str
    push_service: str | None
    kinds: tuple[str, ...]
    features: frozenset[str]
    is_direct: bool  # the relay can announce events over its own stream, with no push service


class CheckedEvent(NamedTuple):
    """An `api.FeedEvent` that has been checked."""

    cursor: int
    event_id: str
    kind: str
    expires_at: float
    session_id: str
    created_at: float | None = None
    title: str = ""
    body: str = ""
    priority: int | None = None
    is_private: bool = False
    links: tuple[tuple[str, str], ...] = ()  # each URL with its label
    has_picture: bool = False
    card_id: str | None = None
    choices: tuple[str, ...] = ()
    takes_text: bool = False
    placeholder: str | None = None
    withdraws: tuple[str, ...] = ()
    is_updated: bool = False
    is_resolved: bool = False


class CheckedPage(NamedTuple):
    events: list[CheckedEvent]
    next_cursor: int
    has_more: bool
    missed: int  # events that expired unread
    has_gap: bool
    endpoint_status: str | None


def capabilities_in(reply: dict[str, Any], relay_url: str, scope: str) -> Capabilities:
    """Read the capabilities. Raises `Trouble` if this relay cannot serve the agent."""
    if reply.get("schema") != api.SCHEMA:
        raise _unfit(_("the relay speaks another version of the API; update the older of the two"))
    if reply.get("enabled") is not True:
        raise _unfit(_("the relay has push turned off, or allows this user none; ask its operator"))
    fields = Fields(reply, ValueError)
    needs = {
        "registration_fence": reply.get("registration_fence") == api.REGISTRATION_FENCE,
        api.TRANSPORT: api.TRANSPORT in fields.each("transports", str),
        "vapid_public_key": bool(fields.optional("vapid_public_key", str)),
        f"session_scope {scope}": scope in fields.each("session_scope_modes", str),
    }
    if missing := [name for name, is_met in needs.items() if not is_met]:
        text = _("the relay lacks {feature}; its operator must update it")
        raise _unfit(text.format(feature=missing[0]))
    service = fields.optional("push_service_url", str)
    service = base_url(service) if service else ""
    # Ignore a loopback URL from a remote relay: it would aim the agent at a program on this device.
    usable = service and (is_loopback(relay_url) or not is_loopback(service))
    offered = fields.each("event_kinds", str) or FROZEN_KINDS
    return Capabilities(
        reply["vapid_public_key"],
        service if usable else None,
        tuple(kind for kind in EVENT_KINDS if kind in offered),
        frozenset(fields.each("features", str)),
        api.DIRECT in fields.each("transports", str),
    )


def generation_in(reply: dict[str, Any], nonce: str, revision: int) -> int:
    """Return the generation from a registration's reply, which must echo the nonce and revision."""
    _expect(reply, status=api.PENDING, registration_nonce=nonce, registration_revision=revision)
    return _number(Fields(reply, ValueError), "generation", least=1)


def check_confirmation(reply: dict[str, Any], generation: int) -> None:
    _expect(reply, status=api.ACTIVE, generation=generation)


def check_revocation(reply: dict[str, Any]) -> None:
    _expect(reply, status=api.REVOKED)


def outcome_in(reply: dict[str, Any]) -> str:
    """Return what the relay made of the owner's answer: accepted, late or gone."""
    return Fields(reply, ValueError).shaped(api.AnswerReceipt)["outcome"]


def message_in(line: dict[str, Any] | None) -> bytes | None:
    """Parse a line of the hint stream: None for `open`, a hint's bytes, or else empty bytes."""
    fields = Fields(line or {}, ValueError)
    if (event := fields.require("event", str)) == "hint":
        return webpush.from_base64url(fields.require("message", str))
    return None if event == "open" else b""


def page_in(
    reply: dict[str, Any], enrolment: Enrolment, generation: int, after: int
) -> CheckedPage:
    _expect(
        reply,
        installation_id=enrolment.installation_id,
        generation=generation,
        session_scope=enrolment.scope,
    )
    fields = Fields(reply, ValueError)
    has_more = fields.require("has_more", bool)
    fields.require("events", list)
    events, cursor = [], after
    for each in fields.each("events", dict):
        events.append(_event(Fields(each, ValueError), after=cursor))
        cursor = events[-1].cursor
    return CheckedPage(
        events,
        # A page with `has_more` must advance the cursor, or the agent would read it for ever.
        _number(fields, "next_cursor", least=max(cursor, after + has_more)),
        has_more,
        fields.number("missed", int, 0, api.LARGEST_NUMBER) or 0,
        fields.get("gap", bool, False),
        fields.optional("endpoint_status", str),
    )


def _event(fields: Fields, after: int) -> CheckedEvent:
    expires_at = fields.number("expires_at", float, 1, api.LARGEST_NUMBER)
    if expires_at is None:
        raise ValueError("expires_at is missing")
    links = [Fields(each, ValueError).shaped(api.Link) for each in fields.each("links", dict)]
    return CheckedEvent(
        cursor=_number(fields, "cursor", least=after + 1),
        event_id=_identifier(fields, "event_id"),
        kind=_identifier(fields, "kind"),
        expires_at=expires_at,
        session_id=_identifier(fields, "session_id"),
        created_at=fields.number("created_at", float, 0, api.LARGEST_NUMBER),
        title=fields.get("title", str, ""),
        body=fields.get("body", str, ""),
        priority=fields.number("priority", int, api.LOWEST_PRIORITY, api.HIGHEST_PRIORITY),
        is_private=fields.get("private", bool, False),
        links=(
            (fields.get("link", str, ""), ""),
            *((each["url"], each["label"]) for each in links),
        ),
        has_picture=bool(fields.optional("picture", dict)),
        card_id=fields.optional("card_id", str),
        choices=tuple(fields.each("choices", str)[: api.CHOICES]),
        takes_text=fields.get("text", bool, False),
        placeholder=fields.optional("placeholder", str),
        withdraws=tuple(fields.each("withdraws", str)),
        is_updated=fields.get("updated", bool, False),
        is_resolved=fields.get("resolved", bool, False),
    )


def _unfit(reason: str) -> Trouble:
    return Trouble(reason, needs_owner=True)


def _expect(reply: dict[str, Any], **echoes: object) -> None:
    for name, value in echoes.items():
        if reply.get(name) != value or type(reply[name]) is not type(value):
            raise ValueError(f"wrong {name}")


def _number(fields: Fields, name: str, least: int) -> int:
    if (value := fields.number(name, int, least, api.LARGEST_NUMBER)) is None:
        raise ValueError(f"{name} is missing")
    return value


def _identifier(fields: Fields, name: str) -> str:
    if not api.IDENTIFIER.fullmatch(value := fields.require(name, str)):
        raise ValueError(f"bad {name}")
    return value
