"""Users, and their grants."""

from ..model import Caller, Grant, Sessions
from . import notices
from .engine import Connection, Row, from_lines, to_lines, upsert


class Users:
    def __init__(self, sql: Connection, announced: set[str]) -> None:
        self._sql = sql
        self._announced = announced

    async def names(self) -> dict[int, str]:
        rows = await self._sql.run("SELECT id, name FROM users ORDER BY name")
        return {row["id"]: row["name"] for row in rows}

    async def named(self, name: str) -> int | None:
        rows = await self._sql.run("SELECT id FROM users WHERE name = :name", name=name)
        return rows[0]["id"] if rows else None

    async def with_token(self, token_digest: bytes, profile: str) -> Caller | None:
        rows = await self._sql.run(
            """SELECT id, name, sessions, reads, publishes FROM users
            LEFT JOIN grants ON user_id = id AND profile = :profile WHERE token_digest = :digest""",
            digest=token_digest,
            profile=profile,
        )
        for row in rows:
            grant = None if row["reads"] is None else _grant(row)
            return Caller(row["id"], row["name"], profile, grant)
        return None

    async def save(self, user: int, name: str, token_digest: bytes) -> None:
        row = {"id": user, "name": name, "token_digest": token_digest}
        await self._sql.run(upsert("users", "id", row), **row)
        self._announced.add(f"{notices.USER} {user}")

    async def delete(self, user: int) -> None:
        await self._sql.run("DELETE FROM grants WHERE user_id = :id", id=user)
        await self._sql.run("DELETE FROM users WHERE id = :id", id=user)
        self._announced.add(f"{notices.USER} {user}")

    async def grants(self, user: int) -> dict[str, Grant]:
        """By profile."""
        rows = await self._sql.run(
            """SELECT profile, sessions, reads, publishes FROM grants WHERE user_id = :id
            ORDER BY profile""",
            id=user,
        )
        return {row["profile"]: _grant(row) for row in rows}

    async def save_grant(self, user: int, profile: str, grant: Grant | None) -> None:
        key = {"user_id": user, "profile": profile}
        query = "DELETE FROM grants WHERE user_id = :user_id AND profile = :profile"
        await self._sql.run(query, **key)
        self._announced.add(f"{notices.USER} {user}")
        if grant:
            roles = {"reads": int(grant.reads), "publishes": int(grant.publishes)}
            row = {**key, **roles, "sessions": sessions_column(grant.sessions)}
            await self._sql.insert("grants", [row])

    async def rested_at(self, user: int) -> float:
        """When the user's allowance for publishing will be whole again."""
        rows = await self._sql.run("SELECT rested_at_us FROM users WHERE id = :id", id=user)
        return float(rows[0]["rested_at_us"] / 1e6)

    async def save_rested_at(self, user: int, moment: float) -> None:
        query = "UPDATE users SET rested_at_us = :moment WHERE id = :id"
        await self._sql.run(query, id=user, moment=round(moment * 1e6))


def sessions_column(sessions: Sessions) -> str | None:
    return None if sessions is None else to_lines(sorted(sessions))


def sessions_in(row: Row) -> Sessions:
    return None if row["sessions"] is None else frozenset(from_lines(row["sessions"]))


def _grant(row: Row) -> Grant:
    return Grant(sessions_in(row), bool(row["reads"]), bool(row["publishes"]))
