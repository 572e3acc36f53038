"""What Sway last said of its windows, and which one a tap would focus."""

import functools
from collections.abc import Mapping
from typing import NamedTuple

from ...wire.limits import EVENTS
from .events import Event, Message, Trust
from .names import spellings

# An app id in lower case, and a pid. None stands for any.
WindowKey = tuple[str | None, int | None]


class Windows(NamedTuple):
    sway: str | None = None  # which run of Sway; None if it did not answer
    containers: frozenset[int] = frozenset()
    by_key: Mapping[WindowKey, int] = {}
    taken: float = 0.0  # on the boot clock

    def container_for(self, message: Message) -> int | None:
        if target := message.target:
            there = target.container in self.containers and target.sway in (None, self.sway)
            return target.container if there else None
        for key in _keys_to_try(message.app_id, message.wm_class, message.pid):
            if key in self.by_key:
                return self.by_key[key]
        return None

    def offer_action(self, event: Event) -> bool:
        if event.message.tap or can_launch(event) or self.container_for(event.message) is not None:
            return True
        # Until Sway has been asked about a new target, its sender is believed.
        return event.message.target is not None and event.since_boot > self.taken


def keys_of(app_id: str | None, pid: int | None) -> list[WindowKey]:
    """Each way to ask for a window."""
    name = app_id.lower() if app_id else None
    return [key for key in ((name, pid), (name, None), (None, pid)) if key != (None, None)]


@functools.lru_cache(EVENTS)
def _keys_to_try(app_id: str | None, wm_class: str | None, pid: int | None) -> list[WindowKey]:
    """Of several windows with its name, the sender's own comes first."""
    names = [name.lower() for name in (*spellings(app_id), wm_class) if name]
    return [*((name, each) for each in (pid, None) for name in names), (None, pid)]


def names_a_window(message: Message) -> bool:
    return message.target is not None or message.app_id is not None or message.pid is not None


def can_launch(event: Event) -> bool:
    """Its app has quit, and was the program that an installed desktop file starts."""
    message = event.message
    return event.sender.source.trust is Trust.INSTALLED and not message.pid and bool(message.app_id)
