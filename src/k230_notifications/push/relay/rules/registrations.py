"""A device's registration: pending until the device proves it has its key, active, then revoked.

A PUT makes a registration pending, and the relay pushes an encrypted challenge to the device. The
device confirms by sending back the decrypted text. Each PUT must have a higher revision than the
last, so a PUT that was delayed on the network cannot undo a later PUT. The API calls that rule
`registration_fence`.
"""

import hmac
import secrets
from dataclasses import replace

from ... import api, hint, webpush
from .. import limits
from ..errors import Conflict, Refusal
from ..model import Caller, Challenge, Device, Grant, Registration, Subscription, covers, digest
from ..store import Transaction


async def reading_grant(tx: Transaction, caller: Caller) -> Grant:
    """Return the caller's permissions. Refuses if they may not read, or the relay is paused."""
    if (await tx.settings()).paused:
        raise Refusal("paused", "the relay's operator has paused it", retry_after=60)
    return _grant(caller)


async def admit(
    tx: Transaction, caller: Caller, device: Device, wanted: Subscription, most_devices: int
) -> Registration | None:
    """Check that the caller may register the device. Returns its current registration, if any."""
    grant = await reading_grant(tx, caller)
    if wanted.scope.sessions is not None and not covers(grant.sessions, wanted.scope.sessions):
        raise Refusal("forbidden", "this user may not read every one of those sessions")
    if not (current := await _own(tx, caller, device)):
        await _check_room(tx, caller, most_devices)
    elif wanted.revision <= subscription_of(current).revision:
        raise Conflict(api.SUPERSEDED, "registration_revision must be higher than the last one")
    return current


async def register(
    tx: Transaction,
    caller: Caller,
    device: Device,
    wanted: Subscription,
    *,
    after: int | None,
    most_devices: int,
    now: float,
) -> Registration:
    # Compare revisions in the transaction that writes, so a delayed PUT cannot undo a later PUT.
    current = await admit(tx, caller, device, wanted, most_devices)
    if not await tx.devices.use_nonce(device, wanted.nonce):
        raise Conflict(api.SUPERSEDED, "registration_nonce has been used before")
    if current:
        generation, first_cursor = current.generation + 1, current.first_cursor
    else:
        last_cursor = (await tx.settings()).last_cursor
        generation, first_cursor = 1, last_cursor if after is None else min(after, last_cursor)
    challenge, message = _new_challenge(wanted, generation, int(now))
    made = Registration(
        device, caller.user, api.PENDING, generation, first_cursor, wanted, challenge
    )
    await tx.devices.save(made)
    await tx.refresh(made, now)
    await tx.outbox.start_afresh(device, message, now)
    return made


async def confirm(
    tx: Transaction, caller: Caller, device: Device, generation: int, answer: str, now: float
) -> Registration:
    grant = await reading_grant(tx, caller)
    current = await at_generation(tx, caller, device, generation)
    if subscription_of(current).scope.within(grant).sessions == frozenset():
        raise Refusal("forbidden", "this user may no longer read any of those sessions")
    if not current.challenge:
        raise Conflict(api.ACTIVE, "the challenge has been used")
    if current.challenge.expires_at <= now:
        raise Conflict(api.PENDING, "the challenge has expired; register again")
    if not hmac.compare_digest(current.challenge.digest, digest(answer)):
        raise Conflict(api.PENDING, "that is not the challenge")
    active = replace(current, status=api.ACTIVE, challenge=None)
    await tx.devices.save(active)
    await tx.outbox.start_afresh(device, None, now)
    return active


async def admit_stream(tx: Transaction, caller: Caller, device: Device) -> bytes | None:
    """Check that the caller may open the device's stream. Returns its unanswered challenge."""
    await reading_grant(tx, caller)
    if not (current := await _own(tx, caller, device)):
        return None
    is_waiting = subscription_of(current).endpoint == api.DIRECT and current.challenge
    entry = await tx.outbox.entry(device) if is_waiting else None
    return entry.challenge if entry else None


async def revoke(tx: Transaction, caller: Caller, device: Device) -> Registration:
    """Revoke a device's id for ever, even an unknown id, in case its PUT is still on the way."""
    if not (current := await _own(tx, caller, device)):
        _grant(caller)
        await _check_room(tx, caller, limits.INSTALLATIONS_PER_USER)
        current = Registration(device, caller.user, api.PENDING, 0, 0)
    registration = revoked(current)
    await tx.devices.save(registration)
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


async def live(tx: Transaction, caller: Caller, device: Device) -> Registration:
    if not (registration := await _own(tx, caller, device)):
        raise _not_found()
    subscription_of(registration)
    return registration


async def at_generation(
    tx: Transaction, caller: Caller, device: Device, generation: int
) -> Registration:
    registration = await live(tx, caller, device)
    if registration.generation != generation:
        raise Conflict(api.SUPERSEDED, "that is not the registration's current generation")
    return registration


def subscription_of(registration: Registration) -> Subscription:
    if not registration.subscription:
        raise Conflict(api.REVOKED, "this installation is revoked for good; enable a new one")
    return registration.subscription


def _grant(caller: Caller) -> Grant:
    if not caller.grant or not caller.grant.reads:
        raise Refusal("forbidden", f"this user may not read events of profile {caller.profile}")
    return caller.grant


async def _own(tx: Transaction, caller: Caller, device: Device) -> Registration | None:
    registration = await tx.devices.find(device)
    if registration and registration.user != caller.user:
        raise _not_found()
    return registration


def _not_found() -> Refusal:
    return Refusal("not-found", "this user has no such installation")


async def _check_room(tx: Transaction, caller: Caller, most_devices: int) -> None:
    counts = await tx.devices.count(caller.user)
    if sum(counts.values()) >= limits.INSTALLATIONS_PER_USER:
        advice = "the operator can add another with `k230-push-relay user add`"
        raise Refusal("full", f"this user has used up their installation ids; {advice}")
    if counts.get(api.PENDING, 0) + counts.get(api.ACTIVE, 0) >= most_devices:
        advice = "the operator can free a place with `k230-push-relay device revoke`"
        raise Refusal("full", f"a user may have {most_devices} devices; {advice}")


def _new_challenge(wanted: Subscription, generation: int, now: int) -> tuple[Challenge, bytes]:
    """Make a challenge. Returns its digest and expiry to store, and the encrypted message."""
    answer, event_id = secrets.token_urlsafe(32), secrets.token_hex(16)
    expires_at = now + api.CHALLENGE_SECONDS
    plain = hint.Hint(event_id, hint.CHALLENGE, generation, wanted.nonce, expires_at, answer)
    message = webpush.encrypt(plain.encode(), wanted.p256dh, wanted.auth)
    return Challenge(digest(answer), expires_at), message
