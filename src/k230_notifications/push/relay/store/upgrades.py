"""The chain of formats. Each step presents the tables of one format as those of the next."""

import json
from collections import defaultdict
from collections.abc import AsyncIterator, Callable
from typing import TypeAlias

from ... import hint
from ..limits import RELATED_EVENTS
from ..model import OPEN, OPERATOR, WITHDRAWN
from .engine import Row, to_lines
from .schema import TABLES, VERSION

# Gives the rows of a table, as often as it is asked.
Source: TypeAlias = Callable[[str], AsyncIterator[Row]]


def upgraded(source: Source, version: int) -> Source:
    for step in range(version, VERSION):
        source = _STEPS[step](source)
    return source


def _from_1(old: Source) -> Source:
    """Format 1 has lists in JSON, a hint for each event, and no record of what withdraws what."""

    async def rows(table: str) -> AsyncIterator[Row]:
        match table:
            case "settings":
                counters = {row["name"]: row["seq"] async for row in old("sqlite_sequence")}
                async for row in old(table):
                    yield {**row, "last_user": counters.get("users", 0)}
            case "users":
                async for row in old(table):
                    yield row
            case "grants":
                async for row in old(table):
                    yield {**row, "sessions": _lines(row["sessions"])}
            case "nonces":
                async for row in old(table):
                    yield _keyed(row)
            case "registrations":
                async for row in old(table):
                    lists = {name: _lines(row[name]) for name in ("kinds", "sessions")}
                    yield _keyed(row, "seen_at", "challenge_unsent") | lists
            case "outbox":
                async for row in _outbox_from_1(old):
                    yield row
            case "events":
                async for row in _events_from_1(old):
                    yield row

    return rows


async def _outbox_from_1(old: Source) -> AsyncIterator[Row]:
    last_cursor = max([row["last_cursor"] async for row in old("settings")], default=0)
    queued = defaultdict(list)
    async for row in old("outbox"):
        queued[_keyed(row)["device"]].append(row["cursor"])
    async for row in old("registrations"):
        if row["endpoint"]:
            device = _keyed(row)["device"]
            yield {
                "device": device,
                "seen_at": row["seen_at"],
                "queued_at": row["seen_at"],
                "hinted": min(queued[device], default=last_cursor + 1) - 1,
                "challenge": row["challenge_unsent"],
                "due_ms": 0 if row["challenge_unsent"] else None,
            }


async def _events_from_1(old: Source) -> AsyncIterator[Row]:
    cancelled = defaultdict(list)
    async for row in old("events"):
        if row["cancelled"]:
            for column in ("request_id", "turn_id"):
                key = row["profile"], row["session_id"], column, row[column]
                cancelled[key].append(row["event_id"])
    async for row in old("events"):
        column = "request_id" if row["kind"] == hint.INPUT_RESOLVED else "turn_id"
        resolves = row["kind"] not in (hint.INPUT, hint.MESSAGE) and row[column]
        key = row["profile"], row["session_id"], column, row[column]
        yield {name: value for name, value in row.items() if name != "cancelled"} | {
            "publisher": row["publisher"] or OPERATOR,
            "state": WITHDRAWN if row["cancelled"] else OPEN,
            "withdraws": to_lines(cancelled[key][-RELATED_EVENTS:] if resolves else None),
        }


def _keyed(row: Row, *dropped: str) -> dict[str, object]:
    unwanted = ("profile", "installation_id", *dropped)
    kept = {name: value for name, value in row.items() if name not in unwanted}
    return {"device": f"{row['profile']}/{row['installation_id']}", **kept}


def _lines(listed: str | None) -> str | None:
    try:
        return None if listed is None else to_lines(json.loads(listed))
    except (ValueError, TypeError):
        return ""  # damage must not widen a grant


_STEPS: dict[int, Callable[[Source], Source]] = {1: _from_1}

# The tables of each format, by which a repair reads a damaged file.
FORMATS = {
    1: {
        "settings": """vapid_key BYTES NOT NULL, paused NUMBER NOT NULL,
            event_seconds NUMBER NOT NULL, last_cursor NUMBER NOT NULL""",
        "users": "id NUMBER PRIMARY KEY, name NAME NOT NULL, token_digest BYTES NOT NULL",
        "sqlite_sequence": "name NAME NOT NULL, seq NUMBER NOT NULL",
        "grants": """user_id NUMBER NOT NULL, profile NAME NOT NULL, sessions TEXT,
            reads NUMBER NOT NULL, publishes NUMBER NOT NULL""",
        "registrations": """profile NAME NOT NULL, installation_id NAME NOT NULL,
            user_id NUMBER NOT NULL, status NAME NOT NULL, generation NUMBER NOT NULL,
            first_cursor NUMBER NOT NULL, seen_at NUMBER NOT NULL, endpoint TEXT, p256dh BYTES,
            auth BYTES, nonce NAME, revision NUMBER, kinds TEXT, sessions TEXT,
            challenge_digest BYTES, challenge_expires_at NUMBER, challenge_unsent BYTES""",
        "nonces": "profile NAME NOT NULL, installation_id NAME NOT NULL, nonce NAME NOT NULL",
        "events": """cursor NUMBER PRIMARY KEY, event_id NAME NOT NULL, kind NAME NOT NULL,
            created_at NUMBER NOT NULL, expires_at NUMBER NOT NULL, session_id NAME NOT NULL,
            title TEXT NOT NULL, body TEXT NOT NULL, turn_id NAME, request_id NAME,
            profile NAME NOT NULL, publisher NUMBER, key NAME, cancelled NUMBER NOT NULL""",
        "outbox": "profile NAME NOT NULL, installation_id NAME NOT NULL, cursor NUMBER NOT NULL",
    },
    VERSION: TABLES,
}
