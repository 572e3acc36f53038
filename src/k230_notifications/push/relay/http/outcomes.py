"""The long poll by which a publisher waits for an answer."""

import asyncio
import time
from collections import Counter

from aiohttp import web

from ....base.tasks import wait_until_set
from ... import api
from .. import limits
from ..errors import Refusal
from ..formats import values
from ..model import OPEN
from ..rules import answers
from ..store import Store, notices
from .replies import reply
from .requests import credentials, query_number


class OutcomeRoutes:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._waiting: dict[asyncio.Event, str] = {}  # for which notice
        self._polls: Counter[int] = Counter()  # by user
        store.listeners.append(self._heard)

    def table(self) -> list[web.RouteDef]:
        return [web.get(api.OUTCOME, self.outcome)]

    async def outcome(self, request: web.Request) -> web.Response:
        async with self._store.reading() as tx:
            user = (await credentials(request).caller(tx)).user
        event_id = values.identifier("event_id", request.match_info["event_id"])
        wait = query_number(request, "wait", 0, 0, limits.LONG_POLL_SECONDS)
        if self._polls[user] >= limits.LONG_POLLS:
            detail = f"a user may wait for {limits.LONG_POLLS} answers at once"
            raise Refusal("rate-limited", detail, retry_after=limits.LOOK_SECONDS)
        changed = asyncio.Event()
        self._waiting[changed] = f"{notices.OUTCOME} {event_id}"
        self._polls[user] += 1
        try:
            return reply(await self._awaited(request, event_id, changed, time.monotonic() + wait))
        finally:
            del self._waiting[changed]
            self._polls[user] -= 1

    async def _awaited(
        self, request: web.Request, event_id: str, changed: asyncio.Event, deadline: float
    ) -> api.Outcome:
        while True:
            changed.clear()
            async with self._store.reading() as tx:
                caller = await credentials(request).caller(tx)
                outcome = await answers.outcome(tx, caller, event_id, time.time())
            left = deadline - time.monotonic()
            if outcome["status"] != OPEN or left <= 0 or not request.transport:
                return outcome
            await wait_until_set(changed, min(left, limits.LOOK_SECONDS))

    def _heard(self, notice: str) -> None:
        if notice.startswith(notices.OUTCOME):
            for changed, awaited in self._waiting.items():
                if awaited == notice:
                    changed.set()
