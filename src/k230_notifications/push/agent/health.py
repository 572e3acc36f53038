"""What is wrong right now, for `status`, the log and, once it has lasted, a notification."""

import asyncio
import logging
from typing import NoReturn

from ...base.tasks import wait_until_set
from .cards import Cards

log = logging.getLogger(__name__)

# The links that can fail. Each plain topic is one more, under its URL.
STATE, RELAY, TRANSPORT, BROKER = "state", "relay", "transport", "broker"

OUTAGE_TAG = "outage"
OUTAGE_CARD_SECONDS = 7 * 86400


class Health:
    def __init__(self, outage_seconds: float) -> None:
        self.problems: dict[str, str] = {}
        self.outage_seconds = outage_seconds
        self._due: dict[str, float] = {}  # on the loop's clock, so time asleep does not count
        self._changed = asyncio.Event()

    def report(self, link: str, problem: str | None, *, announce_in: float | None = None) -> None:
        """None says that the link works."""
        if problem is None:
            if link in self.problems:
                log.info("over: %s", self.problems[link])
                self.forget(link)
            return
        if problem != self.problems.get(link):
            log.warning("%s", problem)
            self.problems[link] = problem
        if link != BROKER:  # which could not show it
            wait = self.outage_seconds if announce_in is None else announce_in
            due = asyncio.get_running_loop().time() + min(wait, self.outage_seconds)
            self._due[link] = min(due, self._due.get(link, due))
            self._changed.set()

    def forget(self, *links: str) -> None:
        for link in links:
            self.problems.pop(link, None)
            self._due.pop(link, None)
        self._changed.set()

    async def announce(self, cards: Cards) -> NoReturn:
        await cards.withdraw(OUTAGE_TAG)  # one from before a restart
        announced: set[str] = set()
        while True:
            self._changed.clear()
            now = asyncio.get_running_loop().time()
            lasting = {link for link, due in self._due.items() if due <= now}
            next_due = min((due - now for due in self._due.values() if due > now), default=None)
            if lasting - announced:
                await cards.show(
                    "Push is not working",
                    "\n".join(self.problems[link] for link in sorted(lasting)),
                    tag=OUTAGE_TAG,
                    category="network.error",
                    private=False,
                    ttl=OUTAGE_CARD_SECONDS,
                )
            elif announced and not lasting:
                await cards.withdraw(OUTAGE_TAG)
            announced = lasting
            await wait_until_set(self._changed, next_due)
