"""A sender that is told of a closing may send the same text again. That is no second event."""

from collections.abc import Iterable
from operator import attrgetter

from .events import Event, Message, Reason, Sender

REMEMBERED_TEXTS = 128

_TEXT = attrgetter("message.summary", "message.body")


class Resends:
    def __init__(self) -> None:
        self._ids: dict[int, int] = {}  # by fingerprint

    def told(self, event: Event, reason: Reason, others: Iterable[Event]) -> None:
        """In a flood of one text, the next arrival is no answer to an eviction."""
        if event.unread and (
            reason is Reason.EXPIRED
            or (reason is Reason.EVICTED and _TEXT(event) not in map(_TEXT, others))
        ):
            self.expect(event)

    def expect(self, event: Event) -> None:
        self._ids[_fingerprint(event.sender, event.message)] = event.id
        if len(self._ids) > REMEMBERED_TEXTS:
            del self._ids[next(iter(self._ids))]

    def take_original(self, sender: Sender, message: Message) -> int | None:
        """A key says by itself whether it is a repeat."""
        return None if message.key else self._ids.pop(_fingerprint(sender, message), None)


def _fingerprint(sender: Sender, message: Message) -> int:
    return hash((sender.owner, message.summary, message.body))
