"""Scrolling through rows without measuring those out of sight.

Laying out a card is slow, so the list's whole height is never measured. The scroll position is kept
as the first row in view and a distance into that row. A change above that row therefore moves
nothing in view.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise


class Viewport:
    def __init__(self, measure: Callable[[str], float]) -> None:
        self.height = 0.0
        self._measure = measure
        self._keys: Sequence[str] = ()
        self._first = 0
        self._offset = 0.0

    def replace(self, keys: Sequence[str], tops: dict[str, float]) -> None:
        """Replace the rows. `tops` is an earlier `position()`, used to keep the view in place."""
        self._keys, self._first, self._offset = keys, 0, 0.0
        places = {key: index for index, key in enumerate(keys)}
        if anchor := _anchor([key for key in tops if key in places], places):
            self._first, self._offset = places[anchor], -tops[anchor]
        self.scroll(0)

    def position(self) -> dict[str, float]:
        """Return the scroll position, as the top of each visible row by its key.

        At the very top of the list the result is empty, so that rows added there come into view.
        """
        return {} if self.at_start else dict(self.placed())

    def placed(self) -> Iterator[tuple[str, float]]:
        """Each row in view, and where its top is."""
        top = -self._offset
        for key in self._keys[self._first :]:
            if top >= self.height:
                return
            yield key, top
            top += self._measure(key)

    def just_out_of_view(self) -> list[str]:
        """Return the keys of the rows just above and just below the view."""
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

    def show_end_of(self, key: str) -> None:
        """Like `show`, but if the row is taller than the view, scroll to the row's end."""
        self.show(key)
        self.scroll(max(0.0, self._measure(key) - self.height))

    def _settle(self) -> None:
        """Make `_first` the row that the offset lies in."""
        while self._offset < 0 and self._first > 0:
            self._first -= 1
            self._offset += self._measure(self._keys[self._first])
        self._offset = max(0.0, self._offset)
        while self._first < len(self._keys) - 1:
            if self._offset < (height := self._measure(self._keys[self._first])):
                break
            self._first, self._offset = self._first + 1, self._offset - height

    def _room_below(self) -> float:
        """The empty height under the last row. It is negative if rows go on below the view."""
        room = self.height + self._offset
        for key in self._keys[self._first :]:
            room -= self._measure(key)
            if room <= -1:
                break
        return room


def _anchor(keys: list[str], places: dict[str, int]) -> str | None:
    """Choose which of the visible rows, `keys`, stays still when the list changes.

    Prefer the first row that is still followed by the same row, so that the view does not follow a
    row that has moved elsewhere. `places` gives each row's new index.
    """
    in_step = (key for key, after in pairwise(keys) if places[after] == places[key] + 1)
    return next(in_step, keys[0] if keys else None)
