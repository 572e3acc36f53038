"""The settings in shade.toml."""

from pathlib import Path
from typing import NamedTuple

from ..base.paths import config_file
from ..base.settings import Table, read_toml

SMALLEST_ZOOM, LARGEST_ZOOM = 0.25, 4.0
POSITIONS = ("top-left", "top-center", "top-right", "bottom-left", "bottom-center", "bottom-right")
THEMES = ("dark", "light")
SMALLEST_TEXT_PERCENT, LARGEST_TEXT_PERCENT = 100, 200
IDLE_SECONDS, LONGEST_IDLE_SECONDS = 120.0, 86400.0


class Config(NamedTuple):
    output: str | None
    zoom: float | None
    position: str
    banners: bool
    edge: bool
    unread_mark: bool
    media: bool
    pictures: bool
    animations: bool
    idle_seconds: float
    theme: str
    text_size: float  # 1 is 100%
    stylesheet: Path | None


def load_config(given: str | None) -> Config:
    path = config_file(given, "shade.toml")
    with read_toml(path) as table:
        zoom = table.optional("zoom", float)
        if zoom is not None and not SMALLEST_ZOOM <= zoom <= LARGEST_ZOOM:
            raise table.error(f"zoom must be from {SMALLEST_ZOOM:g} to {LARGEST_ZOOM:g}")
        idle_seconds = table.duration("idle_after")
        if idle_seconds is not None and not 1 <= idle_seconds <= LONGEST_IDLE_SECONDS:
            raise table.error("idle_after must be from 1s to 24h")
        stylesheet = table.optional("stylesheet", str)
        if path and stylesheet:
            stylesheet = str(path.parent / Path(stylesheet).expanduser())
        return Config(
            output=table.optional("output", str),
            zoom=zoom,
            position=table.choice("position", POSITIONS, "top-right"),
            banners=table.get("banners", bool, True),
            edge=table.get("edge", bool, True),
            unread_mark=table.get("unread_mark", bool, True),
            media=table.get("media", bool, True),
            pictures=table.get("pictures", bool, True),
            animations=table.get("animations", bool, True),
            idle_seconds=idle_seconds or IDLE_SECONDS,
            theme=table.choice("theme", THEMES, "dark"),
            text_size=_text_percent(table) / 100,
            stylesheet=config_file(stylesheet, "shade.css"),
        )


def _text_percent(table: Table) -> int:
    """Return `text_size` as a percentage. The file may give it as 150 or as "150%"."""
    given = table.unchecked("text_size")
    digits = "100" if given is None else str(given).strip().removesuffix("%").strip()
    if digits not in map(str, range(SMALLEST_TEXT_PERCENT, LARGEST_TEXT_PERCENT + 1)):
        limits = f"{SMALLEST_TEXT_PERCENT} to {LARGEST_TEXT_PERCENT}"
        raise table.error(f"text_size must be a percentage from {limits}, such as 150")
    return int(digits)
