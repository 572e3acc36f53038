"""Publishing events, and reading them back."""

import contextlib
import functools
import secrets
from dataclasses import dataclass, replace

from .. import api, hint
from . import limits
from .errors import Conflict, Refusal
from .model import Caller, Device, Draft, Event, Scope, covers
from .registrations import at_generation, reading_grant
from .store import Store

_ENDS_OF_TURN = (hint.TURN_DONE, hint.TURN_ERROR)
_ANSWERS = (hint.INPUT_RESOLVED, *_ENDS_OF_TURN)


@dataclass(frozen=True)
class Page:
    events: list[Event]
    next_cursor: int
    has_more: bool
    missed: int  # events up to `next_cursor` that expired before this read
    scope: Scope


def publish(
    store: Store, profile: str, user: int | None, draft: Draft, now: int
) -> tuple[Event, bool]:
    """The event, and whether its key had made it already. With no user, it is the operator's."""
    with store.writing():
        if user is not None:
            _check_may_publish(store, Caller(user, profile), draft.session_id)
        if earlier := store.event_with_key(profile, draft.session_id, draft.key):
            return earlier, True
        if store.count_events(user, now) >= limits.EVENTS_PER_USER:
            problem = f"a user may have {limits.EVENTS_PER_USER} unexpired events"
            raise Refusal("full", f"{problem}; wait, and give later ones a shorter ttl")
        event = _new_event(store, draft, now)
        store.add_event(event, profile, user, draft.key)
        store.queue(event.cursor, _audience(store, profile, event))
        for request in _answered_requests(store, profile, event):
            store.cancel_event(request.cursor)
    return event, False


def read_as_user(store: Store, caller: Caller, after: int, limit: int, now: int) -> Page:
    """A client that names no registration has not asked for kinds beyond the frozen ones."""
    with store.reading():
        scope = Scope(frozenset(hint.FROZEN_KINDS), reading_grant(store, caller).sessions)
        return _page(store, caller.profile, scope, after, limit, now)


def read_as_device(
    store: Store, caller: Caller, device: Device, generation: int, after: int, limit: int, now: int
) -> Page:
    with store.reading():
        grant = reading_grant(store, caller)
        registration = at_generation(store, caller, device, generation)
        if registration.status != api.ACTIVE or not registration.subscription:
            raise Conflict(api.PENDING, "the registration has not been confirmed")
        asked = registration.subscription.scope
        start = max(after, registration.first_cursor)
        page = _page(store, caller.profile, asked.within(grant), start, limit, now)
    return replace(page, scope=asked)


def note_read(store: Store, device: Device, acknowledged: int, now: int) -> None:
    """Record a sign of life, and drop hints of what the device says it has."""
    # A full disk is no reason to withhold the feed.
    with contextlib.suppress(Refusal), store.writing(durable=False):
        store.unqueue(device, until=acknowledged)
        if (registration := store.registration(device)) and registration.seen_at != now:
            store.save_registration(replace(registration, seen_at=now))


def _check_may_publish(store: Store, caller: Caller, session_id: str) -> None:
    grant = store.grants(caller.user).get(caller.profile)
    if not grant or not grant.publishes:
        raise Refusal("forbidden", f"this user may not publish in profile {caller.profile}")
    if not covers(grant.sessions, frozenset([session_id])):
        raise Refusal("forbidden", f"this user may not publish with session_id {session_id}")


def _new_event(store: Store, draft: Draft, now: int) -> Event:
    settings = store.settings()
    return Event(
        # Following the clock, cursors stay ahead of every device's after a backup is restored.
        cursor=max(settings.last_cursor + 1, now * 1000),
        event_id=secrets.token_hex(16),
        kind=draft.kind,
        created_at=now,
        expires_at=now + (draft.ttl or settings.event_seconds),
        session_id=draft.session_id,
        title=draft.title,
        body=draft.body,
        turn_id=draft.turn_id,
        request_id=draft.request_id,
    )


def _audience(store: Store, profile: str, event: Event) -> list[Device]:
    """Pending devices too: their hints wait until they confirm."""
    grants = functools.cache(store.grants)
    return [
        each.device
        for each in store.live_registrations()
        if each.device.profile == profile
        and each.subscription
        and each.subscription.scope.within(grants(each.user).get(profile)).includes(
            event.kind, event.session_id
        )
    ]


def _answered_requests(store: Store, profile: str, event: Event) -> list[Event]:
    """The `input` events that this event makes pointless, which can be itself."""
    if event.kind in _ANSWERS:
        requests = store.related_events(profile, event, [hint.INPUT])
        return [request for request in requests if _answers(event, request)]
    if event.kind == hint.INPUT:
        recent = event.created_at - limits.RESOLUTION_SECONDS
        answers = store.related_events(profile, event, _ANSWERS)
        if any(answer.created_at > recent and _answers(answer, event) for answer in answers):
            return [event]
    return []


def _answers(answer: Event, request: Event) -> bool:
    if answer.kind in _ENDS_OF_TURN:
        return answer.turn_id is not None and answer.turn_id == request.turn_id
    return answer.request_id == request.request_id


def _page(store: Store, profile: str, scope: Scope, after: int, limit: int, now: int) -> Page:
    found = store.feed(profile, scope, after, limit + 1, now)
    events, has_more = found[:limit], len(found) > limit
    until = events[-1].cursor if has_more else api.LARGEST_NUMBER
    missed = store.expired_cursors(profile, scope, after, until, now)
    next_cursor = max([after, *missed, *(event.cursor for event in events)])
    return Page(events, next_cursor, has_more, len(missed), scope)
