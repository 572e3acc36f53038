"""Converting the state to and from rows: one per on/off setting, alert, reminder and unsent card.

Small rows keep each write small, and confine damage to one item. So although the running service
holds all reminders in one dict (the reminder alert's `context.memory`), each gets its own row here.
A reminder's row is JSON, from `Reminder.packed`. The other rows are CBOR.
"""

import cbor2

from ...base.fields import Fields
from ...base.stored import MALFORMED, Record
from ...wire.messages import Emit
from ..clock import Moment
from ..engine.cards import QueuedCard
from ..engine.state import Press, State, TypeState
from ..reminders.book import TYPE_ID
from .database import REMINDER, Rows, reminders_in

_LATEST = 2.0**34  # an upper bound on any reading of the kernel's clocks, in seconds


def rows_of(state: State) -> Rows:
    records: dict[str, Record] = {"receipts/": {"receipts": state.receipts}}
    reminders = {}
    for name, enabled in state.toggles.items():
        records[f"toggle/{name}"] = {"enabled": enabled}
    for type_id, own in state.types.items():
        memory = own.memory
        if type_id == TYPE_ID:
            reminders = (rest := own.recall()).pop("reminders", {})
            memory = cbor2.dumps(rest)
        records[f"type/{type_id}"] = {
            "checked": own.checked and own.checked._asdict(),
            "fired_for": own.fired_for,
            "result": own.result,
            "memory": memory,
            "ongoing": own.ongoing,
            "presses": [press._asdict() for press in own.presses],
            "cannot_run": own.cannot_run,
        }
    for card in state.outbox.values():
        records[f"card/{card.tag}"] = card._asdict() | {"made": card.made._asdict()}
    rows = {name: cbor2.dumps(record) for name, record in records.items()}
    return rows | {f"{REMINDER}{number}": packed for number, packed in reminders.items()}


def state_of(rows: Rows) -> tuple[State, bool]:
    """The state, and whether every row could be used."""
    state, is_whole = State(), True
    for name, value in rows.items():
        try:
            if not name.startswith(REMINDER):
                _add(state, name, Fields(cbor2.loads(value), ValueError))
        except MALFORMED:
            is_whole = False
    state.outbox = dict(sorted(state.outbox.items(), key=lambda item: item[1].made.wall))
    if reminders := reminders_in(rows):
        own = state.of(TYPE_ID)
        own.remember(own.recall() | {"reminders": reminders})
    return state, is_whole


def _add(state: State, name: str, fields: Fields) -> None:
    match name.split("/", 1):
        case "receipts", _:
            state.receipts = tuple(fields.each("receipts", int))
        case "toggle", toggle:
            state.toggles[toggle] = fields.require("enabled", bool)
        case "type", type_id:
            state.types[type_id] = _type_state(fields)
        case "card", _:
            state.post(_card(fields))
        case _:
            raise ValueError("an unknown row")


def _type_state(fields: Fields) -> TypeState:
    checked = fields.optional("checked", dict)
    own = TypeState(
        moment_of(checked) if checked else None,
        fields.optional("fired_for", float),
        fields.optional("result", str),
        fields.unchecked("memory"),
        fields.require("ongoing", dict),
        tuple(Press(**each) for each in fields.each("presses", dict)),
        bool(fields.optional("cannot_run", bool)),
    )
    if not isinstance(own.recall(), dict):
        raise ValueError("a memory that is not a map")
    return own


def _card(fields: Fields) -> QueuedCard:
    content = fields.optional("fields", dict)
    return QueuedCard(
        fields.require("type_id", str),
        fields.require("tag", str),
        moment_of(fields.require("made", dict)),
        Fields(content, ValueError).shaped(Emit) if content else None,
        fields.require("key", str),
    )


def moment_of(record: Record) -> Moment:
    moment = Moment(float(record["wall"]), float(record["boot"]), str(record["boot_id"]))
    if not (0 <= moment.wall < _LATEST and 0 <= moment.boot < _LATEST):
        raise ValueError("not a time")
    return moment
