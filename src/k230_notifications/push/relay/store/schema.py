"""The tables. SQLite and PostgreSQL each map NUMBER, NAME, TEXT and BYTES to their own types."""

import re
from collections.abc import Mapping

VERSION = 3

# Each table's columns. A list is stored as text, one item to a line. NULL in place of a list of
# sessions means all sessions.
TABLES = {
    # One row. Each engine's `is_copy` uses `home` to recognise a restored backup.
    "settings": """
        version NUMBER NOT NULL, home NUMBER NOT NULL, vapid_key BYTES NOT NULL,
        paused NUMBER NOT NULL, restored NUMBER NOT NULL, event_seconds NUMBER NOT NULL,
        session_events NUMBER NOT NULL, last_cursor NUMBER NOT NULL, gap_cursor NUMBER NOT NULL,
        last_user NUMBER NOT NULL, picture_megabytes NUMBER NOT NULL""",
    "users": """
        id NUMBER PRIMARY KEY, name NAME NOT NULL UNIQUE, token_digest BYTES NOT NULL UNIQUE,
        bucket_full_at_us NUMBER NOT NULL DEFAULT 0""",
    "grants": """
        user_id NUMBER NOT NULL, profile NAME NOT NULL, sessions TEXT, reads NUMBER NOT NULL,
        publishes NUMBER NOT NULL, inbox_owner NUMBER, PRIMARY KEY (user_id, profile)""",
    "registrations": """
        device NAME PRIMARY KEY, user_id NUMBER NOT NULL, status NAME NOT NULL,
        generation NUMBER NOT NULL, first_cursor NUMBER NOT NULL,
        endpoint TEXT, p256dh BYTES, auth BYTES, nonce NAME, revision NUMBER, kinds TEXT,
        sessions TEXT, challenge_digest BYTES, challenge_expires_at NUMBER""",
    "nonces": "device NAME NOT NULL, nonce NAME NOT NULL, PRIMARY KEY (device, nonce)",
    "events": """
        cursor NUMBER PRIMARY KEY, event_id NAME NOT NULL UNIQUE, inbox NAME NOT NULL,
        session_id NAME NOT NULL, kind NAME NOT NULL, publisher NUMBER NOT NULL,
        created_at NUMBER NOT NULL, expires_at NUMBER NOT NULL, state NAME NOT NULL,
        swept NUMBER NOT NULL DEFAULT 0, title TEXT NOT NULL, body TEXT NOT NULL, link TEXT,
        choices TEXT, takes_text NUMBER NOT NULL DEFAULT 0, placeholder TEXT, priority NUMBER,
        turn_id NAME, request_id NAME, key NAME, withdraws TEXT, only_for NUMBER,
        answer_device NAME, answer_user NAME, answer_at NUMBER, answer_choice TEXT,
        answer_text TEXT, links TEXT, is_private NUMBER NOT NULL DEFAULT 0, reason NAME,
        card_id NAME, picture_type NAME, picture_size NUMBER, checksum NUMBER NOT NULL""",
    "pictures": "cursor NUMBER PRIMARY KEY, content BYTES NOT NULL",
    "dismissals": "cursor NUMBER NOT NULL, user_id NUMBER NOT NULL, PRIMARY KEY (cursor, user_id)",
    # For each session, the cursor of the newest deleted event that a device may not have read.
    "forgotten": """
        inbox NAME NOT NULL, session_id NAME NOT NULL, cursor NUMBER NOT NULL,
        PRIMARY KEY (inbox, session_id)""",
    # The send queue: each device's next hint, a push that announces events up to `cursor`. Events
    # up to `hinted` need no hint. `due_ms` is when to send, or NULL. During a send, `claim` is set
    # and `due_ms` is when another server may take over. `demanded_ms` is the end of a Retry-After.
    "outbox": """
        device NAME PRIMARY KEY, origin TEXT NOT NULL DEFAULT '', seen_at NUMBER NOT NULL,
        hinted NUMBER NOT NULL, cursor NUMBER NOT NULL DEFAULT 0, event_id NAME NOT NULL DEFAULT '',
        kind NAME NOT NULL DEFAULT '', expires_at NUMBER NOT NULL DEFAULT 0,
        urgency NUMBER NOT NULL DEFAULT 0, queued_at NUMBER NOT NULL DEFAULT 0, challenge BYTES,
        due_ms NUMBER, demanded_ms NUMBER NOT NULL DEFAULT 0, claim NUMBER NOT NULL DEFAULT 0,
        failures NUMBER NOT NULL DEFAULT 0, refusals NUMBER NOT NULL DEFAULT 0""",
    # The sessions and event kinds that each device asked for and its user may read. The session `*`
    # means all sessions.
    "interests": """
        inbox NAME NOT NULL, session_id NAME NOT NULL, device NAME NOT NULL,
        user_id NUMBER NOT NULL, kinds TEXT NOT NULL, PRIMARY KEY (session_id, inbox, device)""",
    # Event counts for the quotas. A publisher's totals have `*` as their inbox and session.
    "usage": """
        inbox NAME NOT NULL, session_id NAME NOT NULL, publisher NUMBER NOT NULL,
        unswept NUMBER NOT NULL, swept NUMBER NOT NULL,
        PRIMARY KEY (publisher, inbox, session_id)""",
}
DERIVED = ("interests", "usage")  # not copied with a database, but rebuilt from the other tables
ALL = "*"

# Expressions shared by the indexes below and the queries in feeds.py. The needless `- 0` and `+ 0`
# make each query match only its own index. Otherwise a planner with stale statistics could scan all
# events by cursor.
BY_INBOX = "(inbox || '/')", "(cursor - 0)"
BY_SESSION = "(inbox || '/' || session_id)", "(cursor + 0)"

_INDEXES = {
    "registrations_by_user": "registrations (user_id, status)",
    "interests_by_device": "interests (device)",
    "events_by_inbox": f"events ({', '.join(BY_INBOX)})",
    "events_by_session": f"events ({', '.join(BY_SESSION)})",
    "events_by_key": "events (key, inbox, session_id, cursor) WHERE key IS NOT NULL",
    "events_by_request": """events (request_id, inbox, session_id, cursor)
        WHERE request_id IS NOT NULL""",
    "events_by_turn": "events (turn_id, inbox, session_id, cursor) WHERE turn_id IS NOT NULL",
    "events_by_expiry": "events (swept, expires_at)",
    "events_by_publisher": "events (publisher, swept, expires_at)",
    "events_with_pictures": """events (publisher, cursor, picture_size)
        WHERE picture_size IS NOT NULL""",
    "forgotten_by_inbox": f"forgotten ({', '.join(BY_INBOX)})",
    "forgotten_by_session": f"forgotten ({', '.join(BY_SESSION)})",
    "outbox_first_tries": "outbox (due_ms, seen_at DESC) WHERE due_ms IS NOT NULL AND failures = 0",
    "outbox_retries": "outbox (due_ms, seen_at DESC) WHERE due_ms IS NOT NULL AND failures > 0",
}

_COLUMN = re.compile(r"(\w+) (NUMBER|NAME|TEXT|BYTES)( NOT NULL| PRIMARY KEY|)")


def columns(table: str) -> list[str]:
    return [name for name, _, _ in _COLUMN.findall(TABLES[table])]


def statements(types: Mapping[str, str], options: str = "") -> dict[str, str]:
    """The SQL that creates each table and index, by name. `{0}` in a type is the column's name."""

    def spelled(column: re.Match[str]) -> str:
        return f"{column[1]} {types[column[2]].format(column[1])}{column[3]}"

    tables = {
        name: f"CREATE TABLE {name} ({' '.join(_COLUMN.sub(spelled, body).split())}){options}"
        for name, body in TABLES.items()
    }
    indexes = {
        name: f"CREATE INDEX {name} ON {' '.join(on.split())}" for name, on in _INDEXES.items()
    }
    return tables | indexes
