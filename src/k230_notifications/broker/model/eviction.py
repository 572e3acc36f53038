"""Choosing the event that makes room in a full history."""

from ...wire.limits import EVENTS
from .events import Event, Sender
from .order import Order

FAIR_SHARE = EVENTS // 4  # a program that holds this many makes room from its own

# By source, because one program, such as notify-send, can speak for many apps.
Holding = dict[str, Order]


class Holdings:
    """The events that may go. They count by program, as a flood can claim a new name for each."""

    def __init__(self) -> None:
        self._by_program: dict[str, Holding] = {}

    def add(self, event: Event) -> None:
        if not event.message.ongoing:
            holding = self._by_program.setdefault(event.sender.program, {})
            if (source := event.sender.source.id) not in holding:
                holding[source] = Order("breakthrough", "message.priority", "alert")
            holding[source].add(event)

    def remove(self, event: Event) -> None:
        if not event.message.ongoing:
            program, source = event.sender.program, event.sender.source.id
            holding = self._by_program[program]
            holding[source].remove(event)
            if not holding[source].events:
                del holding[source]
            if not holding:
                del self._by_program[program]

    def choose_victim(self, newcomer: Sender) -> Event | None:
        """None if every event is ongoing."""
        if not self._by_program:
            return None
        own = self._by_program.get(newcomer.program, {})

        def greed(holding: Holding) -> tuple[bool, int, bool]:
            size = _size(holding)
            only_a_few_alarms = size < FAIR_SHARE and _least_missed(holding).breakthrough
            return not only_a_few_alarms, size + (holding is own), holding is own

        greediest = own if _size(own) >= FAIR_SHARE else max(self._by_program.values(), key=greed)
        return _least_missed(greediest)


def _size(holding: Holding) -> int:
    return sum([len(order.events) for order in holding.values()])


def _least_missed(holding: Holding) -> Event:
    def worth(order: Order) -> tuple[bool, int, int, int]:
        least = order.events[0]
        return least.breakthrough, -len(order.events), least.message.priority, least.alert

    return min(holding.values(), key=worth).events[0]
