"""Following a tap to the owner's handler, if the event is still theirs to open."""

import asyncio
import contextlib
import logging
import os
import subprocess
from typing import NoReturn

from ....base.language import _
from ....base.tasks import spawn
from ..config import Config
from ..net.trouble import Trouble
from ..presenter import Presenter
from ..state.cards import Receipt, new_card
from ..state.enrolment import Enrolment
from .client import Relay
from .replies import Event

log = logging.getLogger(__name__)

QUEUED_TAPS = 8
FAILURE_CARD_SECONDS = 60


class Taps:
    def __init__(
        self, enrolment: Enrolment, relay: Relay, presenter: Presenter, config: Config
    ) -> None:
        self._enrolment = enrolment
        self._relay = relay
        self._presenter = presenter
        self._config = config
        self._queue: asyncio.Queue[tuple[Receipt | None, str | None]] = asyncio.Queue(QUEUED_TAPS)

    def add(self, receipt: Receipt | None, activation_token: str | None) -> None:
        with contextlib.suppress(asyncio.QueueFull):
            self._queue.put_nowait((receipt, activation_token))

    async def run(self) -> NoReturn:
        while True:
            receipt, activation_token = await self._queue.get()
            try:
                await self._open(await self._look_up(receipt), activation_token)
            except Trouble as trouble:
                # The tap closed the card, so silence would look like success.
                log.warning("a tap opened nothing: %s", trouble)
                card = new_card(
                    "tap",
                    _("Could not open that notification"),
                    str(trouble),
                    {"private": False, "ttl": FAILURE_CARD_SECONDS},
                )
                await self._presenter.show([card])

    async def _look_up(self, receipt: Receipt | None) -> Event:
        enrolment, config, nonce = self._enrolment, self._config, self._enrolment.nonce
        stale = Trouble(_("it has expired or was taken back, or the relay is not ready"))
        if not receipt or not enrolment.is_active_with(nonce):
            raise stale
        if not config.on_tap:
            raise Trouble(_("push.toml has no on_tap"))
        page = await self._relay.page(enrolment, after=receipt.cursor - 1, limit=1)
        event = next((each for each in page.events if each.event_id == receipt.event_id), None)
        if not (
            event
            and event.kind in config.shown_kinds
            and event.expires_at > self._relay.now()
            and enrolment.covers(event.session_id)
            and enrolment.is_active_with(nonce)  # again: the reply took time
        ):
            raise stale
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
            raise Trouble(_("cannot run on_tap: {cause}").format(cause=error)) from error
        spawn(_log_failure(handler))


async def _log_failure(handler: asyncio.subprocess.Process) -> None:
    if status := await handler.wait():
        log.warning("on_tap exited with %d", status)
