"""The broker's state for waybar's custom module. A bar is public, so it gets no sender's text."""

from __future__ import annotations

import time

from ..base.language import _, ngettext
from ..wire.errors import BrokerError
from .terminal import dnd_sentence

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ..wire.client import Client
    from ..wire.messages import State

RECONNECT_SECONDS = 1.0

_STOPPED = _("The broker is not running.")
_AWAY: dict[str, object] = {"text": "", "alt": "away", "class": "away", "tooltip": _STOPPED}


def module(state: State) -> dict[str, object]:
    count, unread, missed, dnd = state["count"], state["unread"], state["missed"], state["dnd"]
    kind = ("dnd-" if dnd["active"] else "") + ("notification" if count or missed else "none")
    counted = ngettext("{count} notification.", "{count} notifications.", count)
    sentences = [counted.format(count=count) if count else _("No notifications.")]
    if unread:
        sentences.append(_("Unread: {count}.").format(count=unread))
    if missed:
        sentences.append(_("Missed: {count}.").format(count=missed))
    if dnd["active"]:
        sentences.append(dnd_sentence(dnd))
    look = {"text": str(count), "alt": kind, "class": kind, "tooltip": " ".join(sentences)}
    return {**look, "unread": unread, "missed": missed}


def follow(broker: Client) -> Iterator[dict[str, object]]:
    """Yield the module's JSON whenever it changes, even across restarts of the broker."""
    shown = None
    for look in _looks(broker):
        if look != shown:
            yield (shown := look)


def _looks(broker: Client) -> Iterator[dict[str, object]]:
    while True:
        try:
            yield from map(module, broker.watch(events=False))
        except BrokerError:
            yield _AWAY
            time.sleep(RECONNECT_SECONDS)
