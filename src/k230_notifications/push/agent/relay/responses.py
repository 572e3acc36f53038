"""Acting on what the owner does with a relay's card.

Answers and dismissals are saved, and sent to the relay with retries until they arrive. A tap runs
the `on_tap` command from push.toml, if the relay still lists the event.
"""

import asyncio
import logging
import os
import subprocess
from typing import TYPE_CHECKING, NoReturn

from ....base.language import _
from ....base.tasks import spawn
from ....wire.text import cut
from ... import api
from ..cards import CardContext, new_card
from ..config import Config
from ..health import ANSWERS, Health
from ..net.trouble import ServerRetry, Trouble
from ..presenter import Presenter
from ..state.enrolment import Enrolment, QueuedAnswer
from ..state.vault import Vault
from . import events
from .client import Invalid, Relay
from .replies import CheckedEvent

if TYPE_CHECKING:
    from ....wire.messages import Emit, Invoked, Notice

log = logging.getLogger(__name__)

# How soon a card warns of an unsent answer. Until then, the owner believes that it was sent.
UNSENT_ANSWER_SECONDS = 30.0
FAILURE_CARD_SECONDS = 60


class Responder:
    def __init__(
        self,
        enrolment: Enrolment,
        relay: Relay,
        vault: Vault,
        presenter: Presenter,
        health: Health,
        config: Config,
    ) -> None:
        self.features: frozenset[str] | None = None  # the relay's features; None until known
        self._enrolment = enrolment
        self._relay = relay
        self._vault = vault
        self._presenter = presenter
        self._health = health
        self._config = config
        self._retry = ServerRetry(enrolment.account.url)
        self._woken = asyncio.Event()

    async def take(self, notice: "Notice") -> None:
        """Act on the broker's report of a tap, answer or closing. The caller saves the state."""
        context = CardContext.decode(text) if (text := notice.get("context")) else None
        if notice["notice"] == "invoked" and notice["index"] is None:
            # A tap also dismisses the card, which removes its event from the relay. So finish
            # looking the event up before taking the next notice.
            await self._follow_tap(notice, context)
        elif not context or context.installation_id != self._enrolment.installation_id:
            return  # not the relay's card, or one from before push was disabled
        elif answer := _answer_in(notice, context):
            self._vault.state.queue(answer)
            self.hurry()

    def hurry(self) -> None:
        self._retry.hurry()
        self._woken.set()

    async def send(self) -> NoReturn:
        while True:
            self._woken.clear()
            try:
                await self._send_all()
            except Trouble as trouble:
                if not all(each.is_dismissal for each in self._vault.state.answers.values()):
                    text = _("your answer is kept, and will be sent when it can be: {reason}")
                    problem = text.format(reason=trouble)
                    self._health.report(ANSWERS, problem, announce_in=UNSENT_ANSWER_SECONDS)
                await self._retry.wait(trouble.retry_after)
            else:
                self._health.report(ANSWERS, None)
                await self._woken.wait()
                self._retry.reset()

    async def _send_all(self) -> None:
        queued = self._vault.state.answers
        for answer in [each for each in queued.values() if not each.is_dismissal]:
            await self._send_answer(answer)
        dismissed = [each.event_id for each in queued.values() if each.is_dismissal]
        while dismissed and self.features is not None:
            some, dismissed = dismissed[: api.DISMISSED_EVENTS], dismissed[api.DISMISSED_EVENTS :]
            if api.TAKES_DISMISSALS in self.features:
                await self._relay.dismiss(self._enrolment.installation_id, some)
            for event_id in some:
                del queued[event_id]
            self._vault.try_save()

    async def _send_answer(self, answer: QueuedAnswer) -> None:
        try:
            outcome = await self._relay.answer(self._enrolment.installation_id, answer)
        except Invalid:
            outcome = "invalid"
        del self._vault.state.answers[answer.event_id]
        if outcome != "accepted":
            self._presenter.post(events.card_about_answer(answer, outcome))
        self._vault.try_save()

    async def _follow_tap(self, tap: "Invoked", context: CardContext | None) -> None:
        try:
            if not self._config.on_tap:
                raise Trouble(_("push.toml has no on_tap"))
            event = await self._look_up(tap["tag"], after=context.cursor - 1 if context else 0)
            await _run_handler(self._config.on_tap, event, tap["activation_token"])
        except Trouble as trouble:
            # The tap closed the card, so without an error card it would seem to have worked.
            log.warning("a tap opened nothing: %s", trouble)
            fields: Emit = {"private": False, "ttl": FAILURE_CARD_SECONDS}
            summary = _("Could not open that notification")
            self._presenter.post(new_card("tap", summary, str(trouble), fields))

    async def _look_up(self, tag: str | None, after: int) -> CheckedEvent:
        """Fetch a card's event from the relay. Raises `Trouble` if it may no longer be opened."""
        enrolment, nonce = self._enrolment, self._enrolment.nonce
        if enrolment.is_active_with(nonce):
            page = await self._relay.page(enrolment, after, api.LARGEST_PAGE_EVENTS)
            for event in page.events:
                if (
                    events.tag_of(enrolment, event.card_id or event.event_id) == tag
                    and event.kind in self._config.shown_kinds
                    and event.expires_at > self._relay.now()
                    and enrolment.covers(event.session_id)
                    and enrolment.is_active_with(nonce)  # push may have been disabled meanwhile
                ):
                    return event
        raise Trouble(_("it has expired or was taken back, or the relay is not ready"))


def _answer_in(notice: "Notice", context: CardContext) -> QueuedAnswer | None:
    event_id, question = context.event_id, context.question
    if notice["notice"] == "invoked" and notice["index"] is not None:
        return QueuedAnswer(event_id, choice=context.choices[notice["index"]], question=question)
    if notice["notice"] == "replied":
        return QueuedAnswer(event_id, text=cut(notice["text"], api.ANSWER_BYTES), question=question)
    if notice["notice"] == "closed" and notice["reason"] == "dismissed":
        return QueuedAnswer(event_id)
    return None


async def _run_handler(
    command: list[str], event: CheckedEvent, activation_token: str | None
) -> None:
    # The event's details go in the environment, where a sender's text cannot become an option.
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
            *command, env=environment, stdin=subprocess.DEVNULL
        )
    except (OSError, ValueError) as error:
        raise Trouble(_("cannot run on_tap: {cause}").format(cause=error)) from error
    spawn(_log_failure(handler))


async def _log_failure(handler: asyncio.subprocess.Process) -> None:
    if status := await handler.wait():
        log.warning("on_tap exited with %d", status)
