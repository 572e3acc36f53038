"""Reading broker.toml, which docs/configuration.md describes."""

import os
from pathlib import Path
from typing import NamedTuple

from ..base.paths import config_file
from ..base.settings import Table, read_toml
from ..wire.limits import PREVIEW_SECONDS
from ..wire.switches import DAYS, day_named
from .cues.settings import CueSettings, read_cue_settings
from .model.rules import Config, QuietHours, QuietWeek
from .rule_config import read_banner_seconds, read_preview_level, read_rules


class Settings(NamedTuple):
    config: Config
    cues: CueSettings
    dnd_file: Path | None


def load_settings(given: str | None) -> Settings:
    with read_toml(config_file(given, "broker.toml")) as table:
        config = Config(
            show_previews=read_preview_level(table),
            persist=table.get("persist", bool, True),
            banner_seconds=read_banner_seconds(table, "banner_duration") or PREVIEW_SECONDS,
            quiet_hours=_quiet_week(table),
            rules=read_rules(table),
        )
        return Settings(config, read_cue_settings(table.table("cues")), _dnd_file(table))


def _quiet_week(table: Table) -> QuietWeek:
    """Read one `[quiet_hours]` or several `[[quiet_hours]]`. For each day, the last table wins."""
    several = isinstance(table.unchecked("quiet_hours"), list)
    week: dict[int, QuietHours] = {}
    for each in table.tables("quiet_hours") if several else [table.table("quiet_hours")]:
        with each:
            start, end, days = each.time_of_day("from"), each.time_of_day("until"), _days(each)
        if not each.values:
            continue
        if start is None or end is None or start == end:
            raise each.error("give both from and until, as two different times")
        week |= dict.fromkeys(days, QuietHours(start, end))
    return week


def _days(table: Table) -> list[int]:
    written = DAYS if table.unchecked("days") is None else table.strings("days")
    days = [day for day in map(day_named, written) if day]
    if not days or len(days) < len(written):
        raise table.error(f"days must list some of {', '.join(DAYS)}")
    return [DAYS.index(day) for day in days]


def _dnd_file(table: Table) -> Path | None:
    if (written := table.optional("dnd_file", str)) is None:
        return None
    path = Path(os.path.expanduser(written))
    if not path.is_absolute() or not path.name or not written.isprintable():
        raise table.error("dnd_file must be the absolute path of a file")
    return path
