"""All that the triggers remember. No I/O."""

import os
from dataclasses import asdict, dataclass, field
from typing import Any, Self

import cbor2

from ..wire.limits import EVENTS
from .clock import Moment
from .contract import Kind

VERSION = 1


@dataclass
class Record:
    """Of one type."""

    checked: Moment | None = None  # a poll's last check, or how far a schedule has been served
    fired_for: float | None = None  # the scheduled time that last fired
    result: str | None = None
    memory: bytes = cbor2.dumps({})  # encoded, so that each check works on its own copy
    ongoing: dict[str, str] = field(default_factory=dict)  # subjects, and the boot of each card

    def recall(self) -> dict[str, Any]:
        memory: dict[str, Any] = cbor2.loads(self.memory)
        return memory

    def remember(self, memory: dict[str, Any]) -> None:
        """For a command. What it schedules is new, even if it is for the time that last fired."""
        self.memory, self.fired_for = cbor2.dumps(memory), None


@dataclass
class Parcel:
    """A card for the broker or, with no fields, the withdrawal of one."""

    type_id: str
    tag: str
    made: Moment
    fields: dict[str, Any] | None = None
    key: str = field(default_factory=lambda: os.urandom(12).hex())  # makes a resend harmless


@dataclass
class State:
    toggles: dict[str, bool] = field(default_factory=dict)
    records: dict[str, Record] = field(default_factory=dict)
    outbox: list[Parcel] = field(default_factory=list)

    def is_enabled(self, kind: Kind) -> bool:
        return self.toggles.get(kind.toggle, kind.enabled_by_default)

    def record(self, type_id: str) -> Record:
        return self.records.setdefault(type_id, Record())

    def post(self, parcel: Parcel) -> None:
        """It supersedes one with its tag. Nor does a type queue more than the broker keeps."""
        self.outbox = [each for each in self.outbox if each.tag != parcel.tag] + [parcel]
        own = [each for each in self.outbox if each.type_id == parcel.type_id and each.fields]
        if len(own) > EVENTS:
            self.outbox.remove(own[0])

    def to_fields(self) -> dict[str, Any]:
        fields = asdict(self)
        blank = asdict(Record())
        return fields | {"records": {k: r for k, r in fields["records"].items() if r != blank}}

    @classmethod
    def from_fields(cls, fields: dict[str, Any]) -> Self:
        records = {
            type_id: Record(**each | {"checked": each["checked"] and Moment(*each["checked"])})
            for type_id, each in fields["records"].items()
        }
        outbox = [Parcel(**each | {"made": Moment(*each["made"])}) for each in fields["outbox"]]
        return cls(fields["toggles"], records, outbox)
