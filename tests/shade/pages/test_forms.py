"""What the forms for a reminder and for quiet hours send."""

from datetime import datetime

import pytest

from k230_notifications.shade.pages.reminders import ReminderForm
from k230_notifications.wire.switches import DAYS


@pytest.mark.parametrize(
    ("now", "taps", "at"),
    [
        ("15:20", [], "2026-12-31T16:00"),
        ("23:20", [], "2027-01-01T00:00"),
        ("15:20", ["07"], "2027-01-01T07:00"),
        ("05:20", ["07", "Tomorrow"], "2027-01-01T07:00"),
        ("15:20", ["15", "Minutes earlier"], "2026-12-31T15:55"),
        ("15:20", ["Today", "09", ":30"], "2027-01-01T09:30"),
        ("15:20", ["Date…", "Thursday 28 January"], "2027-01-28T16:00"),
    ],
)
def test_a_time_takes_at_most_a_few_taps_and_is_never_in_the_past(pages, now, taps, at):
    pages.now = datetime.fromisoformat(f"2026-12-31T{now}")
    pages.stack.open(form := ReminderForm(pages.stack, pages.now))
    for label in taps:
        pages.tap(label)
    assert form.command(pages.now)["at"] == at


def test_an_edit_leaves_a_schedule_alone_unless_it_was_touched(pages):
    due = {"due": "2027-01-04T08:12:00+00:00", "repeats_label": "Mon, Thu", "repeat": None}
    reminder = {"id": 7, "text": "Bins", "public": False, "paused": False, **due}
    pages.tap("Reminders")
    pages.answer({"reminders": [reminder], "pending": 1, "enabled": True})
    for label in ("Your reminders", "Bins", "Show its text on the banner"):
        pages.tap(label)
    form, edit = pages.stack.page, {"command": "edit-reminder", "id": 7, "text": "Bins"}
    assert form.command(pages.now) == {**edit, "public": True}
    for label in ("09", "Repeat", "Every other week"):
        pages.tap(label)
    timing = {"at": "2027-01-04T09:12", "repeat": "weekly", "interval": 2}
    assert form.command(pages.now) == {**edit, "public": True, **timing}


def test_no_tap_changes_an_intent_so_the_keyboard_s_focus_stays_put(pages):
    pages.tap("Reminders")
    before = pages.intents()
    for label in ("07", "Minutes later", "Show its text on the banner"):
        pages.tap(label)
    assert pages.intents() == before and len(set(before)) == len(before)


def test_a_new_reminder_keeps_its_text_until_it_is_set(pages):
    pages.stack.open(form := ReminderForm(pages.stack, pages.now))
    pages.tap("What is it about?")
    form.field.insert("Bins")
    pages.stack.leave(form)
    pages.tap("Reminders")
    pages.tap("5 min")
    assert pages.sent[-1] == ("add-reminder", {"text": "Bins", "seconds": 300, "public": False})
    for _ in pages.sent[:]:
        pages.answer({"reminders": [{"due": "2026-12-31T15:25", "paused": False}]})
    assert pages.stack.drafts == {}


@pytest.mark.parametrize(
    ("closes", "saved", "shown"),
    [(True, "Bins", "Bins out"), (True, "Glass", "Glass"), (False, "Bins", "Bins")],
    ids=["kept", "changed elsewhere", "cancelled by Back"],
)
def test_an_edit_of_the_text_outlasts_the_shade(pages, closes, saved, shown):
    def edit(text):
        due = {"due": "2027-01-04T08:12:00+00:00", "repeats_label": "", "repeat": None}
        reminder = {"id": 7, "text": text, "public": False, **due}
        return ReminderForm(pages.stack, pages.now, edited=reminder)

    pages.stack.open(form := edit("Bins"))
    pages.tap("Bins")
    form.field.insert(" out")
    if closes:
        form.shade_closing()
    pages.stack.leave(form)
    assert edit(saved).command(pages.now)["text"] == shown


def test_days_taken_out_of_quiet_hours_are_switched_off(pages):
    hours = {day: {"from": "22:00", "until": "07:00"} for day in DAYS}
    general = {"previews": "hidden", "alarms": True, "second_calls": True}
    pages.tap("Settings")
    pages.answer({"sources": [], "quiet_hours": hours, **general})
    for label in ("22:00–07:00", "Friday", "Saturday", "Until 07:00", "06", ":30", "Save"):
        pages.tap(label)
    days = ["mon", "tue", "wed", "thu", "sun"]
    assert [fields for _, fields in pages.sent[1:]] == [
        {"mode": "off", "days": ["fri", "sat"]},
        {"mode": "on", "from": "22:00", "until": "06:30", "days": days},
    ]
