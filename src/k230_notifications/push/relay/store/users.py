"""Users, and their grants: what each user may do in each profile."""

from collections.abc import Iterable
from dataclasses import dataclass

from ..model import Caller, Grant, Sessions
from . import notices
from .engine import Row, Sql, from_lines, to_lines, upsert


@dataclass
class Account:
    """What publishing needs to know of a user."""

    name: str
    token_digest: bytes
    bucket_full_at: float  # when the token bucket of the user's rate limit will be full again
    grants: dict[str, Grant]  # by profile


class Users:
    def __init__(self, sql: Sql, announced: set[str]) -> None:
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
            """SELECT id, name, sessions, reads, publishes, inbox_owner FROM users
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
        await self._sql.run("DELETE FROM grants WHERE user_id = :id OR inbox_owner = :id", id=user)
        await self._sql.run("DELETE FROM users WHERE id = :id", id=user)
        self._announced.add(f"{notices.USER} {user}")

    async def grants(self, user: int) -> dict[str, Grant]:
        """The user's grants, by profile."""
        rows = await self._sql.run(
            """SELECT profile, sessions, reads, publishes, inbox_owner FROM grants
            WHERE user_id = :id ORDER BY profile""",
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
            row = {
                **key,
                **roles,
                "sessions": sessions_column(grant.sessions),
                "inbox_owner": grant.inbox_owner,
            }
            await self._sql.insert("grants", [row])

    async def readers(self, profile: str) -> set[int | None]:
        """Return the owner's id of each inbox that has a reader. None means the shared inbox."""
        query = "SELECT DISTINCT inbox_owner FROM grants WHERE profile = :profile AND reads = 1"
        return {row["inbox_owner"] for row in await self._sql.run(query, profile=profile)}

    async def accounts(self, users: Iterable[int]) -> dict[int, Account]:
        rows = await self._sql.run(
            """SELECT id, name, token_digest, bucket_full_at_us, profile, sessions, reads,
            publishes, inbox_owner FROM users LEFT JOIN grants ON user_id = id WHERE id IN :ids""",
            ids=tuple(users),
        )
        found: dict[int, Account] = {}
        for row in rows:
            account = Account(row["name"], row["token_digest"], row["bucket_full_at_us"] / 1e6, {})
            account = found.setdefault(row["id"], account)
            if row["profile"]:
                account.grants[row["profile"]] = _grant(row)
        return found

    async def save_buckets(self, accounts: dict[int, Account]) -> None:
        await self._sql.run_each(
            "UPDATE users SET bucket_full_at_us = :moment WHERE id = :id",
            [{"id": id, "moment": round(a.bucket_full_at * 1e6)} for id, a in accounts.items()],
        )


def sessions_column(sessions: Sessions) -> str | None:
    return None if sessions is None else to_lines(sorted(sessions))


def sessions_in(row: Row) -> Sessions:
    return None if row["sessions"] is None else frozenset(from_lines(row["sessions"]))


def _grant(row: Row) -> Grant:
    return Grant(sessions_in(row), bool(row["reads"]), bool(row["publishes"]), row["inbox_owner"])
