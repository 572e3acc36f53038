"""The HTTP routes for publishers: to publish in each format, and to wait for an answer."""

import asyncio
import contextlib
import time
from collections import Counter
from collections.abc import Callable

from aiohttp import web

from ....base.tasks import wait_until_set
from ... import api
from .. import limits
from ..errors import Refusal
from ..formats import alerts, gotify, native, ntfy, values
from ..formats.posts import Post
from ..model import OPEN, Draft, RelayEvent
from ..rules import answers
from ..store import Store, notices
from .batches import Batches
from .exchange import credentials, json_line, post_in, query_number, reply, start_stream

ALERTS = f"{api.BASE}/alerts"
TOPIC = "/{topic:[A-Za-z0-9_.:@-]+}"
SEQUENCE = f"{TOPIC}/{{sequence_id:[A-Za-z0-9_-]+}}"


class PublisherRoutes:
    def __init__(self, batches: Batches) -> None:
        self._batches = batches

    def table(self) -> list[web.RouteDef]:
        return [
            web.post(api.EVENTS, self.native),
            web.post(ALERTS, self.alerts),
            web.post("/message", self.gotify),
            *(route("/", self.ntfy_json) for route in (web.post, web.put)),
            *(route(to, self.ntfy) for route in (web.post, web.put) for to in (TOPIC, SEQUENCE)),
            web.get(f"{TOPIC}/{{_:publish|send|trigger}}", self.ntfy, allow_head=False),
            web.put(f"{SEQUENCE}/{{_:clear|read}}", self.ntfy_withdrawal),
            web.delete(SEQUENCE, self.ntfy_withdrawal),
        ]

    async def native(self, request: web.Request) -> web.Response:
        return await self._publish(request, native.posted_draft, native.reply)

    async def gotify(self, request: web.Request) -> web.Response:
        return await self._publish(request, gotify.draft, lambda event, _: gotify.reply(event))

    async def ntfy(self, request: web.Request) -> web.Response:
        topic, sequence_id = request.match_info["topic"], request.match_info.get("sequence_id")
        return await self._publish(
            request,
            lambda post: ntfy.from_text(post, topic, sequence_id),
            lambda event, _: ntfy.reply(event),
        )

    async def ntfy_json(self, request: web.Request) -> web.Response:
        return await self._publish(request, ntfy.from_json, lambda event, _: ntfy.reply(event))

    async def ntfy_withdrawal(self, request: web.Request) -> web.Response:
        topic, sequence_id = request.match_info["topic"], request.match_info["sequence_id"]
        what = "message_delete" if request.method == "DELETE" else "message_clear"
        return await self._publish(
            request,
            lambda _: ntfy.withdrawal(topic, sequence_id),
            lambda event, _: ntfy.reply(event, what),
        )

    async def alerts(self, request: web.Request) -> web.Response:
        publisher = await self._batches.admit(credentials(request))
        published = await self._batches.publish(publisher, alerts.drafts(await post_in(request)))
        return reply({"raised": sum(not each.is_duplicate for each in published)})

    async def _publish(
        self,
        request: web.Request,
        read: Callable[[Post], Draft],
        describe: Callable[[RelayEvent, bool], dict[str, object]],
    ) -> web.Response:
        """Publish one event. `describe` builds the reply from the event and `is_duplicate`."""
        publisher = await self._batches.admit(credentials(request))
        draft = read(await post_in(request))
        [published] = await self._batches.publish(publisher, [draft])
        return reply(describe(*published) | ({"ignored": draft.ignored} if draft.ignored else {}))


class OutcomeRoutes:
    """The long poll by which a publisher waits for the answer to a question."""

    def __init__(self, store: Store, keepalive: float) -> None:
        self._store = store
        self._keepalive = keepalive
        self._waiting: dict[asyncio.Event, str] = {}  # the notice that each poll waits for
        self._polls: Counter[int] = Counter()  # by user
        store.listeners.append(self._heard)

    def table(self) -> list[web.RouteDef]:
        return [web.get(api.OUTCOME, self.outcome)]

    async def outcome(self, request: web.Request) -> web.StreamResponse:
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
            return await self._respond(request, changed, time.monotonic() + wait)
        finally:
            del self._waiting[changed]
            self._polls[user] -= 1

    async def _respond(
        self, request: web.Request, changed: asyncio.Event, deadline: float
    ) -> web.StreamResponse:
        """Reply with the question's outcome, once the question ends or the deadline passes.

        A proxy gives up on a silent server, so a long wait is filled with blank lines, which JSON
        allows. After the first blank line it is too late to send an error status. On an error the
        reply therefore says `open`, and the publisher gets the error when it asks again.
        """

        def is_last(outcome: api.Outcome) -> bool:
            return outcome["status"] != OPEN or time.monotonic() >= deadline

        if is_last(outcome := await self._await_outcome(request, changed, deadline)):
            return reply(outcome)
        response = await start_stream(request, "application/json")
        with contextlib.suppress(ConnectionError):
            with contextlib.suppress(Refusal):
                while not is_last(outcome):
                    await response.write(b"\n")
                    outcome = await self._await_outcome(request, changed, deadline)
            await response.write(json_line(outcome))
        return response

    async def _await_outcome(
        self, request: web.Request, changed: asyncio.Event, deadline: float
    ) -> api.Outcome:
        """Wait until the question ends, the deadline passes, or a keepalive is due."""
        until = min(deadline, time.monotonic() + self._keepalive)
        event_id = request.match_info["event_id"]
        while True:
            changed.clear()
            async with self._store.reading() as tx:
                caller = await credentials(request).caller(tx)
                outcome = await answers.outcome(tx, caller, event_id, time.time())
            left = until - time.monotonic()
            if outcome["status"] != OPEN or left <= 0 or not request.transport:
                return outcome
            await wait_until_set(changed, min(left, limits.LOOK_SECONDS))

    def _heard(self, notice: str) -> None:
        if notice.startswith(notices.OUTCOME):
            for changed, awaited in self._waiting.items():
                if awaited == notice:
                    changed.set()
