"""Presence, and what counts as read: the operations `away`, `back` and `activity`.

The broker cannot see the owner (the person who uses the device), so it guesses whether they are
present or away. A wrong guess never deletes or reveals any text. The guess decides three things:

- Whether text on the screen can be marked as read.
- Whether the countdown to a notification's expiry, an hour by default, runs. Absence pauses it.
- Whether an alert, such as an alarm, needs to wake the screen.

The owner is away while any of these reasons holds, and present otherwise:

    dark    Sway says that every output is off, or an alert woke the screen and nobody has come.
    dnd     Do Not Disturb is on.
    others  A program has sent `away`: swayidle, a lock command or the shade.

Of the three decisions, Do Not Disturb affects only the countdown. The owner can still see the
screen, so text can be marked as read and the screen needs no waking.

The shade is our program that draws the pop-up banners and the list of notifications. It sends
`away` with one of three reasons:

    idle    There has been no input for a while.
    unseen  Something, such as a lock screen, covers a banner.
    glance  The shade is showing its "glance": a black screen with the time and an unread count.
            It hides the open app when an alert lights the screen, which may be in a pocket.

An `away` with `hold` lasts as long as its connection, so a client that dies cannot leave the owner
away for ever. Any other `away` ends at `back`, or after its `seconds`, twelve hours by default.

`activity` reports a touch or a key press. On an unlocked screen that an alert woke, it ends the
reason `dark`. At a lock screen (`locked`), it quiets whatever is ringing and keeps the screen lit
for longer. It never marks anything as read. The shade learns of input from Sway's idle protocol,
and takes the screen for locked if Sway then does not show a test surface (shade/presence.py).

Sway does not say whether the session is locked, so the broker never infers that text was seen. A
notification becomes read only when the owner acts on it, or when a client sends `read` while the
owner can see the screen. The shade sends `read` only after the compositor has confirmed a frame
with the text in it, and no frame is confirmed under a lock or on a dark output. Before Sway 1.8,
frames are confirmed under a lock too, so there the shade does not take them as proof of reading.

A device may draw notifications with its own user interface instead of the shade, as the K230's
existing system image does. That interface fetches the list every second with the `history` request,
and never sends `read`. So a notification that it displays stays unread until the owner acts on it.

For example, a reminder rings on a dark, locked screen. The broker lights the screen, and the owner
is still away. They touch the lock screen, and the shade sends `activity` with `locked`. The ringing
stops, but the reminder stays unread and rings again later. They unlock and open the shade, which
sends `read`. Only then is the reminder read.
"""

import asyncio
import socket

from ...base.tasks import spawn
from ...wire import messages as m
from ...wire import operations, switches
from ...wire import switch_messages as s
from ...wire.errors import Refused
from ...wire.framing import encode
from ...wire.limits import AWAY_SECONDS, STREAMS
from ..broker import Broker
from ..sway.shade import ShadeRemote
from ..sway.waking import Waker
from .requests import Operations, Peer, invalid, seconds, word

DEFAULT_REASON = "away"


class PresenceReports:
    def __init__(self, broker: Broker, waker: Waker, shade: ShadeRemote) -> None:
        self._shade = shade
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
            if reason in self._broker.model.away():
                # The shade closes itself only at a new reason, so a repeated one needs a command.
                spawn(self._shade.ask({"command": "close"}))
            self._broker.reading.leave(reason, lasts or AWAY_SECONDS, now)
        return {"state": "away"}

    def _back(self, request: m.Back, peer: Peer) -> m.Done:
        self._waker.owner_is_back()
        with self._broker:
            self._broker.reading.come_back(word("reason", request.get("reason")))
        return {"state": "back"}

    def _activity(self, request: s.Activity, peer: Peer) -> m.Done:
        """Handle a touch or key press. Under a lock it quiets the ring; the owner stays away."""
        if not request["locked"]:
            self._broker.screen.owner_came()
        # Until the broker asks for input, a report may come from its own simulated pointer move.
        elif self._broker.screen.wants_input:
            self._waker.keep_lit()
            with self._broker as now:
                self._broker.reading.quiet(now)
        return {"state": "noted"}

    def _hold(self, reason: str, connection: socket.socket) -> None:
        """Count the owner as away until the client closes the connection, writes to it or dies."""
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
