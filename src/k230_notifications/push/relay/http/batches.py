"""Publishing the events of many waiting requests in one transaction, called a batch.

Database writers take turns on one lock. A batch takes the lock once, flushes the disk once, and
sends as many statements for fifty plain events as for one. So the busier the relay, the less each
event costs.
"""

import asyncio
import time
from collections import deque
from dataclasses import dataclass, field
from typing import NoReturn

from ..errors import Refusal, Unavailable
from ..metrics import Metrics
from ..model import Caller, Draft, digest
from ..rules import publishing, quotas, users
from ..rules.publishing import Published
from ..store import Store, Transaction, notices
from ..store.users import Account
from .exchange import Credentials

BATCH_DRAFTS = 50  # the most drafts in a batch; few, so that other writers wait little
# A batch this large means heavy load, so its hints wait briefly, and one can cover several events.
FLOOD_DRAFTS = 3


@dataclass(frozen=True, repr=False)
class Publisher:
    """Who sent a request. The token is checked again at the write, in case it was revoked."""

    user: int
    token_digest: bytes
    profile: str


@dataclass(frozen=True, repr=False)
class _Waiting:
    publisher: Publisher
    draft: Draft
    counts_as_request: bool  # true for the first draft of each request
    done: asyncio.Future[Published | Exception] = field(default_factory=asyncio.Future)


class Batches:
    def __init__(self, store: Store, metrics: Metrics, rate: int) -> None:
        self._store = store
        self._metrics = metrics
        self._rate = rate
        self._waiting: deque[_Waiting] = deque()
        self._woken = asyncio.Event()
        self._known_tokens: dict[bytes, int] = {}  # user ids by token digest
        store.listeners.append(self._heard)

    async def admit(self, credentials: Credentials) -> Publisher:
        """Authenticate a request before its body is read. A known token needs no query."""
        token_digest = digest(credentials.token)
        if token_digest not in self._known_tokens:
            async with self._store.reading() as tx:
                user = (await credentials.caller(tx)).user
            self._known_tokens[token_digest] = user
        return Publisher(self._known_tokens[token_digest], token_digest, credentials.profile)

    async def publish(self, publisher: Publisher, drafts: list[Draft]) -> list[Published]:
        """Publish one request's drafts, then raise the first error if there was any.

        A refusal for a full quota does not stop the later drafts, since one may resolve an alert.
        """
        results = await self._results([_Waiting(publisher, each, True) for each in drafts[:1]])
        if not any(isinstance(each, Refusal) and each.code != "full" for each in results):
            for start in range(1, len(drafts), BATCH_DRAFTS):
                some = drafts[start : start + BATCH_DRAFTS]
                results += await self._results([_Waiting(publisher, each, False) for each in some])
        if errors := [each for each in results if isinstance(each, Exception)]:
            raise errors[0]
        return [each for each in results if isinstance(each, Published)]

    async def run(self) -> NoReturn:
        while True:
            await self._woken.wait()
            batch: list[_Waiting] = []
            results: list[Published | Exception]
            try:
                async with self._store.writing() as tx:
                    # Take the batch now, to include drafts queued during the wait for the lock.
                    batch = self._take()
                    results = await self._apply(tx, batch)
            except Exception as error:
                # Fail the queued drafts too, rather than let each batch time out in turn.
                if isinstance(error, Unavailable) or not batch:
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
            await asyncio.sleep(0)  # let other tasks run, since SQLite's calls never yield

    def _take(self) -> list[_Waiting]:
        """Take the next batch from the queue. Stop after a picture, since it is slow to save."""
        batch: list[_Waiting] = []
        while self._waiting and len(batch) < BATCH_DRAFTS:
            batch.append(self._waiting.popleft())
            if batch[-1].draft.picture:
                break
        return batch

    async def _results(self, waiting: list[_Waiting]) -> list[Published | Exception]:
        if waiting:
            self._waiting += waiting
            self._woken.set()
        return [await each.done for each in waiting]

    async def _apply(self, tx: Transaction, batch: list[_Waiting]) -> list[Published | Exception]:
        accounts, now = await tx.users.accounts({w.publisher.user for w in batch}), time.time()
        callers = [self._caller(accounts, waiting, now) for waiting in batch]
        # Store the rate limits, so that all servers share one allowance for each user.
        await tx.users.save_buckets(accounts)
        admitted = [
            (caller, waiting.draft)
            for caller, waiting in zip(callers, batch, strict=True)
            if isinstance(caller, Caller)
        ]
        published = iter(await publishing.publish_all(tx, admitted, now))
        if len(batch) >= FLOOD_DRAFTS and notices.OUTBOX in tx.notices:
            tx.notices.remove(notices.OUTBOX)
            tx.notices.add(notices.OUTBOX_SOON)
        return [next(published) if isinstance(each, Caller) else each for each in callers]

    def _caller(
        self, accounts: dict[int, Account], waiting: _Waiting, now: float
    ) -> Caller | Refusal:
        """Check a request's token, and count the request against its user's rate."""
        publisher = waiting.publisher
        account = accounts.get(publisher.user)
        if not account or account.token_digest != publisher.token_digest:
            self._known_tokens.pop(publisher.token_digest, None)
            return users.unauthenticated()
        try:
            if waiting.counts_as_request:
                account.bucket_full_at = quotas.after_request(
                    account.bucket_full_at, self._rate, now
                )
        except Refusal as refusal:
            return refusal
        grant = account.grants.get(publisher.profile)
        return Caller(publisher.user, account.name, publisher.profile, grant)

    def _heard(self, notice: str) -> None:
        if notice.startswith(notices.USER):
            self._known_tokens.clear()
