"""Presence, and what counts as read: the operations `away`, `back` and `activity`.

The broker cannot see the owner. It guesses, and a guess only ever sets a mark: it deletes no text,
and shows none. The guess decides three things. An event can become read only while the owner is
present. An event's default hour in history runs only while they are present. And a cue wakes the
screen only while they are away.

The owner is away while there is any reason to think so, and present when there is none:

    dark    Sway says that every output is off, or a cue woke the screen and nobody has come
    dnd     Do Not Disturb is on. This reason alone still lets the owner read in the open shade
    others  a program sent `away`: the shade (idle, unseen, glance), swayidle or a lock command

An `away` with `hold` lasts as long as its connection, so a reporter that dies cannot leave the
owner away for ever. Any other ends at `back`, or by itself after twelve hours.

Sway does not say whether the session is locked, so the broker never infers that text was seen. An
event becomes read only when the owner acts on it, or when a client sends `read` while the owner is
present. The shade sends that only after the compositor has confirmed a frame with the text in it,
and no frame is confirmed under a lock or on a dark output. A shell that only polls `history` sends
no `read`, so nothing that it shows becomes read.

For example: a reminder rings on a dark, locked screen. The broker lights the screen, and the owner
is still away. They touch the locker, and the shade reports `activity` with `locked`. The ring goes
quiet, but the card stays unread and rings again later. They unlock and open the shade, which sends
`read`. Only then is the card read.
"""

import asyncio
import socket

from ...wire import messages as m
from ...wire import operations, switches
from ...wire import switch_messages as s
from ...wire.errors import Refused
from ...wire.framing import encode
from ...wire.limits import AWAY_SECONDS, STREAMS
from ..broker import Broker
from ..sway.waking import Waker
from .requests import Operations, Peer, invalid, seconds, word

DEFAULT_REASON = "away"


class PresenceReports:
    def __init__(self, broker: Broker, waker: Waker) -> None:
        self._waker = waker
        self._broker = broker
        self._held = broker.model.held_away
        self._loop = asyncio.get_running_loop()

    def add_operations(self, table: Operations) -> None:
        table.add(operations.AWAY, m.Away, self._away)
        table.add(operations.BACK, m.Back, self._back)
        table.add(switches.ACTIVITY, s.Activity, self._activity)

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
        self._waker.owner_is_back()
        with self._broker:
            self._broker.reading.come_back(word("reason", request.get("reason")))
        return {"state": "back"}

    def _activity(self, request: s.Activity, peer: Peer) -> m.Done:
        """A touch or key under a lock proves less than one on the open screen: it reads nothing."""
        if not request["locked"]:
            self._broker.screen.owner_came()
        elif self._broker.screen.wants_input:  # else it may be our own feigned activity
            self._waker.keep_lit()
            with self._broker as now:
                self._broker.reading.quiet(now)
        return {"state": "noted"}

    def _hold(self, reason: str, connection: socket.socket) -> None:
        """Stay away for as long as the connection is open, which ends if the reporter dies."""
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
