"""What a tap on a card, a press of a button or a typed reply does."""

import asyncio
import contextlib

from ..wire.errors import Refused
from .broker import Broker
from .identity.apps import installed_file
from .model.copies import unanswerable
from .model.events import Event, Response
from .model.notices import Outcome
from .model.windows import can_launch, names_a_window

TELL_SECONDS = 1.5  # leaves time to reply within a connection's two seconds


class Responses:
    def __init__(self, broker: Broker) -> None:
        self._broker = broker
        # The ids of events whose apps are being started, so that a double tap starts an app once.
        self._launching: set[int] = set()

    async def tap(self, event_id: int, token: str | None) -> None:
        event = self._open(event_id)
        if not event.message.actions.tap and not names_a_window(event.message):
            raise Refused("target-unavailable", "this notification has nothing to open")
        # Focus the window and tell the app concurrently, so that a frozen Sway or a frozen bus does
        # not delay the other step.
        focused, told = await asyncio.gather(self._focus(event), self._tell_of_tap(event, token))
        if focused or told or (focused is not None and await self._launch(event_id)):
            return
        raise self._failure(
            event, "app-unavailable" if event.message.actions.tap else "target-unavailable"
        )

    async def press(self, event_id: int, index: int, token: str | None) -> None:
        if not 0 <= index < len(self._event(event_id).message.actions.buttons):
            raise Refused("no-such-action")
        await self._answer(event_id, Response(button=index, activation_token=token))

    async def reply(self, event_id: int, text: str) -> None:
        if self._event(event_id).message.actions.reply is None:
            raise Refused("no-such-action", "this notification takes no typed reply")
        await self._answer(event_id, Response(text=text))

    async def _focus(self, event: Event) -> bool | None:
        """Focus the event's window. Return whether that worked, or None if Sway does not answer."""
        return names_a_window(event.message) and await self._broker.sway.focus(event.message)

    async def _tell_of_tap(self, event: Event, token: str | None) -> bool:
        return event.message.actions.tap and await self._tell(
            event, Response(activation_token=token)
        )

    async def _launch(self, event_id: int) -> bool:
        # Fetch the event again: sending the tap may have revealed that its app has quit.
        event = self._event(event_id)
        file = installed_file(event.message.window.app_id or "") if can_launch(event) else None
        if not file or event_id in self._launching:
            return False
        self._launching.add(event_id)
        try:
            folder = ["env", "-C", file.folder] if file.folder else []
            started = await self._broker.sway.start(folder + file.command())
        finally:
            self._launching.remove(event_id)
        if started:
            with self._broker as now:
                self._broker.model.update(event_id, message=unanswerable(event.message))
                self._broker.reading.answered(event_id, now)
        return started

    async def _answer(self, event_id: int, response: Response) -> None:
        event = self._open(event_id, by_button=response.button is not None)
        if not await self._tell(event, response):
            raise self._failure(event, "app-unavailable")

    def _event(self, event_id: int) -> Event:
        with self._broker:
            return self._broker.model.history.get(event_id)

    def _open(self, event_id: int, *, by_button: bool = False) -> Event:
        """Note that the owner acted on a card, which stops its ring even if its sender is gone."""
        event = self._event(event_id)
        with self._broker.by_owner() as now:
            self._broker.reading.opened(event_id, now, by_button=by_button)
        return event

    async def _tell(self, event: Event, response: Response) -> bool:
        """Deliver a response. Return whether the sender got it, or will when it next listens."""
        broker, told = self._broker, False
        if event.message.keeping.durable:
            told = True
        elif not event.message.connection:
            told = broker.listeners.tell(Outcome(event, response))
        elif broker.signals:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(TELL_SECONDS):
                    told = await broker.signals.tell(event, response)
        if told:
            with broker as now:
                if event.message.keeping.durable:
                    broker.model.tell(event, response, now)
                broker.reading.answered(event.id, now)
        return told

    def _failure(self, event: Event, code: str) -> Refused:
        with self._broker:
            self._broker.model.update(event.id, error=code)
        return Refused(code)
