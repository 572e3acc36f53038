"""The standby: a small program that waits and reads the sensors while the manager has no work.

The manager needs asyncio, udev, SQLite and more, which take 15 MB that Python never gives back. Yet
it has work for a few seconds a day. So once it has nothing to do, it writes a `Handover` and
replaces itself with this standby, by running its own command line again. The standby does the same
to bring the manager back. The process id and the command line never change, so systemd sees one
program, and so does the broker when it decides whom to trust. Open descriptors survive too, so the
control socket refuses nobody and the timers stay armed.

The standby changes no state and sends no card. It brings the manager back when:

- the manager's timer expires, a little before the next reminder or other job is due, or when the
  clock is set or the device resumes;
- the time zone changes;
- a command comes that the standby cannot answer from the handover, or the reminders are listed,
  since an edit may follow;
- the broker goes away, or sends a notice (a report about one of our cards, such as a button press);
- a sensor (a built-in device alert, such as low battery) has something to report. The standby runs
  the type's `should_fire` on a copy of its memory. If that would show a card, withdraw a card or
  change the memory, the manager runs it again and acts on the result.

Whatever this module imports stays in memory all day, so import little.
"""

from __future__ import annotations

import contextlib
import importlib
import json
import math
import os
import select
import socket
import sys
import threading
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NoReturn, TypedDict

from .. import __version__
from ..base import control
from ..base.program import Failure
from ..wire.client import Client
from ..wire.errors import BrokerError
from ..wire.framing import encode
from . import clock
from .api import Context, Device, NotificationType, Poll

if TYPE_CHECKING:  # these types would cost memory, and nothing needs them at run time
    from ..wire.messages import Notice
    from ..wire.reminders import Answer, NextReminder

    class Sensor(TypedDict):
        """A built-in type, with all that is needed to run its check."""

        module: str
        name: str
        settings: dict[str, Any]
        memory: dict[str, Any]
        ongoing: list[str]
        due: float  # when the next check is due, on the boot clock

    class Handover(TypedDict):
        """What the manager and the standby pass to each other, as JSON."""

        version: str
        to_standby: bool
        file: int  # the descriptor of the in-memory file that holds this handover
        # Open descriptors by name: lock, listener, timer and zone, and perhaps alarm, connection
        # and one for each udev subsystem.
        descriptors: dict[str, int]
        config: tuple[str | None, str]
        jobs: dict[str, tuple[str | None, clock.Moment | None]]  # each type's last result and check
        sensors: list[Sensor]
        reminders: Answer  # the reminders that are due soonest
        notices: list[Notice]  # what the broker sent to the standby, for the manager to handle
        is_editing: bool  # the standby has listed the reminders for the shade


HANDOVER_VARIABLE = "K230_TRIGGERS_HANDOVER"  # names the descriptor of the handover's file
ZONE_FILE = b"localtime"  # in /etc
GATHERING_SECONDS = 1.0  # a reading waits this long, so that those due together share one wake-up


def hand_over(handover: Handover) -> NoReturn:
    """Replace the manager with the standby, or the reverse. Raises OSError if exec fails."""
    with open(handover["file"], "w", closefd=False) as file:
        file.seek(0)
        json.dump(handover, file)
        file.truncate()
    for descriptor in (handover["file"], *handover["descriptors"].values()):
        os.set_inheritable(descriptor, True)
    environment = os.environ | {HANDOVER_VARIABLE: str(handover["file"])}
    os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], environment)


def take_over() -> Handover | None:
    """Read the handover that the manager or standby left. None if the service has just started."""
    if not (descriptor := os.environ.pop(HANDOVER_VARIABLE, None)):
        return None
    with open(int(descriptor), closefd=False) as file:
        file.seek(0)
        handover: Handover = json.load(file)
    for each in (handover["file"], *handover["descriptors"].values()):
        os.set_inheritable(each, False)
    if handover["version"] != __version__:
        # Another release was installed meanwhile. It starts afresh, with no descriptor of ours.
        os.execv(sys.executable, [sys.executable, *sys.orig_argv[1:]])
    return handover


def next_reminder(listed: Answer) -> NextReminder:
    first = listed["reminders"][0] if listed["reminders"] and listed["enabled"] else None
    return {"due": first["due"] if first and not first["paused"] else None}


def zone_has_changed(inotify: int) -> bool:
    return ZONE_FILE in os.read(inotify, 65536)


class Standby:
    def __init__(self, handover: Handover, broker_socket: str | None) -> None:
        self._handover = handover
        self._descriptors = handover["descriptors"]
        self._broker = Client(broker_socket)
        self._listener = socket.socket(fileno=self._descriptors["listener"])
        self._news = os.eventfd(0)  # each thread signals this when it has news

    def run(self) -> NoReturn:
        """Wait until there is work, and then become the manager."""
        # In threads, so that a disk or a systemd that does not answer cannot delay a reminder.
        for work in (self._await_notice, self._await_sensors):
            threading.Thread(target=self._until_done, args=[work], daemon=True).start()
        zone, listener = self._descriptors["zone"], self._listener.fileno()
        timers = [each for name, each in self._descriptors.items() if name in ("timer", "alarm")]
        while True:
            ready = select.select([self._news, *timers, zone, listener], [], [])[0][0]
            if ready == zone and not zone_has_changed(zone):
                continue
            if ready == listener and not self._command_needs_manager():
                continue
            hand_over(self._handover | {"to_standby": False})

    def _until_done(self, work: Callable[[], None]) -> None:
        # If a check raises, the manager runs it again, and reports the failure.
        with contextlib.suppress(Exception):
            work()
        os.eventfd_write(self._news, 1)

    def _await_notice(self) -> None:
        with contextlib.suppress(BrokerError):
            self._handover["notices"].append(next(self._broker.listen()))

    def _await_sensors(self) -> None:
        sensors = [(_type_of(each), each) for each in self._handover["sensors"]]
        devices = {kind.trigger for kind, _sensor in sensors if isinstance(kind.trigger, Device)}
        monitors = {self._descriptors[each.subsystem]: each for each in devices}
        while True:
            due = min((sensor["due"] for _kind, sensor in sensors), default=math.inf)
            wait = max(0, due - clock.now().boot) + GATHERING_SECONDS
            heard = select.select(list(monitors), [], [], wait if due < math.inf else None)[0]
            for monitor in heard:
                time.sleep(monitors[monitor].debounce.total_seconds())
                _discard_events(monitor)
            now = clock.now()
            for kind, sensor in sensors:
                if sensor["due"] <= now.boot or kind.trigger in [monitors[each] for each in heard]:
                    if _has_news(kind, sensor, now):
                        return
                    sensor["due"] = now.boot + _period(kind)

    def _command_needs_manager(self) -> bool:
        """Take one connection, and either answer it or keep it, unread, for the manager."""
        with contextlib.suppress(OSError), self._listener.accept()[0] as connection:
            connection.settimeout(control.REQUEST_SECONDS)
            if not (line := connection.recv(control.REQUEST_BYTES, socket.MSG_PEEK)):
                return False  # the client connected only to see whether the service is running
            request = {}
            with contextlib.suppress(Failure):  # the manager will give the reason
                request = control.request_in(line)
            if (answer := self._answer(request)) is None:
                self._descriptors["connection"] = connection.detach()
                return True
            connection.recv(len(line))
            connection.sendall(encode(answer))
            # The owner has opened the list and may well change it, so have the manager ready.
            self._handover["is_editing"] = request["command"] == "list-reminders"
            return self._handover["is_editing"]
        return False

    def _answer(self, request: control.Fields) -> NextReminder | Answer | None:
        listed = self._handover["reminders"]
        if request.get("command") == "next-reminder":
            return next_reminder(listed)
        limit = request.get("limit", listed["pending"])
        if request.get("command") == "list-reminders" and type(limit) is int:
            wanted = listed["reminders"][:limit]
            if len(wanted) == min(limit, listed["pending"]):
                return listed | {"reminders": wanted}
        return None


def _type_of(sensor: Sensor) -> type[NotificationType]:
    kind: type[NotificationType] = getattr(
        importlib.import_module(sensor["module"]), sensor["name"]
    )
    return kind


def _period(kind: type[NotificationType]) -> float:
    if isinstance(kind.trigger, Poll):
        return kind.trigger.throttle.total_seconds()
    recheck = kind.trigger.recheck if isinstance(kind.trigger, Device) else None
    return recheck.total_seconds() if recheck else math.inf


def _has_news(kind: type[NotificationType], sensor: Sensor, now: clock.Moment) -> bool:
    memory = json.loads(json.dumps(sensor["memory"]))
    context = Context(now, sensor["settings"], memory, sensor["ongoing"])
    return bool(kind().should_fire(context) or context.resolved or memory != sensor["memory"])


def _discard_events(monitor: int) -> None:
    with contextlib.suppress(OSError):  # an overflow leaves the rest for the next round
        while select.select([monitor], [], [], 0)[0]:
            os.read(monitor, 1)
