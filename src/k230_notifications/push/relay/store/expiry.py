"""How many events each publisher has, and erasing and then forgetting those that expire."""

from collections import Counter
from collections.abc import Iterable, Sequence

from ... import hint
from ..model import OPEN
from .engine import Connection, Row
from .events import ERASED
from .schema import ALL

_USAGE_KEY = "publisher = :publisher AND profile = :profile AND session_id = :session_id"


class Expiry:
    def __init__(self, sql: Connection) -> None:
        self._sql = sql

    async def unswept(self, publisher: int, profile: str = ALL, session_id: str = ALL) -> int:
        rows = await self._sql.run(
            f"SELECT unswept FROM usage WHERE {_USAGE_KEY}",
            publisher=publisher,
            profile=profile,
            session_id=session_id,
        )
        return int(rows[0]["unswept"]) if rows else 0

    async def expire_now(
        self, publisher: int, profile: str, session_id: str | None, keep: int, now: int
    ) -> int:
        """All but the newest `keep` of them. Returns how many."""
        rows = await self._sql.run(
            f"""UPDATE events SET expires_at = :now WHERE cursor IN (
                SELECT cursor FROM events
                WHERE publisher = :publisher AND swept = 0 AND expires_at > :now
                AND profile = :profile AND session_id = coalesce(:session_id, session_id)
                AND withdraws IS NULL
                ORDER BY cursor + 0 DESC LIMIT {2**62} OFFSET :keep)
            RETURNING cursor""",
            publisher=publisher,
            profile=profile,
            session_id=session_id,
            keep=keep,
            now=now,
        )
        return len(rows)

    async def expire_first(self, publisher: int, now: int) -> None:
        """The one that had least time left."""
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
        """Returns how many of each publisher's."""
        rows = await self._sql.run(
            f"""UPDATE events SET swept = 1, {ERASED}, answer_choice = NULL, answer_text = NULL
            WHERE cursor IN (SELECT cursor FROM events WHERE swept = 0 AND expires_at <= :now
                ORDER BY expires_at LIMIT :most)
            RETURNING publisher, profile, session_id""",
            now=now,
            most=most,
        )
        for (publisher, profile, session_id), count in _by_session(rows).items():
            key = {"publisher": publisher, "profile": profile, "session_id": session_id}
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
        """The publisher's oldest swept events, while there are more than `kept`."""
        excess = await self._change_totals(publisher, unswept=0, swept=0) - kept
        if excess > 0:
            await self._forget("publisher = :publisher", min(excess, most), publisher=publisher)

    async def recount(self) -> None:
        await self._sql.run("DELETE FROM usage")
        await self._sql.run(
            f"""INSERT INTO usage (publisher, profile, session_id, unswept, swept)
            SELECT publisher, profile, session_id, count(*), 0 FROM events WHERE swept = 0
            GROUP BY publisher, profile, session_id
            UNION ALL SELECT publisher, '{ALL}', '{ALL}', count(*) FILTER (WHERE swept = 0),
                count(*) FILTER (WHERE swept != 0) FROM events GROUP BY publisher"""
        )

    async def _forget(self, condition: str, most: int, **values: int) -> int:
        chosen = f"""SELECT cursor FROM events WHERE swept = 1 AND {condition}
            ORDER BY expires_at LIMIT :most"""
        rows = await self._sql.run(
            f"""DELETE FROM events WHERE cursor IN ({chosen})
            RETURNING cursor, publisher, profile, session_id, kind, state""",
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
        last = {(row["profile"], row["session_id"]): row["cursor"] for row in in_order}
        for (profile, session_id), cursor in last.items():
            await self._sql.run(
                """INSERT INTO forgotten (profile, session_id, cursor)
                VALUES (:profile, :session_id, :cursor) ON CONFLICT (profile, session_id)
                DO UPDATE SET cursor = greatest(forgotten.cursor, excluded.cursor)""",
                profile=profile,
                session_id=session_id,
                cursor=cursor,
            )

    async def _change_totals(self, publisher: int, unswept: int, swept: int) -> int:
        """Returns the new count of swept events."""
        rows = await self._sql.run(
            f"""UPDATE usage SET unswept = unswept + :unswept, swept = swept + :swept
            WHERE publisher = :publisher AND profile = '{ALL}' RETURNING swept""",
            publisher=publisher,
            unswept=unswept,
            swept=swept,
        )
        return int(rows[0]["swept"])


def _by_session(rows: Sequence[Row]) -> Counter[tuple[int, str, str]]:
    return Counter((row["publisher"], row["profile"], row["session_id"]) for row in rows)
