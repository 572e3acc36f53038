"""Reading the feed, which is a device's list of events on the relay, and how its cursor works.

The problem: a device may be away for days, lose a reply, or talk to any of several servers, and it
must still get each event exactly once. Push services cannot promise that, since they drop and
repeat messages. So a push message, called a hint, only says "read your feed", and the device keeps
one number, its cursor.

Every event gets a cursor when it is accepted, and each is higher than the last. A device asks for
the events `after` its cursor, shows them, and then saves the page's `next_cursor`. If the reply is
lost, it asks again with the old number. The device, not the relay, keeps the reading position.

That is only safe if no event can later appear below a cursor that a device already holds:

1. Events commit in the order of their cursors. Suppose one server took cursor 10 and was slow,
   while another committed 11. A device would read 11, save it, and never see 10. So a writer locks
   the `settings` row, which holds the last cursor, and keeps the lock until it commits.
2. A page is read from one snapshot, and `next_cursor` is never past what that snapshot holds.
3. A cursor is the time in microseconds, or the last cursor plus one if that is more. A relay that
   is restored from last night's backup therefore goes on above the cursors that it gave out today.

All inboxes share one sequence, so a jump between two cursors means nothing. A page reports loss in
two other ways:

- `missed` counts the reader's expired events between `after` and `next_cursor`. The relay needs no
  record of reads for this: by sending `after`, the device says that it has read nothing later.
  An expired event can be counted because its row is kept, without text, for up to 28 days.
- `gap` says that events may be lost that cannot be counted. Their rows have been deleted, or the
  database was restored from a backup, or its file was damaged and the relay rebuilt it from the
  rows that were still readable.

`next_cursor` moves past expired events and gaps too, so each loss is reported once.

For example, a device at cursor 5 finds that 7 has expired, 8 is in somebody else's inbox, and 9 is
still current. Its page has event 9, `missed` 1 and `next_cursor` 9.
"""

from dataclasses import dataclass

from ... import api, hint
from ..errors import Conflict, Refusal
from ..model import Caller, Device, OutboxEntry, Reader, RelayEvent, Scope, Upload, covers
from ..store import Transaction
from .registrations import at_generation, reading_grant, subscription_of


@dataclass(frozen=True)
class Page:
    events: list[RelayEvent]
    next_cursor: int
    has_more: bool
    missed: int  # how many of the reader's events from `after` to `next_cursor` have expired
    gap: bool  # whether more events may be lost, which have no rows left to count


@dataclass(frozen=True)
class DeviceFeed:
    """What is needed to serve the feed of a device whose registration is active."""

    reader: Reader
    first_cursor: int
    mode: str
    entry: OutboxEntry | None


async def user_reader(tx: Transaction, caller: Caller) -> Reader:
    """Return the reader for a client that names no registration. It gets no `message` events."""
    grant = await reading_grant(tx, caller)
    return Reader(caller.inbox, caller.user, Scope(frozenset(hint.FROZEN_KINDS), grant.sessions))


async def device_feed(
    tx: Transaction, caller: Caller, device: Device, generation: int
) -> DeviceFeed:
    grant = await reading_grant(tx, caller)
    registration = await at_generation(tx, caller, device, generation)
    entry = await tx.outbox.entry(device)
    if registration.status != api.ACTIVE:
        status = entry.endpoint_status if entry else api.WORKING
        detail = "the registration has not been confirmed"
        raise Conflict(api.PENDING, detail, endpoint_status=status)
    asked = subscription_of(registration).scope
    reader = Reader(caller.inbox, caller.user, asked.within(grant))
    return DeviceFeed(reader, registration.first_cursor, asked.mode, entry)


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


async def picture(tx: Transaction, caller: Caller, event_id: str, now: float) -> Upload:
    """An open event's picture, for a user who may read the event."""
    grant = await reading_grant(tx, caller)
    event = await tx.events.find(caller.inbox, event_id)
    may_read = (
        event and event.is_open(now) and covers(grant.sessions, frozenset([event.session_id]))
    )
    if not event or not may_read or not (found := await tx.events.picture(event)):
        raise Refusal("not-found", "there is no such picture, or it has expired")
    return found
