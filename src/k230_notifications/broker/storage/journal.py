"""History in the runtime folder, so that it outlives the broker but not the boot.

Two files take turns. The live one holds a snapshot between two marks, and then a record for each
request's changes. When it is full, a new snapshot goes to the other, and only then is the first
wiped. Both keep their space, and a kill at any moment leaves one of them whole.

Nothing is synced: the page cache survives a crash of the broker.
"""

import contextlib
import logging
import os
from pathlib import Path
from typing import NamedTuple

import cbor2

from ...base import stored
from ...base.files import open_private, write_at
from ...base.stored import MALFORMED, Damage, Format, Record
from ..model.history import Change, History
from . import journal_v1, records

FORMAT = Format(2, {1: journal_v1.to_version_2})
RESERVED_BYTES = 384 * 1024  # for each file: more than 64 of the socket's largest requests
SKIPPED_IDS = 1000  # after damage, which may have taken the last ids that were given

log = logging.getLogger(__name__)


class _Contents(NamedTuple):
    path: Path
    marks: list[Record]
    records: list[Record]
    damage: Damage | None

    def standing(self) -> tuple[bool, bool, int]:
        generation = self.marks[0]["generation"] if self.marks else 0
        return len(self.marks) == 2, bool(self.records or self.damage), generation


class Journal:
    """`history` is None until `start`, unless this boot has left one."""

    def __init__(self, stem: Path, boot_id: str) -> None:
        self._paths = [Path(f"{stem}-0"), Path(f"{stem}-1")]
        self._boot_id = boot_id
        self._generation = 0  # the live file is this, modulo two
        self._live: int | None = None  # its descriptor, unless it has missed a change
        self._size = self._capacity = 0
        self.failing = False
        self.damage: Damage | None = None
        self.history = self._load()

    def start(self, history: History) -> None:
        self.history = history
        self._start_afresh()

    def append(self, changes: list[Change], revision: int) -> None:
        """Never raises. `failing` says whether the file is behind."""
        record = {"revision": revision, "changes": records.change_records(changes)}
        frame = stored.frame(FORMAT.version, record)
        if self._live is not None and self._size + len(frame) <= self._capacity:
            try:
                write_at(self._live, frame, self._size)
            except OSError:
                self._start_afresh()
            else:
                self._size += len(frame)
        else:
            self._start_afresh()

    def close(self) -> None:
        if self._live is not None:
            os.close(self._live)
            self._live = None

    def _load(self) -> History | None:
        live = max(map(_read, self._paths), key=_Contents.standing)
        self._generation = live.standing()[2] or self._paths.index(live.path)
        if live.marks and live.marks[0]["boot"] != self._boot_id:
            return None
        self.damage = live.damage or self._emptied(live)
        history = History()
        for record in live.records:
            history.revision = record["revision"]
            for change in record["changes"]:
                try:
                    records.replay(history, change)
                except MALFORMED:
                    self.damage = Damage(live.path)
        if self.damage:
            stored.set_aside(self.damage)
            history.last_id += SKIPPED_IDS
        return history if live.records or self.damage else None

    def _emptied(self, live: _Contents) -> Damage | None:
        """The wiped file still has its space, and the one that should be live has nothing."""
        if live.records or not all(map(Path.exists, self._paths)):
            return None
        smaller, larger = sorted(self._paths, key=lambda path: path.stat().st_size)
        is_cut = smaller.stat().st_size == 0 and larger.stat().st_size >= RESERVED_BYTES
        return Damage(smaller) if is_cut else None

    def _start_afresh(self) -> None:
        self.close()
        try:
            self._switch_files()
        except OSError as error:
            if not self.failing:
                log.error("cannot write the journal (%s); using the state folder", error.strerror)
            self.failing = True
        else:
            if self.failing:
                log.info("the journal is whole again")
            self.failing = False

    def _switch_files(self) -> None:
        history, generation = self.history, self._generation + 1
        assert history is not None
        snapshot = b"".join(
            stored.frame(FORMAT.version, {"revision": history.revision, "changes": [change]})
            for change in records.snapshot(history, history.events.values())
        )
        wanted = max(RESERVED_BYTES, 2 * len(snapshot))
        descriptor, capacity = _wipe(self._paths[generation % 2], wanted)
        fields = {"generation": generation, "boot": self._boot_id, "capacity": capacity}
        mark = stored.frame(FORMAT.version, fields)
        try:
            write_at(descriptor, mark + snapshot + mark, 0)
        except OSError:
            os.close(descriptor)
            raise
        self._generation, self._live = generation, descriptor
        self._size, self._capacity = len(snapshot) + 2 * len(mark), capacity
        os.close(_wipe(self._paths[(generation + 1) % 2], wanted)[0])


def _read(path: Path) -> _Contents:
    try:
        content = path.read_bytes()
    except FileNotFoundError:
        content = b""
    except OSError:
        return _Contents(path, [], [], Damage(path))
    frames = list(stored.frames(content))
    version = frames[0].version if frames else 1
    if version > FORMAT.version:
        return _Contents(path, [], [], Damage(path, newer=True))
    found: list[Record] = []
    whole = stored.only_zeros_between(content, frames)
    with contextlib.suppress(*MALFORMED):
        read = [cbor2.loads(each.payload) for each in frames] or journal_v1.records_in(content)
        found = FORMAT.migrated(version, read)
        whole = whole or version == 1
    marks = [record for record in found if "generation" in record]
    whole = whole and (not found or (len(marks) == 2 and len(content) >= marks[0]["capacity"]))
    changes = [record for record in found if "changes" in record]
    return _Contents(path, marks, changes, None if whole else Damage(path))


def _wipe(path: Path, size: int) -> tuple[int, int]:
    """The open file, and how much of it has space."""
    descriptor, capacity = open_private(path, os.O_WRONLY | os.O_CREAT), 0
    # On a full disk the file keeps whatever space it had, which may well be enough.
    with contextlib.suppress(OSError):
        capacity = os.pwrite(descriptor, bytes(size), 0)
        os.ftruncate(descriptor, capacity)
    return descriptor, capacity
