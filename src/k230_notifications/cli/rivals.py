"""Finds the other notification servers that the session bus could start in the broker's place."""

import configparser
import os
from pathlib import Path
from typing import NamedTuple

from ..base.paths import PROJECT, data_folders
from ..wire.address import runtime_folder

BUS_NAME = "org.freedesktop.Notifications"


class Rival(NamedTuple):
    name: str
    file: Path
    unit: str | None
    comes_first: bool  # the bus may start this server even if the broker has an activation file

    @property
    def remedy(self) -> str:
        mask = f", or run `systemctl --user mask --now {self.unit}`" if self.unit else ""
        return (
            f"take it out of Sway's configuration, and uninstall the package of {self.file}{mask}"
        )


def installed() -> list[Rival]:
    """List the other notification servers that have a D-Bus activation file.

    The bus searches the folders in order, and stops at the first with a file for `BUS_NAME`. It may
    start any server in that folder, so each of those has `comes_first` set.
    """
    found, is_claimed = [], False
    for folder in (runtime_folder(), *data_folders()):
        paths = sorted(Path(folder, "dbus-1/services").glob("*.service"))
        services = {path: _read_service(path) for path in paths}
        claims = {path: each for path, each in services.items() if each.get("name") == BUS_NAME}
        for path, service in claims.items():
            if PROJECT not in path.name:
                name = os.path.basename(next(iter(service.get("exec", "").split()), path.stem))
                found.append(Rival(name, path, service.get("systemdservice"), not is_claimed))
        is_claimed = is_claimed or bool(claims)
    return found


def _read_service(path: Path) -> dict[str, str]:
    """Return the keys of a D-Bus activation file, or an empty dict if the file is invalid."""
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        parser.read(path, encoding="utf-8")
        return dict(parser["D-BUS Service"])
    except (configparser.Error, KeyError, UnicodeDecodeError):
        return {}
