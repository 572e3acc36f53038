"""When the state folder is written, and with which events. No I/O."""

import math

from ..model.events import Event, Now
from ..model.history import History

SAVE_SECONDS = 10.0  # longer than a banner, so that what is read at once is never written
SOON_SECONDS = 1.0


class SaveSchedule:
    def __init__(self, on_disk: History) -> None:
        self.due = 0.0  # on the awake clock; a crash may have left the state folder behind
        self._saved_at = -math.inf
        self._held_back: set[int] = set()
        self.written(on_disk, list(on_disk.events.values()))

    def changed(self, history: History, now: Now, *, erased: bool) -> None:
        due = now.awake + (SOON_SECONDS if erased else SAVE_SECONDS)
        if history.presence.dark:  # nobody will read it at once, and the device may go to sleep
            due = min(due, max(now.awake + SOON_SECONDS, self._saved_at + SAVE_SECONDS))
        self.due = min(self.due, due)

    def choose(self, history: History, now: Now, *, everything: bool) -> list[Event]:
        """The unread events to write now. The newest may wait for the next time, once."""
        unread = [event for event in history.events.values() if event.unread]
        old, waited = now.boot - SAVE_SECONDS + 0.5, self._held_back | self._events.keys()
        young = {event.id for event in unread if event.since_boot > old} - waited
        self._held_back = set() if everything or history.presence.dark else young
        self._saved_at = now.awake if unread else self._saved_at
        self.due = now.awake + SAVE_SECONDS if self._held_back else math.inf
        return [event for event in unread if event.id not in self._held_back]

    def is_written(self, event_id: int) -> bool:
        return event_id in self._events

    def is_news(self, history: History, events: list[Event]) -> bool:
        return (self._events, self._bookkeeping) != self._outline(history, events)

    def written(self, history: History, events: list[Event]) -> None:
        self._events, self._bookkeeping = self._outline(history, events)

    def _outline(self, history: History, events: list[Event]) -> tuple[dict[int, object], object]:
        """All that is worth a write. A read event is, only if its sender could repeat its key."""
        keys = [(len(keys), next(reversed(keys), None)) for keys in history.keys.values()]
        keyed = {event.id for event in history.events.values() if event.message.key}
        bookkeeping = keys, keyed - self._held_back, history.notes._replace(epoch=None)
        return {event.id: _outline_of(event) for event in events}, bookkeeping


def _outline_of(event: Event) -> object:
    """A step of progress, with the count in its body, is not worth a write."""
    message = event.message
    text = message.summary, message.body if message.progress in (None, 100) else None
    return event.alert, event.timestamp, event.persist, event.snoozed, event.rings_left, hash(text)
