"""The agent's current problems, shown in `status`, in the log and, if they last, on a card."""

import asyncio
import contextlib
import logging
from typing import NoReturn

from ...base.broker_link import BrokerLink
from ...base.language import _
from ...base.tasks import wait_until_set
from ...wire import operations
from ...wire.errors import Refused
from .cards import new_card

log = logging.getLogger(__name__)

# The parts that can fail. Each topic is a part too, named by its URL.
STATE, RELAY, TRANSPORT, ENDPOINT = "state", "relay", "transport", "endpoint"
ANSWERS, BROKER, APPS = "answers", "broker", "apps"

OUTAGE_TAG = "outage"
OUTAGE_CARD_SECONDS = 7 * 86400


class Health:
    def __init__(self, outage_seconds: float) -> None:
        self.problems: dict[str, str] = {}
        # The parts known to work. An untried part is neither here nor in `problems`.
        self.working: set[str] = set()
        self.outage_seconds = outage_seconds
        # When to show each part's problem on a card. The loop's clock does not count suspend.
        self._due: dict[str, float] = {}
        self._changed = asyncio.Event()

    def report(self, part: str, problem: str | None, *, announce_in: float | None = None) -> None:
        """Record a part's problem, or None if the part works.

        A card shows the problem after `outage_seconds`, or `announce_in` seconds if that is sooner.
        """
        if problem is None:
            if part in self.problems:
                log.info("over: %s", self.problems[part])
                self.forget(part)
            self.working.add(part)
            return
        self.working.discard(part)
        if problem not in self.problems.values():
            log.warning("%s", problem)
        self.problems[part] = problem
        if part != BROKER:  # an unreachable broker cannot show a card
            wait = self.outage_seconds if announce_in is None else announce_in
            due = asyncio.get_running_loop().time() + min(wait, self.outage_seconds)
            self._due[part] = min(due, self._due.get(part, due))
            self._changed.set()

    def problem_of(self, part: str) -> str | None:
        """Return a part's problem, "connecting" if the part is untried, or None if it works."""
        return None if part in self.working else self.problems.get(part, _("connecting"))

    def forget(self, *parts: str) -> None:
        for part in parts:
            self.problems.pop(part, None)
            self.working.discard(part)
            self._due.pop(part, None)
        self._changed.set()

    async def announce(self, link: BrokerLink) -> NoReturn:
        """Keep one card that lists the problems that have lasted, and remove it when they end."""
        await _tell(link, [])  # withdraw any card left from before a restart
        announced: set[str] = set()
        while True:
            self._changed.clear()
            now = asyncio.get_running_loop().time()
            lasting = {part for part, due in self._due.items() if due <= now}
            next_due = min((due - now for due in self._due.values() if due > now), default=None)
            if lasting - announced or (announced and not lasting):
                await _tell(link, [self.problems[part] for part in sorted(lasting)])
            announced = lasting
            await wait_until_set(self._changed, next_due)


async def _tell(link: BrokerLink, problems: list[str]) -> None:
    card = new_card(
        OUTAGE_TAG,
        _("Push is not working"),
        "\n".join(dict.fromkeys(problems)),
        {"category": "network.error", "private": False, "ttl": OUTAGE_CARD_SECONDS},
    )
    with contextlib.suppress(Refused):
        if problems:
            await link.insist(operations.EMIT(card))
        else:
            await link.insist(operations.WITHDRAW({"tag": OUTAGE_TAG}))
