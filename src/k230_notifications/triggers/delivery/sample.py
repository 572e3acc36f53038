"""`k230-triggers test`: a type's card now, whatever its toggle and timing. Nothing is saved."""

import asyncio
import contextlib
from typing import Any

from ...base.language import _
from ...base.program import Failure
from ...base.tasks import in_thread
from ...wire.errors import BrokerError
from ..api.types import Content, Context, Scheduled
from ..engine.cards import Card, card_of
from ..engine.run import contents_of, describe, sign_in
from ..engine.state import ConfiguredType
from ..system import clock
from .sender import Sender

CARD_SECONDS = 600


async def send_sample(configured: ConfiguredType, sender: Sender) -> dict[str, Any]:
    try:
        async with asyncio.timeout(configured.type.timeout.total_seconds()):
            would_fire, card = await in_thread(lambda: _sample(configured))
        await sender.send(card)
    except TimeoutError:
        raise Failure(f"{configured.id} gave no answer in time") from None
    except BrokerError as error:
        raise Failure(str(error)) from error
    return {"would_fire": would_fire}


def _sample(configured: ConfiguredType) -> tuple[bool, Card]:
    context = Context(clock.now(), configured.settings, memory={})
    if waits_for := sign_in(configured, context):
        raise Failure(f"{configured.id} is waiting for {waits_for}")
    try:
        instance = configured.type()
        if isinstance(instance.trigger, Scheduled):
            instance.next_time(context, context.now)
            would_fire = False
        else:
            would_fire = bool(instance.should_fire(context))
        contents = []
        # Content may rest on something that only a check that fires finds out.
        with contextlib.suppress(*([] if would_fire else [Exception])):
            contents = contents_of(instance, context)
        content = contents[0] if contents else Content(configured.id)
        card = card_of(configured.type, content._replace(buttons=()), context.moment)
    except BaseException as error:
        raise Failure(f"{configured.id} failed: {describe(error)}") from error
    assert card.fields
    fields = card.fields | {"ongoing": False, "group": _("Test"), "ttl": CARD_SECONDS}
    return would_fire, card._replace(tag=f"test {configured.id}", fields=fields)
