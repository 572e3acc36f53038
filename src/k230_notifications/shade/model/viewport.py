"""Scrolling through rows without measuring those out of sight."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise


class Viewport:
    """Its position is a row and a distance into it, so a change above it moves nothing in view."""

    def __init__(self, measure: Callable[[str], float]) -> None:
        self.height = 0.0
        self._measure = measure
        self._keys: Sequence[str] = ()
        self._first = 0
        self._offset = 0.0

    def replace(self, keys: Sequence[str], tops: dict[str, float]) -> None:
        """`tops` is `placed` as it was before any row changed."""
        at_start = self.at_start
        self._keys, self._first, self._offset = keys, 0, 0.0
        if not at_start:
            # Of rows in view, one that has left for another place must not take the view along.
            places = {key: index for index, key in enumerate(keys)}
            kept = [key for key in tops if key in places]
            if anchor := _first_in_step(kept, places):
                self._first, self._offset = places[anchor], -tops[anchor]
        self.scroll(0)

    def placed(self) -> Iterator[tuple[str, float]]:
        """Each row in view, and where its top is."""
        top = -self._offset
        for key in self._keys[self._first :]:
            if top >= self.height:
                return
            yield key, top
            top += self._measure(key)

    def just_out_of_view(self) -> list[str]:
        """The row above those in view, and the row below."""
        after = self._first + len(list(self.placed()))
        return [self._keys[n] for n in (self._first - 1, after) if 0 <= n < len(self._keys)]

    @property
    def at_start(self) -> bool:
        return self._first == 0 and self._offset == 0

    @property
    def at_end(self) -> bool:
        return self._room_below() > -1

    def scroll(self, distance: float) -> None:
        self._offset += distance
        self._settle()
        if (room := self._room_below()) > 0:
            self._offset -= room
            self._settle()

    def show(self, key: str) -> None:
        """Scroll just far enough to bring a row into view."""
        index = self._keys.index(key)
        if index > self._first:
            top = dict(self.placed()).get(key, self.height)
            lowest = max(0.0, self.height - self._measure(key))
            self._first, self._offset = index, -min(top, lowest)
        else:
            self._first, self._offset = index, 0.0
        self.scroll(0)

    def _settle(self) -> None:
        while self._offset < 0 and self._first > 0:
            self._first -= 1
            self._offset += self._measure(self._keys[self._first])
        self._offset = max(0.0, self._offset)
        while self._first < len(self._keys) - 1:
            if self._offset < (height := self._measure(self._keys[self._first])):
                break
            self._first, self._offset = self._first + 1, self._offset - height

    def _room_below(self) -> float:
        room = self.height + self._offset
        for key in self._keys[self._first :]:
            room -= self._measure(key)
            if room <= -1:
                break
        return room


def _first_in_step(keys: list[str], places: dict[str, int]) -> str | None:
    """The first key that still has its neighbour after it, or else just the first."""
    in_step = (key for key, after in pairwise(keys) if places[after] == places[key] + 1)
    return next(in_step, keys[0] if keys else None)
