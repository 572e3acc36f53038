"""Sending hints, the encrypted messages that tell a device to read its events.

Each device has one row in the outbox (the send queue), so a backlog of events needs only one hint.
A server claims a due row for a limited time, sends the hint in its own task, and saves the result.
If the server dies, the claim lapses and another server sends the hint again. First tries are
claimed before retries, so unreachable devices do not delay the others.
"""

import asyncio
import contextlib
import logging
import secrets
import time
from dataclasses import dataclass
from typing import NoReturn

from ....base.tasks import spawn, wait_until_set
from ... import api, webpush
from ...hint import Hint
from .. import limits
from ..errors import Unavailable
from ..metrics import Metrics
from ..model import HIGH, URGENCIES, OutboxEntry, Registration, Subscription
from ..store import Store, Transaction, notices
from .pacing import Hosts, retry_wait
from .sender import Push, Result, Verdict, WebPushClient

log = logging.getLogger(__name__)

# Batches start small and double, so that the first hints go out before the rest are claimed.
FIRST_BATCH, LARGEST_BATCH = 2, 64
# The least wait between polls, to avoid spinning on a due row that another server has locked.
SHORTEST_WAIT_SECONDS = 0.02
STUCK_SECONDS = 30
FLOOD_WAIT_SECONDS = 0.1  # under heavy load hints wait this long, so that each covers more events


@dataclass(frozen=True, repr=False)
class _Job:
    entry: OutboxEntry
    user: int
    generation: int
    to: Subscription
    challenge: bytes | None
    expires_at: int
    claim: int
    vapid_key: bytes

    def push(self) -> Push:
        entry, to = self.entry, self.to
        message = self.challenge or webpush.encrypt(
            Hint(entry.event_id, entry.kind, self.generation, to.nonce, self.expires_at).encode(),
            to.p256dh,
            to.auth,
        )
        urgency = URGENCIES[HIGH if self.challenge else min(entry.urgency, HIGH)]
        ttl = max(self.expires_at - int(time.time()), 0)
        return Push(to.endpoint, message, ttl, urgency, self.vapid_key)


class Dispatcher:
    def __init__(self, store: Store, sender: WebPushClient, metrics: Metrics) -> None:
        self._store = store
        self._sender = sender
        self._metrics = metrics
        self._hosts = Hosts()
        self._sends: dict[asyncio.Task[None], _Job] = {}
        self._woken = asyncio.Event()
        self._next_flood_wake = 0.0  # when delayed hints are next sent, in event loop time
        # Whether a concurrency limit or a paused host delayed a send. If so, poll when a send ends.
        self._is_crowded = False
        self._looked_at = time.monotonic()
        store.listeners.append(self._heard)

    @property
    def is_running(self) -> bool:
        return time.monotonic() - self._looked_at < STUCK_SECONDS

    def hurry(self, origin: str) -> None:
        """Retry a paused push service early. One of its devices is online, so it may be back."""
        if self._hosts.hurry(origin, time.time()):
            self._woken.set()

    async def run(self) -> NoReturn:
        is_away, self._store.sends_hints = False, True
        while True:
            self._woken.clear()
            try:
                wait = await self._start_all_due()
                if is_away:
                    log.info("the database is back")
                is_away = False
            except Unavailable as error:
                if not is_away:
                    log.warning("%s", error)
                is_away, wait = True, 1
            await wait_until_set(self._woken, wait)

    async def stop(self) -> None:
        """Cancel the sends that are under way, and release their claims for other servers."""
        self._store.sends_hints = False
        jobs = list(self._sends.values())
        for task in self._sends:
            task.cancel()
        with contextlib.suppress(Unavailable, TimeoutError):
            async with asyncio.timeout(limits.BUSY_SECONDS):
                for job in jobs:
                    async with self._store.noting() as tx:
                        await tx.outbox.release(job.entry.device, job.claim, time.time())

    def _heard(self, notice: str) -> None:
        match notice.split():
            case [notices.OUTBOX | notices.RECONNECTED]:
                self._woken.set()
            case [notices.OUTBOX_SOON]:
                loop = asyncio.get_running_loop()
                if loop.time() >= self._next_flood_wake:
                    self._next_flood_wake = loop.time() + FLOOD_WAIT_SECONDS
                    loop.call_at(self._next_flood_wake, self._woken.set)
            case [notices.GENERATION, device, generation] if generation.isdecimal():
                for task, job in self._sends.items():
                    if job.entry.device == device and job.generation < int(generation):
                        task.cancel()

    async def _start_all_due(self) -> float:
        """Start a send for each due hint. Returns the seconds until the outbox's next poll."""
        batch = FIRST_BATCH
        while True:
            jobs: list[_Job] = []
            try:
                async with self._store.noting() as tx:
                    wait = await self._claim(tx, batch, jobs)
            except Unavailable:
                for job in jobs:
                    self._hosts.end(job.entry.origin)
                raise
            self._looked_at = time.monotonic()
            for job in jobs:
                task = spawn(self._send(job), vital=False)
                self._sends[task] = job
                task.add_done_callback(self._ended)
            if wait is not None:
                return wait
            batch = min(2 * batch, LARGEST_BATCH)
            await asyncio.sleep(0)

    async def _claim(self, tx: Transaction, batch: int, jobs: list[_Job]) -> float | None:
        """Add claimed hints to `jobs`. Returns the seconds to wait, or None if more may be due."""
        if (await tx.settings()).paused:
            return limits.LOOK_SECONDS
        now, self._is_crowded = time.time(), False
        moments = [now + limits.LOOK_SECONDS, *self._hosts.openings(now)]
        for retries in (False, True):
            most = min(batch, self._hosts.room(retries=retries))
            avoid = self._hosts.closed(retries=retries, now=now)
            self._is_crowded |= bool(avoid) or most <= 0
            moment = await tx.outbox.next_due(retries=retries, avoid=avoid) if most > 0 else None
            if moment is not None and moment <= now:
                due = await tx.outbox.due(most, retries=retries, avoid=avoid, now=now)
                await self._take(tx, due, jobs, now)
                if len(due) == most:
                    return None
                moment = await tx.outbox.next_due(retries=retries, avoid=avoid)
            if moment is not None:
                moments.append(moment)
        return max(min(moments) - time.time(), SHORTEST_WAIT_SECONDS)

    async def _take(
        self, tx: Transaction, due: list[OutboxEntry], jobs: list[_Job], now: float
    ) -> None:
        registrations = await tx.devices.with_keys([entry.device for entry in due])
        claim, vapid_key = 1 + secrets.randbits(52), (await tx.settings()).vapid_key
        idle, taken = [], []
        for entry in due:
            if not (job := _job(entry, registrations.get(entry.device), claim, vapid_key, now)):
                idle.append(entry.device)
            elif self._hosts.admits(entry.origin, retries=entry.failures > 0, now=now):
                self._hosts.begin(entry.origin)
                jobs.append(job)
                taken.append(entry.device)
        await tx.outbox.park(idle)
        await tx.outbox.claim(taken, claim, now + limits.CLAIM_SECONDS)

    async def _send(self, job: _Job) -> None:
        result, announced = await self._hand_over(job)
        entry, now = job.entry, time.time()
        self._hosts.note(entry.origin, result, now)
        self._metrics.count_send(result.verdict)
        _log(entry, result)
        # If the result cannot be saved, the claim lapses and the hint is sent again.
        with contextlib.suppress(Unavailable):
            async with self._store.noting() as tx:
                tx.notices.update(announced)
                has_more = await _settle(tx, job, result, now)
            if has_more:
                self._woken.set()

    async def _hand_over(self, job: _Job) -> tuple[Result, list[str]]:
        """Send the job's message. Returns the result, and the notices to pass to all servers.

        For a directly connected device, a notice takes the message to the server with its stream.
        """
        try:
            push = job.push()
        except ValueError:
            return Result(Verdict.REFUSED, "its keys are damaged"), []
        if push.endpoint != api.DIRECT:
            return await self._sender.send(push), []
        notice = (
            f"{notices.HINT} {job.user} {job.entry.device} {webpush.to_base64url(push.message)}"
        )
        return Result(Verdict.ACCEPTED, "announced"), [notice]

    def _ended(self, task: asyncio.Task[None]) -> None:
        self._hosts.end(self._sends.pop(task).entry.origin)
        if self._is_crowded:
            self._woken.set()


def _job(
    entry: OutboxEntry, registration: Registration | None, claim: int, key: bytes, now: float
) -> _Job | None:
    """Return the job that sends a device its hint or challenge, or None if neither is needed."""
    if not registration or not (to := registration.subscription):
        return None
    if registration.status == api.ACTIVE and entry.cursor > entry.hinted:
        challenge, expires_at = None, entry.expires_at
    elif registration.challenge and entry.challenge:
        challenge, expires_at = entry.challenge, registration.challenge.expires_at
    else:
        return None
    job = _Job(
        entry, registration.user, registration.generation, to, challenge, expires_at, claim, key
    )
    return job if expires_at > now else None


async def _settle(tx: Transaction, job: _Job, result: Result, now: float) -> bool:
    """Record a send's result. Returns whether the device needs a retry or a newer hint."""
    entry = job.entry
    if result.verdict is Verdict.ACCEPTED:
        hinted = 0 if job.challenge else entry.cursor
        return await tx.outbox.succeed(entry.device, job.claim, hinted, now)
    await tx.outbox.fail(
        entry.device,
        job.claim,
        refused=result.verdict is Verdict.REFUSED,
        retry_at=now + retry_wait(entry),
        demanded=now + result.retry_after,
    )
    return True


def _log(entry: OutboxEntry, result: Result) -> None:
    """Log a device's first failure, its recovery, and the moment its endpoint counts as dead."""
    where = f"device {entry.device.partition('/')[2]} at {entry.origin}"
    if result.verdict is Verdict.ACCEPTED:
        if entry.failures:
            log.info("%s: delivering again", where)
    elif result.verdict is Verdict.REFUSED and entry.refusals + 1 == api.DEAD_REFUSALS:
        log.warning("%s: %s; the device will be asked for a new endpoint", where, result.reason)
    elif not entry.failures:
        log.warning("%s: %s; retrying", where, result.reason)
