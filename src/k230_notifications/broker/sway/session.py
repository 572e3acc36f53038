"""What the broker knows of the Sway session, and what it asks of it.

Sway may start after the broker, or restart. The broker never polls for it: it looks for Sway
whenever a request or a notification comes, and then keeps the connection.
"""

import asyncio
import json
import math
from collections.abc import Callable, Sequence
from typing import Any

from ...base.sway import exec_command, find_sway
from ...base.tasks import spawn
from ...base.wall_timer import boot_time
from ..model.events import Message, Target
from ..model.windows import Windows, keys_of
from . import ipc
from .screen import Screen

# The least time between searches for an absent Sway, and between polls of the outputs of a Sway
# that is too old to report their changes.
RETRY_SECONDS = 1.0


class Sway:
    def __init__(self, changed: Callable[[], None], set_dark: Callable[[bool], None]) -> None:
        self.ipc = ipc.SwayIpc(self._heard, self._lost)
        self.screen = Screen(self.ipc, changed, set_dark)
        self.windows = Windows()
        self.on_binding: Callable[[str], None] = lambda _: None
        self._changed = changed
        self._loop = asyncio.get_running_loop()
        self._refresh_windows = ipc.Refresher(self._look_at_windows)
        self._refresh_outputs = ipc.Refresher(self.screen.look)
        self._follows_windows = self._follows_outputs = False
        self._tried_at = -math.inf
        self._next_try: asyncio.TimerHandle | None = None

    def keep_up(self, *, with_windows: bool = False) -> None:
        """Connect to Sway if it runs. Also start tracking its windows if `with_windows` is set."""
        if not self._follows_outputs and not self._next_try:
            if self._loop.time() >= self._tried_at + RETRY_SECONDS:
                self._try()
            else:  # retry later, as no further request may come to prompt a search
                self._next_try = self._loop.call_at(self._tried_at + RETRY_SECONDS, self._try)
        if with_windows and not self._follows_windows:
            if self.ipc.run:
                self._follows_windows = True
                self._subscribe("window")
                self._refresh_windows()
            elif boot_time() > self.windows.taken + RETRY_SECONDS:
                self._learn(Windows(taken=boot_time()))

    def connect(self) -> None:
        """Connect to Sway now if not yet connected, ignoring RETRY_SECONDS."""
        if not self.ipc.run and (found := find_sway()) and self.ipc.connect(found):
            self._subscribe("binding")
            spawn(self._follow_outputs())

    def target(self, container: int) -> Target:
        self.connect()
        return Target(container, self.ipc.run)

    def check(self, message: Message) -> None:
        """Start finding out, in the background, whether the message's window exists."""
        self.keep_up(with_windows=True)
        if message.window.target and self.windows.container_for(message) is None:
            self._refresh_windows()

    async def look_now(self) -> Windows | None:
        """Return the windows as they are now, or None if Sway does not answer."""
        self.connect()
        taken, tree = boot_time(), await self.ipc.ask(ipc.GET_TREE)
        return _windows_in(tree, self.ipc.run, taken) if tree else None

    async def focus(self, message: Message) -> bool | None:
        """Return whether the message's window got the focus, or None if Sway does not answer.

        The command is sent only after Sway has answered a query. Otherwise a frozen Sway could
        focus the window later, after the tap was reported as failed.
        """
        windows = await self.look_now()
        self.check(message)
        if windows is None:
            return None
        container = windows.container_for(message)
        return container is not None and await self.ipc.command(f"[con_id={container:d}] focus")

    async def start(self, command: Sequence[str]) -> bool:
        """Have Sway start a program, which then has the session's environment and rights."""
        self.connect()
        return bool(await self.ipc.command(exec_command(command)))

    def _try(self) -> None:
        self._tried_at, self._next_try = self._loop.time(), None
        self.connect()
        self._refresh_outputs()  # before Sway 1.9, no event says that an output has changed

    def _subscribe(self, event: str) -> asyncio.Future[Any]:
        return self.ipc.send(ipc.SUBSCRIBE, json.dumps([event]))

    async def _follow_outputs(self) -> None:
        reply = await self._subscribe("output")
        self._follows_outputs = bool(self.ipc.run and reply and reply["success"])
        self._refresh_outputs()

    async def _look_at_windows(self) -> None:
        taken, tree = boot_time(), await self.ipc.send(ipc.GET_TREE)
        self._learn(_windows_in(tree, self.ipc.run, taken) if tree else Windows(taken=taken))

    def _heard(self, kind: int, event: Any) -> None:
        if kind == ipc.OUTPUT_EVENT:
            self._refresh_outputs()
        elif kind == ipc.WINDOW_EVENT and event["change"] in ("new", "close"):
            self._refresh_windows()
        elif kind == ipc.BINDING_EVENT:
            self.on_binding(event["binding"]["command"])

    def _lost(self) -> None:
        self._follows_windows = self._follows_outputs = False
        self._tried_at = -math.inf
        self._refresh_outputs()
        self._learn(Windows(taken=boot_time()))

    def _learn(self, windows: Windows) -> None:
        self.windows = windows
        self._changed()


def _windows_in(tree: Any, run: str | None, taken: float) -> Windows:
    nodes = [tree]
    for node in nodes:
        nodes += node.get("nodes", []) + node.get("floating_nodes", [])
    containers = [node for node in nodes if node["type"] in ("con", "floating_con")]
    by_key = {
        key: node["id"]
        for node in containers
        for key in keys_of(
            node.get("app_id") or node.get("window_properties", {}).get("class"), node.get("pid")
        )
    }
    return Windows(run, frozenset(node["id"] for node in containers), by_key, taken)
