"""Publishing an event: who may, whether it is a retry, and which cards it updates or removes.

A card is the notification that a device shows for an event. To change a card, the relay stores a
new event whose `card_id` names the card, and stops serving the old event. To remove a card, the
relay publishes a withdrawal: an `input_resolved` event that lists the card. A withdrawal is an
event of its own because the event that caused it may expire before a sleeping device wakes.

Publishers link events by id. A request is the events with one `request_id`, such as a question and
its resolution. A turn is one run of a job: the events with one `turn_id`. A `turn_done` or
`turn_error` event cancels the turn's `input` events, which say that the job waits for the user.
"""

import secrets
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ... import api, hint
from .. import limits
from ..errors import Refusal, Unavailable
from ..model import (
    EXPIRED,
    OPEN,
    RELAY,
    RESOLVED,
    UPDATED,
    WITHDRAWN,
    Caller,
    Content,
    Draft,
    RelayEvent,
    Settings,
    covers,
    next_cursor,
)
from ..store import Transaction
from ..store.events import Shared
from . import quotas

_ENDS_OF_TURN = (hint.TURN_DONE, hint.TURN_ERROR)


class Published(NamedTuple):
    event: RelayEvent
    is_duplicate: bool  # no new event was stored


async def publish(tx: Transaction, caller: Caller, draft: Draft, now: float) -> Published:
    [result] = await publish_all(tx, [(caller, draft)], now)
    if isinstance(result, Refusal):
        raise result
    return result


async def publish_all(
    tx: Transaction, submitted: Sequence[tuple[Caller, Draft]], now: float
) -> list[Published | Refusal]:
    """Publish drafts in order. A refused draft changes nothing, and does not stop the others."""
    batch = _Batch(tx, await tx.settings(), now)
    batch.held = await tx.expiry.unswept_of_each({caller.user for caller, _ in submitted})
    results: list[Published | Refusal] = []
    for caller, draft in submitted:
        try:
            results.append(await batch.publish(caller, draft))
        except Unavailable:
            raise
        except Refusal as refusal:
            results.append(refusal)
    await batch.save()
    return results


async def end(tx: Transaction, events: list[RelayEvent], state: str, now: float) -> None:
    for event in events:
        await tx.events.end(event, state if event.is_open(now) else EXPIRED)


async def take_back(
    tx: Transaction, events: list[RelayEvent], now: float, only_for: int | None = None
) -> None:
    """Tell devices to remove these events' cards. With `only_for`, tell only that user's."""
    batch = _Batch(tx, await tx.settings(), now)
    batch.take_back(events, only_for=only_for)
    await batch.save()


class _Batch:
    """The events that one transaction publishes.

    Other writers wait for the transaction, so the batch gathers its events and saves them together
    in a few statements. It saves early when a lookup, a quota or a picture needs the events stored.
    """

    def __init__(self, tx: Transaction, settings: Settings, now: float) -> None:
        self._tx = tx
        self._settings = settings
        self._now = now
        self._last_cursor = settings.last_cursor
        self._unsaved: list[RelayEvent] = []
        # The event counts that quotas use, by publisher. They include this batch's unsaved events.
        self.held: Counter[int] = Counter()

    async def publish(self, caller: Caller, draft: Draft) -> Published:
        tx, now = self._tx, self._now
        event, of_request = await self._with_request(self._event_of(caller, draft), draft)
        of_turn = await self._sharing("turn_id", event)
        related = {each.cursor: each for each in (*of_request, *of_turn)}
        ended = [each for each in related.values() if _ends(event, draft, each)]

        if earlier := await self._repeated(event, draft, ended):
            return Published(earlier, True)
        if event.kind == hint.INPUT_RESOLVED and ended:  # allowed even when the session is full
            return Published(await self._resolve(event, draft, ended), False)
        if event.kind == hint.INPUT_RESOLVED and draft.is_report:
            return Published(event, True)

        if self.held[caller.user] >= self._settings.session_events:
            await self.save()
            await quotas.make_room(tx, caller, event.session_id, now)
        await end(tx, ended, WITHDRAWN, now)
        if updated := next((each for each in ended if _updates(event, draft, each)), None):
            event = replace(event, card_id=updated.card_id or updated.event_id)
            self.take_back([updated], reason=UPDATED)
        self.take_back([each for each in ended if each is not updated])
        if _was_overtaken(draft, of_request, of_turn, now):
            event = replace(event, state=WITHDRAWN, content=Content(), picture=None)
        event = self._add(event)
        if event.picture and draft.picture:
            await self.save()
            await tx.events.add_picture(event, draft.picture)
            await tx.expiry.trim_pictures(caller.user, self._settings.picture_megabytes << 20)
        return Published(event, False)

    def take_back(
        self, events: list[RelayEvent], *, reason: str | None = None, only_for: int | None = None
    ) -> None:
        """Add events that remove these cards: one per `request_id`, which clients may match on."""
        groups: dict[tuple[str, str | None], list[RelayEvent]] = {}
        for event in events:
            groups.setdefault((event.session_id, event.request_id), []).append(event)
        for (session_id, request_id), group in groups.items():
            withdrawal = RelayEvent(
                cursor=0,
                event_id=secrets.token_hex(16),
                inbox=group[0].inbox,
                session_id=session_id,
                kind=hint.INPUT_RESOLVED,
                publisher=RELAY,
                created_at=int(self._now),
                expires_at=int(self._now) + self._settings.event_seconds,
                request_id=request_id or group[0].event_id,
                reason=reason,
                only_for=only_for,
            )
            self._add(_withdrawing(withdrawal, group))

    async def save(self) -> None:
        events, self._unsaved = self._unsaved, []
        if events:
            await self._tx.change_settings(last_cursor=self._last_cursor)
            await self._tx.events.add(events)
            await self._tx.outbox.queue([each for each in events if each.state == OPEN], self._now)

    def _add(self, event: RelayEvent) -> RelayEvent:
        self._last_cursor = next_cursor(self._last_cursor, self._now)
        self._unsaved.append(replace(event, cursor=self._last_cursor))
        self.held[event.publisher] += 1
        return self._unsaved[-1]

    def _event_of(self, caller: Caller, draft: Draft) -> RelayEvent:
        picture = draft.picture
        return RelayEvent(
            cursor=0,
            event_id=secrets.token_hex(16),
            inbox=caller.inbox,
            session_id=_session(caller, draft.session_id),
            kind=draft.kind,
            publisher=caller.user,
            created_at=int(self._now),
            expires_at=int(self._now) + (draft.ttl or self._settings.event_seconds),
            content=draft.content,
            picture={"type": picture.type, "size": len(picture.content)} if picture else None,
            priority=draft.priority,
            turn_id=draft.turn_id,
            request_id=draft.request_id,
            key=draft.key,
        )

    async def _sharing(self, column: Shared, event: RelayEvent) -> list[RelayEvent]:
        if (value := getattr(event, column)) is None:
            return []
        if any(getattr(each, column) == value for each in self._unsaved):
            await self.save()
        most = 1 if column == "key" else limits.RELATED_EVENTS
        return await self._tx.events.sharing(column, event, most)

    async def _with_request(
        self, event: RelayEvent, draft: Draft
    ) -> tuple[RelayEvent, list[RelayEvent]]:
        """Return the event, and the earlier events with its `request_id`.

        As in ntfy, a publisher may update a message by giving its event id as the sequence id. The
        returned event then takes that message's `request_id`, if the message has one.
        """
        of_request = await self._sharing("request_id", event)
        is_known = any(each.kind != hint.INPUT_RESOLVED for each in of_request)
        if is_known or not event.request_id or not draft.is_report or draft.is_alert:
            return event, of_request
        named = await self._tx.events.find(event.inbox, event.request_id)
        if not named or (named.kind, named.session_id) != (hint.MESSAGE, event.session_id):
            return event, of_request
        event = replace(event, request_id=named.request_id or named.event_id)
        return event, [*await self._sharing("request_id", event), named]

    async def _repeated(
        self, event: RelayEvent, draft: Draft, ended: list[RelayEvent]
    ) -> RelayEvent | None:
        """Return the earlier event of which `event` is a duplicate, or None."""
        is_keyed = bool(event.key) and not draft.is_alert
        for earlier in await self._sharing("key", event) if is_keyed else ended:
            is_recent = self._now - earlier.created_at < limits.RETRY_SECONDS
            is_same = earlier.is_open(self._now) and _says_the_same(event, earlier)
            if draft.is_alert:
                is_repeat = is_same and event.key == earlier.key
            else:
                is_repeat = is_recent and (is_keyed or is_same)
            # A repeated status report still applies, so show it again if a user dismissed it.
            reminds = draft.is_report and not is_keyed
            if is_repeat and not (reminds and await self._tx.events.dismissed_by(earlier)):
                return earlier
        return None

    async def _resolve(
        self, event: RelayEvent, draft: Draft, ended: list[RelayEvent]
    ) -> RelayEvent:
        """Withdraw `ended`. For an alert, copy its text to `event`, for users who never saw it."""
        await end(self._tx, ended, WITHDRAWN, self._now)
        event, alert = _withdrawing(event, ended), ended[0]
        if not (draft.is_alert and alert.is_open(self._now)):
            return self._add(event)
        card_id = alert.card_id or alert.event_id
        event = self._add(replace(event, reason=RESOLVED, content=alert.content, card_id=card_id))
        # A user who dismissed the alert is not shown its resolution.
        for user in await self._tx.events.dismissed_by(alert):
            await self._tx.events.dismiss(event, user)
        return event


def _ends(event: RelayEvent, draft: Draft, earlier: RelayEvent) -> bool:
    """Whether `event` resolves or replaces `earlier`, which shares its request or turn id."""
    if earlier.state != OPEN or earlier.kind == hint.INPUT_RESOLVED:
        return False
    if event.kind in _ENDS_OF_TURN:
        is_same_turn = event.turn_id is not None and earlier.turn_id == event.turn_id
        return earlier.kind == hint.INPUT and is_same_turn
    if event.request_id != (earlier.request_id or earlier.event_id):
        return False
    return draft.is_report or (earlier.kind == hint.INPUT and event.kind != hint.MESSAGE)


def _updates(event: RelayEvent, draft: Draft, ended: RelayEvent) -> bool:
    """Whether `event` updates the card of `ended` in place, rather than getting a new card.

    A question always gets a new card, so that buttons cannot change meaning as someone taps them.
    """
    if event.content.is_question or ended.content.is_question or event.kind != ended.kind:
        return False
    return not draft.is_alert or event.key == ended.key


def _says_the_same(event: RelayEvent, earlier: RelayEvent) -> bool:
    compared = ("kind", "content", "priority", "turn_id")
    is_same = all(getattr(event, name) == getattr(earlier, name) for name in compared)
    return is_same and not event.picture and not earlier.picture


def _was_overtaken(
    draft: Draft, of_request: list[RelayEvent], of_turn: list[RelayEvent], now: float
) -> bool:
    """Whether the draft is an `input` that arrived just after the event that should cancel it.

    An `input` says that a job awaits the user. It is cancelled by the end of that run of the job
    (the same `turn_id`), or by an `input_resolved` with the same `request_id`. The latter counts
    only if no other event has that id; otherwise it cancelled an earlier input, and this is new.
    """
    if draft.kind != hint.INPUT or draft.is_report:
        return False
    ends = [each for each in of_turn if each.kind in _ENDS_OF_TURN]
    if [each.kind for each in of_request] == [hint.INPUT_RESOLVED]:
        ends += of_request
    return any(now - each.created_at < limits.OVERTAKING_SECONDS for each in ends)


def _withdrawing(event: RelayEvent, ended: list[RelayEvent]) -> RelayEvent:
    """Return `event` set to remove the cards of `ended`, and to expire no sooner than they do."""
    return replace(
        event,
        withdraws=tuple(id for each in ended for id in (each.event_id, each.card_id) if id),
        expires_at=max(each.expires_at for each in (event, *ended)),
    )


def _session(caller: Caller, named: str | None) -> str:
    """Return the session to publish in, or refuse a caller who may not publish there.

    A user with only one session need not name it, since some senders have no field for it.
    """
    if not caller.grant or not caller.grant.publishes:
        raise Refusal("forbidden", f"this user may not publish in profile {caller.profile}")
    allowed = caller.grant.sessions
    session_id = named or (min(allowed) if allowed and len(allowed) == 1 else api.DEFAULT_SESSION)
    if not covers(allowed, frozenset([session_id])):
        raise Refusal("forbidden", f"this user may not publish with session_id {session_id}")
    return session_id
