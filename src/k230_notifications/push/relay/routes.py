"""The HTTP API."""

import asyncio
import logging
import socket
import time
from dataclasses import dataclass
from typing import Any

from aiohttp import web
from aiohttp.typedefs import Handler

from ...wire.framing import to_json
from .. import api, hint
from . import events, limits, parsing, registrations, users
from .errors import HTTP_STATUS, Refusal
from .model import DEFAULT_PROFILE, Caller, Device, now
from .outbox import Outbox
from .pacing import RateLimit
from .sender import Sender
from .store import Store

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Routes:
    store: Store
    sender: Sender
    outbox: Outbox
    rate_limit: RateLimit
    push_service: str | None
    most_devices: int

    def application(self) -> web.Application:
        app = web.Application(
            middlewares=[_refusals_as_json], client_max_size=api.REQUEST_BYTES + 1
        )
        app.router.add_get(api.CAPABILITIES, self.capabilities)
        app.router.add_put(api.REGISTRATION, self.register)
        app.router.add_delete(api.REGISTRATION, self.revoke)
        app.router.add_post(api.CONFIRM, self.confirm)
        app.router.add_get(api.EVENTS, self.feed)
        app.router.add_post(api.EVENTS, self.publish)
        return app

    async def capabilities(self, request: web.Request) -> web.Response:
        caller = self._caller(request)
        with self.store.reading():
            grant = self.store.grants(caller.user).get(caller.profile)
            enabled = bool(grant and grant.reads and not self.store.settings().paused)
        return _reply(
            schema=api.SCHEMA,
            registration_fence=api.REGISTRATION_FENCE,
            enabled=enabled,
            transports=[api.TRANSPORT],
            session_scope_modes=[api.EXPLICIT, api.AUTHORIZED],
            vapid_public_key=self.sender.public_key if enabled else "",
            event_kinds=hint.EVENT_KINDS,
            push_service_url=self.push_service if enabled else None,
        )

    async def register(self, request: web.Request) -> web.Response:
        caller = self._caller(request)
        device = _device(caller, request.match_info["installation_id"])
        wanted = parsing.subscription(parsing.json_object(await _content(request)))
        with self.store.reading():  # only someone who may register can cause a lookup
            registrations.admit(self.store, caller, device, wanted, self.most_devices)
        await self._check_endpoint(wanted.endpoint)
        made = registrations.register(self.store, caller, device, wanted, self.most_devices, now())
        await self.outbox.start_over(device)
        return _reply(
            generation=made.generation,
            status=made.status,
            registration_nonce=wanted.nonce,
            registration_revision=wanted.revision,
        )

    async def confirm(self, request: web.Request) -> web.Response:
        caller = self._caller(request)
        device = _device(caller, request.match_info["installation_id"])
        generation, answer = parsing.confirmation(parsing.json_object(await _content(request)))
        active = registrations.confirm(self.store, caller, device, generation, answer, now())
        self.outbox.hurry(device)
        self.outbox.wake()
        return _reply(generation=active.generation, status=active.status)

    async def revoke(self, request: web.Request) -> web.Response:
        caller = self._caller(request)
        device = _device(caller, request.match_info["installation_id"])
        revoked = registrations.revoke(self.store, caller, device, now())
        await self.outbox.start_over(device)
        return _reply(generation=revoked.generation, status=revoked.status)

    async def feed(self, request: web.Request) -> web.Response:
        caller, query = self._caller(request), request.query
        after = parsing.query_integer(query, "after", 0, 0)
        limit = parsing.query_integer(query, "limit", api.PAGE_EVENTS, 1, api.LARGEST_PAGE_EVENTS)
        generation = parsing.query_integer(query, "generation", 0, 1)
        acknowledges = parsing.query_integer(query, "acknowledge", 0, 0, 1)
        if ("installation_id" in query) != ("generation" in query):
            raise Refusal("malformed", "give both installation_id and generation, or neither")
        if not generation:
            return _page(events.read_as_user(self.store, caller, after, limit, now()))
        device = _device(caller, query["installation_id"])
        page = events.read_as_device(self.store, caller, device, generation, after, limit, now())
        events.note_read(self.store, device, after if acknowledges else 0, now())
        self.outbox.hurry(device)
        return _page(
            page,
            installation_id=device.installation_id,
            generation=generation,
            session_scope=page.scope.mode,
        )

    async def publish(self, request: web.Request) -> web.Response:
        caller = self._caller(request, allowance="publishing")
        draft = parsing.posted_draft(await _content(request), request.content_type, request.query)
        event, duplicate = events.publish(self.store, caller.profile, caller.user, draft, now())
        self.outbox.wake()
        return _reply(
            event_id=event.event_id,
            cursor=event.cursor,
            expires_at=event.expires_at,
            duplicate=duplicate,
        )

    def _caller(self, request: web.Request, allowance: str = "devices") -> Caller:
        """Publishing has its own allowance, so that a runaway script locks no device out."""
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        bearer = token.strip() if scheme.lower() == "bearer" else ""
        caller = users.authenticate(
            self.store, bearer, request.query.get("profile", DEFAULT_PROFILE)
        )
        self.rate_limit.take((caller.user, allowance), time.monotonic())
        parsing.without_repeats(request.query.items())
        parsing.identifier("profile", caller.profile)
        return caller

    async def _check_endpoint(self, endpoint: str) -> None:
        try:
            await self.sender.check(endpoint)
        except OSError as error:
            if error.errno == socket.EAI_NONAME:
                raise Refusal("unsafe-endpoint", "the push service's name does not exist") from None
            detail = "the relay cannot look up the push service's name"
            raise Refusal("unresolved", detail, retry_after=5) from None


def _device(caller: Caller, installation_id: str) -> Device:
    return Device(caller.profile, parsing.identifier("installation_id", installation_id))


async def _content(request: web.Request) -> bytes:
    too_large = Refusal("too-large", f"a request may have {api.REQUEST_BYTES} bytes")
    if (request.content_length or 0) > api.REQUEST_BYTES:
        raise too_large
    try:
        async with asyncio.timeout(limits.REQUEST_SECONDS):
            content = await request.read()
    except web.HTTPRequestEntityTooLarge:
        raise too_large from None
    except TimeoutError:
        raise Refusal("too-slow", "the body did not arrive in time") from None
    except (web.RequestPayloadError, ConnectionError):
        raise Refusal("malformed", "the body is cut short or badly encoded") from None
    if len(content) > api.REQUEST_BYTES:
        raise too_large
    return content


def _page(page: events.Page, **binding: object) -> web.Response:
    shown = [
        {name: value for name, value in vars(event).items() if value is not None}
        for event in page.events
    ]
    return _reply(
        events=shown,
        next_cursor=page.next_cursor,
        has_more=page.has_more,
        missed=page.missed,
        **binding,
    )


def _reply(**fields: Any) -> web.Response:
    return web.Response(
        text=to_json(fields) + "\n",
        content_type="application/json",
        headers={"Cache-Control": "no-store"},
    )


@web.middleware
async def _refusals_as_json(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except Refusal as refusal:
        return _refuse(refusal)
    except web.HTTPNotFound:
        return _refuse(Refusal("no-route", f"no such route; the API is under {api.BASE}"))
    except web.HTTPMethodNotAllowed as error:
        reply = _refuse(Refusal("wrong-method", f"this route takes {error.headers['Allow']}"))
        reply.headers["Allow"] = error.headers["Allow"]
        return reply
    except Exception:
        log.exception("a request failed")
        return _refuse(Refusal("internal", "the relay failed; its log says why"))


def _refuse(refusal: Refusal) -> web.Response:
    reply = _reply(**refusal.as_json())
    reply.set_status(HTTP_STATUS[refusal.code])
    if refusal.retry_after:
        reply.headers["Retry-After"] = str(refusal.retry_after)
    if reply.status == 401:
        reply.headers["WWW-Authenticate"] = "Bearer"
    return reply
