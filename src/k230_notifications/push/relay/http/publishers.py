"""The routes that publish: the relay's own, and those of the senders that people have."""

from dataclasses import dataclass

from aiohttp import web

from ... import api
from ..formats import alerts, gotify, native, ntfy
from ..formats.posts import Post
from ..model import Draft
from ..rules.publishing import Published
from ..store import Store
from . import requests
from .batches import Batches
from .replies import reply
from .requests import credentials

ALERTS = f"{api.BASE}/alerts"
TOPIC = "/{topic:[A-Za-z0-9_.:@-]+}"
SEQUENCE = f"{TOPIC}/{{sequence_id:[A-Za-z0-9_-]+}}"


@dataclass(frozen=True)
class PublisherRoutes:
    store: Store
    batches: Batches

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
        draft = native.posted_draft(await self._post(request))
        [(event, is_duplicate)] = await self._publish(request, [draft])
        return reply(
            {
                "event_id": event.event_id,
                "cursor": event.cursor,
                "expires_at": event.expires_at,
                "duplicate": is_duplicate,
            }
        )

    async def alerts(self, request: web.Request) -> web.Response:
        published = await self._publish(request, alerts.drafts(await self._post(request)))
        return reply({"raised": sum(not each.is_duplicate for each in published)})

    async def gotify(self, request: web.Request) -> web.Response:
        [published] = await self._publish(request, [gotify.draft(await self._post(request))])
        return reply(gotify.reply(published.event))

    async def ntfy(self, request: web.Request) -> web.Response:
        post, path = await self._post(request), request.match_info
        draft = ntfy.from_text(post, path["topic"], path.get("sequence_id"))
        [published] = await self._publish(request, [draft])
        return reply(ntfy.reply(published.event))

    async def ntfy_json(self, request: web.Request) -> web.Response:
        [published] = await self._publish(request, [ntfy.from_json(await self._post(request))])
        return reply(ntfy.reply(published.event))

    async def ntfy_withdrawal(self, request: web.Request) -> web.Response:
        await self._post(request)
        draft = ntfy.withdrawal(request.match_info["topic"], request.match_info["sequence_id"])
        [published] = await self._publish(request, [draft])
        what = "message_delete" if request.method == "DELETE" else "message_clear"
        return reply(ntfy.reply(published.event, what))

    async def _post(self, request: web.Request) -> Post:
        """No body is read, and no writer kept waiting, for a stranger."""
        async with self.store.reading() as tx:
            await credentials(request).caller(tx)
        return await requests.post(request)

    async def _publish(self, request: web.Request, drafts: list[Draft]) -> list[Published]:
        return await self.batches.publish(credentials(request), drafts)
