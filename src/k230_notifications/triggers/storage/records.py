"""The state as records: one for each toggle, type, card and reminder. No I/O.

Damage to a record costs only that record, so each reminder is kept apart from its type's memory.
"""

from collections.abc import Iterator
from datetime import datetime

import cbor2

from ...base.fields import Fields
from ...base.stored import Format, Record
from ...wire.messages import Emit
from ..api.clock import Moment
from ..engine.cards import Card
from ..engine.state import Press, State, TypeState
from ..reminders.book import TYPE_ID, Reminder
from ..reminders.schedule import Schedule
from .version1 import from_version_1

FORMAT = Format(2, {1: from_version_1})

_LATEST = 2.0**34  # beyond what the kernel's clock can read


def records_of(state: State) -> Iterator[Record]:
    for name, enabled in state.toggles.items():
        yield {"record": "toggle", "name": name, "enabled": enabled}
    for type_id, own in state.types.items():
        memory, reminders = own.memory, {}
        if type_id == TYPE_ID:
            reminders = (rest := own.recall()).pop("reminders", {})
            memory = cbor2.dumps(rest)
        yield {
            "record": "type",
            "id": type_id,
            "checked": own.checked and own.checked._asdict(),
            "fired_for": own.fired_for,
            "result": own.result,
            "memory": memory,
            "ongoing": own.ongoing,
            "presses": [press._asdict() for press in own.presses],
        }
        for number, packed in reminders.items():
            reminder = Reminder.unpacked(packed)
            yield {
                "record": "reminder",
                "number": number,
                **_unless_default(reminder),
                "schedule": reminder.schedule and _unless_default(reminder.schedule),
                "since": reminder.since._asdict(),
            }
    for card in state.cards.values():
        yield {"record": "card", **card._asdict(), "made": card.made._asdict()}


class StateReader:
    """Builds a state from records. One of the wrong shape raises, and adds nothing."""

    def __init__(self) -> None:
        self._state = State()
        self._reminders: dict[int, bytes] = {}

    def add(self, record: Record) -> None:
        fields = Fields(record, ValueError)
        match record["record"]:
            case "toggle":
                self._state.toggles[fields.require("name", str)] = fields.require("enabled", bool)
            case "type":
                self._state.types[fields.require("id", str)] = _type_state(fields)
            case "reminder":
                self._reminders[fields.require("number", int)] = _reminder(fields).packed()
            case "card":
                self._state.post(_card(fields))
            case _:
                raise ValueError("an unknown record")

    def state(self) -> State:
        for card in self._state.cards.values():
            if card.fields and card.fields.get("ongoing"):  # even if its type's record is lost
                self._state.of(card.type_id).ongoing.setdefault(card.subject, card.made.boot_id)
        if self._reminders:
            own = self._state.of(TYPE_ID)
            own.remember(own.recall() | {"reminders": self._reminders})
        return self._state


def _type_state(fields: Fields) -> TypeState:
    checked = fields.optional("checked", dict)
    own = TypeState(
        _moment(checked) if checked else None,
        fields.optional("fired_for", float),
        fields.optional("result", str),
        fields.unchecked("memory"),
        fields.require("ongoing", dict),
        tuple(Press(**each) for each in fields.each("presses", dict)),
    )
    if not isinstance(own.recall(), dict):
        raise ValueError("a memory that is not a map")
    return own


def _reminder(fields: Fields) -> Reminder:
    schedule = Schedule(**given) if (given := fields.optional("schedule", dict)) else None
    reminder = Reminder(
        fields.require("text", str),
        schedule and schedule._replace(weekdays=tuple(schedule.weekdays)),
        fields.require("created", float),
        _moment(fields.require("since", dict)),
        fields.require("since_local", str),
        fields.get("public", bool, False),
        fields.optional("rang_for", str),
        fields.optional("card", str),
        fields.get("drift", float, 0.0),
    )
    # Values that make no sense must raise here, where they cannot stop the other reminders.
    datetime.fromtimestamp(reminder.due(reminder.since) or 0)
    if reminder.schedule:
        reminder.schedule.repeats()
    if not reminder.text.strip():
        raise ValueError("a reminder with no text")
    return reminder


def _moment(record: Record) -> Moment:
    moment = Moment(float(record["wall"]), float(record["boot"]), str(record["boot_id"]))
    if not (0 <= moment.wall < _LATEST and 0 <= moment.boot < _LATEST):
        raise ValueError("not a time")
    return moment


def _unless_default(value: Reminder | Schedule) -> Record:
    defaults = value._field_defaults
    return {name: each for name, each in value._asdict().items() if each != defaults.get(name, ...)}


def _card(fields: Fields) -> Card:
    content = fields.optional("fields", dict)
    return Card(
        fields.require("type_id", str),
        fields.require("tag", str),
        _moment(fields.require("made", dict)),
        Fields(content, ValueError).shaped(Emit) if content else None,
        fields.require("key", str),
        fields.require("delivered", bool),
    )
