"""Other people's devices and events, written straight into a relay's store."""

import time

from k230_notifications.push import hint
from k230_notifications.push.relay.store.events import checksum

FIRST_USER = 1000
USERS = 1000  # each with a session of their own

_TEXT = {"title": "Backup finished", "body": "All 12 volumes, in 41 minutes."}
_NUMBERS = """WITH RECURSIVE numbers (n) AS (
    SELECT :first UNION ALL SELECT n + 1 FROM numbers WHERE n + 1 < :end)"""
_USER, _SESSION, _DEVICE = f"{FIRST_USER} + n % {USERS}", f"'s' || n % {USERS}", "'default/d' || n"


async def add_devices(tx, first, end):
    await _insert(
        tx,
        first,
        end,
        "registrations (device, user_id, status, generation, first_cursor, endpoint, p256dh, auth,"
        " nonce, revision, kinds)",
        f"{_DEVICE}, {_USER}, 'active', 1, 0, 'https://push.example/' || n, :key, :key, 'nonce', 1,"
        " :kinds",
        key=bytes(65),
        kinds="\n".join(hint.EVENT_KINDS),
    )
    await _insert(
        tx,
        first,
        end,
        "interests (inbox, session_id, device, user_id, kinds)",
        f"'default', {_SESSION}, {_DEVICE}, {_USER}, :kinds",
        kinds="".join(f"<{kind}>" for kind in hint.EVENT_KINDS),
    )
    await _insert(tx, first, end, "outbox (device, seen_at, hinted)", f"{_DEVICE}, 0, 0")


async def add_events(tx, first, end):
    """They come after every event so far, so a read from an earlier cursor has them in its way."""
    start = (await tx.settings()).last_cursor + 1 - first
    await _insert(
        tx,
        first,
        end,
        "events (cursor, event_id, inbox, session_id, kind, publisher, created_at, expires_at,"
        " state, title, body, checksum)",
        f":start + n, 'e' || n, 'default', {_SESSION}, 'message', {_USER}, :now, :now + 86400,"
        " 'open', :title, :body, :checksum",
        checksum=checksum(_TEXT),
        **_TEXT,
        start=start,
        now=int(time.time()),
    )
    await tx.change_settings(last_cursor=start + end)
    await tx.expiry.recount()


async def _insert(tx, first, end, table, values, **named):
    query = f"INSERT INTO {table} {_NUMBERS} SELECT {values} FROM numbers"
    await tx.sql.run(query, first=first, end=end, **named)
