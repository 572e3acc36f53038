"""The pages for reminders: a form, the list of pending reminders, and a calendar.

The home page's Reminders button opens the form and not the list, since the person usually wants a
new reminder. Times here are local, with no zone: the reminder service, `k230-triggers`, deals with
changes of the clock.
"""

from collections.abc import Callable, Iterator
from datetime import date, datetime, time, timedelta
from functools import partial
from typing import Literal

from ...base.language import _, ngettext
from ...wire.reminders import TEXT_BYTES, Answer, Command, EditReminder, Reminder, Repeat
from ..model import pickers, words
from ..model.intents import Button, Menu, call
from ..model.rows import Buttons, Heading, Item, Note, Row, Switch
from ..model.text_field import REMINDER_DRAFT, TextField
from .stack import Page, PageStack, Toast, back_button

TIMER_MINUTES = (5, 10, 30, 60)
LISTED = 100
CALENDAR_MONTHS = 13

# How a reminder repeats, and its interval: ("weekly", 2) is every other week.
Rhythm = tuple[Repeat, int]
Change = Literal["pause-reminders", "resume-reminders", "skip-reminders", "cancel-reminders"]


class ReminderList(Page):
    """Lists the pending reminders. `ReminderForm` skips and deletes through this page too."""

    def __init__(self, stack: PageStack) -> None:
        super().__init__(stack)
        self.title = _("Reminders")
        self._answer: Answer | None = None
        self._trouble = ""  # the error text, if the list could not be fetched
        # Ids of deleted reminders. They are hidden at once, and cancelled when the Undo toast ends.
        self._deleted: set[int] = set()
        self.fetch()

    def summary(self, today: date) -> str:
        """Return a line that sums up the list, for the form to show.

        The line is never empty, so the form's rows do not shift when the list arrives.
        """
        if not self._answer:
            return self._trouble or "…"
        if soonest := next((each for each in self._pending() if not each["paused"]), None):
            return _("Next: {time}").format(time=_due(soonest, today))
        return _("All are paused") if self._pending() else _("None yet")

    def fetch(self) -> None:
        def done(answer: Answer) -> None:
            self._answer, self._trouble = answer, ""

        def failed(reason: str) -> None:
            self._answer, self._trouble = None, reason

        self.stack.ask_triggers({"command": "list-reminders", "limit": LISTED}, done, failed)

    def rows(self, now: datetime) -> list[Row]:
        if not self._answer:
            return [Note("trouble", self._trouble)] if self._trouble else []
        rows = [self._row(reminder, now.date()) for reminder in self._pending()]
        if later := self._answer["pending"] - len(self._answer["reminders"]):
            text = ngettext("And {count} later", "And {count} later", later)
            rows.append(Note("later", text.format(count=later)))
        elif not rows:
            rows.append(Note("none", _("No reminders are set")))
        if not self._answer["enabled"]:
            rows.insert(0, Note("off", _("Reminders are switched off, so none will ring")))
        return rows

    def buttons(self, now: datetime) -> tuple[Button, ...]:
        return back_button(), Button(_("New reminder"), call(self._open_form, None), "plus")

    def change(self, command: Change, reminder_id: int) -> None:
        def done(answer: Answer) -> None:
            if command == "skip-reminders":
                when = _due(answer["reminders"][0], date.today())
                self.stack.show_toast(Toast(_("Next: {time}").format(time=when)))
            self.fetch()

        def failed(reason: str) -> None:
            self._deleted.discard(reminder_id)
            self.stack.show_toast(Toast(reason))
            self.fetch()

        self.stack.ask_triggers({"command": command, "ids": [reminder_id]}, done, failed)

    def delete(self, reminder_id: int) -> None:
        self._deleted.add(reminder_id)
        undo = partial(self._deleted.discard, reminder_id)
        commit = partial(self.change, "cancel-reminders", reminder_id)
        self.stack.show_toast(Toast(_("Reminder deleted"), undo, commit))

    def _pending(self) -> list[Reminder]:
        listed = self._answer["reminders"] if self._answer else []
        return [reminder for reminder in listed if reminder["id"] not in self._deleted]

    def _row(self, reminder: Reminder, today: date) -> Row:
        reminder_id, paused = reminder["id"], reminder["paused"]
        when = _("Paused") if paused else _due(reminder, today)
        return Item(
            f"reminder {reminder_id}",
            "pause" if paused else "alarm",
            reminder["text"],
            " · ".join(filter(None, (when, reminder["repeats_label"]))),
            call(self._open_form, reminder_id),
            Button(_("Resume"), call(self.change, "resume-reminders", reminder_id))
            if paused
            else Button(_("Pause"), call(self.change, "pause-reminders", reminder_id)),
        )

    def _open_form(self, reminder_id: int | None) -> None:
        reminder = next((each for each in self._pending() if each["id"] == reminder_id), None)
        self.stack.open(ReminderForm(self.stack, datetime.now(), self, reminder))


class ReminderForm(Page):
    """Sets a new reminder, or edits one."""

    def __init__(
        self,
        stack: PageStack,
        now: datetime,
        reminders: ReminderList | None = None,
        edited: Reminder | None = None,
    ) -> None:
        super().__init__(stack)
        self.title = _("Edit reminder") if edited else _("New reminder")
        self._list = reminders or ReminderList(stack)
        self._edited = edited
        self._saving = False
        self._text = TextField(_("What is it about?"), TEXT_BYTES)
        # An edit's key includes the saved text, so that a draft cannot undo a later change to it.
        self._draft_key = (edited["id"], edited["text"]) if edited else REMINDER_DRAFT
        if edited:
            self._text.insert(edited["text"])
            self._text = stack.drafts.pop(self._draft_key, self._text)
        else:
            self._text = stack.drafts.setdefault(self._draft_key, self._text)
        self._public = bool(edited and edited["public"])
        self._rhythm: Rhythm | None = None  # the repeat setting, or None until the person picks one
        due = datetime.fromisoformat(edited["due"]) if edited else None
        self._day = due.date() if due else now.date()
        self._clock = pickers.TimePicker(due.time() if due else time((now.hour + 1) % 24))
        self._opened_on = self._day, self._clock.time

    def shade_closing(self) -> None:
        """Keep an unsaved edit of the text. Back does not keep it, so that Back cancels an edit."""
        if self._edited and self._text.text != self._edited["text"]:
            self.stack.drafts[self._draft_key] = self._text

    @property
    def _moved(self) -> bool:
        return (self._day, self._clock.time) != self._opened_on

    def when(self, now: datetime) -> datetime:
        """Return the chosen day and time. A time that has already passed today means tomorrow."""
        chosen = datetime.combine(max(self._day, now.date()), self._clock.time)
        return chosen if chosen > now else chosen + timedelta(days=1)

    # What the form shows

    def rows(self, now: datetime) -> list[Row]:
        text = self._text.text or self._text.placeholder
        flip_public = call(self._flip_public)
        return [
            *self._first_rows(now.date()),
            Item("text", "edit", text, tap=call(self._start_typing)),
            *(() if self._edited else self._timer_rows()),
            Buttons("days", self._day_buttons(now)),
            *self._clock.rows(),
            Item("repeat", "repeat", _("Repeat"), self._rhythm_label(), call(self._open_rhythms)),
            Switch("public", _("Show its text on the banner"), self._public, flip_public),
        ]

    def buttons(self, now: datetime) -> tuple[Button, ...]:
        when = words.day_and_time(self.when(now), now.date())
        label = _("Set for {time}").format(time=when)
        if self._edited and not self._moved:
            label = _("Save")
        return back_button(glyph_only=True), Button(label, call(self._save), "done")

    def _first_rows(self, today: date) -> Iterator[Row]:
        if self._edited:
            skip = call(self._skip, self._edited["id"]) if self._edited["repeats_label"] else None
            delete = Button(_("Delete"), call(self._delete, self._edited["id"]))
            yield Buttons("changes", (Button(_("Skip the next"), skip), delete))
        elif self._list not in self.stack.pages:
            detail = self._list.summary(today)
            yield Item("pending", "alarm", _("Your reminders"), detail, call(self._show_list))

    def _timer_rows(self) -> Iterator[Row]:
        timers = (Button(words.age(60 * n), call(self._start_timer, 60 * n)) for n in TIMER_MINUTES)
        yield Heading("in", _("Remind me in"))
        yield Buttons("timers", tuple(timers))
        yield Heading("at", _("Or at"))

    def _day_buttons(self, now: datetime) -> tuple[Button, ...]:
        today, chosen = now.date(), self.when(now).date()
        near = today, today + timedelta(days=1)
        other = _("Date…") if chosen in near else words.day(chosen, today)
        return (
            *(
                Button(words.day(day, today), call(self._choose_day, day), checked=day == chosen)
                for day in near
            ),
            Button(other, call(self._open_calendar), checked=chosen not in near),
        )

    def _rhythm_label(self) -> str:
        if self._rhythm or not (edited := self._edited):
            return _rhythms()[self._rhythm or ("once", 1)]
        offered = edited["repeat"] and _rhythms().get((edited["repeat"], edited["interval"]))
        return offered or edited["repeats_label"]

    # What the form's buttons do

    def _start_typing(self) -> None:
        self.field = self._text

    def _choose_day(self, day: date) -> None:
        self._day = day

    def _choose_rhythm(self, rhythm: Rhythm) -> None:
        self._rhythm = rhythm

    def _flip_public(self) -> None:
        self._public = not self._public

    def _open_calendar(self) -> None:
        self.stack.open(Calendar(self.stack, self.when(datetime.now()).date(), self._choose_day))

    def _open_rhythms(self) -> None:
        options = (
            Button(
                label,
                call(self._choose_rhythm, rhythm),
                "done" if label == self._rhythm_label() else None,
            )
            for rhythm, label in _rhythms().items()
        )
        self.stack.menu = Menu(_("Repeat"), "", tuple(options))

    def _skip(self, reminder_id: int) -> None:
        self._list.change("skip-reminders", reminder_id)
        self._show_list()

    def _delete(self, reminder_id: int) -> None:
        self._list.delete(reminder_id)
        self._show_list()

    def _start_timer(self, seconds: float) -> None:
        text = self._text.text.strip() or _("Timer")
        self._send(
            {"command": "add-reminder", "text": text, "seconds": seconds, "public": self._public}
        )

    def _save(self) -> None:
        self._send(self.command(datetime.now()))

    def command(self, now: datetime) -> Command:
        text, public = self._text.text.strip() or _("Reminder"), self._public
        at = self.when(now).isoformat(timespec="minutes")
        if not self._edited:
            repeat, interval = self._rhythm or ("once", 1)
            return {
                "command": "add-reminder",
                "text": text,
                "public": public,
                "at": at,
                "repeat": repeat,
                "interval": interval,
            }
        # Send the time and the repeat setting only if the person changed them. The form cannot
        # express every schedule, and would otherwise overwrite one that was set elsewhere.
        edit: EditReminder = {
            "command": "edit-reminder",
            "id": self._edited["id"],
            "text": text,
            "public": public,
        }
        if self._moved:
            edit["at"] = at
        if self._rhythm:
            edit["repeat"], edit["interval"] = self._rhythm
        return edit

    def _send(self, command: Command) -> None:
        def done(answer: Answer) -> None:
            self.stack.drafts.pop(self._draft_key, None)
            reminder = answer["reminders"][0]
            message = _("Reminder set for {time}").format(time=_due(reminder, date.today()))
            self.stack.show_toast(
                Toast(_("Saved, and still paused") if reminder["paused"] else message)
            )
            self._list.fetch()
            self._show_list()

        def failed(reason: str) -> None:
            self._saving = False
            self.stack.show_toast(Toast(reason))

        if not self._saving:
            self._saving = True
            self.stack.ask_triggers(command, done, failed)

    def _show_list(self) -> None:
        """Replace the form with the list, unless the person has already left the form."""
        if self in self.stack.pages:
            self.stack.leave(self)
            if self._list not in self.stack.pages:
                self.stack.open(self._list)


class Calendar(Page):
    """A year of months to scroll through. A tap on a day returns to the form."""

    def __init__(self, stack: PageStack, chosen: date, choose: Callable[[date], None]) -> None:
        super().__init__(stack)
        self.title = _("Date")
        self._chosen, self._choose = chosen, choose

    def rows(self, now: datetime) -> list[Row]:
        return list(pickers.calendar_rows(now.date(), CALENDAR_MONTHS, self._chosen, self._pick))

    def _pick(self, day: date) -> None:
        self._choose(day)
        self.stack.leave(self)


def _due(reminder: Reminder, today: date) -> str:
    return words.day_and_time(datetime.fromisoformat(reminder["due"]), today)


def _rhythms() -> dict[Rhythm, str]:
    return {
        ("once", 1): _("Once"),
        ("daily", 1): _("Daily"),
        ("weekdays", 1): _("Weekdays"),
        ("daily", 2): _("Every other day"),
        ("weekly", 1): _("Weekly"),
        ("weekly", 2): _("Every other week"),
        ("monthly", 1): _("Monthly"),
        ("yearly", 1): _("Yearly"),
    }
