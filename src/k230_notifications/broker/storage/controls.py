"""Stores the switches (settings made by hand, such as a mute), so that they survive a reboot."""

import datetime
import math
from pathlib import Path

from ...base import stored
from ...base.stored import Damage, Format, Record
from ..model.controls import ALWAYS, Controls, Mute, Period
from ..model.events import PreviewLevel
from ..model.rules import QuietHours

# Switches whose records have the same name as their field in `Controls`.
_GENERAL = ("alarms", "second_calls")
_BY_SOURCE = ("unmuted", "sounds", "breakthroughs")


def _to_version_2(records: list[Record]) -> list[Record]:
    [old] = records
    periods = [{"switch": name, **Period(*old[name])._asdict()} for name in ("silence", "waiver")]
    mutes = [_mute_record(each, Mute(name, ALWAYS)) for each, name in old["muted"].items()]
    return periods + mutes


def _to_version_3(records: list[Record]) -> list[Record]:
    """Version 3 only adds kinds of record, which an older release would take for damage."""
    return records


FORMAT = Format(3, {1: _to_version_2, 2: _to_version_3})


def load_controls(path: Path) -> tuple[Controls, Damage | None]:
    controls = Controls()

    def take(record: Record) -> None:
        nonlocal controls
        controls = _with(controls, record)

    damage = stored.load(path, FORMAT, take).damage
    return controls, damage


def save_controls(path: Path, controls: Controls) -> None:
    records: list[Record] = [
        {"switch": "silence", **controls.silence._asdict()},
        {"switch": "waiver", **controls.waiver._asdict()},
        *({"switch": name, "on": getattr(controls, name)} for name in _GENERAL),
        *(_mute_record(source_id, mute) for source_id, mute in controls.muted.items()),
    ]
    if controls.all_previews:
        records.append({"switch": "all_previews", "level": controls.all_previews.value})
    for source_id, level in controls.previews.items():
        records.append({"switch": "previews", "source_id": source_id, "level": level.value})
    for name in _BY_SOURCE:
        for source_id, on in getattr(controls, name).items():
            records.append({"switch": name, "source_id": source_id, "on": on})
    for day, hours in controls.quiet_days.items():
        times = [time.isoformat() for time in hours or ()]
        records.append({"switch": "quiet_day", "day": day, "hours": times})
    stored.save(path, FORMAT, records)


def _mute_record(source_id: str, mute: Mute) -> Record:
    return {"switch": "mute", "source_id": source_id, "name": mute.name, **mute.period._asdict()}


def _with(controls: Controls, record: Record) -> Controls:
    match record:
        case {"switch": "silence"}:
            return controls._replace(silence=_period(record))
        case {"switch": "waiver"}:
            return controls._replace(waiver=_period(record))
        case {"switch": "mute", "source_id": str(source_id), "name": str(name)}:
            mute = Mute(name, _period(record))
            return controls._replace(muted={**controls.muted, source_id: mute})
        case {"switch": "previews", "source_id": str(source_id), "level": level}:
            return controls._replace(previews={**controls.previews, source_id: PreviewLevel(level)})
        case {"switch": "all_previews", "level": level}:
            return controls._replace(all_previews=PreviewLevel(level))
        case {"switch": "quiet_day", "day": int(day), "hours": list(times)}:
            hours = QuietHours(*map(datetime.time.fromisoformat, times)) if times else None
            return controls._replace(quiet_days={**controls.quiet_days, day: hours})
        case {"switch": name, "on": bool()} if name in _GENERAL:
            return controls._replace(**{name: record["on"]})
        case {"switch": name, "source_id": str(source_id), "on": bool(on)} if name in _BY_SOURCE:
            return controls._replace(**{name: getattr(controls, name) | {source_id: on}})
    raise ValueError("not a switch")


def _period(record: Record) -> Period:
    period = Period(float(record["start"]), float(record["end"]))
    if math.isnan(period.start) or math.isnan(period.end):
        raise ValueError("not a time")
    return period
