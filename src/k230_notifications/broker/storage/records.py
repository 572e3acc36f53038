"""The journal's records: history and its changes as plain values, and back."""

from collections.abc import Iterable
from typing import Any

from ..model.events import (
    Button,
    Change,
    Closed,
    Connection,
    Event,
    KeyUsed,
    Message,
    Priority,
    Sender,
    Source,
    Stored,
    Target,
    Trust,
)
from ..model.history import History

VERSION = 1  # of everything here: a change to Event or its parts needs a new one


def snapshot(history: History) -> dict[str, Any]:
    return {
        "last_id": history.last_id,
        "last_alert": history.last_alert,
        "keys": history.keys,
        "events": [_pack(event) for event in history.events.values()],
    }


def record(changes: Iterable[Change]) -> list[Any]:
    """One request's changes, which are kept or lost together."""
    entries: list[Any] = []
    for change in changes:
        match change:
            case Stored():
                entries.append(["stored", _pack(change.event)])
            case Closed():
                entries.append(["closed", change.event.id])
            case KeyUsed():
                entries.append(["key", list(change)])
    return entries


def replay(start: dict[str, Any], records: Iterable[list[Any]]) -> History:
    history = History()
    history.last_id, history.last_alert = start["last_id"], start["last_alert"]
    history.keys = start["keys"]
    for packed in start["events"]:
        history.store(_unpack(packed))
    for entries in records:
        for kind, value in entries:
            match kind:
                case "stored":
                    history.store(_unpack(value))
                case "closed":
                    history.remove(value)
                case "key":
                    history.remember(*value)
    return history


def _pack(event: Event) -> list[Any]:
    """Each value is the list of its fields."""
    sender, message = event.sender, event.message
    source = [*sender.source[:-1], sender.source.trust.value]
    return [event.id, [source, *sender[1:]], list(message), *event[3:]]


def _unpack(packed: list[Any]) -> Event:
    event_id, ((*source, trust), *sender), fields, *rest = packed
    message = Message(*fields)
    message = message._replace(
        priority=Priority(message.priority),
        target=message.target and Target(*message.target),
        buttons=tuple(Button(*button) for button in message.buttons),
        connection=message.connection and Connection(*message.connection),
    )
    source.append(Trust(trust))
    return Event(event_id, Sender(Source(*source), *sender), message, *rest)
