"""The agent's side of the broker."""

import logging
from collections.abc import Callable
from typing import Any, NoReturn

from ...wire.async_client import AsyncClient
from ...wire.errors import BrokerAway, Refused
from ...wire.text import as_field
from .backoff import LOCAL_SECONDS, Backoff

log = logging.getLogger(__name__)

# With the other fields at their limits, these keep a request within its 4,096 bytes.
SUMMARY_BYTES = 400
BODY_BYTES = 2600
PUSH_CATEGORY = "push."


class Cards:
    """Calls wait for as long as the broker is away, so that nothing is lost with it."""

    def __init__(self, socket: str | None) -> None:
        self._broker = AsyncClient(socket)

    async def show(self, summary: str, body: str = "", **fields: object) -> None:
        await self._insist(
            "emit",
            summary=as_field(summary, SUMMARY_BYTES),
            body=as_field(body, BODY_BYTES),
            **fields,
        )

    async def withdraw(self, tag: str) -> None:
        await self._insist("withdraw", tag=tag)

    async def withdraw_pushed(self, *, keep: frozenset[str] = frozenset()) -> None:
        """Remove the relay's events, except those of the kinds in `keep`."""
        me = await self._insist("whoami")
        for event in (await self._insist("history", full=True)).get("events", []):
            _, pushed, kind = (event["category"] or "").partition(PUSH_CATEGORY)
            if pushed and kind not in keep and event["source_id"] == me.get("source_id"):
                await self._insist("withdraw", id=event["id"])

    async def listen(
        self, tapped: Callable[[str, str | None], None], report: Callable[[str | None], None]
    ) -> NoReturn:
        """Passes on the tag and activation token of each tap, and what is wrong with the broker."""
        backoff = Backoff(longest=LOCAL_SECONDS)
        while True:
            try:
                async for notice in self._broker.stream("listen"):
                    backoff.reset()
                    report(None)
                    if notice.get("notice") == "invoked" and notice["tag"]:
                        tapped(notice["tag"], notice["activation_token"])
            except BrokerAway as error:
                report(str(error))
            except Refused as refusal:
                unpinned = "the broker does not trust this agent; add it to the broker's pins"
                report(unpinned if refusal.code == "not-trusted" else str(refusal))
            await backoff.wait()

    async def _insist(self, operation: str, **fields: object) -> dict[str, Any]:
        backoff = Backoff(longest=LOCAL_SECONDS)
        while True:
            try:
                return await self._broker.request(operation, **fields)
            except BrokerAway:
                pass
            except Refused as refusal:
                if not refusal.retry:
                    if operation != "withdraw":
                        log.warning("the broker refused %s: %s", operation, refusal.code)
                    return {}
            await backoff.wait()
