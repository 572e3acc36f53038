"""Checking what the relay answers. No I/O; ValueError for what breaks the API."""

from dataclasses import dataclass, field
from typing import Any

from .. import api
from ..hint import EVENT_KINDS, FROZEN_KINDS
from .addresses import base_url, is_loopback
from .backoff import Trouble
from .state import Enrolment


@dataclass(frozen=True)
class Capabilities:
    vapid_key: str
    push_service: str | None
    kinds: tuple[str, ...]


@dataclass(frozen=True)
class Event:
    cursor: int
    event_id: str
    kind: str
    expires_at: float
    session_id: str
    turn_id: str | None
    request_id: str | None
    title: str = field(repr=False)
    body: str = field(repr=False)


@dataclass(frozen=True)
class Page:
    events: list[Event]
    next_cursor: int
    has_more: bool
    missed: int  # events that expired unread


def capabilities_in(answer: dict[str, Any], relay_url: str, scope: str) -> Capabilities:
    """Trouble if this relay cannot serve the agent."""
    if answer.get("schema") != api.SCHEMA:
        raise _unfit("the relay speaks another version of the API; update the older of the two")
    if answer.get("enabled") is not True:
        raise _unfit("the relay has push turned off, or allows this user none; ask its operator")
    needs = {
        "the registration fence": answer.get("registration_fence") == api.REGISTRATION_FENCE,
        "Web Push": api.TRANSPORT in _list(answer, "transports"),
        "a VAPID key": bool(_text(answer, "vapid_public_key")),
        f"the {scope} scope": scope in _list(answer, "session_scope_modes"),
    }
    if missing := [name for name, is_met in needs.items() if not is_met]:
        raise _unfit(f"the relay lacks {missing[0]}; its operator must update it")
    service = _text(answer, "push_service_url")
    service = base_url(service) if service else ""
    # What is loopback to a distant relay would be some other program on this device.
    usable = service and (is_loopback(relay_url) or not is_loopback(service))
    offered = _list(answer, "event_kinds") or FROZEN_KINDS
    return Capabilities(
        answer["vapid_public_key"],
        service if usable else None,
        tuple(kind for kind in EVENT_KINDS if kind in offered),
    )


def generation_in(answer: dict[str, Any], nonce: str, revision: int) -> int:
    """From the answer to a registration."""
    _expect(answer, status=api.PENDING, registration_nonce=nonce, registration_revision=revision)
    return _number(answer, "generation", least=1)


def check_confirmation(answer: dict[str, Any], generation: int) -> None:
    _expect(answer, status=api.ACTIVE, generation=generation)


def check_revocation(answer: dict[str, Any]) -> None:
    _expect(answer, status=api.REVOKED)


def page_in(answer: dict[str, Any], enrolment: Enrolment, generation: int, after: int) -> Page:
    _expect(
        answer,
        installation_id=enrolment.installation_id,
        generation=generation,
        session_scope=enrolment.scope,
    )
    has_more = answer.get("has_more")
    if not isinstance(has_more, bool) or not isinstance(answer.get("events"), list):
        raise ValueError("not a page")
    events, cursor = [], after
    for fields in answer["events"]:
        events.append(_event(fields, after=cursor))
        cursor = events[-1].cursor
    # A page that promises more without moving on would be read for ever.
    next_cursor = _number(answer, "next_cursor", least=max(cursor, after + has_more))
    missed = _number(answer, "missed", least=0) if "missed" in answer else 0
    return Page(events, next_cursor, has_more, missed)


def _event(fields: object, after: int) -> Event:
    if not isinstance(fields, dict):
        raise ValueError("not an event")
    expires_at = fields.get("expires_at")
    if not isinstance(expires_at, int | float) or not 0 < expires_at <= api.LARGEST_NUMBER:
        raise ValueError("bad expires_at")
    return Event(
        cursor=_number(fields, "cursor", least=after + 1),
        event_id=_identifier(fields, "event_id"),
        kind=_identifier(fields, "kind"),
        expires_at=expires_at,
        session_id=_identifier(fields, "session_id"),
        turn_id=_identifier(fields, "turn_id") if fields.get("turn_id") else None,
        request_id=_identifier(fields, "request_id") if fields.get("request_id") else None,
        title=_text(fields, "title"),
        body=_text(fields, "body"),
    )


def _unfit(reason: str) -> Trouble:
    return Trouble(reason, needs_owner=True)


def _expect(answer: dict[str, Any], **echoes: object) -> None:
    for name, value in echoes.items():
        if answer.get(name) != value or type(answer[name]) is not type(value):
            raise ValueError(f"wrong {name}")


def _number(fields: dict[str, Any], name: str, least: int) -> int:
    value = fields.get(name)
    if type(value) is not int or not least <= value <= api.LARGEST_NUMBER:
        raise ValueError(f"bad {name}")
    return value


def _text(fields: dict[str, Any], name: str) -> str:
    if not isinstance(value := fields.get(name) or "", str):
        raise ValueError(f"bad {name}")
    return value


def _identifier(fields: dict[str, Any], name: str) -> str:
    if not api.IDENTIFIER.fullmatch(value := _text(fields, name)):
        raise ValueError(f"bad {name}")
    return value


def _list(fields: dict[str, Any], name: str) -> list[object]:
    value = fields.get(name)
    return value if isinstance(value, list) else []
