"""`k230-triggers run`: it sleeps until a deadline or an event, and then runs what is due."""

import asyncio
import contextlib
import logging
import math
from collections.abc import Iterator
from functools import partial

import pyudev

from ..base import control
from ..base.network import NetworkWatch, is_offline
from ..base.service import signal_ready
from ..base.tasks import in_thread, spawn
from ..base.wall_timer import WakeAlarm, WallTimer
from . import CONTROL_SOCKET, report, system_clock, trial
from .attempt import Occasion, Outcome, Press, attempt
from .cards import sender_of
from .contract import Device, Scheduled
from .courier import Courier
from .discovery import Catalogue
from .job import Job, withdraw_ongoing
from .state import State
from .store import Store, Unsaved

log = logging.getLogger(__name__)


async def serve(catalogue: Catalogue, store: Store, socket: str | None) -> None:
    await Manager(catalogue, store, Courier(socket)).run()


class Manager:
    def __init__(self, catalogue: Catalogue, store: Store, courier: Courier) -> None:
        self._catalogue = catalogue
        self._store = store
        self._courier = courier
        self._jobs = {type_id: Job(kind) for type_id, kind in catalogue.kinds.items()}
        self._woken = asyncio.Event()
        self._timer = WallTimer(self._woken.set)
        self._alarm = WakeAlarm()
        self._online = True
        self._unsaved = False

    async def run(self) -> None:
        for problem in self._catalogue.problems:
            log.error("%s", problem)
        with self._editing() as state:
            for type_id in state.records.keys() - self._jobs.keys():
                withdraw_ongoing(state, type_id, system_clock.now())
        self._watch_world()
        server = await control.serve(self._store.path.with_name(CONTROL_SOCKET), self._answer)
        tasks = [
            spawn(self._keep_reviewing()),
            spawn(self._courier.deliver(lambda: self._store.read().outbox, self._delivered)),
            spawn(self._courier.listen(self._pressed)),
        ]
        signal_ready()
        log.info("running %d types", len(self._jobs))
        with contextlib.closing(server):
            await asyncio.gather(*tasks)

    def _watch_world(self) -> None:
        system_clock.watch_clock(self._replan)
        if any(job.kind.type.needs_network for job in self._jobs.values()):
            self._online = not is_offline()
            NetworkWatch(self._network_changed)
        monitor = pyudev.Monitor.from_netlink(pyudev.Context())
        for job in self._jobs.values():
            if isinstance(job.trigger, Device):
                monitor.filter_by(job.trigger.subsystem)
        monitor.start()
        asyncio.get_running_loop().add_reader(monitor, self._device_changed, monitor)

    async def _keep_reviewing(self) -> None:
        while True:
            self._woken.clear()
            self._review()
            await self._woken.wait()

    def _review(self) -> None:
        """The broker has seen to each card's ttl. That leaves the toggle, then the trigger."""
        now, waits = system_clock.now(), [math.inf]
        with self._editing() as state:
            for job in self._jobs.values():
                if not state.is_enabled(job.kind):
                    job.switch_off(state, now)
                elif wait := job.wait(state, now, online=self._online):
                    waits.append(wait)
                else:
                    spawn(self._work(job, job.begin(state, now)))
        if state.outbox:
            self._courier.wake()
        self._timer.set(now.wall + min(waits))
        waking = [job for job in self._jobs.values() if job.trigger == Scheduled(wake=True)]
        ahead = [job.scheduled - now.wall for job in waking if job.scheduled]
        self._alarm.set(min((now.boot + each for each in ahead if each > 0), default=None))

    async def _work(self, job: Job, occasion: Occasion) -> None:
        seconds = job.kind.type.timeout.total_seconds()
        work = in_thread(partial(attempt, job.kind, occasion))
        in_time, _ = await asyncio.wait([work], timeout=seconds)
        outcome = work.result() if in_time else Outcome(f"failed: no answer in {seconds:g} s")
        if outcome.memory is None and outcome.result not in (None, job.result):
            log.error("%s %s\n%s", job.kind.id, outcome.result, outcome.trace)
        with self._editing() as state:
            job.finish(state, occasion, outcome)
        # A thread cannot be killed, so its type sits out rather than pile up more of them.
        job.running = True
        await work
        job.running = False
        self._woken.set()

    @contextlib.contextmanager
    def _editing(self) -> Iterator[State]:
        """A full disk is one of the things to warn of, so it must not stop the manager."""
        try:
            with self._store.edit() as state:
                yield state
        except Unsaved as failure:
            if not self._unsaved:
                log.error("%s; going on from memory", failure)
            self._unsaved = True
        else:
            self._unsaved = False

    async def _answer(self, request: control.Fields) -> control.Fields:
        if request["command"] == "test":
            return await trial.show(self._catalogue.find(request["id"]), self._courier)
        self._review()
        rows = [
            report.live_row(job, self._store.read(), system_clock.now(), online=self._online)
            for job in self._jobs.values()
        ]
        problems = self._catalogue.problems
        return {"running": True, "can_wake": self._alarm.works, "types": rows, "problems": problems}

    def _delivered(self, keys: set[str]) -> None:
        with self._editing() as state:
            state.outbox = [parcel for parcel in state.outbox if parcel.key not in keys]

    def _pressed(self, tag: str, button: int) -> None:
        type_id, subject = sender_of(tag)
        if job := self._jobs.get(type_id):
            job.press(Press(subject, button))
            self._woken.set()

    def _device_changed(self, monitor: pyudev.Monitor) -> None:
        with contextlib.suppress(OSError):  # an overflow, after which more events follow
            while (device := monitor.poll(timeout=0)) is not None:
                for job in self._jobs.values():
                    job.hear(device, system_clock.now())
        self._woken.set()

    def _network_changed(self) -> None:
        self._online = not is_offline()
        self._replan()

    def _replan(self) -> None:
        for job in self._jobs.values():
            job.replan()
        self._woken.set()
