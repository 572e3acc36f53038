"""What Sway last said of its windows, and which one a tap would focus."""

from collections.abc import Mapping
from typing import NamedTuple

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
        if not self.by_key or not names_a_window(message):
            return None
        names = [name.lower() for name in (*spellings(message.app_id), message.wm_class) if name]
        keys: list[WindowKey] = [(name, pid) for pid in (message.pid, None) for name in names]
        keys.append((None, message.pid))
        return next((self.by_key[key] for key in keys if key in self.by_key), None)

    def offer_action(self, event: Event) -> bool:
        if event.message.tap or can_launch(event) or self.container_for(event.message) is not None:
            return True
        # Until Sway has been asked about a new target, its sender is believed.
        return event.message.target is not None and event.since_boot > self.taken


def keys_of(app_id: str | None, pid: int | None) -> list[WindowKey]:
    """Each way to ask for a window."""
    name = app_id.lower() if app_id else None
    return [key for key in ((name, pid), (name, None), (None, pid)) if key != (None, None)]


def names_a_window(message: Message) -> bool:
    return message.target is not None or message.app_id is not None or message.pid is not None


def can_launch(event: Event) -> bool:
    """Its app has quit, and was the program that an installed desktop file starts."""
    message = event.message
    return event.sender.source.trust is Trust.INSTALLED and not message.pid and bool(message.app_id)
