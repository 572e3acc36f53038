"""Delivery. Each device with mail has its own task, so none waits for another's endpoint."""

import asyncio
import contextlib
import logging
from collections import defaultdict
from typing import NoReturn

from . import limits, mail
from .endpoints import Origin
from .errors import Refusal
from .model import Device, now
from .pacing import ENDPOINT_WAIT_SECONDS, Backoff, Host
from .sender import Outcome, Sender, Verdict
from .store import Store

log = logging.getLogger(__name__)

SWEEP_SECONDS = 60  # also finds the mail of a command that died before it rang


class Outbox:
    def __init__(self, store: Store, sender: Sender) -> None:
        self._store = store
        self._sender = sender
        self._changed = asyncio.Event()
        self._places = asyncio.Semaphore(limits.SENDS)
        self._hosts: defaultdict[Origin, Host] = defaultdict(Host)
        self._couriers: dict[Device, asyncio.Task[None]] = {}
        self._routes: dict[Device, tuple[Backoff, Host]] = {}

    def wake(self) -> None:
        self._changed.set()

    def hurry(self, device: Device) -> None:
        """The device is online, so its push service may well be back."""
        if device in self._routes:
            endpoint, host = self._routes[device]
            endpoint.hurry()
            host.backoff.hurry()

    async def start_over(self, device: Device) -> None:
        """Its registration has changed. On return, nothing more is sent under the old one."""
        self.hurry(device)
        if courier := self._couriers.get(device):
            courier.cancel()
            await asyncio.wait([courier])
        self.wake()

    async def run(self) -> NoReturn:
        try:
            while True:
                try:
                    self._sweep()
                except Refusal as refusal:
                    log.warning("%s", refusal)
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(SWEEP_SECONDS):
                        await self._dispatch()
        finally:
            for courier in self._couriers.values():
                courier.cancel()

    def _sweep(self) -> None:
        in_use = {host for _, host in self._routes.values()}
        for origin, host in list(self._hosts.items()):
            if host not in in_use and not host.backoff.remaining:
                del self._hosts[origin]
        with self._store.writing(durable=False):
            self._store.sweep(now())

    async def _dispatch(self) -> NoReturn:
        while True:
            self._changed.clear()
            with self._store.reading():
                devices = self._store.devices_with_mail(now())
            for device in devices:
                if device not in self._couriers or self._couriers[device].done():
                    self._start_courier(device)
            await self._changed.wait()

    def _start_courier(self, device: Device) -> None:
        def finished(courier: asyncio.Task[None]) -> None:
            if self._couriers.get(device) is courier:
                del self._couriers[device]

        self._couriers[device] = asyncio.create_task(self._deliver_all(device))
        self._couriers[device].add_done_callback(finished)

    async def _deliver_all(self, device: Device) -> None:
        backoff = Backoff(ENDPOINT_WAIT_SECONDS)
        try:
            while True:
                try:
                    if not await self._deliver_next(device, backoff):
                        return
                except Refusal as refusal:
                    log.warning("%s", refusal)
                    backoff.fail()
                await backoff.wait()
        finally:
            self._routes.pop(device, None)

    async def _deliver_next(self, device: Device, backoff: Backoff) -> bool:
        """False when there is nothing to send."""
        if not (letter := mail.next_letter(self._store, device, now())):
            return False
        endpoint = letter.subscription.endpoint
        origin = Origin.of(endpoint)
        host = self._hosts[origin]
        self._routes[device] = backoff, host
        async with host.turn(), self._places:
            # Consent may have ended, or the event expired, during the wait for a turn.
            letter = mail.next_letter(self._store, device, now())
            if letter and letter.subscription.endpoint == endpoint:
                ttl = max(letter.expires_at - now(), 0)
                outcome = await self._sender.send(endpoint, letter.sealed(), ttl)
                _log(device, origin, outcome, was_failing=backoff.failing or host.backoff.failing)
                self._settle(letter, outcome, backoff, host.backoff)
        return True

    def _settle(
        self, letter: mail.Letter, outcome: Outcome, endpoint: Backoff, host: Backoff
    ) -> None:
        match outcome.verdict:
            case Verdict.HOST_UNREACHABLE:
                host.fail()
            case Verdict.HOST_OVERLOADED:
                host.fail(outcome.retry_after, demanded=True)
                endpoint.fail()  # so that another device has the next try
            case Verdict.ENDPOINT_FAILING:
                host.succeed()
                endpoint.fail(outcome.retry_after)
            case Verdict.GONE:
                host.succeed()
                mail.revoke_addressee(self._store, letter)
            case Verdict.ACCEPTED | Verdict.REJECTED:
                host.succeed()
                endpoint.succeed()
                mail.finish(self._store, letter)


def _log(device: Device, origin: Origin, outcome: Outcome, *, was_failing: bool) -> None:
    """One line when trouble starts and one when it ends. An endpoint's path is a secret."""
    where = f"device {device.installation_id} at {origin}"
    if outcome.verdict is Verdict.ACCEPTED:
        if was_failing:
            log.info("%s: delivering again", where)
    elif outcome.verdict is Verdict.GONE:
        log.warning("%s: %s; revoked", where, outcome.reason)
    elif outcome.verdict is Verdict.REJECTED:
        log.warning("%s: %s; hint dropped", where, outcome.reason)
    elif not was_failing:
        log.warning("%s: %s; retrying", where, outcome.reason)
