"""Getting the owner's attention: the model's cues, on the speaker, the LED and the screen."""

import math

from ..base.wall_timer import WakeAlarm
from .broker import Broker
from .cues import Cues
from .model.core import Alert

LIT_SECONDS = 15.0  # at least: long enough to take the device out of a pocket


class Attention:
    def __init__(self, broker: Broker, cues: Cues) -> None:
        self._broker = broker
        self._cues = cues
        self._alarm = WakeAlarm()
        self._alarm_at = math.inf
        self._rings = False
        broker.on_alert.append(self._alerted)
        broker.on_change.append(self._changed)

    def _alerted(self, alert: Alert) -> None:
        event, cue, _ = alert
        self._broker.screen.keep_up()
        if cue is None or (cue.ring_seconds and not self._is_ringing()):
            return  # it may have been answered already
        self._cues.play(cue)
        self._rings = self._rings or bool(cue.ring_seconds)
        if cue.wake:
            self._broker.screen.wake(max(LIT_SECONDS, event.preview_seconds))

    def _changed(self) -> None:
        model = self._broker.model
        if self._rings and not self._is_ringing():
            self._rings = False
            self._cues.stop_ringing()
        unread = any(event.unread for event in model.history.ranked())
        self._cues.light(unread or bool(model.missed.entries))
        again_at = min([math.inf, *(event.again_at for event in model.history.events.values())])
        if again_at != self._alarm_at:
            self._alarm_at = again_at
            self._alarm.set(again_at if again_at < math.inf else None)

    def _is_ringing(self) -> bool:
        return bool(self._broker.model.ringing(self._broker.now()))
