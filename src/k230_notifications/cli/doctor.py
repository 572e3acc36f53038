"""`doctor`: what is wrong with this installation, and how to mend it."""

import json
import shutil
import stat
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from .. import __version__
from ..base import control
from ..base.paths import state_folder
from ..wire import operations, reminders
from ..wire.address import shade_path
from ..wire.client import Client
from ..wire.errors import BrokerError
from ..wire.messages import BusReport, Inspection, PinReport, SwayReport
from . import rivals
from .rivals import BUS_NAME
from .user_setup import programs_folder, why_not_installed
from .user_units import AGENT, SHADE, TRIGGERS


class Finding(NamedTuple):
    part: str
    fact: str
    remedy: str | None = None
    # False prints the finding as "note" instead of "ok". A finding with a remedy is always "FAIL".
    works: bool = True

    @property
    def verdict(self) -> str:
        return "FAIL" if self.remedy else "ok" if self.works else "note"


def examine(broker: Client) -> Iterator[Finding]:
    is_polled = False
    try:
        report = broker.call(operations.INSPECT({}))
    except BrokerError as error:
        yield Finding("socket", error.problem, error.remedy or "restart the broker")
    else:
        is_polled = report["polled"]
        yield _socket(Path(broker.path), report)
        yield from _pins(report["pins"])
        yield _sway(report["sway"])
        yield _bus(report["bus"])
        yield _previews(report)
        for cue in report["cues"]:
            yield Finding(cue["cue"], cue["detail"], works=cue["works"])
        if not any(cue["works"] for cue in report["cues"] if cue["cue"] in ("sound", "vibration")):
            yield Finding(
                "ringing", "nothing can ring, so alarms and calls are silent", works=False
            )
    yield _shade(broker.path, is_polled=is_polled)
    yield _triggers()
    yield _push()
    yield from _rivals()


def _socket(path: Path, report: Inspection) -> Finding:
    for each, mode in ((path.parent, 0o700), (path, 0o600)):
        if stat.S_IMODE(each.lstat().st_mode) != mode:
            return Finding("socket", f"{each} is not private", f"run `chmod {mode:o} {each}`")
    if report["version"] != __version__:
        fact = f"the broker is version {report['version']}, and this command {__version__}"
        return Finding("socket", fact, "restart the broker")
    if not report["journal"]:
        fact = "the runtime folder cannot be written, so each change goes to the state folder"
        return Finding("socket", fact, f"free some space in {path.parent}")
    if not report["saved"]:
        fact = "the state folder cannot be written, so a reboot would lose what is unread"
        return Finding("socket", fact, "make room there, or make it writable; the log names it")
    return Finding("socket", f"the broker (pid {report['pid']}) answers at {path}")


def _pins(pins: list[PinReport]) -> Iterator[Finding]:
    if not pins:
        yield Finding("pins", "there are none, so only root is trusted")
    for pin in pins:
        fact = f"{pin['source_id']} is {pin['key']}"
        if pin["problem"]:
            remedy = f"{pin['remedy']}, then run `k230-notifications reload`"
            yield Finding("pins", f"{fact}, but {pin['problem']}", remedy)
        else:
            yield Finding("pins", fact)


def _sway(sway: SwayReport | None) -> Finding:
    if sway:
        return Finding("sway", f"it answers, with {sway['containers']} containers")
    remedy = "start Sway, or give the broker its SWAYSOCK or its XDG_RUNTIME_DIR"
    return Finding("sway", "it does not answer the broker, so a tap cannot focus a window", remedy)


def _bus(bus: BusReport | None) -> Finding:
    if bus is None:
        return Finding("bus", "the broker does not serve apps", "start it with `serve --dbus`")
    if bus["owned"]:
        return Finding("bus", f"the broker owns {BUS_NAME} on {bus['address']}")
    if bus["rival"]:
        remedy = "stop that program and keep it from starting; the broker then takes over"
        return Finding("bus", f"{bus['rival']} owns {BUS_NAME}", remedy)
    remedy = "start the session bus, or give the broker its DBUS_SESSION_BUS_ADDRESS"
    return Finding("bus", f"there is none at {bus['address']}", remedy)


def _previews(report: Inspection) -> Finding:
    if report["previews"] != "hidden":
        return Finding("previews", f"banners show each notification's {report['previews']}")
    advice = "`k230-notifications previews --help` says how to show their text"
    return Finding("previews", f"banners are private; {advice}")


def _shade(broker_socket: str, *, is_polled: bool) -> Finding:
    if control.is_served(Path(shade_path(broker_socket))):
        return Finding("shade", "it is running")
    if is_polled:
        return Finding("shade", "it is not running, and another shell draws instead", works=False)
    return Finding("shade", "it is not running, so nothing draws notifications", _to_start(SHADE))


def _triggers() -> Finding:
    if control.is_served(state_folder() / reminders.CONTROL_SOCKET):
        return Finding("triggers", "they are running")
    if not _program(TRIGGERS):
        return Finding("triggers", "they are not installed, so there are no reminders", works=False)
    fact = "they are not running, so no reminder rings and no device alert comes"
    return Finding("triggers", fact, _to_start(TRIGGERS))


def _push() -> Finding:
    if not (agent := _program(AGENT)):
        return Finding("push", "its agent is not installed", works=False)
    asked = subprocess.run([agent, "status", "--json"], capture_output=True, text=True)
    if not asked.stdout:
        return Finding("push", asked.stderr.strip(), f"run `{AGENT} status`")
    status = json.loads(asked.stdout)
    problems = [topic["problem"] for topic in status["topics"] if topic["problem"]]
    if status["status"] == "Error" or problems:
        return Finding("push", status["reason"] or problems[0], f"run `{AGENT} status`")
    return Finding("push", f"its status is {status['status']}")


def _program(part: str) -> str | None:
    """Return the path of one of our programs, such as k230-shade, or None if it is not installed.

    The program is beside this command or, as on NixOS, in a package of its own on the PATH.
    """
    if (beside := programs_folder() / part).is_file():
        return None if why_not_installed(part) else str(beside)
    return shutil.which(part)


def _to_start(part: str) -> str:
    if not _program(part):
        return f"install {part}"
    return f"start the unit {part}, or run `k230-notifications setup` if there is none"


def _rivals() -> Iterator[Finding]:
    found = [rival for rival in rivals.installed() if rival.comes_first]
    for rival in found:
        yield Finding("activation", f"the bus can start {rival.name} in our place", rival.remedy)
    if not found:
        yield Finding("activation", "the bus can start no other notification server")
