"""Where configuration and state live: systemd's directory variables first, then XDG's."""

import os
from pathlib import Path

PROJECT = "k230-notifications"


def config_folder() -> Path:
    return _folder("CONFIGURATION_DIRECTORY", "XDG_CONFIG_HOME", "~/.config")


def state_folder() -> Path:
    return _folder("STATE_DIRECTORY", "XDG_STATE_HOME", "~/.local/state")


def config_file(given: str | None, name: str) -> Path | None:
    """The file that was asked for, else the usual one if it exists."""
    if given:
        return Path(given)
    usual = config_folder() / name
    return usual if os.path.lexists(usual) else None


def _folder(systemd_variable: str, xdg_variable: str, default: str) -> Path:
    if folders := os.environ.get(systemd_variable):
        return Path(folders.split(":")[0])
    return Path(os.environ.get(xdg_variable) or os.path.expanduser(default), PROJECT)
