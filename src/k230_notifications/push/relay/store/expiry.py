"""Counting each publisher's events, and cleaning up expired events.

An expired event is first swept, which erases its text, and later forgotten, which deletes its row.
Quotas count the events that have not been swept.
"""

from collections import Counter
from collections.abc import Iterable, Sequence

from ... import hint
from ..model import OPEN
from .engine import Row, Sql
from .events import ERASED
from .schema import ALL

_USAGE_KEY = "publisher = :publisher AND inbox = :inbox AND session_id = :session_id"


class Expiry:
    def __init__(self, sql: Sql) -> None:
        self._sql = sql

    async def unswept(self, publisher: int, inbox: str = ALL, session_id: str = ALL) -> int:
        rows = await self._sql.run(
            f"SELECT unswept FROM usage WHERE {_USAGE_KEY}",
            publisher=publisher,
            inbox=inbox,
            session_id=session_id,
        )
        return int(rows[0]["unswept"]) if rows else 0

    async def unswept_of_each(self, publishers: Iterable[int]) -> Counter[int]:
        query = f"SELECT publisher, unswept FROM usage WHERE publisher IN :ids AND inbox = '{ALL}'"
        rows = await self._sql.run(query, ids=tuple(publishers))
        return Counter({row["publisher"]: row["unswept"] for row in rows})

    async def trim_pictures(self, publisher: int, most_bytes: int) -> None:
        """Delete the publisher's oldest pictures until the rest fit. The events are kept."""
        rows = await self._sql.run(
            """UPDATE events SET picture_type = NULL, picture_size = NULL WHERE cursor IN (
                SELECT cursor FROM (
                    SELECT cursor, sum(picture_size) OVER (ORDER BY cursor + 0 DESC) AS held
                    FROM events WHERE publisher = :publisher AND picture_size IS NOT NULL
                ) AS newest_first WHERE held > :most_bytes)
            RETURNING cursor""",
            publisher=publisher,
            most_bytes=most_bytes,
        )
        if cursors := tuple(row["cursor"] for row in rows):
            await self._sql.run("DELETE FROM pictures WHERE cursor IN :cursors", cursors=cursors)

    async def expire_now(
        self, publisher: int, inbox: str, session_id: str | None, keep: int, now: int
    ) -> int:
        """Expire all but the newest `keep` of a publisher's events. Returns how many."""
        rows = await self._sql.run(
            f"""UPDATE events SET expires_at = :now WHERE cursor IN (
                SELECT cursor FROM events
                WHERE publisher = :publisher AND swept = 0 AND expires_at > :now
                AND inbox = :inbox AND session_id = coalesce(:session_id, session_id)
                AND withdraws IS NULL
                ORDER BY cursor + 0 DESC LIMIT {2**62} OFFSET :keep)
            RETURNING cursor""",
            publisher=publisher,
            inbox=inbox,
            session_id=session_id,
            keep=keep,
            now=now,
        )
        return len(rows)

    async def expire_first(self, publisher: int, now: int) -> None:
        """Expire the publisher's event that has the least time left."""
        await self._sql.run(
            """UPDATE events SET expires_at = :now WHERE cursor IN (
                SELECT cursor FROM events WHERE publisher = :publisher AND swept = 0
                AND expires_at > :now ORDER BY expires_at LIMIT 1)""",
            publisher=publisher,
            now=now,
        )

    async def any_to_sweep(self, now: int, long_ago: int) -> bool:
        query = """SELECT 1 WHERE
            EXISTS (SELECT 1 FROM events WHERE swept = 0 AND expires_at <= :now)
            OR EXISTS (SELECT 1 FROM events WHERE swept = 1 AND expires_at <= :long_ago)"""
        return bool(await self._sql.run(query, now=now, long_ago=long_ago))

    async def erase_expired(self, now: int, most: int) -> Counter[int]:
        """Erase the text and pictures of expired events. Returns how many, by publisher."""
        rows = await self._sql.run(
            f"""UPDATE events SET swept = 1, {ERASED}, answer_choice = NULL, answer_text = NULL
            WHERE cursor IN (SELECT cursor FROM events WHERE swept = 0 AND expires_at <= :now
                ORDER BY expires_at LIMIT :most)
            RETURNING cursor, publisher, inbox, session_id""",
            now=now,
            most=most,
        )
        cursors = tuple(row["cursor"] for row in rows)
        await self._sql.run("DELETE FROM pictures WHERE cursor IN :cursors", cursors=cursors)
        for (publisher, inbox, session_id), count in _by_session(rows).items():
            key = {"publisher": publisher, "inbox": inbox, "session_id": session_id}
            query = f"UPDATE usage SET unswept = unswept - :count WHERE {_USAGE_KEY}"
            await self._sql.run(query, count=count, **key)
            await self._sql.run(f"DELETE FROM usage WHERE {_USAGE_KEY} AND unswept = 0", **key)
        erased = Counter(row["publisher"] for row in rows)
        for publisher, count in erased.items():
            await self._change_totals(publisher, unswept=-count, swept=count)
        return erased

    async def forget_before(self, long_ago: int, most: int) -> int:
        return await self._forget("expires_at <= :long_ago", most, long_ago=long_ago)

    async def forget_beyond(self, publisher: int, kept: int, most: int) -> None:
        """Delete the oldest rows of the publisher's expired events, if it has more than `kept`."""
        excess = await self._change_totals(publisher, unswept=0, swept=0) - kept
        if excess > 0:
            await self._forget("publisher = :publisher", min(excess, most), publisher=publisher)

    async def recount(self) -> None:
        await self._sql.run("DELETE FROM usage")
        await self._sql.run(
            f"""INSERT INTO usage (publisher, inbox, session_id, unswept, swept)
            SELECT publisher, inbox, session_id, count(*), 0 FROM events WHERE swept = 0
            GROUP BY publisher, inbox, session_id
            UNION ALL SELECT publisher, '{ALL}', '{ALL}', count(*) FILTER (WHERE swept = 0),
                count(*) FILTER (WHERE swept != 0) FROM events GROUP BY publisher"""
        )

    async def _forget(self, condition: str, most: int, **values: int) -> int:
        chosen = f"""SELECT cursor FROM events WHERE swept = 1 AND {condition}
            ORDER BY expires_at LIMIT :most"""
        rows = await self._sql.run(
            f"""DELETE FROM events WHERE cursor IN ({chosen})
            RETURNING cursor, publisher, inbox, session_id, kind, state""",
            most=most,
            **values,
        )
        for row in rows:
            await self._sql.run("DELETE FROM dismissals WHERE cursor = :c", c=row["cursor"])
        await self._note_gaps(
            row for row in rows if row["state"] == OPEN and row["kind"] != hint.INPUT_RESOLVED
        )
        for publisher, count in Counter(row["publisher"] for row in rows).items():
            await self._change_totals(publisher, unswept=0, swept=-count)
        return len(rows)

    async def _note_gaps(self, rows: Iterable[Row]) -> None:
        in_order = sorted(rows, key=lambda row: row["cursor"])
        last = {(row["inbox"], row["session_id"]): row["cursor"] for row in in_order}
        for (inbox, session_id), cursor in last.items():
            await self._sql.run(
                """INSERT INTO forgotten (inbox, session_id, cursor)
                VALUES (:inbox, :session_id, :cursor) ON CONFLICT (inbox, session_id)
                DO UPDATE SET cursor = greatest(forgotten.cursor, excluded.cursor)""",
                inbox=inbox,
                session_id=session_id,
                cursor=cursor,
            )

    async def _change_totals(self, publisher: int, unswept: int, swept: int) -> int:
        """Add to a publisher's counts of unerased and erased events. Returns the erased count."""
        rows = await self._sql.run(
            f"""UPDATE usage SET unswept = unswept + :unswept, swept = swept + :swept
            WHERE publisher = :publisher AND inbox = '{ALL}' RETURNING swept""",
            publisher=publisher,
            unswept=unswept,
            swept=swept,
        )
        return int(rows[0]["swept"])


def _by_session(rows: Sequence[Row]) -> Counter[tuple[int, str, str]]:
    return Counter((row["publisher"], row["inbox"], row["session_id"]) for row in rows)
