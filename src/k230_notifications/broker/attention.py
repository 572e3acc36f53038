"""Carrying out the model's alerts, and handling the owner's key bindings and input.

The model decides whether an event sounds, rings or wakes the screen. This module passes those
decisions to the speaker, the LED and the screen, and runs the commands that rules name.
"""

import math
from pathlib import Path

from ..base.tasks import spawn
from ..base.wall_timer import WakeAlarm
from .broker import Broker
from .commands import Commands
from .config import Settings
from .cues import Cues
from .dnd_file import DndFile
from .model.core import Alert
from .model.cues import Cue, wanted_cue
from .model.policy import grant
from .socket.requests import Operations
from .sway import bindings
from .sway.shade import ShadeRemote
from .sway.waking import Waker


class Attention:
    def __init__(self, broker: Broker, table: Operations, socket: Path) -> None:
        self.cues = Cues()
        self._broker = broker
        self._table = table
        self.shade = ShadeRemote(socket)
        note = Path(f"{socket}.waking")
        self.waker = Waker(broker.sway, self.shade, note, broker.reading.can_see)
        self._commands = Commands(Path(f"{socket}.run"), broker.sway.start, broker.tell_owner)
        self._alarm = WakeAlarm()
        self._alarm_at = math.inf
        self._rings: dict[int, Cue] = {}  # the cues now ringing, by `Event.alert`
        self._dnd_file: DndFile | None = None
        self._started = False
        broker.sway.on_binding = self._key_pressed

    def configure(self, settings: Settings) -> None:
        self.cues.configure(settings.cues)
        self._follow_dnd_file(settings.dnd_file)
        if not self._started:
            self._started = True
            self._resume()

    def alerted(self, alert: Alert) -> None:
        event, cue = alert.event, alert.cue
        self._broker.sway.keep_up()
        self._commands.queue(alert.commands, event)
        if cue is None:
            return
        if cue.ring_seconds:
            self._rings[event.alert] = cue
            self._follow_rings()
            if event.alert not in self._rings:
                return  # the ring was stopped before it could start
        else:
            self.cues.play(cue)
        if cue.wake:
            self.waker.wake(event.banner.seconds)
        self.waker.follow(ringing=bool(self._rings))

    def changed(self) -> None:
        model = self._broker.model
        if self._rings:
            self._follow_rings()
        self.waker.follow(ringing=bool(self._rings))
        self.cues.light(model.has_unread())
        if (alert_at := model.next_alert_at()) != self._alarm_at:
            self._alarm_at = alert_at
            self._alarm.set(alert_at if alert_at < math.inf else None)

    def close(self) -> None:
        self.cues.close()

    def _resume(self) -> None:
        """After a restart, resume the rings and the screen waking that were in progress."""
        broker, model = self._broker, self._broker.model
        broker.sway.keep_up()
        self.waker.resume()
        now = broker.now()
        for event in reversed(model.ringing(now)):
            granted = grant(event.sender, event.message, model.config, model.controls)
            self._rings[event.alert] = cue = wanted_cue(event.sender, granted)
            if cue.wake:
                self.waker.wake(event.ring.until - now.awake)
        self._follow_rings()

    def _follow_rings(self) -> None:
        ringing = {event.alert for event in self._broker.model.ringing(self._broker.now())}
        self._rings = {alert: cue for alert, cue in self._rings.items() if alert in ringing}
        self.cues.ring(list(self._rings.values()))

    def _key_pressed(self, binding: str) -> None:
        self._broker.screen.owner_came()
        if commands := bindings.commands_in(binding):
            spawn(bindings.obey(commands, self._table.perform, self.shade), vital=False)

    def _follow_dnd_file(self, path: Path | None) -> None:
        if self._dnd_file and self._dnd_file.path != path:
            self._dnd_file.close()
            self._dnd_file = None
            self._set_shell_dnd(False)
        if path and not self._dnd_file:
            self._dnd_file = DndFile(path, self._set_shell_dnd)

    def _set_shell_dnd(self, on: bool) -> None:
        model = self._broker.model
        model.controls = model.controls._replace(shell_dnd=on)
        self._broker.publish_soon()
