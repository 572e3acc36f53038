"""The interface that the store needs from a database engine.

A query has named parameters, as in `:name`, and `IN :names` takes a list of strings or a tuple of
numbers. Booleans are stored as 0 or 1. A query may use `greatest`, `least` and `FOR UPDATE`:
SQLite's engine defines the two functions, and drops the locking clause.
"""

import enum
from collections.abc import AsyncIterator, Callable, Iterable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from typing import Any, NoReturn, Protocol, TypeAlias

Row: TypeAlias = Mapping[str, Any]


class Mode(enum.Enum):
    READ = enum.auto()  # reads from one snapshot
    WRITE = enum.auto()  # a write that survives a power cut
    NOTE = enum.auto()  # a write that a power cut may undo


class Sql(Protocol):
    """Runs the statements of one transaction."""

    async def run(self, query: str, /, **values: object) -> Sequence[Row]: ...

    async def run_each(self, query: str, rows: Sequence[Row]) -> None:
        """Run a statement once with each row's values, in one round trip."""

    async def insert(self, table: str, rows: Sequence[Row]) -> None: ...

    def stream(self, query: str, rows_at_once: int) -> AsyncIterator[Row]: ...

    async def announce(self, notices: Iterable[str]) -> None:
        """Send change notices to the relay's other processes, if the transaction commits."""


class Engine(Protocol):
    def transaction(self, mode: Mode, *, bulk: bool) -> AbstractAsyncContextManager[Sql]:
        """Open a transaction, or raise Unavailable. It has a time limit unless it is `bulk`."""

    async def listen(self, heard: Callable[[str], None]) -> NoReturn:
        """Call `heard` with each notice that another process announces."""

    async def is_copy(self) -> bool:
        """Whether the database is a backup restored by hand. `adopt` resets this to False."""

    async def adopt(self) -> None: ...

    async def scrub(self) -> None:
        """Remove from the disk what has been erased from the tables."""

    async def until_damaged(self) -> None:
        """Wait until a transaction finds database damage that a restart would repair."""

    async def aclose(self) -> None: ...


def to_lines(names: Iterable[str] | None) -> str | None:
    """Store a list in one column, an item to a line."""
    return None if names is None else "\n".join(names)


def from_lines(text: str | None) -> tuple[str, ...]:
    return tuple(text.split("\n")) if text else ()


def upsert(table: str, key: str, columns: Iterable[str]) -> str:
    names = list(columns)
    return (
        f"INSERT INTO {table} ({', '.join(names)}) VALUES (:{', :'.join(names)})"
        f" ON CONFLICT ({key}) DO UPDATE SET {', '.join(f'{n} = excluded.{n}' for n in names)}"
    )
