"""The store's engine on PostgreSQL, which any number of servers can share."""

import asyncio
import contextlib
import functools
import re
import secrets
from collections.abc import AsyncIterator, Callable, Iterable, Sequence
from typing import Any, NoReturn, Self

import asyncpg

from ....base.backoff import Backoff
from ....base.program import Failure
from ....base.tasks import wait_until_set
from .. import limits
from ..errors import Unavailable
from . import copying, notices, schema, upgrades
from .engine import Mode, Row, Sql
from .store import refuse_newer

CONNECTIONS = 8
TRANSACTION_SECONDS = 10  # a transaction that takes longer means that the relay or database hung
CHANNEL = "k230_push_relay"

_TYPES = {"NUMBER": "BIGINT", "NAME": 'TEXT COLLATE "C"', "TEXT": "TEXT", "BYTES": "BYTEA"}
_CASTS = {
    int: "::bigint",
    bool: "::bigint",
    str: "::text",
    bytes: "::bytea",
    list: "::text[]",
    tuple: "::bigint[]",
}
_BEGIN = {
    Mode.READ: "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
    Mode.WRITE: "BEGIN ISOLATION LEVEL READ COMMITTED",
    Mode.NOTE: "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL synchronous_commit = off",
}
_SESSION = {
    "application_name": "k230-push-relay",
    "idle_in_transaction_session_timeout": f"{TRANSACTION_SECONDS}s",
    # Force index scans. Every frequent query has an index, but a plan cached while a table was
    # small would ignore the index.
    "enable_seqscan": "off",
    "jit": "off",
}
_AWAY = (OSError, asyncpg.PostgresError, asyncpg.InterfaceError, asyncpg.InternalClientError)
_MISTAKES = (  # errors in the URL, the login or the privileges, which a retry cannot fix
    ValueError,
    asyncpg.InvalidAuthorizationSpecificationError,
    asyncpg.InvalidCatalogNameError,
    asyncpg.SyntaxOrAccessError,
)
# This view detects a restored dump. A restore recomputes a materialized view, while a failover or
# pg_upgrade keeps its row. So the database was restored if `settings.home` differs from the view.
_CREATE_HOME = """CREATE MATERIALIZED VIEW home AS
    SELECT CAST(extract(epoch FROM clock_timestamp()) * 1000000 AS bigint) AS made_at_us"""
_HOME = "(SELECT made_at_us FROM home)"
_HOME_IN_FORMAT_2 = "CAST(CAST(tableoid AS oid) AS bigint)"


class Postgres:
    def __init__(self, url: str, password: str | None) -> None:
        self._options = {
            "dsn": url,
            "password": password,
            "timeout": limits.BUSY_SECONDS,
            "server_settings": _SESSION,
            "target_session_attrs": "read-write",  # of several hosts, the primary
        }
        # Tags this process's NOTIFY messages. `listen` skips them, as `Store` passes them on here.
        self._id = secrets.token_hex(4)
        self._writer = asyncio.Lock()  # so that waiting writers do not use up the connections
        self._pool: Any = None

    async def open(self, *, create: bool) -> Self:
        async def leave_as_it_is(connection: object) -> None:
            pass  # no transaction changes its session, so the usual reset is a wasted round trip

        self._pool = await asyncpg.create_pool(
            min_size=0, max_size=CONNECTIONS, reset=leave_as_it_is, **self._options
        )
        try:
            await self._prepare(create)
        except BaseException as error:
            await self.aclose()
            if isinstance(error.__cause__ or error, _MISTAKES):
                reason = _reason(error.__cause__ or error)
                raise Failure(f"cannot use the database: {reason}") from None
            raise
        return self

    @contextlib.asynccontextmanager
    async def transaction(self, mode: Mode, *, bulk: bool) -> AsyncIterator["_PostgresSql"]:
        patience = "; SET LOCAL idle_in_transaction_session_timeout = 0" if bulk else ""
        try:
            async with (
                asyncio.timeout(None if bulk else TRANSACTION_SECONDS),
                self._writer if mode is Mode.WRITE else contextlib.nullcontext(),
                self._borrowed() as connection,
            ):
                await connection.execute(_BEGIN[mode] + patience)
                try:
                    yield _PostgresSql(connection, self._id)
                except Failure:
                    await connection.execute("ROLLBACK")
                    raise
                await connection.execute("COMMIT")
        except (asyncpg.IntegrityConstraintViolationError, asyncpg.PostgresSyntaxError):
            raise
        except _AWAY as error:
            raise Unavailable(_reason(error)) from error

    async def listen(self, heard: Callable[[str], None]) -> NoReturn:
        def pass_on(connection: object, pid: int, channel: str, payload: str) -> None:
            source, _, notice = payload.partition(" ")
            if source != self._id:
                heard(notice)

        backoff = Backoff(0.25, limits.BUSY_SECONDS)
        while True:
            with contextlib.suppress(*_AWAY):
                connection = await asyncpg.connect(**self._options)
                try:
                    async with asyncio.timeout(TRANSACTION_SECONDS):
                        await connection.add_listener(CHANNEL, pass_on)
                    backoff.reset()
                    heard(notices.RECONNECTED)
                    await _until_lost(connection)
                finally:
                    connection.terminate()
            await asyncio.sleep(backoff.next_wait())

    async def is_copy(self) -> bool:
        async with self.transaction(Mode.READ, bulk=False) as sql:
            return bool(await sql.run(f"SELECT 1 FROM settings WHERE home != {_HOME}"))

    async def adopt(self) -> None:
        async with self.transaction(Mode.WRITE, bulk=False) as sql:
            await sql.run(f"UPDATE settings SET home = {_HOME}")

    async def scrub(self) -> None:
        """Nothing to do: erased text stays until PostgreSQL vacuums it and reuses its log."""

    async def until_damaged(self) -> None:
        await asyncio.Event().wait()

    async def aclose(self) -> None:
        self._pool.terminate()

    async def _prepare(self, create: bool) -> None:
        async with self.transaction(Mode.WRITE, bulk=True) as sql:
            await sql.run("SELECT pg_advisory_xact_lock(hashtext(:name))", name=CHANNEL)
            if await sql.run("SELECT 1 WHERE to_regclass('settings') IS NOT NULL"):
                for row in await sql.run("SELECT version FROM settings"):
                    refuse_newer("the database", row["version"])
                    if row["version"] < schema.VERSION:
                        await _upgrade(sql, row["version"])
                return
            if not create:
                raise Failure("that database holds no relay; `serve` or `user add` makes one")
            await _create(sql, copying.no_rows, schema.VERSION)

    @contextlib.asynccontextmanager
    async def _borrowed(self) -> AsyncIterator[Any]:
        connection = await self._pool.acquire()
        try:
            yield connection
        except Failure:
            raise
        except BaseException:
            # Close the connection: it may have hung, and releasing it would then block.
            with contextlib.suppress(asyncpg.InterfaceError):
                connection.terminate()
            raise
        finally:
            await self._pool.release(connection)


class _PostgresSql:
    def __init__(self, connection: Any, engine_id: str) -> None:
        self._connection = connection
        self._engine_id = engine_id

    async def run(self, query: str, /, **values: object) -> Sequence[Row]:
        text, names = _translated(query, _casts(values))
        rows: Sequence[Row] = await self._connection.fetch(text, *_ordered(values, names))
        return rows

    async def run_each(self, query: str, rows: Sequence[Row]) -> None:
        if rows:
            text, names = _translated(query, _casts(rows[0]))
            await self._connection.executemany(text, [_ordered(row, names) for row in rows])

    async def insert(self, table: str, rows: Sequence[Row]) -> None:
        if rows:
            names = list(rows[0])
            places = ", ".join(f"${number + 1}" for number in range(len(names)))
            query = f"INSERT INTO {table} ({', '.join(names)}) VALUES ({places})"
            await self._connection.executemany(query, [[row[n] for n in names] for row in rows])

    async def stream(self, query: str, rows_at_once: int) -> AsyncIterator[Row]:
        async for row in self._connection.cursor(query, prefetch=rows_at_once):
            yield dict(row)

    async def announce(self, notices: Iterable[str]) -> None:
        query = "SELECT pg_notify($1, notice) FROM unnest($2::text[]) AS notice"
        await self._connection.execute(query, CHANNEL, [f"{self._engine_id} {n}" for n in notices])


async def _create(sql: Sql, source: upgrades.Source, version: int) -> None:
    for statement in (*schema.statements(_TYPES).values(), _CREATE_HOME):
        await sql.run(statement)
    await copying.fill(sql, source, version)
    await sql.run(f"UPDATE settings SET home = {_HOME}")


async def _upgrade(sql: Sql, version: int) -> None:
    """Replace the tables with this release's, by way of temporary copies."""
    tables = upgrades.TABLES[version]
    await sql.run(f"LOCK TABLE {', '.join(tables)}")  # an older server may still be writing
    is_copy = await sql.run(f"SELECT 1 FROM settings WHERE home != {_HOME_IN_FORMAT_2}")
    for table in tables:
        await sql.run(f"CREATE TEMPORARY TABLE old_{table} AS SELECT * FROM {table}")
        await sql.run(f"DROP TABLE {table}")
    await _create(sql, copying.rows_of(sql, prefix="old_"), version)
    await sql.run("CLOSE ALL")  # a table cannot be dropped while a cursor is open on it
    await sql.run(f"DROP TABLE {', '.join(f'old_{table}' for table in tables)}")
    if is_copy:
        await sql.run("UPDATE settings SET home = 0")


def _casts(values: Row) -> tuple[tuple[str, str], ...]:
    return tuple((name, _CASTS.get(type(value), "")) for name, value in values.items())


def _ordered(values: Row, names: list[str]) -> list[object]:
    return [int(value) if type(value := values[name]) is bool else value for name in names]


@functools.lru_cache(1024)
def _translated(query: str, typed: tuple[tuple[str, str], ...]) -> tuple[str, list[str]]:
    """Rewrite each `:name` as `$1::type`. Returns the query, and the names in numbered order."""
    casts = dict(typed)
    names = list(dict.fromkeys(re.findall(r":(\w+)", query)))
    listed = re.sub(r"\bIN (:\w+)", r"= ANY(\1)", query)
    return re.sub(r":(\w+)", lambda m: f"${names.index(m[1]) + 1}{casts[m[1]]}", listed), names


async def _until_lost(connection: Any) -> None:
    """Return when the connection is lost. A listener sends nothing, so poll to detect the loss."""
    lost = asyncio.Event()
    connection.add_termination_listener(lambda _: lost.set())
    while not lost.is_set():
        async with asyncio.timeout(TRANSACTION_SECONDS):
            await connection.execute("SELECT 1")
        await wait_until_set(lost, TRANSACTION_SECONDS)


def _reason(error: BaseException) -> str:
    """Return only an error's first line, since later lines can quote an event's private text."""
    return str(error).partition("\n")[0] or "it did not answer in time"
