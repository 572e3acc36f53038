"""Finds an icon's file by its name for decoder.py, as the Icon Theme Specification says."""

import configparser
import itertools
import os
from collections.abc import Iterator
from functools import cache

from ..base.paths import data_folders

FALLBACK_THEMES = ("Adwaita", "hicolor")


def find_icon(name: str, side: int, theme: str | None) -> str | None:
    """Return the icon file that best fits a square of `side` pixels, or None.

    Within a theme, a symbolic icon is preferred.
    """
    if "/" in name:
        return None
    plain = name.removesuffix("-symbolic")
    symbolic = [f"{plain}-symbolic{ending}" for ending in (".svg", ".symbolic.png", ".png")]
    coloured = [f"{plain}.svg", f"{plain}.png"]
    themed = (
        (_folders(each, side), files) for each in _chain(theme) for files in (symbolic, coloured)
    )
    loose = [*_bases(), *(f"{folder}/pixmaps" for folder in data_folders())]
    for folders, files in itertools.chain(themed, [(loose, coloured)]):
        for path in (f"{folder}/{file}" for folder in folders for file in files):
            if os.path.isfile(path):
                return path
    return None


def _bases() -> list[str]:
    return [os.path.expanduser("~/.icons"), *(f"{folder}/icons" for folder in data_folders())]


def _chain(theme: str | None) -> list[str]:
    """Return the themes to search, in order: `theme`, its ancestors, and the fallback themes."""
    found: list[str] = []

    def visit(name: str) -> None:
        if name not in found and name not in FALLBACK_THEMES:
            found.append(name)
            for parent in _listed(name, "Inherits"):
                visit(parent)

    if theme:
        visit(theme)
    return [*found, *FALLBACK_THEMES]


@cache
def _folders(theme: str, side: int) -> list[str]:
    """List a theme's folders, best first: scalable, at least `side` pixels, then smaller."""
    index = _index(theme)

    def misfit(folder: str) -> tuple[int, int]:
        if index.get(folder, "Type", fallback="") == "Scalable":
            return 0, 0
        size = index.get(folder, "Size", fallback="")
        excess = (int(size) if size.isdecimal() else 0) - side
        return 1 if excess >= 0 else 2, abs(excess)

    roots = [root for base in _bases() if os.path.isdir(root := f"{base}/{theme}")]
    ordered = sorted(_listed(theme, "Directories"), key=misfit)
    return list(filter(os.path.isdir, (f"{root}/{each}" for each in ordered for root in roots)))


def _listed(theme: str, key: str) -> Iterator[str]:
    items = _index(theme).get("Icon Theme", key, fallback="").split(",")
    return filter(None, map(str.strip, items))


@cache
def _index(theme: str) -> configparser.RawConfigParser:
    """Return the theme's first readable index.theme, or an empty index if there is none."""
    for base in _bases():
        index = configparser.RawConfigParser(strict=False)
        try:
            if index.read(f"{base}/{theme}/index.theme", encoding="utf-8-sig"):
                return index
        except (configparser.Error, UnicodeDecodeError):
            continue
    return configparser.RawConfigParser()
