"""The missed list's text.

An entry goes first to the runtime folder, which is memory, and moves to the state folder at the
next save. One that must not reach the disk stays behind, and only its trace moves.
"""

import contextlib
from collections.abc import Callable, Container, Mapping
from pathlib import Path

from ...base.stored import Damage, Format, Record
from ..model import copies
from ..model.events import Event
from ..model.missed import Entry, Miss, MissedList, entry_of
from .record_file import RecordFile
from .records import from_record, record_of

FORMAT = Format(1)


class MissedFiles:
    def __init__(self, runtime_file: Path, state_file: Path, boot_id: str) -> None:
        self._recent = RecordFile(runtime_file, FORMAT)
        self._lasting = RecordFile(state_file, FORMAT)
        self._nowhere: dict[int, Record] = {}  # neither file would take these
        self._boot_id = boot_id
        self._uptimes: Mapping[str, float] = {}
        self.unsaved = False

    def load(
        self, missed: MissedList, in_history: Container[int], uptimes: Mapping[str, float]
    ) -> list[Damage]:
        """`uptimes` says how long earlier boots are known to have lasted."""
        entries: dict[int, Entry] = {}
        self._uptimes, other_boots = uptimes, False

        def take(record: Record) -> int:
            nonlocal other_boots
            other_boots = other_boots or record["boot"] != self._boot_id
            entry = entry_of(_miss(self._in_this_boot(record)))
            entries[entry.id] = entry
            return entry.id

        damages = [file.load(take) for file in (self._lasting, self._recent)]
        if other_boots:
            self._rewrite(self._in_this_boot)
        for entry in sorted(entries.values(), key=lambda entry: entry.serial):
            if entry.id in in_history:  # the broker died while it was moving here
                self.erase(entry.id)
            else:
                missed.index(entry)
        self.unsaved = not self._recent.places.keys() <= self._lasting.places.keys()
        return [damage for damage in damages if damage]

    def add(self, miss: Miss) -> None:
        self.unsaved = True
        event_id, record = miss.event.id, self._record(miss)
        try:
            self._recent.add(event_id, record)
        except OSError:
            self._nowhere[event_id] = record
            with contextlib.suppress(OSError):
                self._move(event_id)

    def erase(self, event_id: int) -> None:
        self.unsaved = self.unsaved or event_id in self._lasting.places
        self._nowhere.pop(event_id, None)
        self._recent.erase(event_id)
        self._lasting.erase(event_id)

    def is_written(self, event_id: int) -> bool:
        return event_id in self._lasting.places

    def keep_in_memory_unless(self, may_persist: Callable[[Event], bool], event_id: int) -> None:
        record = self._read(event_id)
        miss = record and _miss(self._in_this_boot(record))
        if miss and miss.event.persist and not may_persist(miss.event):
            self.erase(event_id)
            self.add(miss._replace(event=miss.event._replace(persist=False)))

    def event(self, event_id: int) -> Event | None:
        record = self._read(event_id)
        return _miss(self._in_this_boot(record)).event if record else None

    def move_clock(self, seconds: float) -> None:
        def moved(record: Record) -> Record:
            miss = _miss(record)
            return self._record(miss._replace(event=copies.with_clock_moved(miss.event, seconds)))

        self._rewrite(moved)

    def tidy(self) -> None:
        self._recent.tidy()

    def save(self) -> None:
        """Raises OSError."""
        if self.unsaved:
            for event_id in [*self._recent.places, *self._nowhere]:
                if event_id not in self._lasting.places:
                    self._move(event_id)
            self._lasting.sync()
            self._lasting.tidy()
            self._recent.tidy()
            self.unsaved = False

    def close(self) -> None:
        self._recent.close()
        self._lasting.close()

    def _move(self, event_id: int) -> None:
        if not (record := self._read(event_id)):
            return
        if record["event"].get("persist", True):
            self._lasting.add(event_id, record)
            self._nowhere.pop(event_id, None)
            self._recent.erase(event_id)
        else:
            trace = copies.for_disk(_miss(record).event)
            self._lasting.add(event_id, record | {"event": record_of(trace)})

    def _read(self, event_id: int) -> Record | None:
        held = self._nowhere.get(event_id)
        with contextlib.suppress(OSError):
            return held or self._recent.read(event_id) or self._lasting.read(event_id)
        return None

    def _rewrite(self, change: Callable[[Record], Record]) -> None:
        for file in (self._recent, self._lasting):
            with contextlib.suppress(OSError):
                file.rewrite(change)

    def _in_this_boot(self, record: Record) -> Record:
        if record["boot"] == self._boot_id:
            return record
        miss = _miss(record)
        uptime = max(self._uptimes.get(record["boot"], 0), miss.left)
        event = miss.event._replace(since_boot=miss.event.since_boot - uptime)
        return self._record(Miss(event, miss.serial, miss.left - uptime))

    def _record(self, miss: Miss) -> Record:
        event = record_of(miss.event)
        return {"boot": self._boot_id, "serial": miss.serial, "left": miss.left, "event": event}


def _miss(record: Record) -> Miss:
    return Miss(from_record(Event, record["event"]), record["serial"], record["left"])
