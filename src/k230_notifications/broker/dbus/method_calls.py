"""Method calls: each caller's are answered in order, once the bus has said who it is."""

from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import Any

from dbus_fast import DBusError, ErrorType, Message, MessageFlag, Variant

from ... import __version__
from ...base.tasks import spawn
from ...wire.errors import Refused
from ..identity.processes import check_user
from ..model.events import Connection
from . import NAME, PATH
from .bus import Bus
from .callers import KNOWN_CALLERS, Caller
from .notify_arguments import parse_notify
from .posting import Posting

CAPABILITIES = [
    "actions",
    "body",
    "body-hyperlinks",
    "body-markup",  # it is read, so apps must escape their text; it is shown without styles
    "icon-static",
    "inline-reply",
    "persistence",
    "x-canonical-private-synchronous",
    "x-dunst-stack-tag",
    "x-kde-origin-name",  # else Chromium starts each body with the site's name
]
WAITING_BYTES = 16 * 1024 * 1024  # of calls whose callers are yet to be known; more are refused

_VALUE_BYTES = 128  # what Python spends on one, beside its content
_LARGE_BYTES = 128 * 1024
_SIGNATURES = {"Notify": "susssasa{sv}i", "CloseNotification": "u"}
_SERVER = ["k230-notifications", "k230", __version__, "1.3"]
_ERRORS = {"wrong-user": ErrorType.ACCESS_DENIED, "history-full": ErrorType.LIMITS_EXCEEDED}


class MethodCalls:
    def __init__(self, bus: Bus, posting: Posting, can_sound: Callable[[], bool]) -> None:
        self._bus = bus
        self._posting = posting
        self._can_sound = can_sound
        self._callers: dict[Connection, Caller] = {}
        self._waiting: dict[Connection, deque[tuple[Message, int]]] = {}
        self._waiting_bytes = 0

    def called(self, call: Message) -> bool:
        """False leaves the call to dbus-fast, whose queue of replies has no bound."""
        member = call.member or ""
        ours = call.interface in (NAME, None)
        if ours and member in _SIGNATURES:
            self._in_turn(call)
        elif ours and member == "GetCapabilities":
            self._reply(call, "as", [CAPABILITIES + ["sound"] * self._can_sound()])
        elif ours and member == "GetServerInformation":
            self._reply(call, "ssss", _SERVER)
        elif member == "Introspect" and f"{PATH}/".startswith(f"{call.path}/".replace("//", "/")):
            self._reply(call, "s", [_introspection(call.path or "/")])
        elif member == "GetAll" and call.path == PATH:
            self._reply(call, "a{sv}", [{}])
        elif member == "Ping":
            self._reply(call, "", [])
        elif member == "GetMachineId":
            return False
        else:
            self._fail(call, DBusError(ErrorType.UNKNOWN_METHOD, f"there is no method {member}"))
        return True

    def _in_turn(self, call: Message) -> None:
        connection = Connection(self._bus.id, call.sender or "")
        signature, caller = _SIGNATURES[call.member or ""], self._callers.get(connection)
        if call.signature != signature:
            problem = f"{call.member} takes ({signature})"
            self._fail(call, DBusError(ErrorType.INVALID_ARGS, problem))
        elif caller and call.member == "Notify" and connection not in self._waiting:
            self._notify(caller, call)
        elif self._waiting_bytes > WAITING_BYTES:
            self._fail(call, DBusError(ErrorType.LIMITS_EXCEEDED, "too many calls are waiting"))
        else:
            if connection not in self._waiting:
                self._waiting[connection] = deque()
                spawn(self._work_through(connection))
            size = _size(call.body) + 8 * _VALUE_BYTES
            self._waiting[connection].append((call, size))
            self._waiting_bytes += size

    async def _work_through(self, connection: Connection) -> None:
        calls = self._waiting[connection]
        caller = self._callers.get(connection) or await self._meet(connection)
        while calls:
            call, size = calls.popleft()
            if call.member == "Notify":
                self._notify(caller, call)
            else:
                await self._close(caller, call)
            self._waiting_bytes -= size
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
            asked = parse_notify(app, replaces_id, icon, summary, body, actions, hints, timeout)
            with self._bus.send_queue:
                self._reply(call, "u", [self._posting.notify(caller, asked)])
        except Refused as refusal:
            self._fail(call, DBusError(_ERRORS[refusal.code], str(refusal)))
        if len(summary) + len(body) + (_size(hints) if hints else 0) > _LARGE_BYTES:
            self._bus.forget_soon()

    async def _close(self, caller: Caller, call: Message) -> None:
        try:
            await self._posting.close(caller, call.body[0])
            self._reply(call, "", [])
        except DBusError as error:
            self._fail(call, error)

    def _reply(self, call: Message, signature: str, body: list[Any]) -> None:
        if MessageFlag.NO_REPLY_EXPECTED not in call.flags:
            self._bus.send_queue.send(Message.new_method_return(call, signature, body))

    def _fail(self, call: Message, error: DBusError) -> None:
        if MessageFlag.NO_REPLY_EXPECTED not in call.flags:
            self._bus.send_queue.send(Message.new_error(call, error.type, error.text))


def _size(value: object) -> int:
    """Roughly the memory that it takes."""
    match value:
        case str() | bytes() | bytearray():
            return _VALUE_BYTES + len(value)
        case list() | tuple():
            return sum(map(_size, value), _VALUE_BYTES)
        case dict():
            return sum(map(_size, value.items()), _VALUE_BYTES)
        case Variant():
            return _size(value.value)
    return _VALUE_BYTES


def _introspection(path: str) -> str:
    if path == PATH:
        return Path(__file__).with_name("introspection.xml").read_text()
    child = PATH.removeprefix(path).lstrip("/").partition("/")[0]
    return f'<node><node name="{child}"/></node>'
