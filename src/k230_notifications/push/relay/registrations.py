"""A device's consent: pending until it proves that it holds its key, then active, then revoked."""

import hmac
import secrets
from dataclasses import replace

from .. import api, hint, webpush
from . import limits
from .errors import Conflict, Refusal
from .model import Caller, Challenge, Device, Grant, Registration, Subscription, covers, digest
from .store import Store

SUPERSEDED = "superseded"


def reading_grant(store: Store, caller: Caller) -> Grant:
    """What the caller may receive at this moment."""
    if store.settings().paused:
        raise Refusal("paused", "the relay's operator has paused it", retry_after=60)
    return _grant(store, caller)


def admit(
    store: Store, caller: Caller, device: Device, wanted: Subscription, most_devices: int
) -> Registration | None:
    """Refuse a PUT that may not go ahead, or return the registration that it would replace."""
    grant = reading_grant(store, caller)
    if wanted.scope.sessions is not None and not covers(grant.sessions, wanted.scope.sessions):
        raise Refusal("forbidden", "this user may not read every one of those sessions")
    if not (current := _own(store, caller, device)):
        _check_room(store, caller, most_devices)
    elif wanted.revision <= _subscription(current).revision:
        raise Conflict(SUPERSEDED, "registration_revision must be higher than the last one")
    return current


def register(
    store: Store, caller: Caller, device: Device, wanted: Subscription, most_devices: int, now: int
) -> Registration:
    # The fence: with check and write in one transaction, a delayed PUT cannot undo a later one.
    with store.writing():
        current = admit(store, caller, device, wanted, most_devices)
        if not store.use_nonce(device, wanted.nonce):
            raise Conflict(SUPERSEDED, "registration_nonce has been used before")
        generation = current.generation + 1 if current else 1
        first_cursor = current.first_cursor if current else store.settings().last_cursor
        challenge = _new_challenge(wanted, generation, now)
        registration = Registration(
            device, caller.user, api.PENDING, generation, first_cursor, now, wanted, challenge
        )
        store.save_registration(registration)
    return registration


def confirm(
    store: Store, caller: Caller, device: Device, generation: int, answer: str, now: int
) -> Registration:
    with store.writing():
        grant = reading_grant(store, caller)
        current = at_generation(store, caller, device, generation)
        if _subscription(current).scope.within(grant).sessions == frozenset():
            raise Refusal("forbidden", "this user may no longer read any of those sessions")
        if not current.challenge:
            raise Conflict(api.ACTIVE, "the challenge has been used")
        if current.challenge.expires_at <= now:
            raise Conflict(api.PENDING, "the challenge has expired; register again")
        if not hmac.compare_digest(current.challenge.digest, digest(answer)):
            raise Conflict(api.PENDING, "that is not the challenge")
        registration = replace(current, status=api.ACTIVE, challenge=None, seen_at=now)
        store.save_registration(registration)
    return registration


def revoke(store: Store, caller: Caller, device: Device, now: int) -> Registration:
    """An unknown id is revoked too, in case its PUT is still on the way."""
    with store.writing():
        if not (current := _own(store, caller, device)):
            _grant(store, caller)
            _check_room(store, caller, limits.INSTALLATIONS_PER_USER)
            current = Registration(device, caller.user, api.PENDING, 0, 0, now)
        registration = revoked(current)
        store.save_registration(registration)
    return registration


def revoked(registration: Registration) -> Registration:
    if registration.status == api.REVOKED:
        return registration
    return replace(
        registration,
        status=api.REVOKED,
        generation=registration.generation + 1,
        subscription=None,
        challenge=None,
    )


def at_generation(store: Store, caller: Caller, device: Device, generation: int) -> Registration:
    if not (registration := _own(store, caller, device)):
        raise _not_found()
    _subscription(registration)
    if registration.generation != generation:
        raise Conflict(SUPERSEDED, "that is not the registration's current generation")
    return registration


def _grant(store: Store, caller: Caller) -> Grant:
    grant = store.grants(caller.user).get(caller.profile)
    if not grant or not grant.reads:
        raise Refusal("forbidden", f"this user may not read events of profile {caller.profile}")
    return grant


def _own(store: Store, caller: Caller, device: Device) -> Registration | None:
    registration = store.registration(device)
    if registration and registration.user != caller.user:
        raise _not_found()
    return registration


def _not_found() -> Refusal:
    return Refusal("not-found", "this user has no such installation")


def _subscription(registration: Registration) -> Subscription:
    if not registration.subscription:
        raise Conflict(api.REVOKED, "this installation is revoked for good; enable a new one")
    return registration.subscription


def _check_room(store: Store, caller: Caller, most_devices: int) -> None:
    counts = store.count_registrations(caller.user)
    if sum(counts.values()) >= limits.INSTALLATIONS_PER_USER:
        raise Refusal("full", "this user has used up their installation ids; add a new user")
    if counts.get(api.PENDING, 0) + counts.get(api.ACTIVE, 0) >= most_devices:
        raise Refusal("full", f"a user may have {most_devices} devices; revoke one first")


def _new_challenge(subscription: Subscription, generation: int, now: int) -> Challenge:
    answer, event_id = secrets.token_urlsafe(32), secrets.token_hex(16)
    expires_at = now + api.CHALLENGE_SECONDS
    plain = hint.Hint(event_id, hint.CHALLENGE, generation, subscription.nonce, expires_at, answer)
    message = webpush.encrypt(plain.encode(), subscription.p256dh, subscription.auth)
    return Challenge(digest(answer), expires_at, message)
