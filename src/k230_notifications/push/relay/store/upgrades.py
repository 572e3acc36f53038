"""Upgrades from older database formats. Each step converts one format's rows to the next's."""

import json
from collections import defaultdict
from collections.abc import AsyncIterator, Callable
from typing import TypeAlias

from ... import hint
from ..limits import RELATED_EVENTS
from ..model import OPEN, OPERATOR, WITHDRAWN
from .engine import Row, to_lines
from .events import checksum
from .schema import VERSION

# A function that gives the rows of the named table. It can be called more than once for a table.
Source: TypeAlias = Callable[[str], AsyncIterator[Row]]


def upgraded(source: Source, version: int) -> Source:
    for step in range(version, VERSION):
        source = _STEPS[step](source)
    return source


def _from_1(old: Source) -> Source:
    """Convert format 1 to 2.

    Format 1 has lists in JSON, an `outbox` row for each unsent event, and no `withdraws` column.
    """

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
        return ""  # an empty list; None would turn a damaged grant into "all sessions"


def _from_2(old: Source) -> Source:
    """Convert format 2 to 3. Format 2 has no pictures, checksums or private inboxes."""

    async def rows(table: str) -> AsyncIterator[Row]:
        if table not in TABLES[2]:
            return
        async for row in old(table):
            match table:
                case "users":
                    yield _renamed(row, "rested_at_us", "bucket_full_at_us")
                case "forgotten":
                    yield _renamed(row, "profile", "inbox")
                case "events":
                    yield _renamed(row, "profile", "inbox") | {"checksum": checksum(row)}
                case _:
                    yield row

    return rows


def _renamed(row: Row, old: str, new: str) -> dict[str, object]:
    return {new if name == old else name: value for name, value in row.items()}


_STEPS: dict[int, Callable[[Source], Source]] = {1: _from_1, 2: _from_2}

# The tables of each earlier format.
_FIRST = ("settings", "users", "grants", "registrations", "nonces", "events", "outbox")
TABLES = {1: _FIRST, 2: (*_FIRST, "dismissals", "forgotten", "interests", "usage")}
