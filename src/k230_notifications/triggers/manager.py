"""The main program of `k230-triggers run`: it runs alerts and reminders, and answers commands.

A timer, a device event, a button press or a command sets `_woken`. The loop in `Manager.run` then
starts every job that is due. With nothing left to do, this program replaces itself with the much
smaller one in standby.py. Names here call the time spent in standby a "rest".
"""

import asyncio
import contextlib
import logging
import math
import os
import socket
import threading
import time
from functools import partial
from typing import NoReturn

import pyudev

from .. import __version__
from ..base import control, libc
from ..base.fields import Fields
from ..base.network import NetworkWatch, is_offline
from ..base.program import Failure
from ..base.service import signal_ready
from ..base.tasks import in_thread, spawn, wait_until_set
from ..base.wall_timer import WakeAlarm, WallTimer
from ..wire.reminders import CONTROL_SOCKET, Answer
from . import clock, standby
from .api import Device
from .config import ConfigFile
from .delivery import Courier
from .discovery import Catalogue
from .engine import report
from .engine.job import Job
from .engine.run import RunInput, RunResult, run_type
from .reminders import commands
from .reminders.book import TYPE_ID
from .storage.store import Store

LINGER_SECONDS = 2.0  # idle time before the small standby program replaces this one
EDITING_SECONDS = 60.0  # the longer idle time after a reminder command, as more may follow
LEAD_SECONDS = 30.0  # leave standby this long before work is due, as a slow core starts slowly
SHORTEST_REST_SECONDS = 300.0  # a shorter standby is not worth the CPU time of starting again
LISTING_SECONDS = 3.0  # how long `list` waits for running checks before it calls them "checking"
LISTED_AT_REST = 100  # how many reminders the standby program is given, to list on request

_WRITTEN_MOVED_OR_CREATED = 0x08 | 0x80 | 0x100  # from inotify(7)
_REMINDER_COMMANDS = {
    *("list-reminders", "add-reminder", "edit-reminder"),
    *("cancel-reminders", "pause-reminders", "resume-reminders", "skip-reminders"),
}

log = logging.getLogger(__name__)


class Manager:
    """Runs one `Job` for each kind of alert. Create it inside the event loop.

    `lock` is the descriptor of the file lock that keeps a second copy of the service from starting.
    """

    def __init__(
        self,
        config: ConfigFile,
        catalogue: Catalogue,
        store: Store,
        broker_socket: str | None,
        lock: int | None,
    ) -> None:
        self._config, self._catalogue, self._store, self._lock = config, catalogue, store, lock
        self._jobs = {type_id: Job(each) for type_id, each in catalogue.types.items()}
        self._latest_runs: dict[Job, asyncio.Task[None]] = {}
        self._woken = asyncio.Event()
        self._courier = Courier(broker_socket, catalogue.classes(), store, self._woken.set)
        self._timer = WallTimer(self._woken.set)
        self._alarm = WakeAlarm()
        self._zone = libc.inotify(b"/etc", _WRITTEN_MOVED_OR_CREATED)
        self._monitors: dict[str, pyudev.Monitor] = {}  # by subsystem
        self._listener: socket.socket | None = None
        self._inherited: list[int] = []  # descriptors from the standby program, to be closed
        self._clients = 0
        self._online = True
        self._stay_until = 0.0  # the earliest time to switch to the standby, on the boot clock

    async def run(self, handover: "standby.Handover | None") -> NoReturn:
        self._watch_world()
        with self._store.edit_anyway() as state:
            state.end_earlier_boots(clock.now())
            for type_id in state.types.keys() - self._jobs.keys():
                state.abandon(type_id, clock.now())
        if handover:
            self._resume(handover)
        else:
            self._start()
        if self._listener:
            self._listener.setblocking(False)
            asyncio.get_running_loop().add_reader(self._listener, self._accept, self._listener)
        spawn(self._courier.deliver())
        spawn(self._courier.listen())
        while True:
            self._woken.clear()
            self._review()
            if self._may_rest():
                stay = self._stay_until - clock.now().boot
                await wait_until_set(self._woken, max(LINGER_SECONDS, stay))
                if self._woken.is_set() or not self._may_rest():
                    continue
                if threading.active_count() == 1:  # exec would kill a thread that a plugin started
                    with standby.stop_signals_held():
                        await asyncio.sleep(0.01)  # lets the loop act on a signal already caught
                        if self._woken.is_set() or not self._may_rest():
                            continue
                        self._rest()
            await self._woken.wait()

    def _start(self) -> None:
        for problem in self._catalogue.problems:
            log.error("%s", problem)
        path = self._store.path.with_name(CONTROL_SOCKET)
        try:
            self._listener = control.listen(path)
        except OSError as error:
            log.error("cannot listen at %s (%s), so commands cannot reach us", path, error)
        signal_ready()
        log.info("running %d types", len(self._jobs))

    def _review(self) -> None:
        """Start each job that is due, and set the timers for the next job that will be."""
        now, waits = clock.now(), [math.inf]
        with self._store.edit_anyway() as state:
            for job in self._jobs.values():
                if not state.is_enabled(job.configured):
                    job.switch_off(state, now)
                elif wait := job.wait(state, now, online=self._online):
                    waits.append(wait)
                else:
                    self._latest_runs[job] = spawn(self._work(job, job.begin(state, now)))
        self._courier.wake()
        self._timer.set(now.wall + min(waits))
        wake_times = (job.wakes_at(now) for job in self._jobs.values())
        self._alarm.set(min(filter(None, wake_times), default=None))
        # The inherited descriptors include the old alarm that wakes a suspended device. Close them
        # only when no job is running, since a running job has yet to report its next time.
        while self._inherited and not any(job.running for job in self._jobs.values()):
            os.close(self._inherited.pop())

    async def _work(self, job: Job, given: RunInput) -> None:
        seconds = job.configured.type.timeout.total_seconds()
        work = in_thread(partial(run_type, job.configured, given))
        in_time, _ = await asyncio.wait([work], timeout=seconds)
        outcome = work.result() if in_time else RunResult(f"failed: no answer in {seconds:g} s")
        if outcome.memory is None and outcome.result not in (None, job.result):
            log.error("%s %s\n%s", job.id, outcome.result, outcome.trace)
        with self._store.edit_anyway() as state:
            job.finish(state, given, outcome)
        self._woken.set()
        if not in_time:
            job.hung = True
            await work
            job.hung = False
            self._woken.set()

    def _watch_world(self) -> None:
        def clock_jumped() -> None:
            jumps.set(None)
            self._replan()

        # Has no due time, so fires only on a clock change or a resume.
        jumps = WallTimer(clock_jumped)
        loop = asyncio.get_running_loop()
        loop.add_reader(self._zone, self._etc_changed)
        if any(job.configured.type.needs_network for job in self._jobs.values()):
            self._online = not is_offline()
            NetworkWatch(self._network_changed)
        triggers = (job.trigger for job in self._jobs.values())
        # With one monitor per subsystem, the standby program can tell which subsystem changed from
        # the descriptor alone, without parsing udev's events.
        for subsystem in {each.subsystem for each in triggers if isinstance(each, Device)}:
            monitor = self._monitors[subsystem] = pyudev.Monitor.from_netlink(pyudev.Context())
            monitor.filter_by(subsystem)
            monitor.start()
            loop.add_reader(monitor, self._device_changed, monitor)

    def _etc_changed(self) -> None:
        if standby.zone_has_changed(self._zone):
            time.tzset()
            self._replan()

    def _device_changed(self, monitor: pyudev.Monitor) -> None:
        with contextlib.suppress(OSError):  # udev's queue overflowed; later events still arrive
            while (device := monitor.poll(timeout=0)) is not None:
                for job in self._jobs.values():
                    job.hear(device, clock.now())
        self._woken.set()

    def _network_changed(self) -> None:
        self._online = not is_offline()
        self._replan()

    def _replan(self) -> None:
        for job in self._jobs.values():
            job.replan()
        self._woken.set()

    def _accept(self, listener: socket.socket) -> None:
        with contextlib.suppress(OSError):  # the client has gone already
            self._attend(listener.accept()[0])

    def _attend(self, connection: socket.socket) -> None:
        def ended(_task: object) -> None:
            self._clients -= 1
            self._woken.set()

        self._clients += 1
        task = spawn(control.answer_connection(connection, self._answer), vital=False)
        task.add_done_callback(ended)

    async def _answer(self, request: control.Fields) -> control.Fields:
        fields = Fields(request, Failure)
        match fields.require("command", str):
            case "review":
                self._review()
                # Leaving the standby makes most jobs run, and a running job has no next time yet.
                runs = [run for job, run in self._latest_runs.items() if job.running]
                if fields.optional("wait", bool) and runs:
                    await asyncio.wait(runs, timeout=LISTING_SECONDS)
                return self._status()
            case "test":
                configured = self._catalogue.find(fields.require("id", str))
                return {"would_fire": await self._courier.send_test(configured)}
            case "next-reminder":
                return dict(standby.next_reminder(self._soonest_reminders(1)))
            case command if command in _REMINDER_COMMANDS:
                self._stay_until = clock.now().boot + EDITING_SECONDS
                return dict(self._manage_reminders(request))
        raise Failure("there is no such command; restart the manager if it was upgraded")

    def _status(self) -> control.Fields:
        state, now = self._store.read(), clock.now()
        rows = [report.live_row(j, state, now, online=self._online) for j in self._jobs.values()]
        return {
            "running": True,
            "can_wake": self._alarm.works,
            "types": rows,
            "undelivered": len(state.outbox),
            "problems": [*self._catalogue.problems, *filter(None, [self._store.problem])],
        }

    def _soonest_reminders(self, limit: int) -> Answer:
        return self._manage_reminders({"command": "list-reminders", "limit": limit})

    def _manage_reminders(self, request: control.Fields) -> Answer:
        now, only_reads = clock.now(), request["command"] == "list-reminders"
        editing = self._store.edit_anyway() if only_reads else self._store.edit()
        with editing as state, state.reminders() as book:
            concerned = [each.described() for each in commands.carry_out(request, book, now)]
            pending = commands.count(book, now)
        enabled = state.is_enabled(self._catalogue.find(TYPE_ID))
        return {"reminders": concerned, "pending": pending, "enabled": enabled}

    def _enabled_jobs(self) -> list[Job]:
        state = self._store.read()
        return [job for job in self._jobs.values() if state.is_enabled(job.configured)]

    def _waits(self, now: clock.Moment) -> dict[Job, float]:
        state = self._store.read()
        return {job: job.wait(state, now, online=self._online) for job in self._enabled_jobs()}

    def _seconds_until_work(self, now: clock.Moment) -> float:
        waits = (wait for job, wait in self._waits(now).items() if not job.configured.is_sensor)
        return min(waits, default=math.inf)

    def _may_rest(self) -> bool:
        is_busy = self._clients or self._store.problem or not self._courier.is_idle
        if is_busy or not self._listener or any(job.needs_manager for job in self._enabled_jobs()):
            return False
        return self._seconds_until_work(clock.now()) > SHORTEST_REST_SECONDS

    def _rest(self) -> None:
        """Exec the small standby program, to save RAM while idle. Returns only if exec fails."""
        assert self._listener
        now, state = clock.now(), self._store.read()
        self._timer.set(now.wall + self._seconds_until_work(now) - LEAD_SECONDS)
        descriptors = {
            "lock": self._lock,
            "listener": self._listener.fileno(),
            "timer": self._timer.fileno(),
            "alarm": self._alarm.fileno(),
            "zone": self._zone,
        } | {subsystem: monitor.fileno() for subsystem, monitor in self._monitors.items()}
        sensors: list[standby.Sensor] = [
            {
                "module": job.configured.type.__module__,
                "name": job.configured.type.__name__,
                "settings": dict(job.configured.settings),
                "memory": state.of(job.id).recall(),
                "ongoing": list(state.of(job.id).ongoing),
                "due": now.boot + wait,
            }
            for job, wait in self._waits(now).items()
            if job.configured.is_sensor
        ]
        handover: standby.Handover = {
            "version": __version__,
            "to_standby": True,
            "file": libc.memfd_create(b"handover"),
            "descriptors": {name: each for name, each in descriptors.items() if each is not None},
            "config": self._config,
            "jobs": {job.id: (job.result, job.checked) for job in self._jobs.values()},
            "sensors": sensors,
            "reminders": self._soonest_reminders(LISTED_AT_REST),
            "notices": [],
            "is_editing": False,
        }
        try:
            standby.hand_over(handover)
        except OSError as error:
            os.close(handover["file"])
            log.warning("cannot start the standby (%s), so the manager stays", error)
            self._woken.set()
            self._stay_until = now.boot + clock.DAY_SECONDS

    def _resume(self, handover: "standby.Handover") -> None:
        descriptors = handover["descriptors"]
        descriptors.pop("lock", None)  # the lock stays open for as long as the service runs
        self._listener = socket.socket(fileno=descriptors.pop("listener"))
        if "connection" in descriptors:
            self._attend(socket.socket(fileno=descriptors.pop("connection")))
        self._inherited = [handover["file"], *descriptors.values()]
        for type_id, (result, checked) in handover["jobs"].items():
            if type_id in self._jobs:
                self._jobs[type_id].resume(result, clock.Moment(*checked) if checked else None)
        if handover["is_editing"]:
            self._stay_until = clock.now().boot + EDITING_SECONDS
        for notice in handover["notices"]:
            self._courier.hear(notice)
