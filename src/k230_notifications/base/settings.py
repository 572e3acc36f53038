"""Reading configuration into typed values, with errors that name the file and the key."""

import datetime
import re
import tomllib
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, Self, TypeVar

from .program import Failure
from .times import parse_duration, parse_time_of_day

T = TypeVar("T")

FILE_BYTES = 1024 * 1024  # anything larger is some other file

_KINDS = {
    bool: "true or false, without quotes",
    int: "a whole number, without quotes",
    float: "a number, without quotes",
    str: "text in quotes",
    list: "a list",
    dict: "a table",
}


def read_text(path: Path) -> str:
    """A text file as editors save it: UTF-8, with or without a byte-order mark."""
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
    """The file's top table. With no file, an empty one, which gives the defaults."""
    text = read_text(path) if path else ""
    try:
        return Table(tomllib.loads(text), str(path))
    except (ValueError, RecursionError) as error:
        raise Failure(f"{path} is not valid TOML: {syntax_problem(error, text)}") from error


def syntax_problem(error: Exception, text: str) -> str:
    """It names the character at fault, which may be invisible, or a curly quote."""
    place = re.search(r"line (\d+),? column (\d+)", str(error))
    found = place and text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :][:1]
    name = unicodedata.name(found, ascii(found)).lower() if found else None
    return f"{error}; found {name}" if name else str(error)


class Table:
    """Use in `with`: at the end, a key that nothing asked for is an error."""

    def __init__(self, values: Mapping[str, Any], where: str) -> None:
        self._values = values
        self._where = where
        self._known: list[str] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, raised: object, *_: object) -> None:
        unknown = [key for key in self._values if key not in self._known]
        if unknown and not raised:
            raise self.error(f"unknown key {unknown[0]!r}; use one of {', '.join(self._known)}")

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def error(self, problem: str) -> Failure:
        return Failure(f"{self._where}: {problem}")

    def optional(self, key: str, kind: type[T]) -> T | None:
        value = self._ask(key)
        if kind is float and type(value) is int:
            value = float(value)
        if value is None or type(value) is kind:
            return value
        raise self.error(f"{key} must be {_KINDS[kind]}")

    def get(self, key: str, kind: type[T], default: T) -> T:
        value = self.optional(key, kind)
        return default if value is None else value

    def require(self, key: str, kind: type[T]) -> T:
        value = self.optional(key, kind)
        if value is None and key in self._values:
            raise self.error(f"{key} must be {_KINDS[kind]}, not null")
        if value is None:
            found = ", ".join(map(repr, self._values)) or "nothing"
            raise self.error(f"{key} is missing; found {found}")
        return value

    def strings(self, key: str) -> list[str]:
        values = self.get(key, list, [])
        if not all(isinstance(value, str) for value in values):
            raise self.error(f"{key} must be a list of texts in quotes")
        return values

    def duration(self, key: str) -> float | None:
        """Seconds, from text such as "12h"."""
        return self._parsed(key, parse_duration)

    def time_of_day(self, key: str) -> datetime.time | None:
        """From text such as "22:00", or one of TOML's own times."""
        return self._parsed(key, parse_time_of_day)

    def table(self, key: str) -> "Table":
        return Table(self.get(key, dict, {}), f"{self._where}: {key}")

    def tables(self, key: str) -> list["Table"]:
        """The entries written as `[[key]]`."""
        entries = self._ask(key) or []
        if not isinstance(entries, list) or not all(isinstance(each, dict) for each in entries):
            raise self.error(f"start each {key} with [[{key}]], in double brackets")
        return [Table(each, f"{self._where}: {key} {n}") for n, each in enumerate(entries, 1)]

    def _ask(self, key: str) -> Any:
        if key not in self._known:
            self._known.append(key)
        return self._values.get(key)

    def _parsed(self, key: str, parse: Callable[[str], T]) -> T | None:
        value = self._ask(key)
        try:
            return None if value is None else parse(str(value))
        except ValueError as error:
            raise self.error(f"{key}: {error}") from error
