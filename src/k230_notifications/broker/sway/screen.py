"""Tracking which outputs are on, and whether they are on only because an alert woke the screen."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from .ipc import GET_OUTPUTS, SwayIpc

if TYPE_CHECKING:
    from ...wire import switch_messages


class Screen:
    """The outputs' power state.

    A screen that an alert has woken may be in a pocket. So for presence, it counts as dark until
    the owner responds.
    """

    def __init__(
        self, ipc: SwayIpc, changed: Callable[[], None], set_dark: Callable[[bool], None]
    ) -> None:
        self.lit: list[str] = []
        self.dark: list[str] = []
        self.woken = False
        self.wants_input = False  # whether the shade should report touches and keys
        self._ipc = ipc
        self._changed = changed
        self._set_dark = set_dark
        self._setting = "power"
        self._known = False

    @property
    def is_off(self) -> bool:
        return bool(self.dark) and not self.lit

    def view(self) -> "switch_messages.Screen":
        return {
            "lit": self.lit,
            "dark": self.dark,
            "woken": self.woken,
            "wants_input": self.wants_input,
        }

    def set_woken(self, woken: bool) -> None:
        self.woken = woken
        self._set_dark(woken or self.is_off)
        self._changed()

    def owner_came(self) -> None:
        """Note that the owner is at a woken screen. Ignored while the outputs are still off."""
        if self.woken and not self.is_off:
            self.set_woken(False)

    def want_input(self, wanted: bool) -> None:
        if wanted != self.wants_input:
            self.wants_input = wanted
            self._changed()

    async def look(self) -> None:
        """Ask Sway for its outputs. Without Sway there are none, and nothing counts as dark."""
        outputs = [each for each in await self._ipc.send(GET_OUTPUTS) or () if each["active"]]
        # Before Sway 1.8, `power` was called `dpms`.
        self._setting = "power" if all("power" in each for each in outputs) else "dpms"
        lit = [each["name"] for each in outputs if each[self._setting]]
        dark = [each["name"] for each in outputs if not each[self._setting]]
        if not self._known or (lit, dark) != (self.lit, self.dark):
            self._known, self.lit, self.dark = True, lit, dark
            self.set_woken(self.woken and bool(lit))

    async def switch(self, outputs: list[str], *, on: bool) -> None:
        setting = f"{self._setting} {'on' if on else 'off'}"
        await self._ipc.command("; ".join(f'output "{name}" {setting}' for name in outputs))
        await self.look()

    async def feign_activity(self) -> None:
        """Simulate input, so that an idle manager resumes and restarts its timers."""
        await self._ipc.command("seat * cursor move 0 0")
