"""What a tap on a card or a button does."""

from collections.abc import Awaitable, Callable

from ..wire.errors import Refused
from .broker import Broker
from .model.events import Event
from .model.windows import names_a_window

# Tells an event's sender of a button, or with None of a tap. False if it is not there to hear.
Tell = Callable[[Event, int | None, str | None], Awaitable[bool]]

_SHOWN_ERRORS = {
    "target-unavailable": "Its window is not available",
    "app-unavailable": "Its app is not running",
}


class Taps:
    def __init__(self, broker: Broker) -> None:
        self._broker = broker
        self.doors: list[Tell] = []

    async def tap(self, event_id: int, token: str | None) -> None:
        event = self._event(event_id)
        message = event.message
        if not message.tap and not names_a_window(message):
            raise Refused("target-unavailable", "this notification has nothing to open")
        if message.target and await self._focus(event):
            if message.tap:
                await self._tell(event, None, token)
            return
        if message.tap and await self._tell(event, None, token):
            return
        if message.app_id and await self._focus(event):
            return
        raise self._failure(event, "app-unavailable" if message.tap else "target-unavailable")

    async def press(self, event_id: int, index: int, token: str | None) -> None:
        event = self._event(event_id)
        if not 0 <= index < len(event.message.buttons):
            raise Refused("no-such-action")
        if not await self._tell(event, index, token):
            raise self._failure(event, "app-unavailable")

    def _event(self, event_id: int) -> Event:
        with self._broker:
            return self._broker.model.history.get(event_id)

    async def _focus(self, event: Event) -> bool:
        focused = await self._broker.sway.focus(event.message)
        if focused:
            with self._broker:
                self._broker.model.set_error(event.id, None)
        return focused

    async def _tell(self, event: Event, index: int | None, token: str | None) -> bool:
        for tell in self.doors:
            if await tell(event, index, token):
                with self._broker:
                    self._broker.model.answered(event.id)
                return True
        return False

    def _failure(self, event: Event, code: str) -> Refused:
        with self._broker:
            self._broker.model.set_error(event.id, _SHOWN_ERRORS[code])
        return Refused(code)
