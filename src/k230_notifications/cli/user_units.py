"""The text of the unit files and D-Bus files that run our services under `systemd --user`.

Commands and ordering come from `units/`, as they do for the system-wide units. The sandbox settings
are left out: a user's unit can be sandboxed only inside a user namespace, from which the broker
could not identify its senders.
"""

import shlex
import tomllib
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any

BROKER, SHADE, TRIGGERS, AGENT = PARTS = (
    "k230-notifications",
    "k230-shade",
    "k230-triggers",
    "k230-push-agent",
)
TARGET = "k230-notifications.target"
HEADER = "# Written by `k230-notifications setup`, which replaces or removes it.\n"

# The line for Sway's configuration. It restarts our services so that they get this Sway's socket
# addresses. The broker loses nothing in a restart.
SWAY_LINE = (
    "exec systemctl --user import-environment WAYLAND_DISPLAY SWAYSOCK"
    f" && systemctl --user restart {TARGET}"
)


def definition(part: str) -> dict[str, Any]:
    return tomllib.loads((files("k230_notifications") / f"units/{part}.toml").read_text())


def command(part: str, programs: Path) -> list[str]:
    return [str(programs / part), *definition(part)["arguments"], *["--dbus"] * (part == BROKER)]


def systemd_files(parts: list[str], programs: Path, state_home: str) -> dict[str, str]:
    """Each unit's text by its file's name. `state_home` is the folder that `%S` stands for."""
    services = [f"{part}.service" for part in parts]
    units = {TARGET: _ini(Unit={"Description": "Notifications", "Wants": " ".join(services)})}
    for part in parts:
        unit = definition(part)
        sockets = [f"{part}.socket"] if "socket" in unit else []
        about = {
            "Description": unit["description"],
            "Requires": " ".join(sockets),
            "After": " ".join(unit.get("after", []) + sockets),
            "PartOf": TARGET,
            "StartLimitIntervalSec": 0,
        }
        service = definition("common")["service"] | unit.get("service", {})
        service["ExecStart"] = " ".join(map(_systemd_word, command(part, programs)))
        service["ExecReload"] = "kill -HUP $MAINPID" if unit.get("reloads") else ""
        units[f"{part}.service"] = _ini(Unit=about, Service=service)
        for name in sockets:
            path = unit["socket"]["ListenStream"].replace("%S", state_home)
            units[name] = _ini(
                Unit={"PartOf": TARGET}, Socket=unit["socket"] | {"ListenStream": path}
            )
    return units


def bus_files(parts: list[str], programs: Path) -> dict[str, str]:
    """The text of each D-Bus activation file, by its name."""
    activations = {}
    for part in parts:
        if bus := definition(part).get("bus"):
            service = {
                "Name": bus["name"],
                "Exec": shlex.join(command(part, programs)),
                "SystemdService": f"{part}.service",
            }
            activations[bus["file"]] = _ini(**{"D-BUS Service": service})
    return activations


def _ini(**sections: Mapping[str, object]) -> str:
    blocks = [
        f"[{title}]\n" + "".join(f"{key}={value}\n" for key, value in keys.items() if value != "")
        for title, keys in sections.items()
    ]
    return HEADER + "\n".join(blocks)


def _systemd_word(word: str) -> str:
    """Quote a word for ExecStart, which takes a shell's quotes but reads `%` as a specifier."""
    return shlex.quote(word).replace("%", "%%")
