"""broker.toml, as described in docs/configuration.md."""

from typing import NamedTuple

from ..base.paths import config_file
from ..base.settings import Table, read_toml
from ..wire.limits import PREVIEW_SECONDS
from .cues.settings import CueSettings, read_cue_settings
from .model.rules import Config, QuietHours
from .rule_config import read_banner_seconds, read_preview_level, read_rules


class Settings(NamedTuple):
    config: Config
    cues: CueSettings


def load_settings(given: str | None) -> Settings:
    with read_toml(config_file(given, "broker.toml")) as table:
        config = Config(
            show_previews=read_preview_level(table),
            persist=table.get("persist", bool, True),
            banner_seconds=read_banner_seconds(table, "banner_duration") or PREVIEW_SECONDS,
            quiet_hours=_quiet_hours(table.table("quiet_hours")),
            rules=read_rules(table),
        )
        return Settings(config, read_cue_settings(table.table("cues")))


def _quiet_hours(table: Table) -> QuietHours | None:
    with table:
        start, end = table.time_of_day("from"), table.time_of_day("until")
    if start is None and end is None:
        return None
    if start is None or end is None or start == end:
        raise table.error("give both from and until, as two different times")
    return QuietHours(start, end)
