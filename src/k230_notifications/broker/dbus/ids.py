"""Which notification an app means by an id.

Scripts invent an id to keep to one card. Such an id becomes a tag, so that none is issued twice.
"""

from ..identity.programs import is_bus_tool
from ..model.events import Event, Sender
from ..model.history import History
from ..model.missed import replacing_tag
from .callers import Caller

REMEMBERED = 256


class Ids:
    def __init__(self, history: History) -> None:
        self._history = history
        self._invented: dict[tuple[str, int], int] = {}  # the real ids, by program and its own

    def issued(self, program: str, asked: int, given: int) -> None:
        if asked and asked != given:
            self._invented.pop((program, asked), None)
            self._invented[program, asked] = given
            if len(self._invented) > REMEMBERED:
                del self._invented[next(iter(self._invented))]
        # An app may have had that id from another server. A tool has many users, who go on.
        if (program, given) in self._invented and not is_bus_tool(program):
            del self._invented[program, given]

    def real(self, program: str, asked: int) -> int:
        return self._invented.get((program, asked), asked)

    def to_replace(self, sender: Sender, asked: int) -> Event | None:
        history = self._history
        event = history.tagged(sender.owner, replacing_tag(asked))
        event = event or history.events.get(self.real(sender.program, asked))
        own = event and event.sender.owner == sender.owner and event.message.connection
        return event if own else None

    def to_close(self, caller: Caller, asked: int) -> list[Event]:
        """Those that it may mean, the likeliest first."""
        program, tag = caller.process.program, replacing_tag(asked)
        real = self.real(program, asked)

        def may_mean(event: Event) -> bool:
            if event.message.tag == tag and (event.message.connection or event.restored):
                return real == asked or event.sender.program == program
            return event.id == real and event.message.connection is not None

        def likelihood(event: Event) -> tuple[bool, bool, bool, int]:
            own = event.message.connection == caller.connection
            return own, event.sender.program == program, event.id != asked, event.alert

        return sorted(filter(may_mean, self._history.events.values()), key=likelihood, reverse=True)
