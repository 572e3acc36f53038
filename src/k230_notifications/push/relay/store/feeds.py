"""Queries for a feed: the events that one reader gets. Other readers' events do not slow them."""

from typing import NamedTuple

from ... import hint
from ..model import OPEN, Reader, RelayEvent
from .engine import Sql
from .events import SELECT, event_in
from .schema import BY_INBOX, BY_SESSION

_WANTED = f"""state = '{OPEN}' AND kind IN :kinds AND coalesce(only_for, :user) = :user
    AND NOT EXISTS (SELECT 1 FROM dismissals WHERE cursor = events.cursor AND user_id = :user)"""
# Adding zero stops the planner from using the expiry index, which covers everybody's events.
_UNEXPIRED = "swept + 0 = 0 AND expires_at + 0 > :now"


class Stretch(NamedTuple):
    last_cursor: int  # the highest cursor in the queried range, among the reader's sessions
    missed: int


class Feeds:
    def __init__(self, sql: Sql) -> None:
        self._sql = sql

    async def events(
        self, reader: Reader, after: int, most: int, now: int, *, newest_first: bool = False
    ) -> list[RelayEvent]:
        unread, cursor = _range(reader)
        rows = await self._sql.run(
            f"""{SELECT} WHERE {unread} AND {_WANTED} AND {_UNEXPIRED}
            ORDER BY {cursor} {"DESC" if newest_first else ""} LIMIT :most""",
            most=most,
            now=now,
            **_values(reader, after),
        )
        return [*map(event_in, rows)]

    async def stretch(self, reader: Reader, after: int, until: int, now: int) -> Stretch:
        shown = f"{_WANTED} AND kind != '{hint.INPUT_RESOLVED}'"
        unread, cursor = _range(reader)
        [row] = await self._sql.run(
            f"""SELECT coalesce(max{cursor}, 0) AS last_cursor,
                count(*) FILTER (WHERE NOT ({_UNEXPIRED}) AND {shown}) AS missed
            FROM events WHERE {unread} AND {cursor} <= :until""",
            until=until,
            now=now,
            **_values(reader, after),
        )
        return Stretch(row["last_cursor"], row["missed"])

    async def last_forgotten(self, reader: Reader, after: int, until: int) -> int:
        unread, cursor = _range(reader)
        [row] = await self._sql.run(
            f"""SELECT coalesce(max{cursor}, 0) AS last FROM forgotten
            WHERE {unread} AND {cursor} <= :until""",
            until=until,
            **_values(reader, after),
        )
        return int(row["last"])


def _range(reader: Reader) -> tuple[str, str]:
    """Return SQL for the reader's rows after `:after`, and the cursor expression of their index."""
    is_all = reader.scope.sessions is None
    whose, cursor = BY_INBOX if is_all else BY_SESSION
    return f"{whose} {'= :inbox' if is_all else 'IN :sessions'} AND {cursor} > :after", cursor


def _values(reader: Reader, after: int) -> dict[str, object]:
    return {
        "inbox": f"{reader.inbox}/",
        "user": reader.user,
        "kinds": list(reader.scope.kinds),
        "sessions": [f"{reader.inbox}/{each}" for each in reader.scope.sessions or ()],
        "after": after,
    }
