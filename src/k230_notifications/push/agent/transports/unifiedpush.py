"""A UnifiedPush connector, as version DBUS_0.3.0 of the specification has it."""

import asyncio
import contextlib
import re
from collections.abc import AsyncIterator
from typing import Any, NoReturn

from dbus_fast import Message, MessageFlag, MessageType, NameFlag, RequestNameReply, Variant
from dbus_fast.aio import MessageBus
from dbus_fast.errors import AuthError, DBusError, InvalidAddressError

from ....base.language import _
from ....base.tasks import Retry, wait_until_set
from ..net.trouble import FIRST_WAIT_SECONDS, LONGEST_WAIT_SECONDS, Trouble
from . import Receiver

SERVICE = "org.k230.PushAgent"
PREFIX = "org.unifiedpush.Distributor."
CONNECTOR = "org.unifiedpush.Connector2"
CONNECTOR_PATH = "/org/unifiedpush/Connector"
BUS = "org.freedesktop.DBus"
PATIENCE_SECONDS = 25.0  # D-Bus's usual time for a reply
ENDPOINT_SECONDS = 120.0  # the distributor has to ask its server
BUS_WAIT_SECONDS = 5.0  # the longest: the bus is local, so a try costs no radio

_ENDPOINT = re.compile(r"(?=.{1,1000}$)https?://[!-~]+")

_REFUSALS = {
    "NETWORK": _("it cannot reach its server"),
    "ACTION_REQUIRED": _("it needs your attention"),
    "VAPID_REQUIRED": _("it does not accept the relay's VAPID key"),
    "UNAUTHORIZED": _("it serves only sandboxed apps"),
}


class Connector:
    """Stays registered with one distributor, through restarts of it and of the bus."""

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
        retry = Retry(FIRST_WAIT_SECONDS, BUS_WAIT_SECONDS)
        while True:
            try:
                async with _session_bus() as bus:
                    await self._serve(bus)
            except Trouble as trouble:
                self._receiver.disconnected(str(trouble))
            await retry.wait()

    async def _serve(self, bus: MessageBus) -> NoReturn:
        bus.add_message_handler(self._handle)
        if await bus.request_name(SERVICE, NameFlag.DO_NOT_QUEUE) == RequestNameReply.EXISTS:
            raise Trouble(_("another program owns {name} on the session bus").format(name=SERVICE))
        rule = f"sender='{BUS}',member='NameOwnerChanged',arg0='{PREFIX}{self._distributor}'"
        await _call(bus, _to_bus("AddMatch", "s", rule))
        async with asyncio.TaskGroup() as tasks:
            registering = tasks.create_task(self._stay_registered(bus))
            with contextlib.suppress(OSError, EOFError):
                await bus.wait_for_disconnect()  # type: ignore[no-untyped-call]
            registering.cancel()
        raise Trouble(_("the session bus went away"))

    async def _stay_registered(self, bus: MessageBus) -> NoReturn:
        while True:
            self._lapsed.clear()
            try:
                await self._register(bus)
                await self._lapsed.wait()
            except Trouble as trouble:
                self._receiver.disconnected(str(trouble))
            await self._retry.wait()

    async def _register(self, bus: MessageBus) -> None:
        self._has_endpoint.clear()
        request = _to_distributor(
            self._distributor,
            "Register",
            service=SERVICE,
            token=self._token,
            description=_("Push notifications"),
            vapid=self._vapid_key,
        )
        answer = _fields(await _call(bus, request))
        if answer.get("success") != "REGISTRATION_SUCCEEDED":
            reason = _REFUSALS.get(str(answer.get("reason")), _("it has an internal error"))
            text = _("the distributor {name} refused to register: {reason}")
            raise Trouble(text.format(name=self._distributor, reason=reason))
        await wait_until_set(self._has_endpoint, ENDPOINT_SECONDS)
        if not self._has_endpoint.is_set():
            raise Trouble(self._no_endpoint())

    def _handle(self, message: Message) -> Message | None:
        if message.sender == BUS and message.member == "NameOwnerChanged":
            self._owner_changed(new_owner=message.body[2])
        is_call = message.message_type == MessageType.METHOD_CALL
        if not is_call or (message.path, message.interface) != (CONNECTOR_PATH, CONNECTOR):
            return None
        if message.member not in ("Message", "NewEndpoint", "Unregistered"):
            return None  # the library says that there is no such method
        fields = _fields(message)
        # Only the distributor was told the token. The specification has any other call ignored.
        reply = self._obey(message.member, fields) if fields.get("token") == self._token else {}
        return Message.new_method_return(message, "a{sv}", [reply])

    def _obey(self, method: str, fields: dict[str, Any]) -> dict[str, Variant]:
        match method, fields:
            case "Message", {"message": bytes() | bytearray() as content}:
                self._receiver.received(bytes(content))
                if isinstance(fields.get("id"), str):
                    return {"id": Variant("s", fields["id"])}  # which acknowledges it
            case "NewEndpoint", {"endpoint": str(url)} if _ENDPOINT.fullmatch(url):
                self._has_endpoint.set()
                self._receiver.connected(url)
            case "NewEndpoint", {"endpoint": ""}:  # KUnifiedPush, as it changes its server
                self._receiver.disconnected(self._no_endpoint())
            case "Unregistered", _:
                text = _("the distributor {name} ended the registration")
                self._receiver.disconnected(text.format(name=self._distributor))
                self._lapsed.set()
        return {}

    def _no_endpoint(self) -> str:
        return _("the distributor {name} gave no endpoint").format(name=self._distributor)

    def _owner_changed(self, new_owner: str) -> None:
        if not new_owner:
            self._receiver.disconnected(_absent(self._distributor))
        self.reconnect()


async def check_installed(distributor: str) -> None:
    async with _session_bus() as bus:
        running = await _call(bus, _to_bus("ListNames"))
        startable = await _call(bus, _to_bus("ListActivatableNames"))
    names = {*running.body[0], *startable.body[0]}
    found = sorted(name.removeprefix(PREFIX) for name in names if name.startswith(PREFIX))
    if distributor not in found:
        others = ", ".join(found) or _("it has none")
        raise Trouble(f"{_absent(distributor)} ({others})")


async def unregister(distributor: str, token: str) -> None:
    async with _session_bus() as bus:
        request = _to_distributor(distributor, "Unregister", token=token)
        request.flags = MessageFlag.NO_REPLY_EXPECTED
        await bus.send(request)
        await _call(bus, _to_bus("GetId"))  # the bus has then passed it on


@contextlib.asynccontextmanager
async def _session_bus() -> AsyncIterator[MessageBus]:
    try:
        async with asyncio.timeout(PATIENCE_SECONDS):
            bus = await MessageBus().connect()
        try:
            yield bus
        finally:
            bus.disconnect()
    except (OSError, EOFError, AuthError, DBusError, InvalidAddressError) as error:
        raise Trouble(_("cannot use the session bus ({cause})").format(cause=error)) from error


async def _call(bus: MessageBus, request: Message) -> Message:
    name = str(request.destination).removeprefix(PREFIX)
    try:
        async with asyncio.timeout(PATIENCE_SECONDS):
            reply = await bus.call(request)
    except (OSError, EOFError):
        reply = None
    if reply is None:
        raise Trouble(_("{name} did not answer on the session bus").format(name=name))
    if reply.error_name == f"{BUS}.Error.ServiceUnknown":
        raise Trouble(_absent(name))
    if reply.error_name:
        raise Trouble(_("{peer} answered {status}").format(peer=name, status=reply.error_name))
    return reply


def _absent(distributor: str) -> str:
    return _("the distributor {name} is not on the session bus").format(name=distributor)


def _to_bus(member: str, signature: str = "", *body: str) -> Message:
    return Message(BUS, "/org/freedesktop/DBus", BUS, member, signature=signature, body=[*body])


def _to_distributor(distributor: str, member: str, **fields: str) -> Message:
    return Message(
        PREFIX + distributor,
        "/org/unifiedpush/Distributor",
        "org.unifiedpush.Distributor2",
        member,
        signature="a{sv}",
        body=[{name: Variant("s", value) for name, value in fields.items()}],
    )


def _fields(message: Message) -> dict[str, Any]:
    if message.signature != "a{sv}":
        return {}
    return {name: variant.value for name, variant in message.body[0].items()}
