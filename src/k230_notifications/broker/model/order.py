"""Events kept sorted, so that an arrival costs no more in a full history than in an empty one."""

from bisect import bisect_left, insort
from operator import attrgetter

from .events import Event


class Order:
    def __init__(self, *fields: str) -> None:
        self.events: list[Event] = []  # least first
        self._key = attrgetter(*fields, "id")

    def add(self, event: Event) -> None:
        insort(self.events, event, key=self._key)

    def remove(self, event: Event) -> None:
        del self.events[bisect_left(self.events, self._key(event), key=self._key)]
