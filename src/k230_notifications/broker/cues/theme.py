"""Finding a sound by its name, as the XDG Sound Theme specification describes."""

import configparser
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from ...base.paths import data_folders
from .settings import FALLBACK_THEME

_NAME = re.compile(r"\w[\w.-]{0,127}", re.ASCII)
_DISABLED = ".disabled"  # an empty file with which the owner switches one sound off
_ENDINGS = (_DISABLED, ".oga", ".ogg", ".wav")


def find_sound(names: Iterable[str], theme: str) -> Path | None:
    """Return the file for the first name that a theme has, unless the owner has disabled it."""
    roots = [root for each in data_folders() if os.path.isdir(root := Path(each, "sounds"))]
    folders = [*_theme_folders(theme, roots), *roots]
    candidates = (
        folder / f"{name}{ending}"
        for wanted in filter(_NAME.fullmatch, names)
        for folder in folders
        for name in _less_and_less_specific(wanted)
        for ending in _ENDINGS
    )
    found = next(filter(os.path.isfile, candidates), None)
    return None if found is None or found.suffix == _DISABLED else found


def _less_and_less_specific(name: str) -> Iterator[str]:
    while name:
        yield name
        name = name.rpartition("-")[0]


def _theme_folders(theme: str, roots: list[Path]) -> Iterator[Path]:
    waiting, seen = [FALLBACK_THEME, theme], set()
    while waiting:
        if (name := waiting.pop()) in seen:
            continue
        seen.add(name)
        homes = [root / name for root in roots]
        parents, subfolders = _read_index(homes)
        yield from (home / subfolder for subfolder in subfolders for home in homes)
        waiting += reversed(parents)


def _read_index(homes: list[Path]) -> tuple[list[str], list[str]]:
    """A theme's parents and its stereo folders. A theme with no usable index has neither."""
    index = configparser.ConfigParser(interpolation=None, strict=False)
    for home in homes:
        try:
            if index.read(home / "index.theme", encoding="utf-8-sig"):
                break
        except (configparser.Error, UnicodeDecodeError):
            return [], []

    def listed(key: str) -> list[str]:
        return index.get("Sound Theme", key, fallback="").replace(",", " ").split()

    def is_stereo(subfolder: str) -> bool:
        return index.get(subfolder, "OutputProfile", fallback="stereo") == "stereo"

    return listed("Inherits"), list(filter(is_stereo, listed("Directories")))
