"""What Sway last said of its windows, and which one a tap would focus."""

import functools
from collections.abc import Mapping
from typing import NamedTuple

from ...wire.limits import EVENTS
from .events import Event, Message, Trust
from .names import spellings

# What a window is looked up by: an app id in lower case, and a pid. None matches any value.
WindowKey = tuple[str | None, int | None]


class Windows(NamedTuple):
    sway: str | None = None  # which run of Sway these are from; None if none answered
    containers: frozenset[int] = frozenset()
    by_key: Mapping[WindowKey, int] = {}
    taken: float = 0.0  # when Sway gave this list, on the boot clock

    def container_for(self, message: Message) -> int | None:
        window = message.window
        if target := window.target:
            there = target.container in self.containers and target.sway in (None, self.sway)
            return target.container if there else None
        for key in _keys_to_try(window.app_id, window.wm_class, window.pid):
            if key in self.by_key:
                return self.by_key[key]
        return None

    def offer_action(self, event: Event) -> bool:
        """Whether a tap on this event would do anything."""
        if (
            event.message.actions.tap
            or can_launch(event)
            or self.container_for(event.message) is not None
        ):
            return True
        # A target that is newer than our last look at Sway is assumed to exist.
        return event.message.window.target is not None and event.since_boot > self.taken


def keys_of(app_id: str | None, pid: int | None) -> list[WindowKey]:
    """Return each key under which a window with this app id and pid can be looked up."""
    name = app_id.lower() if app_id else None
    return [key for key in ((name, pid), (name, None), (None, pid)) if key != (None, None)]


@functools.lru_cache(EVENTS)
def _keys_to_try(app_id: str | None, wm_class: str | None, pid: int | None) -> list[WindowKey]:
    """Return a sender's keys, best first: a window that has its name and its pid wins."""
    names = [name.lower() for name in (*spellings(app_id), wm_class) if name]
    return [*((name, each) for each in (pid, None) for name in names), (None, pid)]


def names_a_window(message: Message) -> bool:
    window = message.window
    return window.target is not None or window.app_id is not None or window.pid is not None


def can_launch(event: Event) -> bool:
    """Whether a tap can start its app, which has quit and has an installed desktop file."""
    window = event.message.window
    return event.sender.source.trust is Trust.INSTALLED and not window.pid and bool(window.app_id)
