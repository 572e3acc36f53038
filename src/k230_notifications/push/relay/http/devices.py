"""The HTTP routes that devices call: to register, read events, answer and dismiss."""

import contextlib
import socket
import time
from dataclasses import dataclass, field

from aiohttp import web

from ....base.tasks import wait_until_set
from ... import api, hint, webpush
from .. import limits
from ..delivery.dispatcher import Dispatcher
from ..delivery.sender import WebPushClient, public_key
from ..delivery.streams import Stream, Streams
from ..errors import Malformed, Refusal, Unavailable
from ..formats import devices, values
from ..model import Caller, Device, OutboxEntry, ServerOptions
from ..rules import answers, quotas, reading, registrations
from ..store import Store, Transaction, notices
from .exchange import (
    NO_STORE,
    content_in,
    credentials,
    json_line,
    query_number,
    reply,
    start_stream,
)


@dataclass(frozen=True)
class DeviceRoutes:
    store: Store
    sender: WebPushClient
    dispatcher: Dispatcher
    streams: Streams
    options: ServerOptions
    # Each user's rate limit for device requests: when its token bucket will be full again.
    _bucket_full_at: dict[int, float] = field(default_factory=dict)

    def table(self) -> list[web.RouteDef]:
        return [
            web.get(api.CAPABILITIES, self.capabilities),
            web.put(api.REGISTRATION, self.register),
            web.delete(api.REGISTRATION, self.revoke),
            web.post(api.CONFIRM, self.confirm),
            web.post(api.ANSWERS, self.answer),
            web.post(api.DISMISSALS, self.dismiss),
            web.get(api.EVENTS, self.feed),
            web.get(api.PICTURE, self.picture),
            web.get(api.STREAM, self.stream, allow_head=False),
        ]

    async def capabilities(self, request: web.Request) -> web.Response:
        async with self.store.reading() as tx:
            grant, settings = (await self._admitted(tx, request)).grant, await tx.settings()
        enabled = bool(grant and grant.reads and not settings.paused)
        return reply(
            {
                "schema": api.SCHEMA,
                "registration_fence": api.REGISTRATION_FENCE,
                "enabled": enabled,
                "transports": [api.TRANSPORT, api.DIRECT],
                "session_scope_modes": [api.EXPLICIT, api.AUTHORIZED],
                "vapid_public_key": public_key(settings.vapid_key) if enabled else "",
                "event_kinds": hint.EVENT_KINDS,
                "push_service_url": self.options.push_service if enabled else None,
                "features": api.FEATURES,
            }
        )

    async def register(self, request: web.Request) -> web.Response:
        device, content = await self._device_and_content(request)
        wanted, after = devices.registration(content)
        # Authorise first, so that only a user who may register can cause a DNS lookup.
        async with self.store.reading() as tx:
            caller = await credentials(request).caller(tx)
            await registrations.admit(tx, caller, device, wanted, self.options.most_devices)
        if wanted.endpoint != api.DIRECT:
            await self._check_endpoint(wanted.endpoint)
        async with self.store.writing() as tx:
            caller, most = await credentials(request).caller(tx), self.options.most_devices
            made = await registrations.register(
                tx, caller, device, wanted, after=after, most_devices=most, now=time.time()
            )
        self.dispatcher.hurry(wanted.origin)
        return reply(
            {
                "generation": made.generation,
                "status": made.status,
                "registration_nonce": wanted.nonce,
                "registration_revision": wanted.revision,
            }
        )

    async def confirm(self, request: web.Request) -> web.Response:
        device, content = await self._device_and_content(request)
        generation, answer = devices.confirmation(content)
        async with self.store.writing() as tx:
            caller = await credentials(request).caller(tx)
            active = await registrations.confirm(
                tx, caller, device, generation, answer, time.time()
            )
        return reply({"generation": active.generation, "status": active.status})

    async def revoke(self, request: web.Request) -> web.Response:
        device, _ = await self._device_and_content(request)
        async with self.store.writing() as tx:
            revoked = await registrations.revoke(tx, await credentials(request).caller(tx), device)
        return reply({"generation": revoked.generation, "status": revoked.status})

    async def answer(self, request: web.Request) -> web.Response:
        device, content = await self._device_and_content(request)
        given = devices.answer(content)
        async with self.store.writing() as tx:
            caller = await credentials(request).caller(tx)
            outcome = await answers.answer(tx, caller, device, given, time.time())
        return reply(api.AnswerReceipt(outcome=outcome))

    async def dismiss(self, request: web.Request) -> web.Response:
        device, content = await self._device_and_content(request)
        event_ids = devices.dismissals(content)
        async with self.store.writing() as tx:
            caller = await credentials(request).caller(tx)
            await answers.dismiss(tx, caller, device, event_ids, time.time())
        return reply({})

    async def feed(self, request: web.Request) -> web.Response:
        async with self.store.reading() as tx:
            caller = await self._admitted(tx, request)
            after = query_number(request, "after", 0, 0)
            limit = query_number(request, "limit", api.PAGE_EVENTS, 1, api.LARGEST_PAGE_EVENTS)
            generation = query_number(request, "generation", 0, 1)
            acknowledges = query_number(request, "acknowledge", 0, 0, 1)
            if ("installation_id" in request.query) != bool(generation):
                raise Malformed("give both installation_id and generation, or neither")
            if not generation:
                reader = await reading.user_reader(tx, caller)
                return reply(_shown(await reading.page(tx, reader, after, limit, time.time())))
            device = _device(caller, request.query["installation_id"])
            feed = await reading.device_feed(tx, caller, device, generation)
            start = max(after, feed.first_cursor)
            page = _shown(await reading.page(tx, feed.reader, start, limit, time.time()))
        page["installation_id"], page["generation"] = device.installation_id, generation
        page["session_scope"] = feed.mode
        if feed.entry:
            page["endpoint_status"] = feed.entry.endpoint_status
            await self._note_read(device, feed.entry, after if acknowledges else 0)
        return reply(page)

    async def picture(self, request: web.Request) -> web.Response:
        async with self.store.reading() as tx:
            caller = await self._admitted(tx, request)
            event_id = values.identifier("event_id", request.match_info["event_id"])
            picture = await reading.picture(tx, caller, event_id, time.time())
        headers = {**NO_STORE, "X-Content-Type-Options": "nosniff"}
        return web.Response(body=picture.content, content_type=picture.type, headers=headers)

    async def stream(self, request: web.Request) -> web.StreamResponse:
        """Hold a response open for pushes to a device, including its registration challenge."""
        async with self.store.reading() as tx:
            caller = await self._admitted(tx, request)
            device = _device(caller, request.match_info["installation_id"])
            await registrations.admit_stream(tx, caller, device)
        stream = self.streams.open(caller.user, device.key)
        try:
            async with self.store.noting() as tx:
                # Check again: a revocation just before `streams.open` would have missed the stream.
                caller = await credentials(request).caller(tx)
                if challenge := await registrations.admit_stream(tx, caller, device):
                    stream.message = stream.message or webpush.to_base64url(challenge)
                tx.notices.add(f"{notices.STREAM} {caller.user} {device.key} {stream.id}")
            return await self._write_hints(request, stream)
        finally:
            self.streams.close(stream)

    async def _write_hints(self, request: web.Request, stream: Stream) -> web.StreamResponse:
        response = await start_stream(request, "application/x-ndjson")
        line = api.StreamLine(event="open")
        with contextlib.suppress(ConnectionError):
            while not stream.has_ended:
                await response.write(json_line(line))
                if not stream.message:
                    await wait_until_set(stream.woken, self.options.keepalive)
                message, stream.message = stream.message, None
                stream.woken.clear()
                line = {"event": "hint", "message": message} if message else {"event": "keepalive"}
        return response

    async def _note_read(self, device: Device, entry: OutboxEntry, acknowledged: int) -> None:
        now = time.time()
        spares_hint = entry.hinted < entry.cursor <= acknowledged
        if entry.failures or spares_hint or abs(now - entry.seen_at) >= limits.SEEN_SECONDS:
            with contextlib.suppress(Unavailable):  # serve the events even if the disk is full
                async with self.store.noting() as tx:
                    await tx.outbox.note_seen(device, acknowledged, now)
        self.dispatcher.hurry(entry.origin)

    async def _admitted(self, tx: Transaction, request: web.Request) -> Caller:
        """Check a device's token, and count the request against its user's rate limit.

        The limit is separate from publishing's, so that a runaway script cannot lock devices out.
        Each server counts in memory, since a shared count would add a database write to every read.
        """
        caller = await credentials(request).caller(tx)
        bucket_full_at = self._bucket_full_at.get(caller.user, 0)
        self._bucket_full_at[caller.user] = quotas.after_request(
            bucket_full_at, self.options.rate, time.monotonic()
        )
        return caller

    async def _device_and_content(self, request: web.Request) -> tuple[Device, bytes]:
        """Check the token and read the body. Reading can be slow, so callers recheck the token."""
        async with self.store.reading() as tx:
            caller = await self._admitted(tx, request)
        device = _device(caller, request.match_info["installation_id"])
        return device, await content_in(request)

    async def _check_endpoint(self, endpoint: str) -> None:
        try:
            await self.sender.check(endpoint)
        except OSError as error:
            if error.errno == socket.EAI_NONAME:
                raise Refusal("unsafe-endpoint", "the push service's name does not exist") from None
            detail = "the relay cannot look up the push service's name"
            raise Refusal("unresolved", detail, retry_after=5) from None


def _device(caller: Caller, installation_id: str) -> Device:
    return Device(caller.profile, values.identifier("installation_id", installation_id))


def _shown(page: reading.Page) -> api.Page:
    return {
        "events": [devices.shown(event) for event in page.events],
        "next_cursor": page.next_cursor,
        "has_more": page.has_more,
        "missed": page.missed,
        "gap": page.gap,
    }
