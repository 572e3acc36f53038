"""Publishing all that is waiting in one transaction, which takes the lock and flushes only once."""

import asyncio
import time
from collections import deque
from dataclasses import dataclass, field
from typing import NoReturn

from ..errors import Refusal, Unavailable
from ..metrics import Metrics
from ..model import Draft
from ..rules import publishing, quotas
from ..rules.publishing import Published
from ..store import Store, Transaction
from .requests import Credentials

BATCH_DRAFTS = 50  # so that other writers wait little


@dataclass(frozen=True, repr=False)
class _Waiting:
    credentials: Credentials
    draft: Draft
    counts: bool  # against the rate, as one draft of each request does
    done: asyncio.Future[Published | Exception] = field(default_factory=asyncio.Future)


class Batches:
    def __init__(self, store: Store, metrics: Metrics, rate: int) -> None:
        self._store = store
        self._metrics = metrics
        self._rate = rate
        self._waiting: deque[_Waiting] = deque()
        self._woken = asyncio.Event()

    async def publish(self, credentials: Credentials, drafts: list[Draft]) -> list[Published]:
        """A full session stops no later draft, since that may resolve an alert."""
        results = await self._results([_Waiting(credentials, d, counts=True) for d in drafts[:1]])
        if not any(isinstance(each, Refusal) and each.code != "full" for each in results):
            for start in range(1, len(drafts), BATCH_DRAFTS):
                some = drafts[start : start + BATCH_DRAFTS]
                results += await self._results([_Waiting(credentials, d, False) for d in some])
        if errors := [each for each in results if isinstance(each, Exception)]:
            raise errors[0]
        return [each for each in results if isinstance(each, Published)]

    async def run(self) -> NoReturn:
        while True:
            await self._woken.wait()
            batch = [self._waiting.popleft() for _ in range(min(len(self._waiting), BATCH_DRAFTS))]
            results: list[Published | Exception]
            try:
                async with self._store.writing() as tx:
                    results = [await self._apply(tx, each) for each in batch]
            except Exception as error:
                if isinstance(error, Unavailable):  # or each batch would wait for it in turn
                    batch += self._waiting
                    self._waiting.clear()
                results = [error] * len(batch)
            for each, result in zip(batch, results, strict=True):
                if isinstance(result, Published) and not result.is_duplicate:
                    self._metrics.accepted.inc()
                if not each.done.cancelled():
                    each.done.set_result(result)
            if not self._waiting:
                self._woken.clear()
            await asyncio.sleep(0)  # SQLite's calls never yield

    async def _results(self, waiting: list[_Waiting]) -> list[Published | Exception]:
        if waiting:
            self._waiting += waiting
            self._woken.set()
        return [await each.done for each in waiting]

    async def _apply(self, tx: Transaction, waiting: _Waiting) -> Published | Exception:
        """A rule refuses before it changes anything, so the rest of the batch goes on."""
        try:
            caller, now = await waiting.credentials.caller(tx), time.time()
            if waiting.counts:
                await quotas.count_publication(tx, caller.user, self._rate, now)
            return await publishing.publish(tx, caller, waiting.draft, now)
        except Unavailable:
            raise
        except Refusal as refusal:
            return refusal
