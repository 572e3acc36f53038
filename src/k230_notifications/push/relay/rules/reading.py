"""A page of the feed, and what its reader has missed."""

from dataclasses import dataclass

from ... import api, hint
from ..errors import Conflict
from ..model import Caller, Device, Event, OutboxEntry, Reader, Scope
from ..store import Transaction
from .registrations import at_generation, reading_grant, subscription_of


@dataclass(frozen=True)
class Page:
    events: list[Event]
    next_cursor: int
    has_more: bool
    missed: int  # events up to `next_cursor` that expired before this read
    gap: bool  # and whether there may be others, of which nothing is left


@dataclass(frozen=True)
class Standing:
    """A device that may read."""

    reader: Reader
    first_cursor: int
    mode: str
    entry: OutboxEntry | None


async def user_reader(tx: Transaction, caller: Caller) -> Reader:
    """A client that names no registration has not asked for kinds beyond the frozen ones."""
    grant = await reading_grant(tx, caller)
    return Reader(caller.profile, caller.user, Scope(frozenset(hint.FROZEN_KINDS), grant.sessions))


async def standing(tx: Transaction, caller: Caller, device: Device, generation: int) -> Standing:
    grant = await reading_grant(tx, caller)
    registration = await at_generation(tx, caller, device, generation)
    entry = await tx.outbox.entry(device)
    if registration.status != api.ACTIVE:
        status = entry.endpoint_status if entry else api.WORKING
        detail = "the registration has not been confirmed"
        raise Conflict(api.PENDING, detail, endpoint_status=status)
    asked = subscription_of(registration).scope
    reader = Reader(caller.profile, caller.user, asked.within(grant))
    return Standing(reader, registration.first_cursor, asked.mode, entry)


async def page(tx: Transaction, reader: Reader, after: int, limit: int, now: float) -> Page:
    found = await tx.feeds.events(reader, after, limit + 1, int(now))
    events, has_more = found[:limit], len(found) > limit
    until = events[-1].cursor if has_more else api.LARGEST_NUMBER
    stretch = await tx.feeds.stretch(reader, after, until, int(now))
    last_lost = await tx.feeds.last_forgotten(reader, after, until)
    if after < (gap_cursor := (await tx.settings()).gap_cursor) <= until:
        last_lost = max(last_lost, gap_cursor)
    next_cursor = max(after, stretch.last_cursor, last_lost)
    return Page(events, next_cursor, has_more, stretch.missed, gap=last_lost > 0)
