"""The send queue: each device's next hint (a push that says it has new events) and its failures."""

from dataclasses import fields

from ...api import DIRECT
from ..model import Device, OutboxEntry, RelayEvent
from . import notices
from .devices import AUDIENCE, audience_of
from .engine import Row, Sql

_ENTRY = [field.name for field in fields(OutboxEntry)]
_SELECT = f"SELECT {', '.join(_ENTRY)} FROM outbox"
_WAITS = "cursor > hinted"
_AFRESH = "claim = 0, failures = 0, refusals = 0, demanded_ms = 0"
_RELEASE = "UPDATE outbox SET claim = 0, due_ms = :now_ms"
_TAKE_HINT = f"""cursor = :cursor, event_id = :event_id, kind = :kind,
    expires_at = CASE WHEN {_WAITS} THEN greatest(expires_at, :expires_at) ELSE :expires_at END,
    urgency = CASE WHEN {_WAITS} THEN greatest(urgency, :urgency) ELSE :urgency END,
    queued_at = CASE WHEN {_WAITS} AND due_ms IS NOT NULL THEN queued_at ELSE :created_at END,
    due_ms = coalesce(due_ms, :now_ms)"""


class Outbox:
    def __init__(self, sql: Sql, announced: set[str]) -> None:
        self._sql = sql
        self._announced = announced

    async def entry(self, device: Device) -> OutboxEntry | None:
        rows = await self._sql.run(f"{_SELECT} WHERE device = :key", key=device.key)
        return _entry(rows[0]) if rows else None

    async def open(self, device: Device, origin: str, hinted: int, now: float) -> int:
        """Give the device a row if it has none. Returns the cursor up to which it needs no hint."""
        [row] = await self._sql.run(
            """INSERT INTO outbox (device, origin, seen_at, hinted)
            VALUES (:key, :origin, :now, :hinted)
            ON CONFLICT (device) DO UPDATE SET origin = excluded.origin RETURNING hinted""",
            key=device.key,
            origin=origin,
            hinted=hinted,
            now=int(now),
        )
        return int(row["hinted"])

    async def start_afresh(self, device: Device, challenge: bytes | None, now: float) -> None:
        """Forget the device's failures and any send under way, and make its next send due."""
        await self._sql.run(
            f"""UPDATE outbox SET {_AFRESH}, challenge = :challenge, seen_at = :now,
            queued_at = :now, due_ms = :now_ms WHERE device = :key""",
            key=device.key,
            challenge=challenge,
            now=int(now),
            now_ms=_ms(now),
        )
        self._announced.add(notices.OUTBOX)

    async def queue(self, events: list[RelayEvent], now: float) -> None:
        """Queue a hint for each device that wants any of the events, replacing any unsent hint."""
        by_audience: dict[tuple[object, ...], list[RelayEvent]] = {}
        for event in events:
            by_audience.setdefault(tuple(audience_of(event).values()), []).append(event)
        # Update oldest group first, so that a device in several groups keeps the newest hint.
        groups = sorted(by_audience.values(), key=lambda group: group[-1].cursor)
        await self._sql.run_each(
            f"UPDATE outbox SET {_TAKE_HINT} WHERE device IN (SELECT device FROM {AUDIENCE})",
            [_hint(group, now) | audience_of(group[0]) for group in groups],
        )
        self._announced.add(notices.OUTBOX)

    async def replace_hint(self, device: Device, events: list[RelayEvent], now: float) -> None:
        await self._sql.run("UPDATE outbox SET cursor = 0 WHERE device = :key", key=device.key)
        if events:
            query = f"UPDATE outbox SET {_TAKE_HINT} WHERE device = :key"
            await self._sql.run(query, key=device.key, **_hint(events, now))
            self._announced.add(notices.OUTBOX)

    async def note_seen(self, device: Device, acknowledged: int, now: float) -> None:
        """Record that the device read its events. It is online, so bring any retry forward."""
        rows = await self._sql.run(
            """UPDATE outbox SET seen_at = :now,
            hinted = greatest(hinted, least(cursor, :acknowledged)),
            due_ms = CASE WHEN claim = 0 AND due_ms > :now_ms THEN greatest(demanded_ms, :now_ms)
                ELSE due_ms END
            WHERE device = :key RETURNING failures""",
            key=device.key,
            acknowledged=acknowledged,
            now=int(now),
            now_ms=_ms(now),
        )
        if rows and rows[0]["failures"]:
            self._announced.add(notices.OUTBOX)

    async def due(
        self, most: int, *, retries: bool, avoid: list[str], now: float
    ) -> list[OutboxEntry]:
        """Lock and return the rows that are due. Recently active devices come first in a tie."""
        rows = await self._sql.run(
            f"""{_SELECT} WHERE {_lane(retries)} AND due_ms <= :now_ms
            ORDER BY due_ms, seen_at DESC LIMIT :most FOR UPDATE SKIP LOCKED""",
            avoid=avoid,
            most=most,
            now_ms=_ms(now),
        )
        return [*map(_entry, rows)]

    async def claim(self, keys: list[str], claim: int, until: float) -> None:
        query = "UPDATE outbox SET claim = :claim, due_ms = :until_ms WHERE device IN :keys"
        if keys:
            await self._sql.run(query, claim=claim, until_ms=_ms(until), keys=keys)

    async def next_due(self, *, retries: bool, avoid: list[str]) -> float | None:
        query = f"SELECT due_ms FROM outbox WHERE {_lane(retries)} ORDER BY due_ms LIMIT 1"
        rows = await self._sql.run(query, avoid=avoid)
        return rows[0]["due_ms"] / 1000 if rows else None

    async def park(self, keys: list[str]) -> None:
        """Clear the due time of devices that turned out to have nothing to send."""
        query = "UPDATE outbox SET claim = 0, due_ms = NULL, challenge = NULL WHERE device IN :keys"
        if keys:
            await self._sql.run(query, keys=keys)

    async def succeed(self, key: str, claim: int, cursor: int, now: float) -> bool:
        """Record a successful send. Returns whether a newer hint was queued meanwhile.

        A directly connected device's challenge is kept, to be sent again if the device reconnects.
        """
        rows = await self._sql.run(
            f"""UPDATE outbox SET {_AFRESH}, hinted = greatest(hinted, :cursor),
            challenge = CASE WHEN origin = '{DIRECT}' THEN challenge END,
            due_ms = CASE WHEN :cursor > 0 AND cursor > greatest(hinted, :cursor) THEN :now_ms END,
            queued_at = :now
            WHERE device = :key AND claim = :claim RETURNING due_ms""",
            key=key,
            claim=claim,
            cursor=cursor,
            now=int(now),
            now_ms=_ms(now),
        )
        return any(row["due_ms"] for row in rows)

    async def fail(
        self, key: str, claim: int, *, refused: bool, retry_at: float, demanded: float
    ) -> None:
        await self._sql.run(
            """UPDATE outbox SET claim = 0, failures = failures + 1, refusals = refusals + :refused,
            due_ms = greatest(:retry_ms, :demanded_ms), demanded_ms = :demanded_ms
            WHERE device = :key AND claim = :claim""",
            key=key,
            claim=claim,
            refused=int(refused),
            retry_ms=_ms(retry_at),
            demanded_ms=_ms(demanded),
        )

    async def release(self, key: str, claim: int, now: float) -> None:
        query = f"{_RELEASE} WHERE device = :key AND claim = :claim"
        await self._sql.run(query, key=key, claim=claim, now_ms=_ms(now))
        self._announced.add(notices.OUTBOX)

    async def release_all(self, now: float) -> None:
        await self._sql.run(f"{_RELEASE} WHERE claim != 0", now_ms=_ms(now))

    async def depth(self) -> tuple[int, int | None]:
        """Return how many devices await a hint or challenge, and when the longest wait began."""
        waiting = [
            row
            for retries in (False, True)
            for row in await self._sql.run(
                f"""SELECT count(*) AS n, min(queued_at) AS since FROM outbox
                WHERE {_lane(retries)} AND ({_WAITS} OR challenge IS NOT NULL)""",
                avoid=[],
            )
            if row["n"]
        ]
        return sum(row["n"] for row in waiting), min((r["since"] for r in waiting), default=None)


def _lane(retries: bool) -> str:
    failures = "failures > 0" if retries else "failures = 0"
    return f"due_ms IS NOT NULL AND {failures} AND NOT (origin IN :avoid)"


def _hint(oldest_first: list[RelayEvent], now: float) -> dict[str, object]:
    """Return the column values of one hint that covers all the events and names the newest."""
    return {
        **{name: getattr(oldest_first[-1], name) for name in ("cursor", "event_id", "kind")},
        "created_at": oldest_first[0].created_at,
        "expires_at": max(event.expires_at for event in oldest_first),
        "urgency": max(event.urgency for event in oldest_first),
        "now_ms": _ms(now),
    }


def _entry(row: Row) -> OutboxEntry:
    return OutboxEntry(**{name: row[name] for name in _ENTRY})


def _ms(seconds: float) -> int:
    return int(seconds * 1000)
