"""Receiving the relay's hints ("there is news" messages) through a UnifiedPush distributor."""

import asyncio
import re
from typing import Any, NoReturn

from dbus_fast import Message
from dbus_fast.aio import MessageBus

from ....base import bus as session
from ....base.language import _
from ....base.tasks import Retry, wait_until_set
from ..net.trouble import FIRST_WAIT_SECONDS, LONGEST_WAIT_SECONDS, Trouble
from ..relay.transports import Receiver
from . import calls
from .calls import CONNECTOR, DISTRIBUTOR, DISTRIBUTORS

SERVICE = "org.k230.PushAgent"
ENDPOINT_SECONDS = 120.0  # the wait for an endpoint, which the distributor gets from its server

_BUS = session.DRIVER[0]
_ENDPOINT = re.compile(r"(?=.{1,1000}$)https?://[!-~]+")

_REFUSALS = {
    "NETWORK": _("it cannot reach its server"),
    "ACTION_REQUIRED": _("it needs your attention"),
    "VAPID_REQUIRED": _("it does not accept the relay's VAPID key"),
    "UNAUTHORIZED": _("it serves only sandboxed apps"),
}


class Connector:
    """Stays registered with one distributor, even when the distributor or the bus restarts."""

    def __init__(self, distributor: str, token: str, vapid_key: str, receiver: Receiver) -> None:
        self._distributor = distributor
        self._token = token
        self._vapid_key = vapid_key
        self._receiver = receiver
        self._retry = Retry(FIRST_WAIT_SECONDS, LONGEST_WAIT_SECONDS)
        self._has_endpoint = asyncio.Event()
        self._lapsed = asyncio.Event()

    def reconnect(self) -> None:
        self._retry.hurry()
        self._lapsed.set()

    async def run(self) -> NoReturn:
        await calls.serve(SERVICE, self._handle, self._stay_registered, self._receiver.disconnected)

    async def _stay_registered(self, bus: MessageBus) -> NoReturn:
        rule = f"sender='{_BUS}',member='NameOwnerChanged',arg0='{DISTRIBUTORS}{self._distributor}'"
        await session.call(bus, session.bus_call("AddMatch", "s", rule))
        while True:
            self._lapsed.clear()
            try:
                await self._register(bus)
                await self._lapsed.wait()
            except Trouble as trouble:
                self._receiver.disconnected(trouble)
            await self._retry.wait()

    async def _register(self, bus: MessageBus) -> None:
        name = self._distributor
        self._has_endpoint.clear()
        request = calls.new_call(
            DISTRIBUTORS + name,
            DISTRIBUTOR,
            "Register",
            service=SERVICE,
            token=self._token,
            description=_("Push notifications"),
            vapid=self._vapid_key,
        )
        try:
            reply = await session.call(bus, request, may_start=True, seconds=calls.PATIENCE_SECONDS)
        except session.Unavailable as error:
            raise _why_unanswered(name, error.reply) from error
        answer = calls.fields_in(reply)
        if answer.get("success") != "REGISTRATION_SUCCEEDED":
            reason = _REFUSALS.get(str(answer.get("reason")), _("it has an internal error"))
            text = _("the distributor {name} refused to register: {reason}")
            raise Trouble(text.format(name=name, reason=reason))
        await wait_until_set(self._has_endpoint, ENDPOINT_SECONDS)
        if not self._has_endpoint.is_set():
            raise _no_endpoint(name)

    def _handle(self, message: Message) -> Message | None:
        if message.sender == _BUS and message.member == "NameOwnerChanged":
            self._owner_changed(new_owner=message.body[2])
        is_known = message.member in ("Message", "NewEndpoint", "Unregistered")
        if not (is_known and calls.is_call_to(CONNECTOR, message)):
            return None  # dbus-fast then replies that there is no such method
        fields = calls.fields_in(message)
        # Only the distributor knows the token. The specification says to ignore calls without it.
        reply = (
            self._obey(str(message.member), fields) if fields.get("token") == self._token else {}
        )
        return calls.new_reply(message, **reply)

    def _obey(self, method: str, fields: dict[str, Any]) -> dict[str, str]:
        match method, fields:
            case "Message", {"message": bytes() | bytearray() as content}:
                self._receiver.received(bytes(content))
                if isinstance(fields.get("id"), str):
                    return {"id": fields["id"]}  # returning the id acknowledges the message
            case "NewEndpoint", {"endpoint": str(url)} if _ENDPOINT.fullmatch(url):
                self._has_endpoint.set()
                self._receiver.connected(url)
            case "NewEndpoint", {"endpoint": ""}:  # KUnifiedPush sends this while changing server
                self._receiver.disconnected(_no_endpoint(self._distributor))
            case "Unregistered", _:
                text = _("the distributor {name} ended the registration")
                self._receiver.disconnected(Trouble(text.format(name=self._distributor)))
                self._lapsed.set()
        return {}

    def _owner_changed(self, new_owner: str) -> None:
        if not new_owner:
            self._receiver.disconnected(_absent(self._distributor))
        self.reconnect()


async def check_installed(distributor: str) -> None:
    async with calls.connection() as bus:
        running = await session.call(bus, session.bus_call("ListNames"))
        startable = await session.call(bus, session.bus_call("ListActivatableNames"))
    names = {*running.body[0], *startable.body[0]}
    found = [name.removeprefix(DISTRIBUTORS) for name in names if name.startswith(DISTRIBUTORS)]
    if distributor not in found:
        others = ", ".join(sorted(found)) or _("it has none")
        raise Trouble(f"{_absent(distributor)} ({others})")


async def unregister(distributor: str, token: str) -> None:
    async with calls.connection() as bus:
        name = DISTRIBUTORS + distributor
        await calls.tell(bus, calls.new_call(name, DISTRIBUTOR, "Unregister", token=token))


def _why_unanswered(distributor: str, reply: Message | None) -> Trouble:
    if reply is None:
        return Trouble(_("{name} did not answer on the session bus").format(name=distributor))
    if reply.error_name == f"{_BUS}.Error.ServiceUnknown":
        return _absent(distributor)
    return Trouble(_("{peer} answered {status}").format(peer=distributor, status=reply.error_name))


def _absent(distributor: str) -> Trouble:
    return Trouble(_("the distributor {name} is not on the session bus").format(name=distributor))


def _no_endpoint(distributor: str) -> Trouble:
    return Trouble(_("the distributor {name} gave no endpoint").format(name=distributor))
