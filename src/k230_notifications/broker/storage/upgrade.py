"""Imports the files of the releases before the SQLite store. Loaded only if such files exist.

Those releases kept history in a journal in the runtime folder (versions 1 and 2), unread events in
`unread.cbor`, and the missed list in `missed.cbor` and a runtime file. An event was a flat record.
"""

import contextlib
import io
import math
import zlib
from pathlib import Path
from typing import Any

import cbor2

from ...base import stored
from ...base.stored import MALFORMED, Damage, Record
from ...wire.limits import HISTORY_SECONDS, PREVIEW_SECONDS
from ..model import copies
from ..model.earlier import Earlier
from ..model.events import Banner, Event, Reason, Ring, Terms, build_message
from ..model.history import History, KeyUse, key_digest
from ..model.presence import Presence
from .records import field_from, from_record

_OUR_PARTS = ("triggers", "push")

_V1_MESSAGE = (
    "summary body tag category priority private ongoing target app_id group ttl progress image "
    "icon_file buttons tap transient resident connection"
)
_V1_EVENT = "alert timestamp since_boot preview_until expires breakthrough keep error"
_CRITICAL, _NORMAL = 2, 1


class _OldHistory:
    """An older release's history, rebuilt by replaying its change records."""

    def __init__(self) -> None:
        self.events: dict[int, Event] = {}
        self.keys: dict[tuple[str, str], int] = {}
        self.rest: dict[str, Record] = {"counters": {}, "notes": {}, "presence": {}, "saving": {}}
        self.last_id = 0

    def replay(self, change: Record) -> None:
        [(kind, fields)] = change.items()
        if kind == "stored":
            self.events[fields["id"]] = _event(fields)
        elif kind == "closed":
            self.events.pop(fields["id"], None)
        elif kind == "keys":
            self.keys |= {(fields["owner"], key): each for key, each in fields["ids"].items()}
        else:
            self.rest[kind] = fields
        self.last_id = max(self.last_id, fields.get("id", 0), fields.get("last_id", 0))


def take_in(paths: list[Path], history: History, earlier: Earlier, boot_id: str) -> list[Damage]:
    """Add the old files' contents to the model, only once. Returns a `Damage` for each bad file."""
    contents = {path: _content(path) for path in sorted(paths)}
    checksum = zlib.crc32(
        b"".join(data for path, data in contents.items() if path.suffix == ".cbor")
    )
    if history.notes.upgraded == checksum + 1:
        return []
    damaged: set[Path] = set()
    files = {path: _records(path, data, damaged) for path, data in contents.items()}
    old = _history_in(files, boot_id, damaged)
    missed = _missed_in(files, old.rest["saving"], boot_id, damaged)

    # An older release that ran after a rollback numbered its events from the start again, so the
    # imported ids are moved above those in use.
    offset, notes, on_offer = history.last_id, old.rest["notes"], _to_be_sent_again(old, missed)
    for (identity, key), event_id in old.keys.items():
        if event_id not in on_offer:
            history.remember_key(key_digest(identity, key), KeyUse(event_id + offset, identity))
        elif (
            identity in _OUR_PARTS
            and (event := old.events.get(event_id))
            and not event.sender.identity
        ):
            # A trace (a placeholder without text) has no tag, so the resent card could not replace
            # it.
            del old.events[event_id]
    for event, left in missed:
        if event.id not in old.events:
            earlier.add(
                event._replace(id=event.id + offset), event.id + offset, Reason.EXPIRED, left
            )
            history.last_alert = max(history.last_alert, event.alert)
    for event in old.events.values():
        history.put(event._replace(id=event.id + offset))
    history.last_id = max([old.last_id, *(event.id for event, _ in missed)]) + offset
    history.last_alert = max(history.last_alert, old.rest["counters"].get("last_alert", 0))
    history.set_presence(from_record(Presence, old.rest["presence"]))
    marks = {"dropped": notes.get("dropped", 0), "offered": notes.get("hinted", False)}
    history.set_notes(history.notes._replace(**marks, upgraded=checksum + 1))
    for path in damaged:
        stored.set_aside(Damage(path))
    return [Damage(path) for path in sorted(damaged)]


def _to_be_sent_again(old: _OldHistory, missed: list[tuple[Event, float]]) -> set[int]:
    """Return the ids of the cards whose retry keys must not be imported.

    The triggers and the push agent kept their own copy of each open card, and send it once more for
    the broker to keep. Without the old key, the broker accepts that card instead of ignoring it as
    a retry, and the card replaces the old one with the same tag.
    """
    events = [*old.events.values(), *(event for event, _ in missed)]
    tagged = {event.id for event in events if event.message.tag}
    traces = {event.id for event in old.events.values() if not event.sender.identity}
    read = {*old.rest["saving"].get("read_ids", ()), *old.rest["notes"].get("resumable", ())}
    ours = {event_id for (identity, _), event_id in old.keys.items() if identity in _OUR_PARTS}
    return tagged | (read - old.events.keys()) | (traces & ours)


def _history_in(files: dict[Path, list[Record]], boot_id: str, damaged: set[Path]) -> _OldHistory:
    """Rebuild the old history from this boot's journal, or else from `unread.cbor`."""
    saved, journal = _OldHistory(), _OldHistory()
    for path, records in files.items():
        if path.name == "unread.cbor":
            _replay(saved, records, path, damaged)
    saving = saved.rest["saving"]
    uptime = max([saving.get("uptime", 0.0), *(e.since_boot for e in saved.events.values())])
    shift = 0.0 if saving.get("boot") == boot_id else -uptime
    for event in list(saved.events.values()):
        saved.events[event.id] = copies.shifted(copies.for_disk(event) or event, shift)
    saved.rest["presence"] = {"seconds": saving.get("present_seconds", 0.0)}

    def recency(path: Path) -> tuple[bool, int]:
        """Rank a journal: first by whether its snapshot is complete (two marks), then by age."""
        marks = [record["generation"] for record in files[path] if "generation" in record]
        return len(marks) == 2, max(marks, default=0)

    journals = [path for path in files if "journal" in path.suffix and files[path]]
    live = max(journals, key=recency, default=None)
    if not live or files[live][0].get("boot") != boot_id:
        return saved
    revision = max(record.get("revision", 0) for record in files[live])
    if not shift and saving.get("revision", 0) > revision:
        return saved  # the journal could not be written
    _replay(
        journal, [c for record in files[live] for c in record.get("changes", ())], live, damaged
    )
    if live in damaged:
        journal.events = saved.events | journal.events
    journal.rest["saving"] = saving | {"read_ids": ()}
    return journal


def _missed_in(
    files: dict[Path, list[Record]], saving: Record, boot_id: str, damaged: set[Path]
) -> list[tuple[Event, float]]:
    """Return each missed event, and when it left history.

    The runtime file is read last and wins, because it has the text that was kept off the disk.
    """
    found: dict[int, tuple[int, Event, float]] = {}
    for path in sorted(files, key=lambda path: path.suffix == ".missed"):
        for record in files[path] if path.name == "missed.cbor" or path.suffix == ".missed" else ():
            try:
                known = saving.get("uptime", 0.0) if saving.get("boot") == record["boot"] else 0.0
                shift = 0.0 if record["boot"] == boot_id else -max(known, record["left"])
                event = copies.shifted(_event(record["event"]), shift)
                found[event.id] = record["serial"], event, record["left"] + shift
            except MALFORMED:
                damaged.add(path)
    return [(event, left) for _, event, left in sorted(found.values(), key=lambda each: each[0])]


def _replay(history: _OldHistory, changes: list[Record], path: Path, damaged: set[Path]) -> None:
    for change in changes:
        try:
            history.replay(change)
        except MALFORMED:
            damaged.add(path)


def _event(record: Record) -> Event:
    old = {name: field_from(name, value) for name, value in record.items() if name != "message"}
    message = {name: field_from(name, value) for name, value in record["message"].items()}
    own: dict[str, Any] = {name: old[name] for name in Event._fields if name in old}
    return Event(
        **own,
        message=build_message(message),
        terms=Terms(**{name: old[name] for name in Terms._fields if name in old}),
        banner=Banner(
            old.get("preview_seconds", 0.0), old.get("preview_until", 0.0), offer="hint" in old
        ),
        ring=Ring(
            old.get("ring_until", 0.0),
            old.get("rings_left", 0),
            old.get("again_at", math.inf),
            old.get("snoozed", False),
        ),
    )


def _content(path: Path) -> bytes:
    with contextlib.suppress(OSError):
        return path.read_bytes()
    return b"?"


def _records(path: Path, content: bytes, damaged: set[Path]) -> list[Record]:
    frames = list(stored.frames(content))
    with contextlib.suppress(*MALFORMED):
        if not frames and "journal" in path.suffix:
            return _journal_v1(content) if any(content) else []
        if not frames or not stored.only_zeros_between(content, frames):
            damaged.add(path)
        if path.suffix == ".cbor" and frames and frames[-1].payload:  # its end mark is cut off
            damaged.add(path)
        return [cbor2.loads(frame.payload) for frame in frames if frame.payload]
    damaged.add(path)
    return []


def _journal_v1(content: bytes) -> list[Record]:
    """Convert a version 1 journal to version 2 records.

    Version 1 is a series of `[crc32, bytes]` pairs: a snapshot, and then changes.
    """
    values = []
    with contextlib.suppress(*MALFORMED):  # the journal ends in zeros, or in a half-written record
        decoder = cbor2.CBORDecoder(io.BytesIO(content))
        while (pair := decoder.decode())[1] and pair[0] == zlib.crc32(pair[1]):
            values.append(cbor2.loads(pair[1]))
    start, *later = values
    mark = {"generation": start["generation"], "boot": start["boot"]}
    changes = [
        {"counters": {"last_id": start["last_id"], "last_alert": start["last_alert"]}},
        *({"keys": {"owner": identity, "ids": ids}} for identity, ids in start["keys"].items()),
        *({"stored": _event_v1(packed)} for packed in start["events"]),
        *(_change_v1(kind, value) for entries in later for kind, value in entries),
    ]
    return [mark, {"changes": changes}, mark]


def _change_v1(kind: str, value: Any) -> Record:
    if kind == "key":
        identity, key, event_id = value
        return {"keys": {"owner": identity, "ids": {key: event_id}}}
    return {kind: _event_v1(value) if kind == "stored" else {"id": value}}


def _event_v1(packed: list[Any]) -> Record:
    event_id, (source, program, identity), message, *rest = packed
    event, message = _named(_V1_EVENT, rest), _named(_V1_MESSAGE, message)
    for name, fields in (("target", "container sway"), ("connection", "bus name")):
        if part := message.pop(name):
            message[name] = _named(fields, part)
    message["buttons"] = [_named("label key", button) for button in message["buttons"]]
    message["urgency"] = _CRITICAL if message["priority"] == _CRITICAL else _NORMAL
    # Version 1 did not record who asked for privacy, so all private text stays off the disk.
    private = message["private"]
    event |= {"preview": "hidden" if private else "text", "persist": not private}
    if not message["ttl"] and not message["transient"] and event["expires"] < math.inf:
        event["expires"] = math.inf
        event["stale_at"] = math.inf if message["urgency"] == _CRITICAL else HISTORY_SECONDS
    sender = {"source": _named("id name icon trust", source), "program": program, "owner": identity}
    whole = {"id": event_id, "sender": sender, "message": message}
    return whole | event | {"preview_seconds": PREVIEW_SECONDS}


def _named(names: str, values: list[Any]) -> Record:
    return dict(zip(names.split(), values, strict=True))
