"""Answers and dismissals from devices. Only the first answer to a question counts."""

from typing import Any, Literal, cast

from ... import api, hint
from .. import limits
from ..errors import Malformed, Refusal
from ..model import ANSWERED, DISMISSED, EXPIRED, OPEN, Answer, Caller, Device, RelayEvent, Scope
from ..store import Transaction
from .publishing import end, take_back
from .registrations import live, reading_grant, subscription_of


async def answer(
    tx: Transaction, caller: Caller, device: Device, given: api.Answer, now: float
) -> Literal["accepted", "late", "gone"]:
    question = await _visible(tx, caller, await _scope(tx, caller, device), given["event_id"])
    choice, text = given.get("choice"), given.get("text")
    if question and (first := question.answer):
        is_erased = first.choice is None and first.text is None
        is_same = is_erased or (first.choice, first.text) == (choice, text)
        return "accepted" if first.device == device.key and is_same else "late"
    if not question or not question.is_open(now) or not question.content.is_question:
        return "gone"
    if not (question.content.takes_text if choice is None else choice in question.content.choices):
        raise Malformed("the question does not offer that answer")
    kept_until = max(question.expires_at, int(now) + limits.ANSWER_SECONDS)
    accepted = Answer(device.key, caller.name, int(now), choice, text)
    await tx.events.save_answer(question, accepted, kept_until)
    await end(tx, [question], ANSWERED, now)
    await take_back(tx, [question], now)
    return "accepted"


async def dismiss(
    tx: Transaction, caller: Caller, device: Device, event_ids: list[str], now: float
) -> None:
    """Remove cards from this user's devices. A question ends once all its recipients dismiss it."""
    scope, dismissed = await _scope(tx, caller, device), []
    for event_id in event_ids:
        event = await _visible(tx, caller, scope, event_id)
        if event and event.state == OPEN and await tx.events.dismiss(event, caller.user):
            dismissed.append(event)
            if event.content.is_question and await tx.devices.all_have_dismissed(event):
                await end(tx, [event], DISMISSED, now)
    counts = await tx.devices.count(caller.user)
    if counts.get(api.ACTIVE, 0) + counts.get(api.PENDING, 0) > 1:
        await take_back(tx, dismissed, now, only_for=caller.user)


async def outcome(tx: Transaction, caller: Caller, event_id: str, now: float) -> api.Outcome:
    question = await tx.events.find(caller.inbox, event_id)
    if not question or question.publisher != caller.user or question.kind != hint.INPUT:
        raise Refusal("not-found", "this user has asked no such question")
    status = EXPIRED if question.state == OPEN and not question.is_open(now) else question.state
    fields: dict[str, Any] = {"status": status}
    if given := question.answer:
        if given.choice is None and given.text is None:
            raise Refusal("not-found", "the answer has expired with its question")
        fields |= {"choice": given.choice} if given.text is None else {"text": given.text}
        fields |= {"user": given.user, "answered_at": given.at}
    return cast(api.Outcome, fields)


async def _scope(tx: Transaction, caller: Caller, device: Device) -> Scope:
    """Return which events the device may answer or dismiss, even while it is re-registering."""
    grant = await reading_grant(tx, caller)
    return subscription_of(await live(tx, caller, device)).scope.within(grant)


async def _visible(
    tx: Transaction, caller: Caller, scope: Scope, event_id: str
) -> RelayEvent | None:
    event = await tx.events.find(caller.inbox, event_id)
    has_card = event and event.kind != hint.INPUT_RESOLVED
    return event if event and has_card and scope.includes(event.kind, event.session_id) else None
