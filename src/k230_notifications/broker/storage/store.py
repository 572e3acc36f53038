"""Stores the notifications, so that they survive a crash of the broker and, if allowed, a reboot.

There are two SQLite files with one schema, and a row for each event (notification). The disk file
is in the state folder. The runtime file is in the runtime folder, which is in RAM, so it survives a
crash but not a reboot. The runtime file takes precedence: a row there hides the disk's row with the
same id, and a tombstone (an empty row) there says that the disk's row is deleted.

This text stays off the disk, so it is only in the runtime file and a reboot loses it:

- A message that its sender marked `private`, unless the sender also marked it `storable`.
- A message that its sender marked `transient`, and a volume or brightness display.
- A message for which the owner (the device's user) has set `persist = false` in broker.toml.
- A message that the owner has dealt with, by dismissing it for example, or that its app has closed
  or replaced. Any copy on the disk is erased. This does not apply if the message still counts as
  missed, as an unanswered call does.

If such an event is unread, the disk gets a "trace" instead: a placeholder with the time and
priority, but no text or sender. After a reboot the owner can then see that something came.

`commit` makes each change safe from a crash before any client is told of it, by appending it to a
small write buffer beside the runtime file (buffer.py). `save` later moves the buffer's rows into
the runtime file, and then copies them to the disk, leaving out the text listed above. Once the disk
has an identical row, the row leaves the runtime file.

| A change                               | Reaches the disk                                    |
| to a durable card, or a response to it | at once, before the reply                           |
| that erases text from the disk         | within a second                                     |
| any other                              | after 9 to 19 s, to spare the SD card               |
| any other, while the screen is dark    | after 1 to 10 s, as the device may soon sleep       |

A durable card is an event whose sender keeps no copy, and so relies on the broker's. Even so, the
text listed above stays off the disk. An ordinary message that is dismissed before its save is due
never reaches the disk.

Times in a row are seconds since the start of a boot. The row's `base` is the device's total uptime
before that boot. Reading a row adds `row.base - current base` to its times, so a reboot rewrites no
rows. For example, an event arrives at 400 s in a boot with base 0, which lasts 500 s. The next boot
has base 500 and reads the arrival as -100 s, that is, 100 s before it started.

Either file can fail. If the disk cannot be written, the changes stay in the runtime file and are
tried again. If the runtime folder fills, the runtime file first uses space that it has reserved.
After that its rows move to the broker's own memory, and whatever may go to the disk goes there at
once. Only then can a crash lose text: that which must stay off the disk. The disk keeps a count of
such rows, and after a crash the owner is shown that many as dropped notifications.
"""

import contextlib
import json
import logging
import math
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ...base.files import lock
from ...base.program import Failure
from ...base.stored import MALFORMED
from ...wire.framing import to_json
from ..model import copies
from ..model.controls import Controls
from ..model.earlier import Earlier, shared_holder
from ..model.events import Event, Now
from ..model.history import Change, History, KeptNotice, KeyUse, Notes
from ..model.presence import Presence
from .buffer import WriteBuffer
from .controls import load_controls, save_controls
from .database import FAILURES, IN_MEMORY_FOLDER, ON_DISK, Database, Fact, Row
from .records import entry_column, entry_from, event_columns, event_from, from_record, record_of

SAVE_SECONDS = 10.0  # longer than a banner, so that what is dismissed at once is never written
SOON_SECONDS = 1.0  # the wait of an erasure; each save also takes what is due within this time
BATCH = 250  # changes in one transaction, so that saving a flood takes little memory
SKIPPED_IDS = 1000  # ids to skip after damage, which may have lost the highest ids in use

_THIS_BOOT_ONLY = ("presence", "epoch")

log = logging.getLogger(__name__)


class _Clock(NamedTuple):
    """The boot's id, the clocks and the counters, which are written with every save."""

    boot: str = ""
    base: float = 0.0
    uptime: float = 0.0
    present_seconds: float = 0.0
    last_id: int = 0
    last_alert: int = 0
    at_risk: int = 0  # rows that are only in the broker's own memory, as the runtime folder is full


class Store:
    """Builds `history` and `earlier` from the files, and afterwards only writes their changes.

    Call `save` when the awake clock (`Now.awake`, which stops in suspend) reaches `due`.
    """

    def __init__(self, socket: Path, state_folder: Path, boot_id: str) -> None:
        self._lock, self.folder = _claim(state_folder, socket)
        self.history, self.earlier = History(), Earlier(self._fetch)
        self.due = 0.0  # save at once, as a crash may have left changes that the disk lacks
        self.saving_fails = self.runtime_fails = False
        self._boot_id = boot_id
        self._needs_upkeep = True  # `save` has work to do even if the disk lacks no change
        self._has_erased = True  # the runtime file's log may hold erased text
        # Changes that the disk lacks, and when each is due on the awake clock.
        self._unsaved: dict[Change, float] = {}
        self._saved_at = -math.inf
        self._highest_on_disk = self._position = 0
        self._disk = Database(self.folder / "notifications.sqlite3", ON_DISK)
        self._runtime = Database(Path(f"{socket}.sqlite3"), IN_MEMORY_FOLDER)
        self._buffer = WriteBuffer(Path(f"{socket}.buffer"), boot_id)
        self._load()
        self._controls_path = state_folder / "controls.cbor"
        self.controls, of_controls = load_controls(self._controls_path)
        of_events = [*filter(None, (self._buffer.damage, self._runtime.damage, self._disk.damage))]
        self.history.last_id += SKIPPED_IDS if of_events else 0
        self.damages = [*of_events, *filter(None, [of_controls])]
        self._old_files = [
            *(path for name in ("unread", "missed") for path in self.folder.glob(f"{name}.cbor")),
            *socket.parent.glob(f"{socket.name}.journal-[01]"),
            *socket.parent.glob(f"{socket.name}.missed"),
        ]
        if self._old_files:
            from .upgrade import take_in

            self.damages += take_in(self._old_files, self.history, self.earlier, boot_id)
        self._write_runtime([self._clock_fact(0.0, self.history.presence.seconds)])
        self._settle_runtime()

    def is_behind(self) -> bool:
        return bool(self.history.changes or self.earlier.changes)

    def commit(self, now: Now) -> None:
        """Make the model's changes safe from a crash, and urgent ones from a power cut."""
        history, texts = self.history, self.earlier.take_changes()
        changes, urgent = history.take_changes()
        if texts:
            changes.update([("event", entry_id) for entry_id in texts])
        items: list[Row | Fact] = []
        for change in changes:
            kind, number = change
            if kind == "event":
                event = history.events.get(number) or texts.get(number)
                items.append(self._row(number, event))
                wait = self._seconds_to_save(number, event)
            else:
                items.append(self._fact(kind, number))
                wait = None if kind in _THIS_BOOT_ONLY else SAVE_SECONDS
            if wait is None:
                self._unsaved.pop(change, None)
            else:
                due = now.awake + (0.0 if urgent else wait)
                self._unsaved[change] = min(self._unsaved.get(change, math.inf), due)
                self.due = min(self.due, due)
        if not self._buffer.append(items):
            self._empty_buffer()
            self._needs_upkeep, self.due = True, min(self.due, now.awake + SAVE_SECONDS)
        if not self._unsaved and not self._needs_upkeep:
            self.due = math.inf  # nothing is left for the disk, so do not wake to save
        elif history.presence.dark:
            self.due = min(self.due, max(now.awake + SOON_SECONDS, self._saved_at + SAVE_SECONDS))
        if urgent or self.runtime_fails or self._old_files:
            self.save(now, everything=bool(self._old_files))

    def save(self, now: Now, *, everything: bool = False) -> None:
        """Write the due changes to disk. A failure sets `saving_fails` until a save succeeds."""
        self._empty_buffer()
        everything = everything or self.runtime_fails
        limit = math.inf if everything or self.history.presence.dark else now.awake + SOON_SECONDS
        due = {change for change, at in self._unsaved.items() if at <= limit}
        due -= {change for change in due if self._is_key_ahead_of_event(change, due)}
        try:
            if self.saving_fails and not self._disk.in_memory:
                self._disk.reopen()
            ordered = sorted(due)  # events come before their keys
            for start in range(0, len(ordered) or 1, BATCH):
                self._write_disk(ordered[start : start + BATCH], now, with_clock=everything)
        except FAILURES as error:
            if not self.saving_fails:
                log.error("cannot write in %s: %s", self.folder, error)
            self.saving_fails, self.due = True, now.awake + SAVE_SECONDS
        else:
            if self.saving_fails:
                log.info("%s can be written again", self.folder)
            self.saving_fails = False
            self._unsaved = dict(self._unsaved)  # a dict that a flood has grown never shrinks
            rest = min(self._unsaved.values(), default=math.inf)
            self.due = max(rest, now.awake + SAVE_SECONDS)
        self._needs_upkeep = self.saving_fails
        self._settle_runtime()

    def search(self, words: list[str]) -> set[int]:
        """The ids of the rows that have every one of the words."""
        places = self._buffer, self._runtime, self._disk
        found = ({each for place in places for each in place.containing(word)} for word in words)
        return set.intersection(*found)

    def save_controls(self, controls: Controls) -> None:
        """Write the settings made by hand, such as Do Not Disturb, at once. Raises OSError."""
        save_controls(self._controls_path, controls)

    def close(self) -> None:
        self._buffer.close()
        self._runtime.close()
        self._disk.close()
        if self._lock is not None:
            os.close(self._lock)

    # Writing

    def _seconds_to_save(self, row_id: int, event: Event | None) -> float | None:
        """How long an event's change may wait for `save`, or None if it needs no save."""
        if event and event.terms.persist:
            return SAVE_SECONDS
        if row_id <= self._highest_on_disk:
            return SOON_SECONDS  # the disk may hold text that must go
        return None if event and not copies.for_disk(event) else SAVE_SECONDS

    def _row(self, row_id: int, event: Event | None) -> Row:
        if not event:
            return Row(row_id, self._base)
        entry = self.earlier.get(row_id)
        return Row(row_id, self._base, entry_column(entry) if entry else "", *event_columns(event))

    def _fact(self, kind: str, number: int) -> Fact:
        history = self.history
        value: Any
        match kind:
            case "key":
                value = history.keys.get(number)
            case "notice":
                value = history.notices.get(number)
            case _:
                value = getattr(history, kind)
        self._position += 1
        encoded = to_json(record_of(value) if isinstance(value, tuple) else value)
        return Fact(kind, number, None if value is None else encoded, self._position)

    def _clock_fact(self, uptime: float, present: float) -> Fact:
        at_risk = self._runtime.count() if self.runtime_fails else 0
        counters = self.history.last_id, self.history.last_alert, at_risk
        clock = _Clock(self._boot_id, self._base, uptime, present, *counters)
        return Fact("clock", 0, to_json(clock._asdict()))

    def _empty_buffer(self) -> None:
        self._write_runtime([*self._buffer.rows.values(), *self._buffer.facts.values()])
        self._buffer.clear()

    def _write_runtime(self, items: list[Row | Fact], *, tombstones: bool = True) -> None:
        try:
            self._runtime.write(items, tombstones=tombstones)
        except FAILURES as error:
            self._note_runtime_failure(error)
            self._runtime.give_up()
            self._runtime.write(items, tombstones=tombstones)

    def _settle_runtime(self) -> None:
        try:
            self._runtime.settle()
            self._runtime.tidy(scrub=self._has_erased)
            self._has_erased = False
        except FAILURES as error:
            self._note_runtime_failure(error)
        else:
            self.runtime_fails = False

    def _note_runtime_failure(self, error: Exception) -> None:
        if not self.runtime_fails:
            log.error("cannot write %s (%s); using the state folder", self._runtime.path, error)
        self.runtime_fails = True

    def _is_key_ahead_of_event(self, change: Change, due: set[Change]) -> bool:
        """Whether this change is a retry key that would reach the disk before its event.

        After a power cut, such a key would make the broker ignore a retry of the lost event.
        """
        use = self.history.keys.get(change[1]) if change[0] == "key" else None
        event: Change = ("event", use.event_id if use else 0)
        return event in self._unsaved and event not in due

    def _write_disk(self, due: list[Change], now: Now, *, with_clock: bool) -> None:
        news: list[Row | Fact] = []
        finished: list[Row | Fact] = []  # tombstones for what can now leave the runtime file
        for kind, number in due:
            if kind == "event" and (row := self._runtime.row(number)):
                lasting = self._for_disk(row)
                self._has_erased |= not row.record
                if lasting != (self._disk.row(number) or Row(number, row.base)):
                    news.append(lasting)
                if lasting == row:
                    finished.append(Row(number, row.base))
            elif fact := self._runtime.fact(kind, number):
                kept = self.history.notices.get(number) if kind == "notice" else None
                if not kept or kept.persist:
                    news.append(fact)
                    finished.append(Fact(kind, number, None))
        clock = self._clock_fact(now.boot, self.history.presence.clock(now))
        with_clock = with_clock and (self.runtime_fails or not self._disk.in_memory)
        if news or with_clock or self._disk.damage:
            self._disk.settle()
            self._disk.write([*news, clock])
            self._saved_at = now.awake
        self._disk.damage = None
        written = [item.id for item in news if isinstance(item, Row)]
        self._highest_on_disk = max([self._highest_on_disk, *written])
        self._write_runtime([*finished, clock], tombstones=False)
        for change in due:
            del self._unsaved[change]
        while self._old_files and not self._unsaved and not self.is_behind():
            self._old_files.pop().unlink(missing_ok=True)

    def _for_disk(self, row: Row) -> Row:
        event = self.history.events.get(row.id) if not row.entry else None
        event = event or self._event_in(row)
        if not event or not (lasting := copies.for_disk(event)):
            return Row(row.id, row.base)
        entry = entry_from(row.id, row.entry, 0.0) if row.entry else None
        if entry and lasting.sender.source == copies.TRACE:
            entry = entry._replace(holder=shared_holder("", "", ""), tag=None)
        return Row(row.id, row.base, entry_column(entry) if entry else "", *event_columns(lasting))

    # Reading

    def _fetch(self, entry_id: int) -> Event | None:
        with contextlib.suppress(*FAILURES, *MALFORMED):  # it may be damaged while we run
            row = self._buffer.rows.get(entry_id) or self._runtime.row(entry_id)
            row = row or self._disk.row(entry_id)
            return row and self._event_in(row)
        return None

    def _event_in(self, row: Row) -> Event | None:
        if not row.record:
            return None
        return copies.shifted(event_from(row.summary, row.body, row.record), row.base - self._base)

    def _load(self) -> None:
        on_disk, in_runtime = _clock_in(self._disk), _clock_in(self._runtime)
        if in_runtime.boot not in (self._boot_id, ""):  # this runtime folder outlived its boot
            self._runtime.give_up(keep=False)
            in_runtime = _Clock()
        self._empty_buffer()
        this_boot = [clock for clock in (in_runtime, on_disk) if clock.boot == self._boot_id]
        self._base = this_boot[0].base if this_boot else on_disk.base + on_disk.uptime

        history, entries = self.history, []
        history.presence = Presence(on_disk.present_seconds)
        for row in self._current_rows():
            history.last_id = max(history.last_id, row.id)
            if row.entry:
                entries.append(entry_from(row.id, row.entry, row.base - self._base))
            elif event := self._event_in(row):
                history.put(event)
        for entry in sorted(entries, key=lambda entry: (entry.since, entry.serial)):
            self.earlier.index(entry)
            history.last_alert = max(history.last_alert, entry.alert)
        self._load_facts()
        history.last_id = max(history.last_id, on_disk.last_id, in_runtime.last_id)
        history.last_alert = max(history.last_alert, on_disk.last_alert, in_runtime.last_alert)
        history.take_changes()  # what has just been read needs no writing
        if on_disk.boot == self._boot_id and not in_runtime.boot and on_disk.at_risk:
            lost = max(0, on_disk.at_risk - len(history.events))
            history.set_notes(history.notes._replace(dropped=history.notes.dropped + lost))

    def _current_rows(self) -> Iterator[Row]:
        for row in self._runtime.rows():
            self._unsaved["event", row.id] = 0.0
            yield row
        for row in self._disk.rows():
            self._highest_on_disk = max(self._highest_on_disk, row.id)
            if ("event", row.id) not in self._unsaved:
                yield row

    def _load_facts(self) -> None:
        history, recent = self.history, self._runtime.facts()
        facts = {fact[:2]: fact for fact in (*self._disk.facts(), *recent)}
        for kind, number, encoded, position in facts.values():
            with contextlib.suppress(*MALFORMED):  # which also skips a tombstone
                self._position = max(self._position, position)
                value = json.loads(encoded or "")
                match kind:
                    case "key":
                        history.keys[number] = from_record(KeyUse, value)
                    case "notice":
                        history.notices[number] = from_record(KeptNotice, value)
                    case "notes":
                        history.notes = Notes(**value)
                    case "presence":
                        history.presence = Presence(**value)
                    case "epoch":
                        history.epoch = float(value)
        history.notices = dict(sorted(history.notices.items()))
        for kind, number, *_ in recent:
            if kind in ("key", "notice", "notes"):
                self._unsaved[kind, number] = 0.0  # type: ignore[index]


def _clock_in(database: Database) -> _Clock:
    with contextlib.suppress(*MALFORMED):
        if (fact := database.fact("clock", 0)) and fact.value:
            return _Clock(**json.loads(fact.value))
    return _Clock()


def _claim(state_folder: Path, socket: Path) -> tuple[int | None, Path]:
    """Lock the state folder. Returns the lock's descriptor, if any, and the folder to use.

    If another broker holds the lock, this broker uses a folder beside its own socket.
    """
    # A read-only folder cannot be locked, but can still be loaded.
    with contextlib.suppress(Failure):
        if (descriptor := lock(state_folder / "broker.lock")) is None:
            (own := Path(f"{socket}.state")).mkdir(mode=0o700, exist_ok=True)
            return None, own
        return descriptor, state_folder
    return None, state_folder
