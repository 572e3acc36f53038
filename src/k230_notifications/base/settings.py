"""Reading configuration into typed values, with errors that name the file and the key."""

import datetime
import re
import unicodedata
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any, ClassVar, Self, TypeVar, overload

from .fields import Fields
from .program import Failure
from .times import parse_duration, parse_time_of_day

T = TypeVar("T")

FILE_BYTES = 1024 * 1024  # a larger file cannot be meant as configuration


def read_text(path: Path) -> str:
    """Read a text file as UTF-8, with or without a byte-order mark."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(FILE_BYTES + 1)
    except OSError as error:
        raise Failure(f"cannot read {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise Failure(f"{path} is not UTF-8; save it as UTF-8") from error
    if len(text) > FILE_BYTES:
        raise Failure(f"{path} is over 1 MiB, which is too large for configuration")
    return text


def read_toml(path: Path | None) -> "Table":
    """Return a TOML file's top-level table, or an empty table if `path` is None."""
    return parse_toml(read_text(path), str(path)) if path else Table({}, str(path))


def parse_toml(text: str, where: str) -> "Table":
    import tomllib  # late, since a program with no configuration file starts sooner without it

    try:
        return Table(tomllib.loads(text), where)
    except (ValueError, RecursionError) as error:
        raise Failure(f"{where} is not valid TOML: {syntax_problem(error, text)}") from error


def syntax_problem(error: Exception, text: str) -> str:
    """Add to a parser's error the name of the bad character, which may be invisible."""
    place = re.search(r"line (\d+),? column (\d+)", str(error))
    found = place and text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :][:1]
    name = unicodedata.name(found, ascii(found)).lower() if found else None
    return f"{error}; found {name}" if name else str(error)


class Table(Fields):
    """One table of a configuration file. Its `with` block ends by rejecting any key left unread."""

    KINDS: ClassVar[Mapping[type, str]] = {
        bool: "true or false, without quotes",
        int: "a whole number, without quotes",
        float: "a number, without quotes",
        str: "text in quotes",
        list: "a list",
        dict: "a table",
        datetime.time: "a time such as 07:30:00, without quotes",
        datetime.date: "a date such as 2027-01-31, without quotes",
        datetime.datetime: "a date and time such as 2027-01-31T07:30:00, without quotes",
    }

    def __init__(self, values: Mapping[str, Any], where: str) -> None:
        super().__init__(values, lambda problem: Failure(f"{where}: {problem}"))
        self._where = where

    def __enter__(self) -> Self:
        return self

    def __exit__(self, raised: object, *_: object) -> None:
        if not raised:
            self.refuse_unknown("key")

    def require(self, name: str, kind: type[T]) -> T:
        if name not in self.values:
            found = ", ".join(map(repr, self.values)) or "nothing"
            raise self.error(f"{name} is missing; found {found}")
        return super().require(name, kind)

    def strings(self, key: str) -> list[str]:
        return self.each(key, str)

    @overload
    def choice(self, name: str, choices: Collection[str]) -> str | None: ...
    @overload
    def choice(self, name: str, choices: Collection[str], default: T) -> str | T: ...
    def choice(self, name: str, choices: Collection[str], default: object = None) -> object:
        """One of the choices, written in any case, and returned as `choices` spells it."""
        value = self.unchecked(name)
        return default if value is None else self.chosen(name, value, choices)

    def chosen(self, name: str, value: object, choices: Collection[str]) -> str:
        """Like `choice`, for a value that is already read, such as an item of a list."""
        for choice in choices:
            if isinstance(value, str) and value.strip().casefold() == choice.casefold():
                return choice
        raise self.error(f"{name} must be one of {', '.join(choices)}")

    def duration(self, key: str) -> float | None:
        """Seconds, from text such as "12h"."""
        return self._parsed(key, parse_duration)

    def time_of_day(self, key: str) -> datetime.time | None:
        """Read a time of day from text such as "22:00", or from a TOML time."""
        return self._parsed(key, parse_time_of_day)

    def table(self, key: str) -> "Table":
        return Table(self.get(key, dict, {}), f"{self._where}: {key}")

    def tables(self, key: str) -> list["Table"]:
        """The entries written as `[[key]]`."""
        entries = self.unchecked(key) or []
        if not isinstance(entries, list) or not all(isinstance(each, dict) for each in entries):
            raise self.error(f"start each {key} with [[{key}]], in double brackets")
        return [Table(each, f"{self._where}: {key} {n}") for n, each in enumerate(entries, 1)]

    def _parsed(self, key: str, parse: Callable[[str], T]) -> T | None:
        value = self.unchecked(key)
        try:
            return None if value is None else parse(str(value))
        except ValueError as error:
            raise self.error(f"{key}: {error}") from error
