"""The `[cues]` table of broker.toml, as described in docs/cues.md."""

import re
from typing import NamedTuple

from ...base.settings import Table

FALLBACK_THEME = "freedesktop"


class CueSettings(NamedTuple):
    sound: bool = True
    theme: str = FALLBACK_THEME
    player: tuple[str, ...] = ()  # the player's command; if empty, the sound server's own player
    led: str | None = None
    feedbackd: bool = True


def read_cue_settings(table: Table) -> CueSettings:
    with table:
        return CueSettings(
            sound=table.get("sound", bool, True),
            theme=_folder_name(table, "theme", "/usr/share/sounds") or FALLBACK_THEME,
            player=_player(table),
            led=_folder_name(table, "led", "/sys/class/leds"),
            feedbackd=table.get("feedbackd", bool, True),
        )


def _folder_name(table: Table, key: str, parent: str) -> str | None:
    name = table.optional(key, str)
    if name is not None and not (name.isprintable() and re.fullmatch(r"[^/.\s][^/]*(?<! )", name)):
        raise table.error(f"{key} must be the name of a folder in {parent}, not a path")
    return name


def _player(table: Table) -> tuple[str, ...]:
    example = 'player = ["pw-play", "--volume=0.5"]'
    if isinstance(table.unchecked("player"), str):
        raise table.error(f"no shell reads the player, so give its words as a list: {example}")
    words = tuple(table.strings("player"))
    if not all(word and word.isprintable() for word in words):
        raise table.error(f"each word of the player must be one line, and not empty: {example}")
    return words
