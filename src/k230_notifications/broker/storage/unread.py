"""Unread events in the state folder, so that they outlast a reboot."""

from pathlib import Path
from typing import NamedTuple

from ...base import stored
from ...base.stored import Damage, Format, Record
from ..model import copies
from ..model.events import Event
from ..model.history import History, Notes
from ..model.presence import Presence
from . import records

FORMAT = Format(1)


class Saving(NamedTuple):
    """When and why the file was written."""

    boot: str = ""
    uptime: float = 0.0
    present_seconds: float = 0.0
    revision: int = 0
    read_ids: tuple[int, ...] = ()  # of the other events in history
    for_journal: bool = False  # the journal was failing, and this file stood in for it


class Saved(NamedTuple):
    saving: Saving
    history: History
    damage: Damage | None


def load_unread(path: Path) -> Saved:
    history, savings = History(), [Saving()]

    def take(record: Record) -> None:
        if "saving" in record:
            savings.append(Saving(**record["saving"]))
        else:
            records.replay(history, record)

    damage = stored.load(path, FORMAT, take).damage
    return Saved(savings[-1], history, damage)


def save_unread(path: Path, saving: Saving, history: History, events: list[Event]) -> None:
    safe = [copies.for_disk(event)._replace(rules=()) for event in events]
    # Without its event, a key would tell its sender after a power cut that the event had ended.
    unwritten = history.events.keys() - {*saving.read_ids, *(event.id for event in events)}
    snapshot = records.snapshot(history, safe, without_keys_of=unwritten)
    stored.save(path, FORMAT, [{"saving": saving._asdict()}, *snapshot])


def after_reboot(saved: Saved, boot_id: str) -> History:
    """The history to begin with where there is no journal."""
    history, saving = saved.history, saved.saving
    events = list(history.events.values())
    uptime = max([saving.uptime, *(event.since_boot for event in events)])
    for event in events:
        history.store(copies.after_reboot(event, 0.0 if saving.boot == boot_id else uptime))
    history.presence = Presence(saving.present_seconds)
    keyed = {event_id for keys in history.keys.values() for event_id in keys.values()}
    resumable = tuple(keyed.intersection([*saving.read_ids, *history.notes.resumable]))
    history.notes = Notes(None, history.notes.dropped, history.notes.hinted, resumable)
    history.revision = saving.revision
    return history


def catch_up(history: History, saved: Saved) -> None:
    """Add to a journal's history what it lacks, because it was damaged or could not be written."""
    other = saved.history
    if saved.saving.revision > history.revision:
        for event in list(history.events.values()):
            if event.id in saved.saving.read_ids:
                history.store(event._replace(unread=False))
            elif event.id not in other.events:
                history.remove(event.id)
        history.keys, history.notes, history.presence = other.keys, other.notes, other.presence
        history.revision = saved.saving.revision
    for event in other.events.values():
        if event.id not in history.events or history.events[event.id].alert < event.alert:
            history.store(event)
    history.last_id = max(history.last_id, other.last_id)
    history.last_alert = max(history.last_alert, other.last_alert)
