"""`k230-triggers test`: a type's card now, whatever its toggle and timing. Nothing is saved."""

import asyncio
import contextlib
from typing import Any

from ..base.language import _
from ..base.program import Failure
from ..base.tasks import in_thread
from ..wire.errors import BrokerError
from . import system_clock
from .attempt import contents_of, describe, sign_in
from .cards import parcel_of
from .contract import Content, Context, Kind, Scheduled
from .courier import Courier
from .state import Parcel

CARD_SECONDS = 600


async def show(kind: Kind, courier: Courier) -> dict[str, Any]:
    try:
        async with asyncio.timeout(kind.type.timeout.total_seconds()):
            would_fire, parcel = await in_thread(lambda: _try(kind))
        await courier.send(parcel)
    except TimeoutError:
        raise Failure(f"{kind.id} gave no answer in time") from None
    except BrokerError as error:
        raise Failure(str(error)) from error
    return {"would_fire": would_fire}


def _try(kind: Kind) -> tuple[bool, Parcel]:
    context = Context(system_clock.now(), kind.settings, memory={})
    if waits_for := sign_in(kind, context):
        raise Failure(f"{kind.id} is waiting for {waits_for}")
    try:
        instance = kind.type()
        if isinstance(instance.trigger, Scheduled):
            instance.next_time(context, context.now)
            would_fire = False
        else:
            would_fire = bool(instance.should_fire(context))
        contents = []
        # Content may rest on something that only a check that fires finds out.
        with contextlib.suppress(*([] if would_fire else [Exception])):
            contents = contents_of(instance, context)
        content = contents[0] if contents else Content(kind.id)
        parcel = parcel_of(kind.type, content._replace(buttons=()), context.moment)
    except BaseException as error:
        raise Failure(f"{kind.id} failed: {describe(error)}") from error
    assert parcel.fields
    parcel.tag = f"test {kind.id}"
    parcel.fields |= {"ongoing": False, "group": _("Test"), "ttl": CARD_SECONDS}
    return would_fire, parcel
