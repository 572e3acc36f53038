"""Registrations, and the index of which device wants which session."""

from ... import api
from ..model import Challenge, Device, Reader, Registration, RelayEvent, Scope, Subscription
from . import notices, schema
from .engine import Row, Sql, from_lines, to_lines, upsert
from .users import sessions_column, sessions_in

_COLUMNS = schema.columns("registrations")
_SELECT = f"SELECT {', '.join(_COLUMNS)} FROM registrations"
_LIVE = f"status IN ('{api.PENDING}', '{api.ACTIVE}')"

# SQL that selects the `interests` rows that match an event. `audience_of` gives its parameters.
AUDIENCE = f"""interests WHERE inbox = :inbox AND session_id IN (:session_id, '{schema.ALL}')
    AND kinds LIKE :kind_pattern AND user_id = coalesce(:only_for, user_id)"""


def audience_of(event: RelayEvent) -> dict[str, object]:
    return {
        "inbox": event.inbox,
        "session_id": event.session_id,
        "kind_pattern": f"%<{event.kind}>%",
        "only_for": event.only_for,
    }


class Devices:
    def __init__(self, sql: Sql, announced: set[str]) -> None:
        self._sql = sql
        self._announced = announced

    async def find(self, device: Device) -> Registration | None:
        rows = await self._sql.run(f"{_SELECT} WHERE device = :key", key=device.key)
        return _registration(rows[0]) if rows else None

    async def with_keys(self, keys: list[str]) -> dict[str, Registration]:
        rows = await self._sql.run(f"{_SELECT} WHERE device IN :keys", keys=keys) if keys else []
        return {row["device"]: _registration(row) for row in rows}

    async def live(self) -> list[Registration]:
        return [*map(_registration, await self._sql.run(f"{_SELECT} WHERE {_LIVE}"))]

    async def revoked(self) -> list[Registration]:
        return [*map(_registration, await self._sql.run(f"{_SELECT} WHERE NOT {_LIVE}"))]

    async def live_of(self, user: int) -> list[Registration]:
        rows = await self._sql.run(f"{_SELECT} WHERE user_id = :id AND {_LIVE}", id=user)
        return [*map(_registration, rows)]

    async def count(self, user: int) -> dict[str, int]:
        """How many installations the user has, by status."""
        rows = await self._sql.run(
            "SELECT status, count(*) AS n FROM registrations WHERE user_id = :id GROUP BY status",
            id=user,
        )
        return {row["status"]: row["n"] for row in rows}

    async def save(self, registration: Registration) -> None:
        key = registration.device.key
        row = dict.fromkeys(_COLUMNS) | _row(registration)
        await self._sql.run(upsert("registrations", "device", row), **row)
        if registration.status == api.REVOKED:
            for table in ("nonces", "interests", "outbox"):
                await self._sql.run(f"DELETE FROM {table} WHERE device = :key", key=key)
            self._announced.add(f"{notices.REVOKED} {registration.user} {key}")
        self._announced.add(f"{notices.GENERATION} {key} {registration.generation}")

    async def use_nonce(self, device: Device, nonce: str) -> bool:
        """Record a registration's nonce. False if the device has used it before."""
        query = """INSERT INTO nonces (device, nonce) VALUES (:key, :nonce)
            ON CONFLICT DO NOTHING RETURNING nonce"""
        return bool(await self._sql.run(query, key=device.key, nonce=nonce))

    async def save_interests(self, device: Device, reader: Reader) -> None:
        await self._sql.run("DELETE FROM interests WHERE device = :key", key=device.key)
        shared = {
            "inbox": reader.inbox,
            "device": device.key,
            "user_id": reader.user,
            "kinds": "".join(f"<{kind}>" for kind in sorted(reader.scope.kinds)),
        }
        sessions = [schema.ALL] if reader.scope.sessions is None else reader.scope.sessions
        await self._sql.insert("interests", [{**shared, "session_id": each} for each in sessions])

    async def all_have_dismissed(self, event: RelayEvent) -> bool:
        """Whether every user with a device that gets this event has dismissed it."""
        query = f"""SELECT 1 FROM {AUDIENCE}
            AND user_id NOT IN (SELECT user_id FROM dismissals WHERE cursor = :cursor) LIMIT 1"""
        return not await self._sql.run(query, cursor=event.cursor, **audience_of(event))


def _row(registration: Registration) -> dict[str, object]:
    row: dict[str, object] = {
        "device": registration.device.key,
        "user_id": registration.user,
        "status": registration.status,
        "generation": registration.generation,
        "first_cursor": registration.first_cursor,
    }
    if wanted := registration.subscription:
        row |= {
            "endpoint": wanted.endpoint,
            "p256dh": wanted.p256dh,
            "auth": wanted.auth,
            "nonce": wanted.nonce,
            "revision": wanted.revision,
            "kinds": to_lines(sorted(wanted.scope.kinds)),
            "sessions": sessions_column(wanted.scope.sessions),
        }
    if challenge := registration.challenge:
        row |= {"challenge_digest": challenge.digest, "challenge_expires_at": challenge.expires_at}
    return row


def _registration(row: Row) -> Registration:
    subscription = challenge = None
    if row["endpoint"]:
        subscription = Subscription(
            endpoint=row["endpoint"],
            p256dh=row["p256dh"],
            auth=row["auth"],
            nonce=row["nonce"],
            revision=row["revision"],
            scope=Scope(frozenset(from_lines(row["kinds"])), sessions_in(row)),
        )
    if row["challenge_digest"]:
        challenge = Challenge(row["challenge_digest"], row["challenge_expires_at"])
    profile, _, installation_id = row["device"].partition("/")
    return Registration(
        device=Device(profile, installation_id),
        user=row["user_id"],
        status=row["status"],
        generation=row["generation"],
        first_cursor=row["first_cursor"],
        subscription=subscription,
        challenge=challenge,
    )
