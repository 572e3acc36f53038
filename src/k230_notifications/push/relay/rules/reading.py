"""How a device reads its events from the relay, and how its cursor keeps track of them.

An inbox is where events are stored. Each event is published into exactly one inbox, which is either
private to one user or shared by several. A feed is not stored: it is the result of a query on one
inbox, for one device. It has the unexpired events whose session (topic) and kind the device asked
for and may read, less any that were withdrawn or that its user dismissed. So Alice's phone and
laptop read the same inbox, but have different feeds if only the laptop asked for session `backups`.

The problem: a device may be away for days, lose a reply, or talk to any of several servers, and it
must still get each event of its feed once. Push services drop and repeat messages. So a push
message, called a hint, only says "read your feed", and the device keeps its own reading position.

That position is a cursor. The relay gives each new event a number, its cursor, that is higher than
all earlier ones. A device asks for a page of the events `after` its saved cursor, shows them, and
then saves the page's `next_cursor`. If the reply is lost, it asks again with the old cursor. If it
crashes before saving, it gets the same events again, and recognises them by their ids.

This is safe only if no event can later appear below a cursor that a device has saved. Three rules
ensure that:

1. Events commit in the order of their cursors. Suppose one server took cursor 10 and was slow,
   while another committed 11. A device would read 11, save it, and never see 10. So a writer locks
   the `settings` row, which holds the last cursor, and keeps the lock until it commits.
2. A page is read from one database snapshot, so `next_cursor` cannot skip an event that commits
   during the read.
3. A cursor is the time in microseconds, or the last cursor plus one if that is more. So after a
   restore from last night's backup, new cursors are still above those that devices saved today.

A feed's cursors are not consecutive, so a jump between two of them does not show that an event was
lost. A page reports loss in two fields:

- `missed` counts the events between `after` and `next_cursor` that would be in the feed, but have
  expired. They lie above the device's cursor, so the device has no record of reading them. The
  relay can count them because it keeps an expired event's row, without text, for up to 28 days.
- `gap` says that events may be lost that the relay cannot count. Their rows have been deleted, or
  the database was restored from a backup or rebuilt after damage.

`next_cursor` moves past expired events and gaps too, so each loss is reported once.

For example, Alice's phone asks for the events after 5. Event 7 was for her and has expired, 8 is in
Bob's inbox, and 9 is for her and unexpired. Her page has event 9, `missed` 1 and `next_cursor` 9.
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
    """Return the reader for a client with no registration, which gets every kind but `message`."""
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
    """Return an event's picture, if the event has not ended and the caller may read the event."""
    grant = await reading_grant(tx, caller)
    event = await tx.events.find(caller.inbox, event_id)
    may_read = (
        event and event.is_open(now) and covers(grant.sessions, frozenset([event.session_id]))
    )
    if not event or not may_read or not (found := await tx.events.picture(event)):
        raise Refusal("not-found", "there is no such picture, or it has expired")
    return found
