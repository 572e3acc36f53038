"""`doctor`: what is wrong with this installation, and how to mend it."""

import os
import re
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from .. import __version__
from ..base.paths import data_folders
from ..wire import operations
from ..wire.address import runtime_folder
from ..wire.client import Client
from ..wire.errors import BrokerError
from ..wire.messages import BusReport, Inspection, PinReport, SwayReport

BUS_NAME = "org.freedesktop.Notifications"


class Finding(NamedTuple):
    part: str
    fact: str
    remedy: str | None = None
    works: bool = True  # False without a remedy is worth knowing, and no fault

    @property
    def verdict(self) -> str:
        return "FAIL" if self.remedy else "ok" if self.works else "note"


def examine(broker: Client) -> Iterator[Finding]:
    try:
        report = broker.call(operations.INSPECT({}))
    except BrokerError as error:
        fact, _, remedy = str(error).rpartition("; ")
        yield Finding("socket", fact or remedy, remedy)
    else:
        yield _socket(Path(broker.path), report)
        yield from _pins(report["pins"])
        yield _sway(report["sway"])
        yield _bus(report["bus"])
        yield _previews(report)
        for cue in report["cues"]:
            yield Finding(cue["cue"], cue["detail"], works=cue["works"])
    yield from _activation_files()


def _socket(path: Path, report: Inspection) -> Finding:
    for each, mode in ((path.parent, 0o700), (path, 0o600)):
        if stat.S_IMODE(each.lstat().st_mode) != mode:
            return Finding("socket", f"{each} is not private", f"run `chmod {mode:o} {each}`")
    if report["version"] != __version__:
        fact = f"the broker is version {report['version']}, and this command {__version__}"
        return Finding("socket", fact, "restart the broker")
    if not report["journal"]:
        fact = "the journal cannot be written, so each change goes to the state folder"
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
            why, _, remedy = pin["problem"].rpartition("; ")
            yield Finding("pins", f"{fact}, but {why}", f"{remedy}, then send the broker SIGHUP")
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
    advice = 'to see more, set show_previews = true or "source" in broker.toml'
    return Finding("previews", f"banners are private; {advice}")


def _activation_files() -> Iterator[Finding]:
    """The bus uses the first folder that has a file for the name; within one, any of them."""
    for folder in _service_folders():
        claims = {path: path.read_text(errors="replace") for path in _readable_services(folder)}
        claims = {p: text for p, text in claims.items() if _claims_the_name(text)}
        rivals = [path for path, text in claims.items() if "k230-notifications" not in text]
        for path in rivals:
            remedy = "remove that file or its package"
            yield Finding("activation", f"{path} can start another notification server", remedy)
        if claims and not rivals:
            yield Finding("activation", f"{next(iter(claims))} starts the broker on demand")
        if claims:
            return
    yield Finding("activation", "no file starts another notification server")


def _claims_the_name(text: str) -> bool:
    return re.search(rf"^Name\s*=\s*{re.escape(BUS_NAME)}\s*$", text, re.MULTILINE) is not None


def _readable_services(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("*.service") if os.access(path, os.R_OK))


def _service_folders() -> list[Path]:
    folders = [f"{each}/dbus-1/services" for each in (runtime_folder(), *data_folders())]
    return [Path(folder) for folder in folders if os.path.isdir(folder)]
