"""The owner's switches on disk, so that they survive a reboot."""

import math
from pathlib import Path

from ...base import stored
from ...base.stored import Damage, Format, Record
from ..model.controls import ALWAYS, Controls, Mute, Period
from ..model.events import PreviewLevel


def _to_version_2(records: list[Record]) -> list[Record]:
    [old] = records
    periods = [{"switch": name, **Period(*old[name])._asdict()} for name in ("silence", "waiver")]
    mutes = [_mute_record(each, Mute(name, ALWAYS)) for each, name in old["muted"].items()]
    return periods + mutes


FORMAT = Format(2, {1: _to_version_2})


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
        *(_mute_record(source_id, mute) for source_id, mute in controls.muted.items()),
        *(
            {"switch": "previews", "source_id": source_id, "level": level.value}
            for source_id, level in controls.previews.items()
        ),
    ]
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
    raise ValueError("not a switch")


def _period(record: Record) -> Period:
    period = Period(float(record["start"]), float(record["end"]))
    if math.isnan(period.start) or math.isnan(period.end):
        raise ValueError("not a time")
    return period
