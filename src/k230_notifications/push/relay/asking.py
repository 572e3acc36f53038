"""`ask`: a question that lasts for as long as somebody waits for its answer."""

import asyncio
import contextlib
import signal
import time

from ...base.tasks import wait_until_set
from .. import api
from .errors import Unavailable
from .model import OPEN, WITHDRAWN, Caller, Draft
from .rules import answers, publishing
from .store import Store

POLL_SECONDS = 0.2  # a folder's announcements reach only its server


async def ask(store: Store, caller: Caller, draft: Draft) -> api.Outcome:
    interrupted = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, interrupted.set)
    async with store.writing() as tx:
        question, _ = await publishing.publish(tx, caller, draft, time.time())
    while not interrupted.is_set():
        with contextlib.suppress(Unavailable):
            async with store.reading() as tx:
                outcome = await answers.outcome(tx, caller, question.event_id, time.time())
            if outcome["status"] != OPEN:
                return outcome
        await wait_until_set(interrupted, POLL_SECONDS)
    async with store.writing() as tx:
        outcome = await answers.outcome(tx, caller, question.event_id, now := time.time())
        if outcome["status"] == OPEN:
            await publishing.end(tx, [question], WITHDRAWN, now)
            await publishing.take_back(tx, [question], now)
        return await answers.outcome(tx, caller, question.event_id, now)
