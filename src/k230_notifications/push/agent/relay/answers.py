"""Carrying the owner's answers and dismissals to the relay, for as long as that takes."""

import asyncio
from typing import NoReturn

from ....base.language import _
from ....wire.text import cut
from ... import api
from ..health import ANSWERS, Health
from ..net.trouble import ServerRetry, Trouble
from ..presenter import Presenter
from ..state.cards import Card, new_card
from ..state.enrolment import Answer, Enrolment
from ..state.records import State
from .client import Invalid, Relay

UNSENT_ANSWER_SECONDS = 30.0  # the owner thinks it is on its way, so is soon told that it is not


class AnswerSender:
    def __init__(
        self, enrolment: Enrolment, relay: Relay, state: State, presenter: Presenter, health: Health
    ) -> None:
        self._enrolment = enrolment
        self._relay = relay
        self._state = state
        self._presenter = presenter
        self._health = health
        self._retry = ServerRetry(enrolment.account.url)
        self._woken = asyncio.Event()
        self.features: frozenset[str] | None = None  # the relay's, once they are known

    def answer(self, card: Card, *, index: int | None = None, text: str | None = None) -> None:
        """With neither an index nor a text, it is a dismissal."""
        if not card.receipt:
            return
        choice = None if index is None else card.receipt.choices[index]
        if choice is None and text is None:
            self._state.queue(Answer(card.receipt.event_id))
        else:
            question = (card.content or {}).get("summary") or ""
            text = text and cut(text, api.ANSWER_BYTES)
            self._state.queue(Answer(card.receipt.event_id, choice, text, question))
            self._presenter.save()
        self.hurry()

    def hurry(self) -> None:
        self._retry.hurry()
        self._woken.set()

    async def run(self) -> NoReturn:
        while True:
            self._woken.clear()
            try:
                await self._send_all()
            except Trouble as trouble:
                if not all(each.is_dismissal for each in self._state.answers.values()):
                    text = _("your answer is kept, and will be sent when it can be: {reason}")
                    problem = text.format(reason=trouble)
                    self._health.report(ANSWERS, problem, announce_in=UNSENT_ANSWER_SECONDS)
                await self._retry.wait(trouble.retry_after)
            else:
                self._health.report(ANSWERS, None)
                await self._woken.wait()
                self._retry.reset()

    async def _send_all(self) -> None:
        queued = self._state.answers
        for answer in [each for each in queued.values() if not each.is_dismissal]:
            await self._send(answer)
        dismissed = [each.event_id for each in queued.values() if each.is_dismissal]
        while dismissed and self.features is not None:
            some, dismissed = dismissed[: api.DISMISSED_EVENTS], dismissed[api.DISMISSED_EVENTS :]
            if api.TAKES_DISMISSALS in self.features:
                await self._relay.dismiss(self._enrolment.installation_id, some)
            for event_id in some:
                del queued[event_id]
            self._presenter.save()

    async def _send(self, answer: Answer) -> None:
        try:
            outcome = await self._relay.answer(self._enrolment.installation_id, answer)
        except Invalid:
            outcome = "invalid"
        del self._state.answers[answer.event_id]
        await self._presenter.show([] if outcome == "accepted" else [_card_about(answer, outcome)])


def _card_about(answer: Answer, outcome: str) -> Card:
    reason = {
        "late": _("Another answer came first."),
        "gone": _("The question had expired, or was taken back."),
        "invalid": _("The relay refused it."),
    }[outcome]
    tag = f"answer {answer.event_id[:100]}"
    body = f"{answer.question}\n{reason}"
    return new_card(
        tag, _("Your answer did not count"), body, {"key": tag, "private": True, "storable": True}
    )
