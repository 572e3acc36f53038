"""Checking the named values in a request, a reply or a configuration file.

An error names the field and never quotes its value, which may be private.
"""

import functools
import re
import types
import typing
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any, ClassVar, Literal, TypeVar

T = TypeVar("T")
Number = TypeVar("Number", int, float)

_SURROGATE = re.compile("[\ud800-\udfff]")  # JSON can encode a lone surrogate, but UTF-8 cannot


class Fields:
    """Reads checked values from a mapping, raising `error(message)`. Null counts as absent."""

    KINDS: ClassVar[Mapping[type, str]] = {
        bool: "true or false",
        int: "a whole number",
        float: "a number",
        str: "a string",
        list: "an array",
        dict: "an object",
    }

    def __init__(self, values: Mapping[str, Any], error: Callable[[str], Exception]) -> None:
        self.values = values
        self.error = error
        self._known: dict[str, None] = {}  # the names of the fields read so far, in order

    def __iter__(self) -> Iterator[str]:
        return iter(self.values)

    def optional(self, name: str, kind: type[T]) -> T | None:
        value = self.unchecked(name)
        return None if value is None else self._checked(name, value, kind)

    def get(self, name: str, kind: type[T], default: T) -> T:
        value = self.optional(name, kind)
        return default if value is None else value

    def require(self, name: str, kind: type[T]) -> T:
        return self._checked(name, self.unchecked(name), kind)

    def number(self, name: str, kind: type[Number], least: Number, most: Number) -> Number | None:
        value = self.optional(name, kind)
        if value is not None and not least <= value <= most:
            raise self.error(f"{name} must be from {least} to {most}")
        return value

    def text(self, name: str, most_bytes: int) -> str | None:
        """Read a string of bounded length. An empty string counts as absent."""
        value = self.optional(name, str)
        if value and len(value.encode()) > most_bytes:
            raise self.error(f"{name} holds at most {most_bytes} bytes")
        return value or None

    def choice(self, name: str, choices: Collection[str]) -> str | None:
        value = self.unchecked(name)
        return None if value is None else self._chosen(name, value, choices)

    def each(self, name: str, kind: type[T]) -> list[T]:
        return [self._checked(f"each of {name}", item, kind) for item in self.get(name, list, [])]

    def shaped(self, shape: type[T]) -> T:
        """The fields that a TypedDict declares, each checked against its type."""
        hints, required = _declared(typing.cast(Any, shape))
        given = {name for name, value in self.values.items() if value is not None} | required
        checked = {
            name: self._as_hinted(name, self.unchecked(name), hint)
            for name, hint in hints.items()
            if name in given
        }
        return typing.cast(T, checked)

    def unchecked(self, name: str) -> Any:
        self._known[name] = None
        return self.values.get(name)

    def refuse_unknown(self, noun: str = "field") -> None:
        """Refuse any field that has not been read. Call it after reading all the known ones."""
        for name in self.values:
            if name not in self._known:
                raise self.error(f"unknown {noun} {name!r}; use one of {', '.join(self._known)}")

    def _checked(self, name: str, value: object, kind: type[T]) -> T:
        if kind is float and type(value) is int and abs(value) < 2**1000:
            value = float(value)
        if type(value) is not kind:
            raise self.error(f"{name} must be {self.KINDS[kind]}")
        if kind is str and _SURROGATE.search(str(value)):
            raise self.error(f"{name} holds half of a surrogate pair")
        return value

    def _chosen(self, name: str, value: object, choices: Collection[str]) -> str:
        if not isinstance(value, str) or value not in choices:
            raise self.error(f"{name} must be one of {', '.join(choices)}")
        return value

    def _as_hinted(self, name: str, value: object, hint: Any) -> object:
        if hint in self.KINDS:
            return self._checked(name, value, hint)
        origin, arguments = typing.get_origin(hint), typing.get_args(hint)
        if origin in (typing.Union, types.UnionType):  # an optional field: X | None
            return None if value is None else self._as_hinted(name, value, arguments[0])
        if origin is Literal:
            return self._chosen(name, value, arguments)
        if origin:
            items = self._checked(name, value, list)
            return [self._as_hinted(f"each of {name}", item, arguments[0]) for item in items]
        return Fields(self._checked(name, value, dict), self.error).shaped(hint)


@functools.cache
def _declared(shape: Any) -> tuple[dict[str, Any], frozenset[str]]:
    return typing.get_type_hints(shape), shape.__required_keys__
