"""Where configuration and state live.

A command typed in a shell must find the same folders as the unit that it talks to.
"""

import os
from pathlib import Path

PROJECT = "k230-notifications"
SYSTEM_CONFIG = Path("/etc", PROJECT)
SYSTEM_STATE = Path("/var/lib", PROJECT)


def config_folder() -> Path:
    """Return the folder that systemd set for our unit, else the user's, else the one in /etc.

    The folder in /etc is used only if it exists and the user's does not.
    """
    own = _xdg_folder("XDG_CONFIG_HOME", "~/.config")
    use_system = not os.path.isdir(own) and SYSTEM_CONFIG.is_dir()
    return _unit_folder("CONFIGURATION_DIRECTORY") or (SYSTEM_CONFIG if use_system else own)


def state_folder() -> Path:
    """Return the folder that systemd set, else /var/lib's if this user owns it, else the user's."""
    use_system = SYSTEM_STATE.is_dir() and SYSTEM_STATE.stat().st_uid == os.getuid()
    own = _xdg_folder("XDG_STATE_HOME", "~/.local/state")
    return _unit_folder("STATE_DIRECTORY") or (SYSTEM_STATE if use_system else own)


def data_folders() -> list[str]:
    """Return the XDG data folders, such as /usr/share, with the user's own first."""
    home = os.environ.get("XDG_DATA_HOME") or os.path.expanduser("~/.local/share")
    shared = (os.environ.get("XDG_DATA_DIRS") or "/usr/local/share:/usr/share").split(":")
    return [folder.rstrip("/") for folder in (home, *shared) if os.path.isabs(folder)]


def config_file(given: str | None, name: str) -> Path | None:
    """The file that was asked for, else the usual one if it exists."""
    if given:
        return Path(given)
    usual = config_folder() / name
    return usual if os.path.lexists(usual) else None


def _unit_folder(variable: str) -> Path | None:
    folders = [Path(folder) for folder in os.environ.get(variable, "").split(":") if folder]
    # When some other unit runs one of our commands, the variable names that unit's folder. If our
    # services are installed system-wide, ignore it, so that the command finds the services' folder.
    ours = [folder for folder in folders if folder.name == PROJECT or not SYSTEM_STATE.is_dir()]
    return ours[0] if ours else None


def _xdg_folder(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or os.path.expanduser(default), PROJECT)
