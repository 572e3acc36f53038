"""What Sway last said of its windows, and which one a tap would focus."""

from collections.abc import Mapping
from typing import NamedTuple

from .events import Event, Message


class Windows(NamedTuple):
    sway: str | None = None  # which run of Sway; None if it did not answer
    containers: frozenset[int] = frozenset()
    by_app_id: Mapping[str, int] = {}  # in lower case
    taken: float = 0.0  # on the boot clock

    def container_for(self, message: Message) -> int | None:
        if target := message.target:
            there = target.container in self.containers and target.sway in (None, self.sway)
            return target.container if there else None
        return self.by_app_id.get(message.app_id.lower()) if message.app_id else None

    def offer_action(self, event: Event) -> bool:
        if event.message.tap or self.container_for(event.message) is not None:
            return True
        # Until Sway has been asked about a new target, its sender is believed.
        return event.message.target is not None and event.since_boot > self.taken


def names_a_window(message: Message) -> bool:
    return message.target is not None or message.app_id is not None
