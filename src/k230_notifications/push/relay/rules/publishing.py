"""Raising an event: who may, whether it is a retry, and which cards it takes back."""

import secrets
from dataclasses import replace
from typing import NamedTuple

from ... import api, hint
from .. import limits
from ..errors import Refusal
from ..model import (
    EXPIRED,
    OPEN,
    RELAY,
    WITHDRAWN,
    Caller,
    Content,
    Draft,
    Event,
    covers,
)
from ..store import Transaction
from . import quotas

_ENDS_OF_TURN = (hint.TURN_DONE, hint.TURN_ERROR)


class Published(NamedTuple):
    event: Event
    is_duplicate: bool  # nothing was raised


async def publish(tx: Transaction, caller: Caller, draft: Draft, now: float) -> Published:
    event = await _event_of(tx, caller, draft, now)
    of_request = await tx.events.sharing("request_id", event, limits.RELATED_EVENTS)
    of_turn = await tx.events.sharing("turn_id", event, limits.RELATED_EVENTS)
    ended = [each for each in (*of_request, *of_turn) if _ends(draft, each)]
    ended = list({each.cursor: each for each in ended}.values())

    for earlier in (*await tx.events.sharing("key", event, 1), *ended):
        if _is_retry(draft, earlier, now):
            return Published(earlier, True)
    if draft.kind == hint.INPUT_RESOLVED and draft.is_report and not ended:
        return Published(event, True)

    if draft.kind == hint.INPUT_RESOLVED and ended:  # no quota stands in the way of this
        event = _withdrawing(event, ended)
        await end(tx, ended, WITHDRAWN, now)
    else:
        await quotas.make_room(tx, caller, event.session_id, now)
        await end(tx, ended, WITHDRAWN, now)
        await take_back(tx, ended, now)
    if _was_overtaken(draft, of_request, of_turn, now):
        event = replace(event, state=WITHDRAWN, content=Content())
    return Published(await _add(tx, event, now), False)


async def end(tx: Transaction, events: list[Event], state: str, now: float) -> None:
    for event in events:
        await tx.events.end(event, state if event.is_open(now) else EXPIRED)


async def take_back(
    tx: Transaction, events: list[Event], now: float, only_for: int | None = None
) -> None:
    """Tell devices to remove these cards.

    That is an event of its own, because whatever caused it may leave the feed before it is read.
    A device that does not read `withdraws` goes by the request, so each request has one.
    """
    groups: dict[tuple[str, str | None], list[Event]] = {}
    for event in events:
        groups.setdefault((event.session_id, event.request_id), []).append(event)
    for (session_id, request_id), group in groups.items():
        withdrawal = Event(
            cursor=0,
            event_id=secrets.token_hex(16),
            profile=group[0].profile,
            session_id=session_id,
            kind=hint.INPUT_RESOLVED,
            publisher=RELAY,
            created_at=int(now),
            expires_at=int(now) + (await tx.settings()).event_seconds,
            request_id=request_id or group[0].event_id,
            only_for=only_for,
        )
        await _add(tx, _withdrawing(withdrawal, group), now)


def _ends(draft: Draft, earlier: Event) -> bool:
    """Whether the draft resolves or replaces an earlier event of its request or turn."""
    if earlier.state != OPEN or earlier.kind == hint.INPUT_RESOLVED:
        return False
    if draft.kind in _ENDS_OF_TURN:
        is_same_turn = draft.turn_id is not None and earlier.turn_id == draft.turn_id
        return earlier.kind == hint.INPUT and is_same_turn
    if draft.request_id is None or earlier.request_id != draft.request_id:
        return False
    return draft.is_report or (earlier.kind == hint.INPUT and draft.kind != hint.MESSAGE)


def _is_retry(draft: Draft, earlier: Event, now: float) -> bool:
    is_recent = now - earlier.created_at < limits.RETRY_SECONDS
    if draft.key:
        return draft.key == earlier.key and (earlier.is_open(now) if draft.is_report else is_recent)
    said_before = (earlier.kind, earlier.content, earlier.priority, earlier.turn_id)
    is_same = said_before == (draft.kind, draft.content, draft.priority, draft.turn_id)
    return is_same and is_recent and earlier.is_open(now)


def _was_overtaken(draft: Draft, of_request: list[Event], of_turn: list[Event], now: float) -> bool:
    """Whether this input's end arrived just before it.

    After any other history of its request, an input is a recurrence.
    """
    if draft.kind != hint.INPUT or draft.is_report:
        return False
    ends = [each for each in of_turn if each.kind in _ENDS_OF_TURN]
    if [each.kind for each in of_request] == [hint.INPUT_RESOLVED]:
        ends += of_request
    return any(now - each.created_at < limits.OVERTAKING_SECONDS for each in ends)


def _withdrawing(event: Event, ended: list[Event]) -> Event:
    """It lasts for as long as a device could show their cards."""
    return replace(
        event,
        withdraws=tuple(each.event_id for each in ended),
        expires_at=max(each.expires_at for each in (event, *ended)),
    )


async def _event_of(tx: Transaction, caller: Caller, draft: Draft, now: float) -> Event:
    return Event(
        cursor=0,
        event_id=secrets.token_hex(16),
        profile=caller.profile,
        session_id=_session(caller, draft.session_id),
        kind=draft.kind,
        publisher=caller.user,
        created_at=int(now),
        expires_at=int(now) + (draft.ttl or (await tx.settings()).event_seconds),
        content=draft.content,
        priority=draft.priority,
        turn_id=draft.turn_id,
        request_id=draft.request_id,
        key=draft.key,
    )


def _session(caller: Caller, named: str | None) -> str:
    """A user with one session need not name it, which some senders cannot."""
    if not caller.grant or not caller.grant.publishes:
        raise Refusal("forbidden", f"this user may not publish in profile {caller.profile}")
    allowed = caller.grant.sessions
    session_id = named or (min(allowed) if allowed and len(allowed) == 1 else api.DEFAULT_SESSION)
    if not covers(allowed, frozenset([session_id])):
        raise Refusal("forbidden", f"this user may not publish with session_id {session_id}")
    return session_id


async def _add(tx: Transaction, event: Event, now: float) -> Event:
    event = replace(event, cursor=(await tx.settings()).next_cursor(now))
    await tx.change_settings(last_cursor=event.cursor)
    await tx.events.add(event)
    if event.state == OPEN:
        await tx.outbox.queue(event, now)
    return event
