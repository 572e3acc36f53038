"""Reading events as one reader sees them, at a cost that other people's events do not raise."""

from typing import NamedTuple

from ... import hint
from ..model import OPEN, Event, Reader
from .engine import Connection
from .events import SELECT, event_in

_WANTED = f"""state = '{OPEN}' AND kind IN :kinds AND coalesce(only_for, :user) = :user
    AND NOT EXISTS (SELECT 1 FROM dismissals WHERE cursor = events.cursor AND user_id = :user)"""
# The sum keeps a planner off the index of expiry.
_UNEXPIRED = "swept + 0 = 0 AND expires_at + 0 > :now"


class Stretch(NamedTuple):
    last_cursor: int  # of any event in the reader's sessions
    missed: int


class Feeds:
    def __init__(self, sql: Connection) -> None:
        self._sql = sql

    async def events(
        self, reader: Reader, after: int, most: int, now: int, *, newest_first: bool = False
    ) -> list[Event]:
        # Asked for plain order, a planner would walk everyone's events to find these sessions'.
        order = "cursor" if reader.scope.sessions is None else "cursor + 0"
        rows = await self._sql.run(
            f"""{SELECT} WHERE {_range(reader)} AND {_WANTED} AND {_UNEXPIRED}
            ORDER BY {order} {"DESC" if newest_first else ""} LIMIT :most""",
            most=most,
            now=now,
            **_values(reader, after),
        )
        return [*map(event_in, rows)]

    async def stretch(self, reader: Reader, after: int, until: int, now: int) -> Stretch:
        shown = f"{_WANTED} AND kind != '{hint.INPUT_RESOLVED}'"
        [row] = await self._sql.run(
            f"""SELECT coalesce(max(cursor + 0), 0) AS last_cursor,
                count(*) FILTER (WHERE NOT ({_UNEXPIRED}) AND {shown}) AS missed
            FROM events WHERE {_range(reader)} AND cursor <= :until""",
            until=until,
            now=now,
            **_values(reader, after),
        )
        return Stretch(row["last_cursor"], row["missed"])

    async def last_forgotten(self, reader: Reader, after: int, until: int) -> int:
        [row] = await self._sql.run(
            f"""SELECT coalesce(max(cursor + 0), 0) AS last FROM forgotten
            WHERE {_range(reader)} AND cursor + 0 <= :until""",
            until=until,
            **_values(reader, after),
        )
        return int(row["last"])


def _range(reader: Reader) -> str:
    sessions = "" if reader.scope.sessions is None else "AND session_id IN :sessions"
    return f"profile = :profile {sessions} AND cursor > :after"


def _values(reader: Reader, after: int) -> dict[str, object]:
    return {
        "profile": reader.profile,
        "user": reader.user,
        "kinds": list(reader.scope.kinds),
        "sessions": list(reader.scope.sessions or ()),
        "after": after,
    }
