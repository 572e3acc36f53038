"""The operations by which the owner deals with notifications."""

import asyncio
import contextlib
import math

from ...wire import messages as m
from ...wire import operations
from ...wire.text import clean
from ..broker import Broker
from ..responses import TELL_SECONDS, Responses
from .operations import Operations
from .peer import Peer
from .requests import invalid, seconds, word


class Handling:
    def __init__(self, table: Operations, broker: Broker, responses: Responses) -> None:
        self._broker = broker
        self._reading = broker.reading
        self._responses = responses
        table.add(operations.READ, m.Read, self._read)
        table.add(operations.DISMISS, m.Choice, self._dismiss)
        table.add(operations.DISMISS_ALL, m.Nothing, self._dismiss_all)
        table.add(operations.RESTORE, m.Nothing, self._restore)
        table.add(operations.CLEAR_MISSED, m.ClearMissed, self._clear_missed)
        table.add(operations.ACTION, m.Tap, self._tap)
        table.add(operations.INVOKE, m.Press, self._press)
        table.add(operations.REPLY, m.TypedReply, self._reply)
        table.add(operations.SNOOZE, m.Snooze, self._snooze)
        table.add(operations.HIDE, m.Hide, self._hide)
        table.add(operations.HOLD, m.Hold, self._hold)
        table.add(operations.SILENCE, m.Nothing, self._silence)

    async def _read(self, request: m.Read, peer: Peer) -> m.Done:
        last_alert = self._broker.model.history.last_alert
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._broker.screen.be_current(), TELL_SECONDS)
        with self._broker:
            self._reading.shown(request["ids"], last_alert)
        return {"state": "noted"}

    def _dismiss(self, request: m.Choice, peer: Peer) -> m.Done:
        with self._broker.by_owner() as now:
            self._reading.dismiss(self._chosen(request, dismissible=True), now)
        return {"state": "dismissed"}

    def _dismiss_all(self, request: m.Nothing, peer: Peer) -> m.DismissedAll:
        with self._broker.by_owner() as now:
            return {"state": "dismissed", "remaining": self._reading.dismiss_all(now)}

    def _restore(self, request: m.Nothing, peer: Peer) -> m.DoneTo:
        with self._broker.by_owner() as now:
            return {"state": "restored", "id": self._reading.restore(now)}

    def _clear_missed(self, request: m.ClearMissed, peer: Peer) -> m.Done:
        through = request.get("through")
        with self._broker.by_owner():
            self._reading.clear_missed(math.inf if through is None else through)
        return {"state": "cleared"}

    async def _tap(self, request: m.Tap, peer: Peer) -> m.Done:
        with self._broker:
            event_id = self._chosen(request)
        await self._responses.tap(event_id, _token(request))
        return {"state": "requested"}

    async def _press(self, request: m.Press, peer: Peer) -> m.Done:
        await self._responses.press(request["id"], request["index"], _token(request))
        return {"state": "invoked"}

    async def _reply(self, request: m.TypedReply, peer: Peer) -> m.Done:
        if not request["text"].strip():
            raise invalid("a reply needs some text")
        await self._responses.reply(request["id"], clean(request["text"]))
        return {"state": "replied"}

    def _snooze(self, request: m.Snooze, peer: Peer) -> m.Done:
        seconds("seconds", request["seconds"])
        with self._broker.by_owner() as now:
            self._reading.snooze(request["id"], request["seconds"], now)
        return {"state": "snoozed"}

    def _hide(self, request: m.Hide, peer: Peer) -> m.Done:
        with self._broker.by_owner() as now:
            self._reading.hide(request.get("id"), now)
        return {"state": "hidden"}

    def _hold(self, request: m.Hold, peer: Peer) -> m.Done:
        with self._broker as now:
            self._reading.hold(request["id"], request["held"], now)
        return {"state": "set"}

    def _silence(self, request: m.Nothing, peer: Peer) -> m.Done:
        with self._broker.by_owner() as now:
            self._reading.silence(now)
        return {"state": "silenced"}

    def _chosen(self, request: m.Choice, *, dismissible: bool = False) -> int:
        event_id = request.get("id")
        if (event_id is None) != bool(request.get("latest")):
            raise invalid("id must be a whole number, unless latest is true in its place")
        return self._reading.latest(dismissible=dismissible).id if event_id is None else event_id


def _token(request: m.Tap | m.Press) -> str | None:
    return word("activation_token", request.get("activation_token"))
