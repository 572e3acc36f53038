"""A timer on GLib's loop."""

from collections.abc import Callable

from gi.repository import GLib


class Timer:
    """Rings once for each start. Starting it again replaces the earlier deadline."""

    def __init__(self, ring: Callable[[], object]) -> None:
        self._ring = ring
        self._source = 0

    @property
    def running(self) -> bool:
        return bool(self._source)

    def start(self, seconds: float) -> None:
        self.stop()
        self._source = GLib.timeout_add(round(seconds * 1000), self._expire)

    def stop(self) -> None:
        if self._source:
            GLib.source_remove(self._source)
            self._source = 0

    def _expire(self) -> bool:
        self._source = 0
        self._ring()
        return False
