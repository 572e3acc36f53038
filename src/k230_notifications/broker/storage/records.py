"""The model's values as JSON with named fields, and back.

A field at its default is left out, so a new field with a default needs no new version.
"""

import functools
import json
from collections.abc import Callable
from typing import Any, TypeVar

from ...base.stored import Record
from ...wire.framing import to_json
from ..model import events
from ..model.earlier import Entry, shared_holder
from ..model.events import Event

T = TypeVar("T")

_OFTEN_THE_SAME = ("sender", "connection", "window", "terms")
_REMEMBERED = 16  # encoded records to cache for each field in _OFTEN_THE_SAME
_NO_DEFAULT = object()

# The fields that the stored format names differently.
_STORED_AS = {"identity": "owner"}
_FIELD_OF = {stored: name for name, stored in _STORED_AS.items()}

# The fields that hold more than JSON's own types.
_PARTS: dict[str, Any] = {
    "sender": events.Sender,
    "source": events.Source,
    "parent": events.Source,
    "message": events.Message,
    "look": events.Look,
    "actions": events.Actions,
    "window": events.Window,
    "manner": events.Manner,
    "keeping": events.Keeping,
    "target": events.Target,
    "connection": events.BusName,
    "terms": events.Terms,
    "banner": events.Banner,
    "ring": events.Ring,
}
_LISTS_OF_PARTS: dict[str, Any] = {"buttons": events.Button, "links": events.Link}
_CONVERTED: dict[str, Callable[[Any], object]] = {
    "trust": events.Trust,
    "priority": events.Priority,
    "urgency": events.Urgency,
    "first_urgency": events.Urgency,
    "preview": events.PreviewLevel,
    "rules": tuple,
    "app_names": tuple,
}


def record_of(value: Any) -> Record:
    """Any of the model's named tuples as a mapping that JSON can encode."""
    record = {}
    for (name, default, encode), field in zip(_layout(value.__class__), value, strict=False):
        if field is not default and field != default:
            record[name] = encode(field) if encode else field
    return record


def from_record(kind: type[T], record: Record) -> T:
    return kind(**{_FIELD_OF.get(key, key): field_from(key, record[key]) for key in record})


def field_from(name: str, value: Any) -> Any:
    if name in _PARTS:
        return from_record(_PARTS[name], value)
    if name in _LISTS_OF_PARTS:
        return tuple(from_record(_LISTS_OF_PARTS[name], each) for each in value)
    return _CONVERTED[name](value) if name in _CONVERTED else value


def event_columns(event: Event) -> tuple[str, str, str, str]:
    """Return a row's columns: source name, summary and body for searches, then the rest as JSON."""
    record = record_of(event)
    message = record["message"]
    texts = event.sender.source.name, message.pop("summary"), message.pop("body", "")
    return *texts, to_json(record)


def event_from(summary: str, body: str, encoded: str) -> Event:
    record = json.loads(encoded)
    record["message"].update(summary=summary, body=body)
    return from_record(Event, record)


def entry_column(entry: Entry) -> str:
    """Encode an entry as a JSON array. Startup reads up to 5,000, and named fields are slower."""
    return to_json(entry[1:])


def entry_from(entry_id: int, encoded: str, shift: float) -> Entry:
    event_id, serial, holder, tag, alert, unread, ending, arrived, since = json.loads(encoded)
    marks = tag, alert, unread, events.Reason(ending)
    times = arrived + shift, since + shift
    return Entry(entry_id, event_id, serial, shared_holder(*holder), *marks, *times)


@functools.cache
def _layout(kind: Any) -> list[tuple[str, object, Callable[[Any], object] | None]]:
    """Each field's stored name, its default, and how to encode it unless JSON can."""
    encoders: dict[str, Callable[[Any], object]] = {
        **dict.fromkeys(_PARTS, record_of),
        **dict.fromkeys(_LISTS_OF_PARTS, lambda parts: [record_of(each) for each in parts]),
        **{name: functools.lru_cache(_REMEMBERED)(record_of) for name in _OFTEN_THE_SAME},
    }
    defaults = kind._field_defaults
    return [
        (_STORED_AS.get(name, name), defaults.get(name, _NO_DEFAULT), encoders.get(name))
        for name in kind._fields
    ]
