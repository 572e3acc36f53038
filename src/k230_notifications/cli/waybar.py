"""The broker's state for waybar's custom module. A bar is public, so it gets no sender's text."""

from __future__ import annotations

import time

from ..wire.errors import BrokerError
from .terminal import dnd_sentence

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ..wire.client import Client
    from .output import Reply

RECONNECT_SECONDS = 1.0

_AWAY = {"text": "", "alt": "away", "class": "away", "tooltip": "The broker is not running."}


def module(state: Reply) -> dict[str, str]:
    count, dnd = state["count"], state["dnd"]
    kind = ("dnd-" if dnd["active"] else "") + ("notification" if count else "none")
    tooltip = f"{count or 'No'} notification{'' if count == 1 else 's'}."
    if dnd["active"]:
        tooltip += f" {dnd_sentence(dnd)}"
    return {"text": str(count), "alt": kind, "class": kind, "tooltip": tooltip}


def follow(broker: Client) -> Iterator[dict[str, str]]:
    """Each new look of the module, for ever."""
    shown = None
    for look in _looks(broker):
        if look != shown:
            yield (shown := look)


def _looks(broker: Client) -> Iterator[dict[str, str]]:
    while True:
        try:
            yield from map(module, broker.watch(events=False))
        except BrokerError:
            yield _AWAY
            time.sleep(RECONNECT_SECONDS)
