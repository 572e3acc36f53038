"""The database. All SQL is here, and no rule is."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import astuple, fields
from pathlib import Path
from typing import Any

from ...base.program import Failure
from .. import api
from . import limits
from .errors import Refusal
from .model import (
    Challenge,
    Device,
    Event,
    Grant,
    Registration,
    Scope,
    Sessions,
    Settings,
    Subscription,
)

VERSION = 1

# A list is JSON text. NULL in place of a list of sessions stands for all of them.
_SCHEMA = """
CREATE TABLE settings (
    vapid_key BLOB NOT NULL, paused INTEGER NOT NULL, event_seconds INTEGER NOT NULL,
    last_cursor INTEGER NOT NULL);
CREATE TABLE users (
    id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE,
    token_digest BLOB NOT NULL UNIQUE);
CREATE TABLE grants (
    user_id INTEGER NOT NULL REFERENCES users ON DELETE CASCADE, profile TEXT NOT NULL,
    sessions TEXT, reads INTEGER NOT NULL, publishes INTEGER NOT NULL,
    PRIMARY KEY (user_id, profile));
CREATE TABLE registrations (
    profile TEXT NOT NULL, installation_id TEXT NOT NULL, user_id INTEGER NOT NULL,
    status TEXT NOT NULL, generation INTEGER NOT NULL, first_cursor INTEGER NOT NULL,
    seen_at INTEGER NOT NULL,
    endpoint TEXT, p256dh BLOB, auth BLOB, nonce TEXT, revision INTEGER, kinds TEXT, sessions TEXT,
    challenge_digest BLOB, challenge_expires_at INTEGER, challenge_unsent BLOB,
    PRIMARY KEY (profile, installation_id));
CREATE INDEX registrations_by_user ON registrations (user_id, status);
CREATE INDEX registrations_by_status ON registrations (status);
CREATE TABLE nonces (
    profile TEXT NOT NULL, installation_id TEXT NOT NULL, nonce TEXT NOT NULL,
    PRIMARY KEY (profile, installation_id, nonce));
CREATE TABLE events (
    cursor INTEGER PRIMARY KEY, event_id TEXT NOT NULL, kind TEXT NOT NULL,
    created_at INTEGER NOT NULL, expires_at INTEGER NOT NULL, session_id TEXT NOT NULL,
    title TEXT NOT NULL, body TEXT NOT NULL, turn_id TEXT, request_id TEXT,
    profile TEXT NOT NULL, publisher INTEGER, key TEXT, cancelled INTEGER NOT NULL DEFAULT 0);
CREATE UNIQUE INDEX events_by_key ON events (profile, session_id, key);
CREATE INDEX events_by_kind ON events (kind, profile, session_id);
CREATE INDEX events_by_publisher ON events (publisher, expires_at);
CREATE INDEX events_by_expiry ON events (expires_at);
CREATE TABLE outbox (
    profile TEXT NOT NULL, installation_id TEXT NOT NULL, cursor INTEGER NOT NULL,
    PRIMARY KEY (profile, installation_id, cursor));
CREATE INDEX outbox_by_event ON outbox (cursor)
"""

_EVENT = ", ".join(field.name for field in fields(Event))
_OF_DEVICE = "profile = :profile AND installation_id = :installation_id"
_OF_SESSION = "profile = :profile AND session_id = :session_id"
# The plus signs keep SQLite on the cursor's index, so that a read costs only what is new.
_IN_FEED = """cursor > :after AND +profile = :profile AND NOT cancelled
    AND +kind IN (SELECT value FROM json_each(:kinds))
    AND (:sessions IS NULL OR +session_id IN (SELECT value FROM json_each(:sessions)))"""


class Store:
    """Use it inside `reading` or `writing`, and never await in there."""

    def __init__(self, path: Path, settings_if_new: Settings) -> None:
        try:
            self._db = sqlite3.connect(path, timeout=limits.BUSY_SECONDS, isolation_level=None)
            if (version := self._value("PRAGMA user_version")) > VERSION:
                raise Failure(
                    f"{path} has format {version}, and this release reads {VERSION}; upgrade"
                )
            for pragma in ("journal_mode = WAL", "foreign_keys = ON", "secure_delete = ON"):
                self._run(f"PRAGMA {pragma}")
            if not version:
                self._create(settings_if_new)
        except sqlite3.DatabaseError as error:
            advice = "check its permissions, or restore it from a backup"
            raise Failure(f"cannot use {path}: {error}; {advice}") from error

    def close(self) -> None:
        self._db.close()

    @contextmanager
    def reading(self) -> Iterator[None]:
        with self._transaction("BEGIN"):
            yield

    @contextmanager
    def writing(self, *, durable: bool = True) -> Iterator[None]:
        """The only writer from start to end. A power cut can undo one that is not `durable`."""
        self._run(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
        with self._transaction("BEGIN IMMEDIATE"):
            yield

    def settings(self) -> Settings:
        return Settings(*self._run("SELECT * FROM settings").fetchone())

    def save_settings(self, settings: Settings) -> None:
        self._run("DELETE FROM settings")
        self._insert("settings", *astuple(settings))

    # Users

    def users(self) -> dict[str, int]:
        return dict(self._run("SELECT name, id FROM users ORDER BY name"))

    def user_with_token(self, token_digest: bytes) -> int | None:
        row = self._run("SELECT id FROM users WHERE token_digest = :d", d=token_digest).fetchone()
        return row[0] if row else None

    def save_user(self, name: str, token_digest: bytes) -> None:
        self._run(
            """INSERT INTO users (name, token_digest) VALUES (:name, :digest)
            ON CONFLICT (name) DO UPDATE SET token_digest = :digest""",
            name=name,
            digest=token_digest,
        )

    def delete_user(self, user: int) -> None:
        self._run("DELETE FROM users WHERE id = :user", user=user)

    def grants(self, user: int) -> dict[str, Grant]:
        """By profile."""
        rows = self._run("SELECT * FROM grants WHERE user_id = :user ORDER BY profile", user=user)
        return {
            profile: Grant(_from_list(sessions), bool(reads), bool(publishes))
            for _, profile, sessions, reads, publishes in rows
        }

    def save_grant(self, user: int, profile: str, grant: Grant | None) -> None:
        self._run("DELETE FROM grants WHERE user_id = :u AND profile = :p", u=user, p=profile)
        if grant:
            sessions = _to_list(grant.sessions)
            self._insert("grants", user, profile, sessions, grant.reads, grant.publishes)

    # Registrations

    def registration(self, device: Device) -> Registration | None:
        rows = self._run(f"SELECT * FROM registrations WHERE {_OF_DEVICE}", **vars(device))
        return next(map(_registration, rows.fetchall()), None)

    def live_registrations(self) -> list[Registration]:
        rows = self._run("SELECT * FROM registrations WHERE status IN ('pending', 'active')")
        return [_registration(row) for row in rows]

    def count_registrations(self, user: int) -> dict[str, int]:
        """By status."""
        query = "SELECT status, count(*) FROM registrations WHERE user_id = :user GROUP BY status"
        return dict(self._run(query, user=user))

    def save_registration(self, registration: Registration) -> None:
        device = vars(registration.device)
        self._run(f"DELETE FROM registrations WHERE {_OF_DEVICE}", **device)
        self._insert("registrations", *_registration_row(registration))
        if registration.status == api.REVOKED:
            self._run(f"DELETE FROM nonces WHERE {_OF_DEVICE}", **device)
            self._run(f"DELETE FROM outbox WHERE {_OF_DEVICE}", **device)

    def use_nonce(self, device: Device, nonce: str) -> bool:
        """False if it was used before."""
        query = "INSERT INTO nonces VALUES (:profile, :installation_id, :n) ON CONFLICT DO NOTHING"
        return self._run(query, n=nonce, **vars(device)).rowcount == 1

    # Events

    def add_event(self, event: Event, profile: str, publisher: int | None, key: str | None) -> None:
        self._insert("events", *astuple(event), profile, publisher, key, False)
        self._run("UPDATE settings SET last_cursor = :cursor", cursor=event.cursor)

    def event_with_key(self, profile: str, session_id: str, key: str | None) -> Event | None:
        query = f"SELECT {_EVENT} FROM events WHERE {_OF_SESSION} AND key = :key"
        row = self._run(query, profile=profile, session_id=session_id, key=key).fetchone()
        return Event(*row) if row else None

    def related_events(self, profile: str, event: Event, kinds: Iterable[str]) -> list[Event]:
        """Those of the same session that share its request or its turn."""
        query = f"""SELECT {_EVENT} FROM events WHERE {_OF_SESSION}
            AND kind IN (SELECT value FROM json_each(:kinds))
            AND (request_id = :request_id OR turn_id = :turn_id)"""
        rows = self._run(query, profile=profile, kinds=json.dumps(list(kinds)), **vars(event))
        return [Event(*row) for row in rows]

    def cancel_event(self, cursor: int) -> None:
        query = "UPDATE events SET cancelled = 1, title = '', body = '' WHERE cursor = :cursor"
        self._run(query, cursor=cursor)
        self._run("DELETE FROM outbox WHERE cursor = :cursor", cursor=cursor)

    def count_events(self, publisher: int | None, now: int) -> int:
        query = "SELECT count(*) FROM events WHERE publisher IS :publisher AND expires_at > :now"
        return self._value(query, publisher=publisher, now=now)

    def feed(self, profile: str, scope: Scope, after: int, limit: int, now: int) -> list[Event]:
        query = f"""SELECT {_EVENT} FROM events WHERE {_IN_FEED} AND +expires_at > :now
            ORDER BY cursor LIMIT :limit"""
        rows = self._run(query, profile=profile, after=after, limit=limit, now=now, **_lists(scope))
        return [Event(*row) for row in rows]

    def expired_cursors(
        self, profile: str, scope: Scope, after: int, until: int, now: int
    ) -> list[int]:
        query = f"""SELECT cursor FROM events WHERE {_IN_FEED} AND cursor <= :until
            AND +expires_at <= :now"""
        rows = self._run(query, profile=profile, after=after, until=until, now=now, **_lists(scope))
        return [cursor for (cursor,) in rows]

    def sweep(self, now: int) -> None:
        """Erase the text and hints of what has expired, and forget what expired long ago."""
        expired = "SELECT cursor FROM events WHERE expires_at <= :now"
        self._run(f"DELETE FROM outbox WHERE cursor IN ({expired})", now=now)
        self._run(
            """UPDATE events SET title = '', body = ''
            WHERE expires_at <= :now AND (title != '' OR body != '')""",
            now=now,
        )
        self._run(
            f"""DELETE FROM events WHERE expires_at <= :long_ago
            OR cursor IN ({expired} ORDER BY expires_at DESC LIMIT -1 OFFSET :kept)""",
            now=now,
            long_ago=now - limits.EXPIRED_SECONDS,
            kept=limits.EXPIRED_EVENTS,
        )

    # The outbox

    def queue(self, cursor: int, devices: Iterable[Device]) -> None:
        rows = [(device.profile, device.installation_id, cursor) for device in devices]
        self._db.executemany("INSERT INTO outbox VALUES (?, ?, ?)", rows)

    def first_queued(self, device: Device, now: int) -> Event | None:
        query = f"""SELECT {_EVENT} FROM outbox JOIN events USING (cursor, profile)
            WHERE {_OF_DEVICE} AND +expires_at > :now ORDER BY outbox.cursor LIMIT 1"""
        row = self._run(query, now=now, **vars(device)).fetchone()
        return Event(*row) if row else None

    def unqueue(self, device: Device, until: int) -> None:
        query = f"DELETE FROM outbox WHERE {_OF_DEVICE} AND cursor <= :until"
        self._run(query, until=until, **vars(device))

    def count_queued(self, device: Device) -> int:
        return self._value(f"SELECT count(*) FROM outbox WHERE {_OF_DEVICE}", **vars(device))

    def devices_with_mail(self, now: int) -> list[Device]:
        query = """SELECT profile, installation_id FROM registrations AS r
            WHERE status = 'pending' AND challenge_unsent IS NOT NULL AND challenge_expires_at > :t
            OR status = 'active' AND EXISTS (SELECT 1 FROM outbox
                WHERE profile = r.profile AND installation_id = r.installation_id)"""
        return [Device(*row) for row in self._run(query, t=now)]

    def _create(self, settings: Settings) -> None:
        with self.writing():
            if not self._value("PRAGMA user_version"):  # another process may have come first
                for statement in _SCHEMA.split(";"):
                    self._run(statement)
                self.save_settings(settings)
                self._run(f"PRAGMA user_version = {VERSION}")

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[None]:
        try:
            with self._db:
                self._run(begin)
                yield
        except sqlite3.OperationalError as error:
            raise Refusal("busy", f"the database is not ready: {error}", retry_after=1) from error

    def _run(self, query: str, /, **values: object) -> sqlite3.Cursor:
        return self._db.execute(query, values)

    def _value(self, query: str, /, **values: object) -> int:
        return int(self._run(query, **values).fetchone()[0])

    def _insert(self, table: str, *row: object) -> None:
        self._db.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", row)


def _to_list(names: Sessions) -> str | None:
    return None if names is None else json.dumps(sorted(names))


def _from_list(text: str | None) -> Sessions:
    return None if text is None else frozenset(json.loads(text))


def _lists(scope: Scope) -> dict[str, str | None]:
    return {"kinds": _to_list(scope.kinds), "sessions": _to_list(scope.sessions)}


def _registration_row(registration: Registration) -> list[object]:
    device, *columns, subscription, challenge = vars(registration).values()
    row = [*astuple(device), *columns]
    if subscription:
        *delivery, scope = vars(subscription).values()
        row += [*delivery, *_lists(scope).values()]
    else:
        row += [None] * 7
    return row + (list(astuple(challenge)) if challenge else [None] * 3)


def _registration(row: tuple[Any, ...]) -> Registration:
    user, status, generation, first_cursor, seen_at = row[2:7]
    endpoint, p256dh, auth, nonce, revision, kinds, sessions = row[7:14]
    subscription = None
    if endpoint:
        scope = Scope(frozenset(json.loads(kinds)), _from_list(sessions))
        subscription = Subscription(endpoint, p256dh, auth, nonce, revision, scope)
    challenge = Challenge(*row[14:]) if row[14] else None
    return Registration(
        Device(*row[:2]), user, status, generation, first_cursor, seen_at, subscription, challenge
    )
