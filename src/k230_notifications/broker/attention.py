"""Getting the owner's attention: the model's cues, on the speaker, the LED and the screen."""

import math

from ..base.wall_timer import WakeAlarm
from .broker import Broker
from .cues import Cues
from .model.core import Alert
from .model.cues import Cue

LIT_SECONDS = 15.0  # at least: long enough to take the device out of a pocket


class Attention:
    def __init__(self, broker: Broker, cues: Cues) -> None:
        self._broker = broker
        self._cues = cues
        self._alarm = WakeAlarm()
        self._alarm_at = math.inf
        self._rings: dict[int, Cue] = {}  # by the alert that each belongs to
        broker.on_alert.append(self._alerted)
        broker.on_change.append(self._changed)

    def _alerted(self, alert: Alert) -> None:
        event, cue, _ = alert
        self._broker.screen.keep_up()
        if cue is None:
            return
        if cue.ring_seconds:
            self._rings[event.alert] = cue
            self._follow_rings()
            if event.alert not in self._rings:
                return  # it has been answered already
        else:
            self._cues.play(cue)
        if cue.wake:
            self._broker.screen.wake(max(LIT_SECONDS, event.preview_seconds))

    def _changed(self) -> None:
        model = self._broker.model
        if self._rings:
            self._follow_rings()
        unread = any(event.unread for event in model.history.ranked())
        self._cues.light(unread or bool(model.missed.entries))
        again_at = model.history.earliest("again_at")
        if again_at != self._alarm_at:
            self._alarm_at = again_at
            self._alarm.set(again_at if again_at < math.inf else None)

    def _follow_rings(self) -> None:
        ringing = {event.alert for event in self._broker.model.ringing(self._broker.now())}
        self._rings = {alert: cue for alert, cue in self._rings.items() if alert in ringing}
        self._cues.ring(list(self._rings.values()))
