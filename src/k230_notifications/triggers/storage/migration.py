"""Converting triggers.cbor, the state file of formats 1 and 2, to rows for triggers.sqlite3."""

from collections.abc import Callable, Iterator
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

import cbor2

from ...base import stored
from ...base.fields import Fields
from ...base.stored import MALFORMED, Record
from ..reminders.book import Reminder
from ..reminders.schedule import Schedule
from .database import REMINDER, Rows
from .records import moment_of

_DAMAGED: Record = {}  # replaces a bad record; `_row` rejects it, so the file counts as damaged


def read(path: Path) -> tuple[Rows, stored.Damage | None]:
    rows, damage = stored.read(path, stored.Format(2, {1: _from_version_1}), _row)
    return dict(rows), damage


def _row(record: Record) -> tuple[str, bytes]:
    """Convert a record of format 2 to a database row: its name and its value."""
    fields, kind = Fields(record, ValueError), record["record"]
    if kind == "reminder":
        return f"{REMINDER}{fields.require('number', int)}", _reminder(fields).packed()
    if kind == "card" and record["delivered"] and record["fields"]:
        # Format 2 kept delivered cards, because the broker of that release lost their buttons at a
        # reboot. Send such a card once more, as a silent update, so that the broker stores all of
        # it.
        record["fields"] |= {"update": True, "quiet": True}
    name = fields.require({"toggle": "name", "type": "id", "card": "tag"}[kind], str)
    return f"{kind}/{name}", cbor2.dumps(record)


def _reminder(fields: Fields) -> Reminder:
    schedule = Schedule(**given) if (given := fields.optional("schedule", dict)) else None
    reminder = Reminder(
        fields.require("text", str),
        schedule and schedule._replace(weekdays=tuple(schedule.weekdays)),
        fields.require("created", float),
        moment_of(fields.require("since", dict)),
        fields.require("since_local", str),
        fields.get("public", bool, False),
        fields.optional("rang_for", str),
        fields.optional("card", str),
        fields.get("drift", float, 0.0),
    )
    # Try the values out, so that a bad one raises here and costs only this reminder. In the running
    # service, the error would stop every reminder.
    datetime.fromtimestamp(reminder.due(reminder.since) or 0)
    if reminder.schedule:
        reminder.schedule.repeats()
    if not reminder.text.strip():
        raise ValueError("a reminder with no text")
    return reminder


def _from_version_1(records: list[Record]) -> list[Record]:
    """Convert format 1 to format 2.

    Format 1 is one map. It stores each `Moment` and each reminder as a list of unnamed fields.
    """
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
                migrate(partial(_old_reminder, number, row))
            record |= {"memory": cbor2.dumps(memory), "checked": None, "fired_for": None}
        checked = record["checked"] and _old_moment(record["checked"])
        yield {**record, "record": "type", "id": type_id, "checked": checked, "presses": []}

    for name, enabled in old["toggles"].items():
        migrated.append({"record": "toggle", "name": name, "enabled": enabled})
    for type_id, record in old["records"].items():
        migrate(partial(each_type, type_id, record))
    for card in old["outbox"]:
        migrate(partial(_old_card, card))
    return migrated


def _old_reminder(number: int, row: list[Any]) -> Iterator[Record]:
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
        "since": _old_moment(since),
        "since_local": datetime.fromtimestamp(since[0]).isoformat(),
        "card": str(number),
    }


def _old_card(old: Record) -> Iterator[Record]:
    # The image is taken from the alert's class when the card is sent.
    fields = old["fields"] and old["fields"] | {"image": None}
    made = _old_moment(old["made"])
    yield {**old, "record": "card", "made": made, "fields": fields, "delivered": False}


def _old_moment(row: list[Any]) -> Record:
    return dict(zip(("wall", "boot", "boot_id"), row, strict=True))
