"""Handling the methods of org.freedesktop.Notifications.

A caller's calls wait until the bus has said which process the caller is. They are then answered in
order.
"""

import contextlib
import functools
from collections import deque
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from dbus_fast import DBusError, ErrorType, Message, MessageFlag, Variant

from ... import __version__
from ...base.tasks import spawn
from ...wire.errors import Refused
from ..broker import Broker
from ..identity.apps import App, Claim, recognise
from ..identity.processes import Process, check_user, identify
from ..identity.programs import is_bus_tool
from ..model.earlier import Entry
from ..model.events import BusName, Event, Now, Reason, Sender, Source, build_message
from ..model.history import History
from ..model.names import NAMELESS
from ..storage.pictures import Unusable
from . import NAME, PATH
from .arguments import LEVEL_TAG, Notification, Picture, parse_notify
from .bus import Bus
from .signals import Signals

CAPABILITIES = [
    "actions",
    "body",
    "body-hyperlinks",
    "body-markup",  # markup is parsed, so apps must escape their text; styles are not shown
    "icon-static",
    "inline-reply",
    "persistence",
    "x-canonical-private-synchronous",
    "x-dunst-stack-tag",
    "x-kde-origin-name",  # without this, Chromium starts each body with the site's name
]
# The most memory for queued calls, such as those whose callers are not yet identified. Further
# calls are refused.
WAITING_BYTES = 16 * 1024 * 1024
KNOWN_CALLERS = 64  # how many callers are cached; identifying one again costs a round trip
REMEMBERED_IDS = 256
# A `CloseNotification` this soon after an event left history is the app reacting to our
# `NotificationClosed`. It does not mean that the owner has read the message.
ECHO_SECONDS = 5.0

_VALUE_BYTES = 128  # roughly what Python spends on an object, beside its content
_LARGE_BYTES = 128 * 1024
_SIGNATURES = {"Notify": "susssasa{sv}i", "CloseNotification": "u"}
_SERVER = ["k230-notifications", "k230", __version__, "1.3"]
_ERRORS = {"wrong-user": ErrorType.ACCESS_DENIED, "history-full": ErrorType.LIMITS_EXCEEDED}


class Caller(NamedTuple):
    connection: BusName
    process: Process

    def may_close(self, source: Source, event: Event, *, sender_connected: bool) -> bool:
        """Whether this caller may close an event.

        `CloseNotification` carries no app name, so only the connection and the process can decide.
        """
        sender = event.sender
        if event.message.connection == self.connection:
            return True
        if source.verified or sender.source.verified:
            return source.id == sender.identity
        if self.process.program and self.process.program == sender.program:
            return not sender_connected
        # notify-send cannot close a notification, so scripts close with another tool, such as
        # gdbus. Any such tool may therefore close an event that such a tool sent without an app
        # name.
        unnamed = sender.source.name == NAMELESS or is_bus_tool(sender.source.name)
        return unnamed and is_bus_tool(sender.program) and is_bus_tool(self.process.program)


class Service:
    def __init__(self, broker: Broker) -> None:
        self.bus = Bus()
        self.bus.on_call = self._called
        broker.signals = Signals(broker, self.bus)
        self._broker = broker
        self._model = broker.model
        self._ids = _Ids(broker.model.history)
        self._app = functools.lru_cache(KNOWN_CALLERS)(self._recognise)
        self._callers: dict[BusName, Caller] = {}
        self._waiting: dict[BusName, deque[tuple[Message, int]]] = {}
        self._waiting_bytes = 0

    def forget_apps(self) -> None:
        """Clear the cache of identified apps. Call this when the pins change."""
        self._app.cache_clear()

    def _called(self, call: Message) -> bool:
        """Answer a method call, or return False to leave the call to dbus-fast.

        Almost every call is answered here, because dbus-fast's send queue has no size limit.
        """
        member = call.member or ""
        ours = call.interface in (NAME, None)
        if ours and member in _SIGNATURES:
            self._in_turn(call)
        elif ours and member == "GetCapabilities":
            can_sound = self._broker.attention.cues.can_sound
            self._reply(call, "as", [CAPABILITIES + ["sound"] * can_sound])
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
        connection = BusName(self.bus.id, call.sender or "")
        signature, caller = _SIGNATURES[call.member or ""], self._callers.get(connection)
        if call.signature != signature:
            problem = f"{call.member} takes ({signature})"
            self._fail(call, DBusError(ErrorType.INVALID_ARGS, problem))
        elif caller and connection not in self._waiting and not self._other_senders(caller, call):
            self._answer(caller, call)
        elif self._waiting_bytes > WAITING_BYTES:
            self._fail(call, DBusError(ErrorType.LIMITS_EXCEEDED, "too many calls are waiting"))
        else:
            is_first, size = connection not in self._waiting, _size(call.body) + 8 * _VALUE_BYTES
            self._waiting.setdefault(connection, deque()).append((call, size))
            self._waiting_bytes += size
            if is_first and caller:
                self._work_through(caller)
            elif is_first:
                self.bus.identify(connection.name, functools.partial(self._meet, connection))

    def _meet(self, connection: BusName, process: Process) -> None:
        self._callers[connection] = caller = Caller(connection, process)
        if len(self._callers) > KNOWN_CALLERS:
            del self._callers[next(iter(self._callers))]
        self._work_through(caller)

    def _work_through(self, caller: Caller) -> None:
        """Answer a caller's waiting calls in order, pausing at any that needs the bus's help."""
        calls = self._waiting[caller.connection]
        while calls:
            call, size = calls.popleft()
            self._waiting_bytes -= size
            if others := self._other_senders(caller, call):
                spawn(self._close_after_asking(caller, call, others))
                return
            self._answer(caller, call)
        del self._waiting[caller.connection]

    def _other_senders(self, caller: Caller, call: Message) -> set[BusName]:
        """The connections, other than the caller's, whose events this call may be meant to close.

        Whether the caller may close such an event depends on whether its sender is still connected.
        """
        if call.member == "Notify":
            return set()
        senders = (event.message.connection for event in self._ids.to_close(caller, call.body[0]))
        return {each for each in senders if each and each != caller.connection}

    def _answer(self, caller: Caller, call: Message) -> None:
        if call.member == "Notify":
            self._notify(caller, call)
        else:
            self._close(caller, call, gone=[])

    async def _close_after_asking(
        self, caller: Caller, call: Message, others: set[BusName]
    ) -> None:
        self._close(caller, call, gone=[each for each in others if not await self.bus.has(each)])
        self._work_through(caller)

    def _notify(self, caller: Caller, call: Message) -> None:
        app, replaces_id, icon, summary, body, actions, variants, timeout = call.body
        hints = {name: variant.value for name, variant in variants.items()}
        try:
            check_user(caller.process.uid)
            asked = parse_notify(app, replaces_id, icon, summary, body, actions, hints, timeout)
            with self.bus.send_queue:
                self._reply(call, "u", [self._post(caller, asked)])
        except Refused as refusal:
            self._fail(call, DBusError(_ERRORS[refusal.code], str(refusal)))
        if len(summary) + len(body) + (_size(hints) if hints else 0) > _LARGE_BYTES:
            self.bus.forget_soon()

    def _post(self, caller: Caller, notification: Notification) -> int:
        claim, icon_path, images, replaces_id, alerts_each_step, fields = notification
        sender, app_id, wm_class, pid, own_icon = self._app(caller.process, claim)
        fields.update(connection=caller.connection, app_id=app_id, wm_class=wm_class, pid=pid)
        with self._broker as now:
            if not sender.source.verified:
                if icon_path or own_icon:
                    fields["icon_file"] = self._keep(filter(None, (icon_path, own_icon)))
                if claim.icon and sender.source.icon not in (claim.icon, None):
                    # The card's icon comes from the desktop file, so offer the icon that the app
                    # sent as the card's image.
                    images.append(claim.icon)
            if images:
                fields["image"] = self._keep(images)
            old, entry = (
                self._replaced(sender, replaces_id, fields) if replaces_id else (None, None)
            )
            message = build_message(fields)
            quietly = not alerts_each_step and bool(old and message.advances(old.message))
            event_id = self._model.accept(sender, message, now, replacing=old, quietly=quietly)
            if entry and self._model.earlier.get(entry.id) is entry:
                self._model.replace_entry(entry, message, now)
        self._ids.issued(sender.program, replaces_id, event_id)
        return event_id

    def _replaced(
        self, sender: Sender, replaces_id: int, fields: dict[str, Any]
    ) -> tuple[Event | None, Entry | None]:
        """Return the event or Earlier entry that `replaces_id` names. May set `fields["tag"]`."""
        if old := self._ids.to_replace(sender, replaces_id):
            if old.message.tag != LEVEL_TAG or "level" in fields:
                fields.setdefault("tag", old.message.tag)
            return old, None
        fields.setdefault("tag", _tag_of_id(replaces_id))
        entry = self._entry(self._ids.real(sender.program, replaces_id))
        return None, entry if entry and entry.holder.identity == sender.identity else None

    def _entry(self, event_id: int) -> Entry | None:
        """Return an event's entry in Earlier, if from this boot. No app remembers an older id."""
        entry = self._model.earlier.get(event_id)
        return entry if entry and entry.arrived > 0 and entry.event_id == event_id else None

    def _keep(self, pictures: Iterable[Picture]) -> str | None:
        for picture in pictures:
            if isinstance(picture, str) and not picture.startswith("/"):
                return picture
            with contextlib.suppress(Unusable):
                return self._broker.keep_picture(picture)
        return None

    def _recognise(self, process: Process, claim: Claim) -> App:
        return recognise(process, claim, self._broker.pins, self._broker.reserved_names)

    def _close(self, caller: Caller, call: Message, gone: list[BusName]) -> None:
        """Answer `CloseNotification`. `gone` lists the senders known to have left the bus."""
        with self._broker as now:
            is_allowed = self._withdraw(caller, call.body[0], gone, now)
        if is_allowed:
            self._reply(call, "", [])
        else:
            problem = "that notification belongs to another app"
            self._fail(call, DBusError(ErrorType.ACCESS_DENIED, problem))

    def _withdraw(self, caller: Caller, asked: int, gone: list[BusName], now: Now) -> bool:
        """Close the notification with the id `asked`. Returns False if it is another app's.

        Closing a notification that is gone already succeeds, as with mako, dunst and GNOME.
        """
        source, _ = identify(caller.process, self._broker.pins)
        named, earlier = self._ids.to_close(caller, asked), self._model.earlier
        for event in named:
            connected = event.message.connection not in (None, *gone)
            if caller.may_close(source, event, sender_connected=connected):
                self._model.close(event, Reason.WITHDRAWN, now)
                return True
        entry = self._entry(self._ids.real(caller.process.program, asked))
        text = earlier.text(entry) if entry and entry.unread else None
        text = text if text and text.sender.app_names else None  # only if sent over D-Bus
        if entry and text and caller.may_close(source, text, sender_connected=False):
            if now.boot > entry.since + ECHO_SECONDS:
                earlier.mark_read(entry, now.boot, Reason.WITHDRAWN)
            return True
        return not named

    def _reply(self, call: Message, signature: str, body: list[Any]) -> None:
        if MessageFlag.NO_REPLY_EXPECTED not in call.flags:
            self.bus.send_queue.send(Message.new_method_return(call, signature, body))

    def _fail(self, call: Message, error: DBusError) -> None:
        if MessageFlag.NO_REPLY_EXPECTED not in call.flags:
            self.bus.send_queue.send(Message.new_error(call, error.type, error.text))


class _Ids:
    """Maps the ids that apps send to the broker's events.

    A script may invent a fixed `replaces_id`, so that each notification replaces its last one. The
    broker keeps the invented id as a tag and issues its own id, so no id is issued twice.
    """

    def __init__(self, history: History) -> None:
        self._history = history
        self._invented: dict[tuple[str, int], int] = {}  # (program, invented id) to the real id

    def issued(self, program: str, asked: int, given: int) -> None:
        if asked and asked != given:
            self._invented.pop((program, asked), None)
            self._invented[program, asked] = given
            if len(self._invented) > REMEMBERED_IDS:
                del self._invented[next(iter(self._invented))]
        # The id just issued may equal one that this program used before, perhaps from another
        # server. From now on the program means our event by that id, so drop the old mapping. Keep
        # the mapping for a tool such as gdbus, as another script may still use the invented id.
        if (program, given) in self._invented and not is_bus_tool(program):
            del self._invented[program, given]

    def real(self, program: str, asked: int) -> int:
        return self._invented.get((program, asked), asked)

    def to_replace(self, sender: Sender, asked: int) -> Event | None:
        history = self._history
        event = history.tagged(sender.identity, _tag_of_id(asked))
        event = event or history.events.get(self.real(sender.program, asked))
        own = event and event.sender.identity == sender.identity and event.message.connection
        return event if own else None

    def to_close(self, caller: Caller, asked: int) -> list[Event]:
        """The events that the caller may mean, the likeliest first."""
        program, tag = caller.process.program, _tag_of_id(asked)
        real = self.real(program, asked)

        def may_mean(event: Event) -> bool:
            if event.message.tag == tag and event.sender.app_names:
                return real == asked or event.sender.program == program
            return event.id == real and event.message.connection is not None

        def likelihood(event: Event) -> tuple[bool, bool, bool, int]:
            own = event.message.connection == caller.connection
            return own, event.sender.program == program, event.id != asked, event.alert

        return sorted(filter(may_mean, self._history.events.values()), key=likelihood, reverse=True)


def _tag_of_id(event_id: int) -> str:
    return f"replaces:{event_id}"


def _size(value: object) -> int:
    """Estimate the bytes of memory that a value takes."""
    parts, content = [value], 0
    for part in parts:  # which grows as containers are opened
        if isinstance(part, (str, bytes, bytearray)):
            content += len(part)
        elif isinstance(part, (list, tuple)):
            parts += part
        elif isinstance(part, dict):
            parts += (*part, *part.values())
        elif isinstance(part, Variant):
            parts.append(part.value)
    return content + len(parts) * _VALUE_BYTES


def _introspection(path: str) -> str:
    if path == PATH:
        return Path(__file__).with_name("introspection.xml").read_text()
    child = PATH.removeprefix(path).lstrip("/").partition("/")[0]
    return f'<node><node name="{child}"/></node>'
