"""The settings page, and its form for quiet hours. The broker stores the settings ("switches")."""

import calendar
from collections.abc import Callable, Iterator
from datetime import datetime, time
from typing import TYPE_CHECKING, Any, Literal

from ...base.language import _
from ...wire import operations, switches
from ...wire.errors import BrokerError
from ...wire.messages import State
from ...wire.switch_messages import Day, PreviewLevel, SourceSwitches, Switches
from ..model import pickers, words
from ..model.intents import Button, call
from ..model.rows import Buttons, Cell, Grid, Heading, Item, Note, Row, Switch
from .stack import Page, PageStack, back_button

if TYPE_CHECKING:
    from ...wire.operations import Call

USUAL_NIGHT = time(22), time(7)

Weekdays = tuple[int, ...]  # Monday is 0
SourceSwitch = Literal["banner", "sound", "previews", "breakthrough"]


class SettingsPage(Page):
    """Lists the broker's settings, and fetches them after each change to show what is in force."""

    def __init__(self, stack: PageStack) -> None:
        super().__init__(stack)
        self.title = _("Settings")
        self._switches: Switches | None = None
        self._trouble = ""
        self._opened: str | None = None  # the id of the sender whose own settings are unfolded
        # Each sender's position when first listed, so that a new fetch moves no row under a finger.
        self._order: dict[str, int] = {}
        self._fetch()

    def heard(self, state: State | None) -> None:
        if state and self._trouble:
            self._fetch()

    def rows(self, now: datetime) -> list[Row]:
        if not (current := self._switches):
            return [Note("trouble", self._trouble)] if self._trouble else []
        shows_text = current["previews"] == "text"
        rows: list[Row] = [
            Heading("dnd", _("Do Not Disturb")),
            *self._quiet_rows(current),
            Switch("alarms", _("Alarms still ring"), current["alarms"], call(self._flip, "alarms")),
            Switch(
                "calls",
                _("A second call rings"),
                current["second_calls"],
                call(self._flip, "second_calls"),
            ),
            Heading("sources", _("Sources")),
            Switch("text", _("Show text on banners"), shows_text, call(self._flip, "previews")),
        ]
        for source in sorted(current["sources"], key=lambda each: self._order[each["source_id"]]):
            rows += self._source_rows(source)
        return rows

    def _quiet_rows(self, current: Switches) -> Iterator[Row]:
        """One row for each set of days that have the same hours."""
        periods: dict[tuple[time, time], Weekdays] = {}
        free: Weekdays = ()
        for number, day in enumerate(switches.DAYS):
            if hours := current["quiet_hours"][day]:
                span = time.fromisoformat(hours["from"]), time.fromisoformat(hours["until"])
                periods[span] = (*periods.get(span, ()), number)
            else:
                free = (*free, number)
        for span, days in periods.items():
            title = "–".join(map(words.clock, span))
            edit = call(self._edit_quiet_hours, span, days, True)
            yield Item(f"quiet {days}", "moon", title, words.weekdays(days), edit)
        add = call(self._edit_quiet_hours, USUAL_NIGHT, free, False)
        yield Item("add quiet", "plus", _("Add quiet hours"), tap=add)

    def _source_rows(self, source: SourceSwitches) -> Iterator[Row]:
        source_id, name = source["source_id"], source["name"]
        labels: dict[SourceSwitch, str] = {
            "banner": _("Banner"),
            "sound": _("Sound"),
            "previews": _("Text on the banner"),
            "breakthrough": _("Passes Do Not Disturb"),
        }
        is_open = source_id == self._opened
        summary = " · ".join(label for switch, label in labels.items() if _is_on(source, switch))
        # Even an installed app is marked, as any app that claims its name shares these settings.
        yield Item(
            f"source {source_id}",
            "up" if is_open else "down",
            name if source["verified"] else f"{name} ({_('unverified')})",
            summary if source["banner"] else _("Muted"),
            call(self._toggle_source, source_id),
        )
        for switch, label in labels.items() if is_open else ():
            flip = call(self._flip_for_source, source_id, switch)
            yield Switch(f"{switch} {source_id}", label, _is_on(source, switch), flip, name)

    def _toggle_source(self, source_id: str) -> None:
        self._opened = None if self._opened == source_id else source_id
        self.wanted_in_view = f"breakthrough {source_id}"

    def _edit_quiet_hours(self, span: tuple[time, time], days: Weekdays, exists: bool) -> None:
        self.stack.open(QuietHoursForm(self.stack, span, days, self._change, exists=exists))

    def _flip(self, switch: Literal["alarms", "second_calls", "previews"]) -> None:
        if not (current := self._switches):
            return
        match switch:
            case "alarms":
                self._change(switches.DND_EXCEPTIONS({"alarms": not current["alarms"]}))
            case "second_calls":
                self._change(switches.DND_EXCEPTIONS({"second_calls": not current["second_calls"]}))
            case "previews":
                self._change(
                    switches.ALL_PREVIEWS({"level": _level(current["previews"] != "text")})
                )

    def _flip_for_source(self, source_id: str, switch: SourceSwitch) -> None:
        if not (source := _find(self._switches, source_id)):
            return
        on = not _is_on(source, switch)
        match switch:
            case "banner" if on:
                self._change(operations.UNMUTE({"source_id": source_id}))
            case "banner":
                self._change(operations.MUTE({"source_id": source_id}))
            case "sound":
                self._change(switches.SOUND({"source_id": source_id, "on": on}))
            case "previews":
                self._change(operations.PREVIEWS({"source_id": source_id, "level": _level(on)}))
            case "breakthrough" if on:
                self._change(switches.BREAKTHROUGH({"source_id": source_id, "on": True}))
            case "breakthrough":
                self._stop_breakthrough(source_id)

    def _stop_breakthrough(self, source_id: str) -> None:
        """Stop a source from passing Do Not Disturb.

        First clear the source's setting, and store "off" only if a configured rule still lets the
        source through. A stored "off" does more than a cleared setting: it also blocks the
        important events of a pinned (trusted) source, which pass by default.
        """

        def check(current: Switches) -> None:
            if (source := _find(current, source_id)) and source["breakthrough"]:
                self._change(switches.BREAKTHROUGH({"source_id": source_id, "on": False}))
            else:
                self._fetch()

        self.stack.ask(switches.BREAKTHROUGH({"source_id": source_id, "on": None}), check)

    def _change(self, request: "Call[Any]") -> None:
        def failed(error: BrokerError) -> None:
            self.stack.complain(error)
            self._fetch()  # the broker applies a change even if it fails to save it to disk

        self.stack.ask(request, lambda _reply: self._fetch(), failed)

    def _fetch(self) -> None:
        def done(current: Switches) -> None:
            self._switches = current
            for source in current["sources"]:
                self._order.setdefault(source["source_id"], len(self._order))

        def failed(error: BrokerError) -> None:
            self._trouble = words.trouble(error)

        self._trouble = ""
        self.stack.ask(switches.SWITCHES({}), done, failed)


class QuietHoursForm(Page):
    """One period of quiet hours, and the days on which it starts."""

    def __init__(
        self,
        stack: PageStack,
        span: tuple[time, time],
        days: Weekdays,
        change: "Callable[[Call[Any]], None]",
        *,
        exists: bool,
    ) -> None:
        super().__init__(stack)
        self.title = _("Quiet hours")
        self._ends = [pickers.TimePicker(each) for each in span]
        self._editing = 0  # which time the grid sets: 0 for the start, 1 for the end
        self._days = set(days)
        self._days_before = set(days) if exists else set()
        self._change = change

    def rows(self, now: datetime) -> list[Row]:
        ends = (
            Button(
                label.format(time=words.clock(self._ends[end].time)),
                call(self._edit_end, end),
                checked=end == self._editing,
            )
            for end, label in enumerate((_("From {time}"), _("Until {time}")))
        )
        days = [
            Cell(
                calendar.day_abbr[day],
                Button(
                    calendar.day_name[day], call(self._toggle_day, day), checked=day in self._days
                ),
            )
            for day in range(7)
        ]
        return [
            Buttons("ends", tuple(ends)),
            *self._ends[self._editing].rows(),
            Heading("days", _("Starting on")),
            Grid("workdays", tuple(days[:4])),
            Grid("weekend", (*days[4:], None)),
        ]

    def buttons(self, now: datetime) -> tuple[Button, ...]:
        is_whole = self._days and self._ends[0].time != self._ends[1].time
        remove = (Button(_("Remove"), call(self._remove)),) if self._days_before else ()
        save = Button(_("Save"), call(self._save) if is_whole else None, "done")
        return back_button(glyph_only=True), *remove, save

    def _edit_end(self, end: int) -> None:
        self._editing = end

    def _toggle_day(self, day: int) -> None:
        self._days ^= {day}

    def _remove(self) -> None:
        self._days = set()
        self._save()

    def _save(self) -> None:
        if dropped := self._days_before - self._days:
            self._change(switches.QUIET_HOURS({"mode": "off", "days": _names(dropped)}))
        if self._days:
            start, end = (each.time.isoformat("minutes") for each in self._ends)
            days = _names(self._days)
            self._change(
                switches.QUIET_HOURS({"mode": "on", "from": start, "until": end, "days": days})
            )
        self.stack.leave(self)


def _find(current: Switches | None, source_id: str) -> SourceSwitches | None:
    sources = current["sources"] if current else []
    return next((source for source in sources if source["source_id"] == source_id), None)


def _is_on(source: SourceSwitches, switch: SourceSwitch) -> bool:
    return source[switch] in (True, "text")


def _level(shows_text: bool) -> PreviewLevel:
    return "text" if shows_text else "hidden"


def _names(days: set[int]) -> list[Day]:
    return [switches.DAYS[day] for day in sorted(days)]
