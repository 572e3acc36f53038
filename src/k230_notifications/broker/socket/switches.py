"""The operations on switches: settings made by hand, such as a mute (see docs/switches.md)."""

import datetime
from collections.abc import Mapping
from typing import TypeVar

from ...base.language import _
from ...base.times import parse_time_of_day
from ...wire import messages as m
from ...wire import operations, switches
from ...wire import switch_messages as s
from ...wire.limits import MUTED_SOURCES
from ..broker import Broker
from ..identity.pins import PUSH
from ..model.controls import Controls, Mute, period_of, week_view
from ..model.events import SYSTEM, UNKNOWN, Manner, Message, PreviewLevel, Sender, Source, Trust
from ..model.names import APP_PREFIX, claimed_source, subsource
from ..model.policy import Grant, grant
from ..model.rules import QuietHours
from ..model.views import dnd_view, muted_view, shown_name
from .requests import Operations, Peer, invalid, seconds, word

T = TypeVar("T")


class Switchboard:
    """Handles the switch operations: validates each request, and stores the new `Controls`."""

    def __init__(self, broker: Broker) -> None:
        self._broker = broker
        self._model = broker.model

    def add_operations(self, table: Operations) -> None:
        table.add(operations.DND, m.SetDnd, self._dnd)
        table.add(operations.MUTE, m.Mute, self._mute)
        table.add(operations.UNMUTE, m.Unmute, self._unmute)
        table.add(operations.PREVIEWS, m.SetPreviews, self._previews)
        table.add(switches.SWITCHES, m.Nothing, lambda _request, _peer: self._view())
        table.add(switches.SOUND, s.SetSwitch, self._sound)
        table.add(switches.BREAKTHROUGH, s.SetSwitch, self._breakthrough)
        table.add(switches.ALL_PREVIEWS, s.SetAllPreviews, self._all_previews)
        table.add(switches.QUIET_HOURS, s.SetQuietHours, self._quiet_hours)
        table.add(switches.DND_EXCEPTIONS, s.SetDndExceptions, self._dnd_exceptions)

    @property
    def _controls(self) -> Controls:
        return self._model.controls

    def _dnd(self, request: m.SetDnd, peer: Peer) -> m.DndSet:
        mode, lasts = request["mode"], seconds("seconds", request.get("seconds"))
        if lasts and mode != "on":
            raise invalid("only the mode on takes seconds")
        with self._broker as now:
            wall, was_on = now.wall, self._model.dnd.active
        controls, week = self._controls, self._model.config.quiet_hours
        if mode == "morning":
            controls = controls.silenced(controls.seconds_to_morning(week, wall), wall)
        elif mode == "on" or (mode == "toggle" and not was_on):
            controls = controls.silenced(lasts, wall)
        else:
            controls = controls.unsilenced(week, wall)
        self._broker.set_controls(controls)
        return {"state": "set", "dnd": dnd_view(self._model.dnd)}

    def _mute(self, request: m.Mute, peer: Peer) -> m.MutesSet:
        source_id, wall = request["source_id"], self._broker.now().wall
        muted = self._controls.mutes(wall)
        name = muted[source_id].name if source_id in muted else self._source(source_id).name
        mute = Mute(name, period_of(seconds("seconds", request.get("seconds")), wall))
        unmuted = _with(self._controls.unmuted, source_id, None)
        self._broker.set_controls(
            self._controls._replace(muted=_with(muted, source_id, mute), unmuted=unmuted)
        )
        return self._mutes_view(source_id)

    def _unmute(self, request: m.Unmute, peer: Peer) -> m.MutesSet:
        """Remove a source's mute switch or, if it has none, override a rule that mutes it."""
        source_id = request["source_id"]
        muted, unmuted = self._controls.mutes(self._broker.now().wall), self._controls.unmuted
        if not muted.pop(source_id, None):
            source = self._find(source_id)
            if source and self._usual_grant(source).decision.effects.mute:
                unmuted = _with(unmuted, source_id, True)
        self._broker.set_controls(self._controls._replace(muted=muted, unmuted=unmuted))
        return self._mutes_view(source_id)

    def _previews(self, request: m.SetPreviews, peer: Peer) -> m.Done:
        level = _level(request.get("level"))
        previews = self._checked_with(self._controls.previews, request["source_id"], level)
        self._broker.set_controls(self._controls._replace(previews=previews))
        return {"state": "set"}

    def _sound(self, request: s.SetSwitch, peer: Peer) -> s.Switches:
        sounds = self._checked_with(self._controls.sounds, request["source_id"], request.get("on"))
        return self._set(self._controls._replace(sounds=sounds))

    def _breakthrough(self, request: s.SetSwitch, peer: Peer) -> s.Switches:
        before = self._controls.breakthroughs
        after = self._checked_with(before, request["source_id"], request.get("on"))
        return self._set(self._controls._replace(breakthroughs=after))

    def _all_previews(self, request: s.SetAllPreviews, peer: Peer) -> s.Switches:
        return self._set(self._controls._replace(all_previews=_level(request.get("level"))))

    def _quiet_hours(self, request: s.SetQuietHours, peer: Peer) -> s.Switches:
        if not (names := request.get("days", switches.DAYS)):
            raise invalid("days names no day; leave it out for every day")
        days = [switches.DAYS.index(name) for name in names]
        week = {day: hours for day, hours in self._controls.quiet_days.items() if day not in days}
        if request["mode"] == "on":
            week |= dict.fromkeys(days, _hours(request.get("from"), request.get("until")))
        elif request["mode"] == "off":
            week |= dict.fromkeys(days)
        return self._set(self._controls._replace(quiet_days=week))

    def _dnd_exceptions(self, request: s.SetDndExceptions, peer: Peer) -> s.Switches:
        controls = self._controls
        if (alarms := request.get("alarms")) is not None:
            controls = controls._replace(alarms=alarms)
        if (second_calls := request.get("second_calls")) is not None:
            controls = controls._replace(second_calls=second_calls)
        return self._set(controls)

    def _set(self, controls: Controls) -> s.Switches:
        self._broker.set_controls(controls)
        return self._view() | {"state": "set"}

    def _checked_with(
        self, by_source: Mapping[str, T], source_id: str, value: T | None
    ) -> dict[str, T]:
        if value is not None:
            self._source(source_id)
        return _with(by_source, source_id, value)

    def _view(self) -> s.Switches:
        wall = self._broker.now().wall
        controls, config = self._controls, self._model.config
        sources = {source.id: source for source in self._model.sources_seen()}
        switched = [*controls.mutes(wall), *controls.unmuted, *controls.previews]
        for source_id in (*switched, *controls.sounds, *controls.breakthroughs):
            if source_id not in sources and (source := self._unseen_source(source_id)):
                sources[source_id] = source
        return {
            "state": "listed",
            "sources": [self._source_view(source, wall) for source in sources.values()],
            "previews": (
                controls.all_previews or config.show_previews or PreviewLevel.HIDDEN
            ).value,
            "quiet_hours": week_view(controls.quiet_week(config.quiet_hours)),
            "alarms": controls.alarms,
            "second_calls": controls.second_calls,
        }

    def _source_view(self, source: Source, wall: float) -> s.SourceSwitches:
        granted = self._usual_grant(source)
        effects = granted.decision.effects
        return {
            "source_id": source.id,
            "name": shown_name(source),
            "icon": source.icon,
            "verified": source.verified,
            "banner": not (effects.mute or effects.block or self._controls.is_muted(source, wall)),
            "sound": effects.sound is not False,
            "previews": granted.preview.value,
            "breakthrough": granted.breakthrough,
        }

    def _mutes_view(self, source_id: str) -> m.MutesSet:
        reply: m.MutesSet = {
            "state": "set",
            "muted": muted_view(self._controls, self._broker.now()),
        }
        if source_id not in self._known_sources():
            detail = _(
                "no notification has come from {source} lately; `switches` lists the sources"
            )
            reply["detail"] = detail.format(source=source_id)
        return reply

    def _usual_grant(self, source: Source) -> Grant:
        """Return what an ordinary notification from this source would be granted."""
        is_pushed = PUSH.id in source.ids
        usual = Message("", manner=Manner(discreet=is_pushed))
        return grant(Sender(source, "", source.id), usual, self._model.config, self._controls)

    def _source(self, source_id: str) -> Source:
        if not (source := self._find(source_id)):
            name = source_id.removeprefix(APP_PREFIX)
            app = claimed_source(name, None, frozenset()).id
            raise invalid(f"no such source; `switches` lists them. For an app, write {app}")
        return source

    def _find(self, source_id: str) -> Source | None:
        return self._known_sources().get(source_id) or self._unseen_source(source_id)

    def _known_sources(self) -> dict[str, Source]:
        seen = self._model.sources_seen()
        parents = [source.parent for source in seen if source.parent]
        return {each.id: each for each in (*self._fixed_sources(), *parents, *seen)}

    def _fixed_sources(self) -> list[Source]:
        return [SYSTEM, UNKNOWN, *self._broker.pins.values()]

    def _unseen_source(self, source_id: str) -> Source | None:
        """Build a Source for an id that has sent nothing lately. None if the id is impossible."""
        reserved = self._broker.reserved_names
        parent_id, _slash, part = source_id.rpartition("/")
        for source in self._fixed_sources():
            if source.id == source_id:
                return source
            if source.id == parent_id and word("source_id", part):
                return subsource(source, Source(part, part, None, Trust.PINNED), reserved)
        claimed = claimed_source(source_id.removeprefix(APP_PREFIX), None, reserved)
        return claimed if claimed.id == source_id else None


def _with(by_source: Mapping[str, T], source_id: str, value: T | None) -> dict[str, T]:
    """Return a copy with one source's switch set, or removed if the value is None."""
    if value is None:
        return {each: switch for each, switch in by_source.items() if each != source_id}
    if source_id not in by_source and len(by_source) >= MUTED_SOURCES:
        raise invalid(
            f"{MUTED_SOURCES} sources have this switch already; undo one, or write a rule"
        )
    return {**by_source, source_id: value}


def _level(name: str | None) -> PreviewLevel | None:
    return PreviewLevel(name) if name else None


def _hours(start: str | None, end: str | None) -> QuietHours:
    if not start or not end or (hours := QuietHours(_time(start), _time(end))).start == hours.end:
        raise invalid("give both from and until, as two different times")
    return hours


def _time(text: str) -> datetime.time:
    try:
        return parse_time_of_day(text)
    except ValueError as error:
        raise invalid(str(error)) from error
