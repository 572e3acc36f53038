"""feedbackd, which owns sound, vibration, the LED and the silent profile on Linux phones."""

import asyncio
import logging
from collections.abc import Callable

from dbus_fast import Message, Variant
from dbus_fast.aio import MessageBus

from ...base.bus import DRIVER, Unavailable, bus_call, call, connect, until_closed
from ...base.paths import PROJECT
from ...base.tasks import spawn

_NAME = "org.sigxcpu.Feedback"
_FEEDBACK = (_NAME, "/org/sigxcpu/Feedback", _NAME)
_COMINGS_AND_GOINGS = f"type=signal,sender={DRIVER[0]},member=NameOwnerChanged,arg0={_NAME}"
_ONCE, _ENDLESS = -1, 0

log = logging.getLogger(__name__)


class Feedbackd:
    """A client of feedbackd. We use it where it already runs, and never start it."""

    def __init__(self, on_change: Callable[[bool], None]) -> None:
        self._runs = False
        self._on_change = on_change
        self._watcher: asyncio.Task[None] | None = None
        self._looked = asyncio.Event()
        self._gone = asyncio.Event()

    async def look(self) -> bool:
        """Return whether feedbackd runs. Each call reconnects a lost bus, so no timer is needed."""
        if not self._watcher or self._watcher.done():
            self._looked.clear()
            self._watcher = spawn(self._watch())
        await self._looked.wait()
        return self._runs

    async def give(self, event: str, hints: dict[str, str], *, endless: bool) -> None:
        """Play an event's feedback until the task is cancelled, or until feedbackd goes away."""
        variants = {name: Variant("s", value) for name, value in hints.items()}
        body = [PROJECT, event, variants, _ENDLESS if endless else _ONCE]
        trigger = Message(*_FEEDBACK, "TriggerFeedback", signature="ssa{sv}i", body=body)
        try:
            # feedbackd ends a client's feedback when that client disconnects. Each event gets its
            # own connection, so disconnecting stops the feedback even before its id is known.
            bus = await connect()
            try:
                await call(bus, trigger)
                await self._gone.wait()
            finally:
                bus.disconnect()
        except Unavailable as error:
            log.warning("feedbackd gave no %s: %s", event, error)

    async def profile(self) -> str:
        """Return `full`, `quiet` or `silent`. Raises Unavailable if feedbackd does not answer."""
        properties = (*_FEEDBACK[:2], "org.freedesktop.DBus.Properties")
        question = Message(*properties, "Get", signature="ss", body=[_NAME, "Profile"])
        bus = await connect()
        try:
            return str((await call(bus, question)).body[0].value)
        finally:
            bus.disconnect()

    async def _watch(self) -> None:
        bus: MessageBus | None = None
        try:
            bus = await connect()
            bus.add_message_handler(self._heard)
            await call(bus, bus_call("AddMatch", "s", _COMINGS_AND_GOINGS))
            self._note(runs=(await call(bus, bus_call("NameHasOwner", "s", _NAME))).body[0])
            await until_closed(bus)
        except Unavailable:
            if bus:
                bus.disconnect()
        self._note(runs=False)

    def _heard(self, message: Message) -> None:
        if (message.sender, message.member) == (DRIVER[0], "NameOwnerChanged"):
            _, _, new_owner = message.body
            self._note(runs=bool(new_owner))

    def _note(self, *, runs: bool) -> None:
        self._looked.set()
        if runs != self._runs:
            self._runs = runs
            (self._gone.clear if runs else self._gone.set)()
            self._on_change(runs)
