"""`k230-triggers run`: it sleeps until a deadline or an event, and then runs what is due."""

import asyncio
import contextlib
import logging
import math
from functools import partial

import pyudev

from ..base import control
from ..base.fields import Fields
from ..base.memory import release_memory
from ..base.network import NetworkWatch, is_offline
from ..base.program import Failure
from ..base.service import signal_ready
from ..base.tasks import in_thread, spawn
from ..base.wall_timer import WakeAlarm, WallTimer
from ..wire.reminders import CONTROL_SOCKET, Answer
from .api.types import Device, Scheduled
from .delivery.sample import send_sample
from .delivery.sender import Sender
from .engine import report
from .engine.job import Job
from .engine.run import RunInput, RunResult, run_type
from .loading.discovery import Catalogue
from .reminders import commands
from .reminders.book import TYPE_ID
from .storage.store import Store
from .system import clock

log = logging.getLogger(__name__)


async def serve(catalogue: Catalogue, store: Store, socket: str | None) -> None:
    await Manager(catalogue, store, Sender(socket, catalogue.classes(), store)).run()


class Manager:
    def __init__(self, catalogue: Catalogue, store: Store, sender: Sender) -> None:
        self._catalogue = catalogue
        self._store = store
        self._sender = sender
        self._jobs = {type_id: Job(each) for type_id, each in catalogue.types.items()}
        self._woken = asyncio.Event()
        self._timer = WallTimer(self._woken.set)
        self._alarm = WakeAlarm()
        self._online = True
        self._has_garbage = True

    async def run(self) -> None:
        for problem in self._catalogue.problems:
            log.error("%s", problem)
        with self._store.edit_anyway() as state:
            state.end_earlier_boots(clock.now())
            for type_id in state.types.keys() - self._jobs.keys():
                state.abandon(type_id, clock.now())
        self._watch_world()
        self._review()
        spawn(self._sender.deliver(self._checking, self._state_changed))
        spawn(self._sender.listen(self._state_changed))
        with contextlib.ExitStack() as held:
            path = self._store.path.with_name(CONTROL_SOCKET)
            try:
                held.callback((await control.serve(path, self._answer)).close)
            except OSError as error:
                log.error("cannot listen at %s (%s), so commands cannot reach us", path, error)
            signal_ready()
            log.info("running %d types", len(self._jobs))
            while True:
                await self._woken.wait()
                self._woken.clear()
                self._review()
                if self._has_garbage and not self._checking():
                    self._has_garbage = False
                    release_memory()

    def _watch_world(self) -> None:
        clock.watch_clock(self._replan)
        if any(job.configured.type.needs_network for job in self._jobs.values()):
            self._online = not is_offline()
            NetworkWatch(self._network_changed)
        monitor = pyudev.Monitor.from_netlink(pyudev.Context())
        for job in self._jobs.values():
            if isinstance(job.trigger, Device):
                monitor.filter_by(job.trigger.subsystem)
        monitor.start()
        asyncio.get_running_loop().add_reader(monitor, self._device_changed, monitor)

    def _review(self) -> None:
        """Start each type that is due, and set the timers for the rest."""
        now, waits = clock.now(), [math.inf]
        with self._store.edit_anyway() as state:
            for job in self._jobs.values():
                if not state.is_enabled(job.configured):
                    job.switch_off(state, now)
                elif wait := job.wait(state, now, online=self._online):
                    waits.append(wait)
                else:
                    spawn(self._work(job, job.begin(state, now)))
        self._sender.wake()
        self._timer.set(now.wall + min(waits))
        wake_times = (job.wakes_at(now) for job in self._jobs.values())
        self._alarm.set(min(filter(None, wake_times), default=None))

    def _checking(self) -> set[str]:
        return {job.id for job in self._jobs.values() if job.running}

    async def _work(self, job: Job, given: RunInput) -> None:
        seconds = job.configured.type.timeout.total_seconds()
        work = in_thread(partial(run_type, job.configured, given))
        in_time, _ = await asyncio.wait([work], timeout=seconds)
        outcome = work.result() if in_time else RunResult(f"failed: no answer in {seconds:g} s")
        if outcome.memory is None and outcome.result not in (None, job.result):
            log.error("%s %s\n%s", job.id, outcome.result, outcome.trace)
        with self._store.edit_anyway() as state:
            job.finish(state, given, outcome)
        # Polls are small and frequent. A run of the reminders unpacks every one of them.
        self._has_garbage |= isinstance(job.trigger, Scheduled)
        self._woken.set()
        if not in_time:
            job.hung = True
            await work
            job.hung = False
            self._woken.set()

    async def _answer(self, request: control.Fields) -> control.Fields:
        fields = Fields(request, Failure)
        match fields.require("command", str):
            case "review":
                return self._status()
            case "test":
                configured = self._catalogue.find(fields.require("id", str))
                return await send_sample(configured, self._sender)
            case "list-reminders" | "add-reminder" | "cancel-reminders":
                return dict(self._manage_reminders(request))
        raise Failure("there is no such command; restart the manager if it was upgraded")

    def _status(self) -> control.Fields:
        self._review()
        state, now = self._store.read(), clock.now()
        rows = [report.live_row(j, state, now, online=self._online) for j in self._jobs.values()]
        return {
            "running": True,
            "can_wake": self._alarm.works,
            "types": rows,
            "undelivered": sum(not card.delivered for card in state.cards.values()),
            "problems": [*self._catalogue.problems, *filter(None, [self._store.problem])],
        }

    def _manage_reminders(self, request: control.Fields) -> Answer:
        only_reads = request["command"] == "list-reminders"
        with self._store.edit_anyway() if only_reads else self._store.edit() as state:
            concerned, pending = commands.carry_out(request, state, clock.now())
        self._state_changed()
        enabled = state.is_enabled(self._catalogue.find(TYPE_ID))
        return {"reminders": concerned, "pending": pending, "enabled": enabled}

    def _state_changed(self) -> None:
        self._has_garbage = True  # a save unpacks every reminder
        self._woken.set()

    def _device_changed(self, monitor: pyudev.Monitor) -> None:
        with contextlib.suppress(OSError):  # an overflow, after which more events follow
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
