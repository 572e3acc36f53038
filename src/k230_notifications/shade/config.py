"""shade.toml"""

from pathlib import Path
from typing import NamedTuple

from ..base.paths import config_file
from ..base.settings import read_toml

SMALLEST_ZOOM, LARGEST_ZOOM = 0.25, 4.0


class Config(NamedTuple):
    output: str | None
    zoom: float | None
    edge: bool
    animations: bool
    stylesheet: Path | None


def load_config(given: str | None) -> Config:
    path = config_file(given, "shade.toml")
    with read_toml(path) as table:
        zoom = table.optional("zoom", float)
        if zoom is not None and not SMALLEST_ZOOM <= zoom <= LARGEST_ZOOM:
            raise table.error(f"zoom must be from {SMALLEST_ZOOM:g} to {LARGEST_ZOOM:g}")
        stylesheet = table.optional("stylesheet", str)
        if path and stylesheet:
            stylesheet = str(path.parent / Path(stylesheet).expanduser())
        return Config(
            output=table.optional("output", str),
            zoom=zoom,
            edge=table.get("edge", bool, True),
            animations=table.get("animations", bool, True),
            stylesheet=config_file(stylesheet, "shade.css"),
        )
