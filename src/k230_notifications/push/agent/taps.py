"""Following a tap to the owner's handler, if the event is still theirs to open."""

import asyncio
import logging
import os
import subprocess

from ...base.tasks import spawn
from .answers import Event
from .backoff import Trouble
from .cards import Cards
from .config import Config
from .relay_client import Relay
from .state import Enrolment

log = logging.getLogger(__name__)

STALE = "it has expired, was cancelled, or is from an earlier registration"


class Taps:
    def __init__(self, enrolment: Enrolment, relay: Relay, cards: Cards, config: Config) -> None:
        self._enrolment = enrolment
        self._relay = relay
        self._cards = cards
        self._config = config

    async def follow(self, tag: str, activation_token: str | None) -> None:
        try:
            await self._open(await self._look_up(tag), activation_token)
        except Trouble as trouble:
            # The tap closed the card, so silence would look like success.
            log.warning("a tap opened nothing: %s", trouble)
            await self._cards.show(
                "Could not open that notification",
                str(trouble),
                tag="tap",
                private=False,
                ttl=60,
            )

    async def _look_up(self, tag: str) -> Event:
        enrolment, config = self._enrolment, self._config
        receipt = enrolment.receipts.get(tag)
        if not config.on_tap:
            raise Trouble("push.toml has no on_tap")
        if not receipt or not enrolment.may_open(receipt, self._relay.now()):
            raise Trouble(STALE)
        page = await self._relay.page(enrolment, after=receipt.cursor - 1, limit=1)
        event = next((each for each in page.events if each.event_id == receipt.event_id), None)
        if not (
            event
            and event.kind in config.shown_kinds
            and enrolment.covers(event.session_id)
            and enrolment.may_open(receipt, self._relay.now())  # again: the answer took time
        ):
            raise Trouble(STALE)
        return event

    async def _open(self, event: Event, activation_token: str | None) -> None:
        # Only in the environment, where no value can become an option or a command.
        given = {
            "K230_PUSH_KIND": event.kind,
            "K230_PUSH_EVENT_ID": event.event_id,
            "K230_PUSH_SESSION_ID": event.session_id,
            "XDG_ACTIVATION_TOKEN": activation_token,
            "CREDENTIALS_DIRECTORY": None,
        }
        environment = {name: value for name, value in (os.environ | given).items() if value}
        try:
            handler = await asyncio.create_subprocess_exec(
                *self._config.on_tap, env=environment, stdin=subprocess.DEVNULL
            )
        except (OSError, ValueError) as error:
            raise Trouble(f"cannot run on_tap: {error}") from error
        spawn(_log_failure(handler))


async def _log_failure(handler: asyncio.subprocess.Process) -> None:
    if status := await handler.wait():
        log.warning("on_tap exited with %d", status)
