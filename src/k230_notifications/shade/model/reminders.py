"""The two pages of reminders: those that are pending, and a new one."""

from datetime import date, datetime, timedelta
from typing import Literal

from ...base.language import _, ngettext
from ...wire.reminders import TEXT_BYTES, AddReminder, Answer, Reminder, Repeat
from . import words
from .intents import Button, Intent, Verb
from .rows import Buttons, Entry, Heading, Note, Row, Stepper, Steppers
from .text_field import TextField

Unit = Literal["day", "hour", "minute"]

TIMER_MINUTES = (5, 10, 30, 60)
MINUTE_STEP = 5


def pending_rows(answer: Answer, cancelled: set[int], today: date) -> list[Row]:
    listed = [each for each in answer["reminders"] if each["id"] not in cancelled]
    later = answer["pending"] - len(answer["reminders"])
    rows: list[Row] = [Heading("reminders", _("Reminders"), len(listed) + later)]
    if not answer["enabled"]:
        rows.append(Note("off", _("Reminders are switched off, so none will ring")))
    rows += [_entry(each, today) for each in listed]
    if later:
        text = ngettext("And {count} later", "And {count} later", later)
        rows.append(Note("later", text.format(count=later)))
    elif not listed:
        rows.append(Note("none", _("No reminders are set")))
    return rows


def due(reminder: Reminder, today: date) -> str:
    return words.day_and_time(datetime.fromisoformat(reminder["due"]), today)


def _entry(reminder: Reminder, today: date) -> Entry:
    return Entry(
        f"reminder {reminder['id']}",
        "alarm",
        reminder["text"],
        " · ".join(filter(None, (due(reminder, today), reminder["repeats_label"]))),
        Button(_("Cancel"), Intent(Verb.CANCEL_REMINDER, reminder["id"])),
    )


class ReminderForm:
    """Times are local. Until a day is chosen, it is the next on which the time comes."""

    def __init__(self, now: datetime) -> None:
        self.name = TextField(_("What is it about?"), TEXT_BYTES)
        self.repeat: Repeat = "once"
        self._hour, self._minute = (now.hour + 1) % 24, 0
        self._day = now.date()

    def when(self, now: datetime) -> datetime:
        day = max(self._day, now.date())
        chosen = datetime(day.year, day.month, day.day, self._hour, self._minute)
        return chosen if chosen > now else chosen + timedelta(days=1)

    def step(self, unit: Unit, direction: int, now: datetime) -> None:
        if unit == "day":
            self._day = self.when(now).date() + timedelta(days=direction)
        elif unit == "hour":
            self._hour = (self._hour + direction) % 24
        else:
            self._minute = (self._minute + MINUTE_STEP * direction) % 60

    def command(self, seconds: float | None, now: datetime) -> AddReminder:
        text = self.name.text.strip() or (_("Timer") if seconds else _("Reminder"))
        if seconds:
            return {"command": "add-reminder", "text": text, "seconds": seconds}
        at = self.when(now).isoformat(timespec="minutes")
        return {"command": "add-reminder", "text": text, "at": at, "repeat": self.repeat}

    def rows(self, now: datetime) -> list[Row]:
        name = Button(self.name.text or self.name.placeholder, Intent(Verb.NAME_REMINDER), "edit")
        timers = (
            Button(words.age(60 * n), Intent(Verb.ADD_REMINDER, 60 * n)) for n in TIMER_MINUTES
        )
        day = words.day(self.when(now).date(), now.date())
        clock = (
            _stepper(f"{self._hour:02}", "hour", _("An hour earlier"), _("An hour later")),
            _stepper(f"{self._minute:02}", "minute", _("Minutes earlier"), _("Minutes later")),
        )
        labels = {
            "once": _("Once"),
            "daily": _("Daily"),
            "weekdays": _("Weekdays"),
            "weekly": _("Weekly"),
        }
        repeats = [
            Button(label, Intent(Verb.REPEAT, repeat), checked=repeat == self.repeat)
            for repeat, label in labels.items()
        ]
        return [
            Buttons("name", (name,)),
            Heading("in", _("Remind me in")),
            Buttons("timers", tuple(timers)),
            Heading("at", _("Or at")),
            Steppers("time", clock),
            Steppers("day", (_stepper(day, "day", _("A day earlier"), _("A day later")),)),
            Buttons("repeat", tuple(repeats[:2])),
            Buttons("repeat weekly", tuple(repeats[2:])),
        ]


def _stepper(value: str, unit: Unit, less: str, more: str) -> Stepper:
    return Stepper(
        value,
        Button(less, Intent(Verb.STEP, unit, -1), "minus", glyph_only=True),
        Button(more, Intent(Verb.STEP, unit, 1), "plus", glyph_only=True),
    )
