"""The standby: a small program that stands in for the triggers service while that has no work.

The service's main program (manager.py) needs asyncio, udev, SQLite and more, which take 15 MB that
Python never gives back. Yet it has work for only a few seconds a day. So when idle, it saves its
state in a `Handover` and execs its own command line, which then runs this standby. The standby
brings the main program back in the same way. The process id and the command line never change, so
systemd sees one program, and so does the broker when it decides whom to trust. Open descriptors
survive too, so the command socket keeps accepting and the timers stay armed.

The standby saves nothing and sends no card. It brings the main program back when:

- the timer expires, a little before the next reminder or other job is due;
- the clock is set, the time zone changes, or the device resumes;
- a command comes that the standby cannot answer from the `Handover`;
- a client lists the reminders, since an edit may follow;
- the broker goes away, or reports on one of our cards, as it does for a button press;
- a "sensor" (a built-in device alert, such as low battery) has news. The standby runs the alert's
  `should_fire` on a copy of its saved values, `context.memory`. If that would show a card, withdraw
  a card or change those values, the main program repeats the check and acts on the result.

Whatever this module imports stays in RAM all day, so import little.
"""

from __future__ import annotations

import contextlib
import importlib
import json
import math
import os
import select
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, NoReturn, TypedDict

from .. import __version__
from ..base import control
from ..base.program import Failure
from ..wire.client import Client
from ..wire.errors import BrokerError
from ..wire.framing import encode
from . import clock
from .api import Context, Device, NotificationType, Poll

if TYPE_CHECKING:  # defining these classes at run time would only waste RAM
    from ..wire.messages import Notice
    from ..wire.reminders import Answer, NextReminder

    class Sensor(TypedDict):
        """A built-in device alert, such as low battery, with all that its check needs."""

        module: str
        name: str
        settings: dict[str, Any]
        memory: dict[str, Any]
        ongoing: list[str]
        due: float  # when the next check is due, on the boot clock

    class Handover(TypedDict):
        """The state that survives the exec between the main program and the standby, as JSON."""

        version: str
        to_standby: bool
        file: int  # the descriptor of the in-memory file that holds this handover
        # Open descriptors by name: lock, listener, timer and zone, and perhaps alarm, connection
        # and one for each udev subsystem.
        descriptors: dict[str, int]
        config: tuple[str | None, str]
        # By alert id: the result and the time of its last check.
        jobs: dict[str, tuple[str | None, clock.Moment | None]]
        sensors: list[Sensor]
        reminders: Answer  # the reminders that are due soonest
        notices: list[Notice]  # the broker's reports, such as presses, not yet handled
        is_editing: bool  # a client has just listed the reminders, so an edit may follow


HANDOVER_VARIABLE = "K230_TRIGGERS_HANDOVER"  # names the descriptor of the handover's file
ZONE_FILE = b"localtime"  # in /etc
GATHERING_SECONDS = 1.0  # sensor readings are delayed by this, so that several share a wake-up

_STOP_SIGNALS = signal.SIGTERM, signal.SIGINT


@contextlib.contextmanager
def stop_signals_held() -> Iterator[None]:
    """Keep SIGTERM and SIGINT pending, across exec too, until `take_over` releases them.

    asyncio only notes a signal when it arrives, and exec would lose that note.
    """
    signal.pthread_sigmask(signal.SIG_BLOCK, _STOP_SIGNALS)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_UNBLOCK, _STOP_SIGNALS)


def hand_over(handover: Handover) -> NoReturn:
    """Exec from the main program to the standby, or back. Raises OSError if the exec fails."""
    with open(handover["file"], "w", closefd=False) as file:
        file.seek(0)
        json.dump(handover, file)
        file.truncate()
    for descriptor in (handover["file"], *handover["descriptors"].values()):
        os.set_inheritable(descriptor, True)
    environment = os.environ | {HANDOVER_VARIABLE: str(handover["file"])}
    os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], environment)


def take_over() -> Handover | None:
    """Read the state that `hand_over` saved before its exec. None on the service's first start."""
    if not (descriptor := os.environ.pop(HANDOVER_VARIABLE, None)):
        return None
    signal.pthread_sigmask(signal.SIG_UNBLOCK, _STOP_SIGNALS)
    with open(int(descriptor), closefd=False) as file:
        file.seek(0)
        handover: Handover = json.load(file)
    for each in (handover["file"], *handover["descriptors"].values()):
        os.set_inheritable(each, False)
    if handover["version"] != __version__:
        # The package was upgraded, and the saved state may not suit the new code. Exec again
        # without that state or its descriptors, so that the service starts afresh.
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
        self._news = os.eventfd(0)  # a thread signals this to end the standby

    def run(self) -> NoReturn:
        """Wait until there is work, and then exec the service's main program to do it."""
        # These run in threads, so that a check stuck on a disk or systemd cannot delay a reminder.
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
        # An error also ends the standby. The main program then repeats the check, and reports it.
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
        """Accept one command, and return whether the service's main program must be started.

        A command that cannot be answered here is left unread on its connection, for that program.
        """
        with contextlib.suppress(OSError), self._listener.accept()[0] as connection:
            connection.settimeout(control.REQUEST_SECONDS)
            if not (line := connection.recv(control.REQUEST_BYTES, socket.MSG_PEEK)):
                return False  # the client connected only to see whether the service is running
            request = {}
            with contextlib.suppress(Failure):  # the main program will reject a malformed request
                request = control.request_in(line)
            if (answer := self._answer(request)) is None:
                self._descriptors["connection"] = connection.detach()
                return True
            connection.recv(len(line))
            connection.sendall(encode(answer))
            # An owner who lists the reminders may edit one next, so start the main program early.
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
    # After a queue overflow, the next call discards what is left.
    with contextlib.suppress(OSError):
        while select.select([monitor], [], [], 0)[0]:
            os.read(monitor, 1)
