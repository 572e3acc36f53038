"""Reading format 1: one map, with moments and reminders as bare lists."""

from collections.abc import Callable, Iterator
from datetime import datetime
from functools import partial
from typing import Any

import cbor2

from ...base.stored import MALFORMED, Record

_DAMAGED: Record = {}  # which the reader refuses, so that the owner hears of it


def from_version_1(records: list[Record]) -> list[Record]:
    [old] = records
    migrated: list[Record] = []

    def migrate(part: Callable[[], Any]) -> None:
        try:
            migrated.extend(part())
        except MALFORMED:
            migrated.append(_DAMAGED)

    def each_type(type_id: str, record: Record) -> Iterator[Record]:
        if type_id == "reminder":
            memory = cbor2.loads(record["memory"])
            for number, row in memory.pop("reminders", {}).items():
                migrate(partial(_reminder, number, row))
            record |= {"memory": cbor2.dumps(memory), "checked": None, "fired_for": None}
        checked = record["checked"] and _moment(record["checked"])
        yield {**record, "record": "type", "id": type_id, "checked": checked, "presses": []}

    for name, enabled in old["toggles"].items():
        migrated.append({"record": "toggle", "name": name, "enabled": enabled})
    for type_id, record in old["records"].items():
        migrate(partial(each_type, type_id, record))
    for card in old["outbox"]:
        migrate(partial(_card, card))
    return migrated


def _reminder(number: int, row: list[Any]) -> Iterator[Record]:
    text, when, since = row
    schedule = None
    if when:
        seconds, time, day, weekdays, repeats = when
        schedule = {"seconds": seconds, "time": time, "day": day, "weekdays": weekdays}
        schedule["every"] = "week" if repeats else None
    yield {
        "record": "reminder",
        "number": number,
        "text": text,
        "schedule": schedule,
        "created": since[0],
        "since": _moment(since),
        "since_local": datetime.fromtimestamp(since[0]).isoformat(),
        "card": str(number),
    }


def _card(old: Record) -> Iterator[Record]:
    fields = old["fields"] and old["fields"] | {"image": None}  # its type has that
    made = _moment(old["made"])
    yield {**old, "record": "card", "made": made, "fields": fields, "delivered": False}


def _moment(row: list[Any]) -> Record:
    return dict(zip(("wall", "boot", "boot_id"), row, strict=True))
