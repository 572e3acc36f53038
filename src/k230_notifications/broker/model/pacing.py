"""Spaces out the states sent to watching clients, so that a flood causes few redraws."""

import math

FRAME_SECONDS = 0.02  # one frame of the screen; watchers could not show changes any faster
UPDATES_SECONDS = 0.1
FLOOD_SECONDS = 0.25  # the pause between states in a flood; nobody can read a banner faster

MANY_CHANGES = 10  # after a state with this many changes, the next state waits UPDATES_SECONDS
FLOOD_STATES = 3  # this many states in a row, each with a new event, are a flood


class Pacing:
    def __init__(self) -> None:
        self.not_before = -math.inf
        self._revision = self._last_id = self._in_a_row = 0
        self._flood_goes_on_until = -math.inf

    def published(self, revision: int, last_id: int, awake: float) -> None:
        pause = UPDATES_SECONDS if revision - self._revision >= MANY_CHANGES else FRAME_SECONDS
        if last_id > self._last_id:
            self._in_a_row = self._in_a_row + 1 if awake < self._flood_goes_on_until else 1
            if self._in_a_row >= FLOOD_STATES:
                pause = FLOOD_SECONDS
            self._flood_goes_on_until = awake + pause + UPDATES_SECONDS
        self._revision, self._last_id, self.not_before = revision, last_id, awake + pause
