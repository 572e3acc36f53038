"""The missed list, as far as it has been fetched."""

from collections.abc import Iterator

from ...base.language import _, ngettext
from ...wire.messages import MissedEvent, MissedPage
from . import words
from .intents import Button, Intent, Verb
from .rows import Buttons, MissedCard, Note, Row


class MissedList:
    def __init__(self) -> None:
        self.count = 0
        self.expanded: set[int] = set()
        self.last_page: MissedPage | None = None  # None while the list is shut
        self.newest = 0  # Clear goes no further, so it spares what came since the list opened
        self.clearing = 0  # how many a Clear that can still be undone has hidden
        self._events: list[MissedEvent] = []

    def add(self, page: MissedPage) -> None:
        if not self.last_page:
            self.newest = page["newest"]
        self.last_page = page
        self._events += page["events"]

    def shut(self) -> None:
        self.last_page, self._events = None, []

    def rows(self, since_boot: float) -> Iterator[Row]:
        page = self.last_page
        # Opening one reads it, but it stays in the list until that is shut.
        count = max(self.count - self.clearing, len(self._events))
        if count <= 0:
            return
        title = ngettext("{count} missed", "{count} missed", count).format(count=count)
        toggle = Button(title, Intent(Verb.SHOW_MISSED), "up" if page else "down")
        if not page:
            yield Buttons("missed", (toggle,))
            return
        yield Buttons("missed", (toggle, Button(_("Clear"), Intent(Verb.CLEAR_MISSED))))
        for event in self._events:
            age = words.age(since_boot - event["since_boot"])
            yield MissedCard(f"missed {event['id']}", event, age, event["id"] in self.expanded)
        if page["next"] is not None:
            older = Button(_("Show older"), Intent(Verb.MORE_MISSED), "down")
            yield Buttons(f"missed after {page['next']}", (older,), plain=True)
        elif dropped := page["dropped"]:
            text = ngettext("{count} more did not fit", "{count} more did not fit", dropped)
            yield Note("missed dropped", text.format(count=dropped))
