"""Method calls: each caller's are answered in order, once the bus has said who it is."""

from collections import deque
from pathlib import Path
from typing import Any

from dbus_fast import DBusError, ErrorType, Message, MessageFlag

from ... import __version__
from ...base.tasks import spawn
from ...wire.errors import Refused
from ..identity.processes import check_user
from ..model.events import Connection
from . import NAME, PATH
from .arguments import parse_notify
from .bus import Bus
from .callers import KNOWN_CALLERS, Caller
from .notifications import Notifications

CAPABILITIES = [
    "actions",
    "body",
    "body-markup",  # it is read, so apps must escape their text; it is shown without styles
    "icon-static",
    "persistence",
    "x-canonical-private-synchronous",
    "x-dunst-stack-tag",
    "x-kde-origin-name",  # else Chromium starts each body with the site's name
]

_SIGNATURES = {"Notify": "susssasa{sv}i", "CloseNotification": "u"}
_CONSTANT_REPLIES: dict[str, tuple[str, list[Any]]] = {
    "GetCapabilities": ("as", [CAPABILITIES]),
    "GetServerInformation": ("ssss", ["k230-notifications", "k230", __version__, "1.3"]),
}
_ERRORS = {"wrong-user": ErrorType.ACCESS_DENIED, "history-full": ErrorType.LIMITS_EXCEEDED}


class Service:
    def __init__(self, bus: Bus, notifications: Notifications) -> None:
        self._bus = bus
        self._notifications = notifications
        self._callers: dict[Connection, Caller] = {}
        self._waiting: dict[Connection, deque[Message]] = {}

    def called(self, call: Message) -> bool:
        """False leaves the call to dbus-fast, which answers pings and unknown methods."""
        member = call.member or ""
        ours = call.interface in (NAME, None)
        if ours and member in _SIGNATURES:
            self._in_turn(call)
        elif ours and member in _CONSTANT_REPLIES:
            self._reply(call, *_CONSTANT_REPLIES[member])
        elif member == "Introspect" and f"{PATH}/".startswith(f"{call.path}/".replace("//", "/")):
            self._reply(call, "s", [_introspection(call.path or "/")])
        elif member == "GetAll" and call.path == PATH:
            self._reply(call, "a{sv}", [{}])
        else:
            return False
        return True

    def _in_turn(self, call: Message) -> None:
        connection = Connection(self._bus.id, call.sender or "")
        signature = _SIGNATURES[call.member or ""]
        if call.signature != signature:
            self._fail(
                call, DBusError(ErrorType.INVALID_ARGS, f"{call.member} takes ({signature})")
            )
        elif connection in self._waiting:
            self._waiting[connection].append(call)
        elif call.member == "Notify" and (caller := self._callers.get(connection)):
            self._notify(caller, call)
        else:
            self._waiting[connection] = deque([call])
            spawn(self._work_through(connection))

    async def _work_through(self, connection: Connection) -> None:
        calls = self._waiting[connection]
        try:
            caller = self._callers.get(connection) or await self._meet(connection)
            while calls:
                call = calls.popleft()
                if call.member == "Notify":
                    self._notify(caller, call)
                else:
                    await self._close(caller, call)
        finally:
            del self._waiting[connection]

    async def _meet(self, connection: Connection) -> Caller:
        caller = Caller(connection, await self._bus.process_of(connection.name))
        self._callers[connection] = caller
        if len(self._callers) > KNOWN_CALLERS:
            del self._callers[next(iter(self._callers))]
        return caller

    def _notify(self, caller: Caller, call: Message) -> None:
        app, replaces_id, icon, summary, body, actions, variants, timeout = call.body
        hints = {name: variant.value for name, variant in variants.items()}
        try:
            check_user(caller.process.uid)
            notification = parse_notify(app, icon, summary, body, actions, hints, timeout)
            with self._bus.send_queue:
                event_id = self._notifications.notify(caller, notification, replaces_id)
                self._reply(call, "u", [event_id])
        except Refused as refusal:
            self._fail(call, DBusError(_ERRORS[refusal.code], str(refusal)))

    async def _close(self, caller: Caller, call: Message) -> None:
        try:
            await self._notifications.close(caller, call.body[0])
            self._reply(call, "", [])
        except DBusError as error:
            self._fail(call, error)

    def _reply(self, call: Message, signature: str, body: list[Any]) -> None:
        if MessageFlag.NO_REPLY_EXPECTED not in call.flags:
            self._bus.send_queue.send(Message.new_method_return(call, signature, body))

    def _fail(self, call: Message, error: DBusError) -> None:
        self._bus.send_queue.send(Message.new_error(call, error.type, error.text))


def _introspection(path: str) -> str:
    if path == PATH:
        return Path(__file__).with_name("introspection.xml").read_text()
    child = PATH.removeprefix(path).lstrip("/").partition("/")[0]
    return f'<node><node name="{child}"/></node>'
