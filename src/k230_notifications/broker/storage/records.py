"""Events and their changes as records with named fields, and back.

A field at its default is left out, so a new field with a default needs no new version.
"""

import functools
import itertools
import operator
from collections.abc import Callable, Container, Iterable, Iterator
from typing import Any, TypeVar

from ...base.stored import Record
from ..model.events import (
    Button,
    Connection,
    Event,
    Link,
    Message,
    PreviewLevel,
    Priority,
    Sender,
    Source,
    Target,
    Trust,
    Urgency,
)
from ..model.history import Change, Closed, History, KeyUsed, Notes, Stored
from ..model.presence import Presence

T = TypeVar("T")

_KNOWN_SENDERS = 64
_NO_DEFAULT = object()

# The fields that hold more than CBOR's own types.
_PARTS: dict[str, Any] = {
    "sender": Sender,
    "source": Source,
    "parent": Source,
    "message": Message,
    "target": Target,
    "connection": Connection,
}
_LISTS_OF_PARTS: dict[str, Any] = {"buttons": Button, "links": Link}
_CONVERTED: dict[str, Callable[[Any], object]] = {
    "trust": Trust,
    "priority": Priority,
    "urgency": Urgency,
    "first_urgency": Urgency,
    "preview": PreviewLevel,
    "rules": tuple,
    "app_names": tuple,
    "resumable": tuple,
}
_NOT_PLAIN = frozenset(
    {*_PARTS, *_LISTS_OF_PARTS, "trust", "priority", "urgency", "first_urgency", "preview"}
)


def record_of(value: Any) -> Record:
    """From any of the model's named tuples."""
    differs = map(operator.ne, value, _defaults(value.__class__))
    record = dict(itertools.compress(zip(value._fields, value, strict=True), differs))
    for name in _NOT_PLAIN.intersection(record):
        if name == "sender":
            record[name] = _sender_record(record[name])
        elif name in _PARTS:
            record[name] = record_of(record[name])
        elif name in _LISTS_OF_PARTS:
            record[name] = [record_of(each) for each in record[name]]
        else:
            record[name] = record[name].value
    return record


def from_record(kind: type[T], record: Record) -> T:
    return kind(**{name: _field(name, value) for name, value in record.items()})


def change_records(changes: Iterable[Change]) -> list[Record]:
    return [_change_record(change) for change in changes]


def snapshot(
    history: History, events: Iterable[Event], without_keys_of: Container[int] = ()
) -> Iterator[Record]:
    """The change records that build this history, with only these events."""
    yield {"counters": {"last_id": history.last_id, "last_alert": history.last_alert}}
    yield from change_records([history.notes, history.presence, *map(Stored, events)])
    for owner, keys in history.keys.items():
        ids = {key: event_id for key, event_id in keys.items() if event_id not in without_keys_of}
        yield {"keys": {"owner": owner, "ids": ids}}


def replay(history: History, record: Record) -> None:
    [(kind, fields)] = record.items()
    match kind:
        case "stored":
            history.store(from_record(Event, fields))
        case "closed":
            history.remove(fields["id"])
        case "keys":
            for key, event_id in fields["ids"].items():
                history.remember(fields["owner"], key, event_id)
        case "presence":
            history.presence = from_record(Presence, fields)
        case "notes":
            history.notes = from_record(Notes, fields)
        case "counters":
            history.last_id = max(history.last_id, fields["last_id"])
            history.last_alert = max(history.last_alert, fields["last_alert"])
        case _:
            raise ValueError(kind)


def _change_record(change: Change) -> Record:
    match change:
        case Stored():
            return {"stored": record_of(change.event)}
        case Closed():
            return {"closed": {"id": change.event.id}}
        case KeyUsed(owner, key, event_id):
            return {"keys": {"owner": owner, "ids": {key: event_id}}}
        case Presence():
            return {"presence": record_of(change)}
        case Notes():
            return {"notes": record_of(change)}


def _field(name: str, value: Any) -> object:
    if name in _PARTS:
        return from_record(_PARTS[name], value)
    if name in _LISTS_OF_PARTS:
        return tuple(from_record(_LISTS_OF_PARTS[name], each) for each in value)
    return _CONVERTED[name](value) if name in _CONVERTED else value


@functools.cache
def _defaults(kind: Any) -> tuple[object, ...]:
    return tuple(kind._field_defaults.get(name, _NO_DEFAULT) for name in kind._fields)


_sender_record = functools.lru_cache(_KNOWN_SENDERS)(record_of)
