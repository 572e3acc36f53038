"""`away` and `back`: what other programs know of the owner's presence."""

import asyncio
import socket

from ...wire import messages as m
from ...wire import operations
from ...wire.errors import Refused
from ...wire.framing import encode
from ...wire.limits import AWAY_SECONDS, STREAMS
from ..broker import Broker
from .operations import Operations
from .peer import Peer
from .requests import invalid, seconds, word

DEFAULT_REASON = "away"
ECHO_SECONDS = 10.0  # a `back` this soon after a waking is swayidle's answer to that waking


class PresenceReports:
    def __init__(self, table: Operations, broker: Broker) -> None:
        self._broker = broker
        self._held = broker.model.held_away
        self._loop = asyncio.get_running_loop()
        table.add(operations.AWAY, m.Away, self._away)
        table.add(operations.BACK, m.Back, self._back)

    def _away(self, request: m.Away, peer: Peer) -> m.Done | None:
        reason = word("reason", request.get("reason")) or DEFAULT_REASON
        lasts = seconds("seconds", request.get("seconds"))
        if request.get("hold"):
            if lasts:
                raise invalid("give either seconds or hold")
            self._hold(reason, peer.connection)
            return None
        with self._broker as now:
            self._broker.reading.leave(reason, lasts or AWAY_SECONDS, now)
        return {"state": "away"}

    def _back(self, request: m.Back, peer: Peer) -> m.Done:
        if self._broker.screen.seconds_since_woken() > ECHO_SECONDS:
            self._broker.screen.owner_came()
        with self._broker:
            self._broker.reading.come_back(word("reason", request.get("reason")))
        return {"state": "back"}

    def _hold(self, reason: str, connection: socket.socket) -> None:
        """The kernel closes the connection of a reporter that dies."""
        if self._held.total() >= STREAMS:
            raise Refused("too-many-streams")
        connection.send(encode({"state": "away"}))
        held = socket.socket(fileno=connection.detach())
        self._loop.add_reader(held, self._release, reason, held)
        self._held[reason] += 1
        self._broker.publish_soon()

    def _release(self, reason: str, held: socket.socket) -> None:
        self._loop.remove_reader(held)
        held.close()
        self._held[reason] -= 1
        if not self._held[reason]:
            del self._held[reason]
        self._broker.publish_soon()
