"""The owner's switches: Do Not Disturb, mutes and previews."""

from collections.abc import Mapping
from typing import TypeVar

from ...wire import messages as m
from ...wire import operations
from ...wire.limits import MUTED_SOURCES
from ..broker import Broker
from ..model.controls import Mute, period_of, seconds_to_morning
from ..model.events import SYSTEM, UNKNOWN, PreviewLevel
from ..model.names import APP_PREFIX, claimed_source
from ..model.views import dnd_view, muted_view
from .operations import Operations
from .peer import Peer
from .requests import invalid, seconds, word

T = TypeVar("T")


class Switches:
    def __init__(self, table: Operations, broker: Broker) -> None:
        self._broker = broker
        self._model = broker.model
        table.add(operations.DND, m.SetDnd, self._dnd)
        table.add(operations.MUTE, m.Mute, self._mute)
        table.add(operations.UNMUTE, m.Unmute, self._unmute)
        table.add(operations.PREVIEWS, m.SetPreviews, self._previews)

    def _dnd(self, request: m.SetDnd, peer: Peer) -> m.DndSet:
        mode, lasts = request["mode"], seconds("seconds", request.get("seconds"))
        if lasts and mode != "on":
            raise invalid("only the mode on takes seconds")
        wall = self._broker.now().wall
        controls, hours = self._model.controls, self._model.config.quiet_hours
        if mode == "morning":
            controls = controls.silenced(seconds_to_morning(hours, wall), wall)
        elif mode == "on" or (mode == "toggle" and not self._model.dnd.active):
            controls = controls.silenced(lasts, wall)
        else:
            controls = controls.unsilenced(hours, wall)
        self._broker.set_controls(controls)
        return {"state": "set", "dnd": dnd_view(self._model.dnd)}

    def _mute(self, request: m.Mute, peer: Peer) -> m.MutesSet:
        source_id, wall = request["source_id"], self._broker.now().wall
        muted = self._model.controls.mutes(wall)
        name = muted[source_id].name if source_id in muted else self._name_of(source_id)
        period = period_of(seconds("seconds", request.get("seconds")), wall)
        return self._set_muted(_bounded({**muted, source_id: Mute(name, period)}, "are muted"))

    def _unmute(self, request: m.Unmute, peer: Peer) -> m.MutesSet:
        muted = self._model.controls.mutes(self._broker.now().wall)
        muted.pop(request["source_id"], None)
        return self._set_muted(muted)

    def _previews(self, request: m.SetPreviews, peer: Peer) -> m.Done:
        source_id, previews = request["source_id"], dict(self._model.controls.previews)
        if level := request.get("level"):
            self._name_of(source_id)
            previews[source_id] = PreviewLevel(level)
        else:
            previews.pop(source_id, None)
        previews = _bounded(previews, "have their own previews")
        self._broker.set_controls(self._model.controls._replace(previews=previews))
        return {"state": "set"}

    def _set_muted(self, muted: Mapping[str, Mute]) -> m.MutesSet:
        self._broker.set_controls(self._model.controls._replace(muted=muted))
        return {"state": "set", "muted": muted_view(self._model.controls, self._broker.now())}

    def _name_of(self, source_id: str) -> str:
        """Refuses an id that no sender can have."""
        broker = self._broker
        sources = [SYSTEM, UNKNOWN, *broker.pins.values()]
        parent, _, part = source_id.rpartition("/")
        is_part = any(source.id == parent for source in sources) and word("source_id", part)
        sources += [event.sender.source for event in self._model.history.events.values()]
        sources += [claimed_source(source_id.removeprefix(APP_PREFIX), None, broker.reserved_names)]
        name = next((each.name for each in sources if each.id == source_id), is_part and part)
        if not name:
            raise invalid(f"no such source; an app's id is {APP_PREFIX}NAME, in lower case")
        return name


def _bounded(by_source: dict[str, T], what: str) -> dict[str, T]:
    if len(by_source) > MUTED_SOURCES:
        raise invalid(f"{MUTED_SOURCES} sources {what} already; undo one, or write a rule")
    return by_source
