"""The reminder requests of `wire.reminders`, sent to a real `k230-triggers run`."""

from datetime import datetime, timedelta

import pytest

from k230_notifications.base.program import Failure
from tools.lab.triggers import Triggers


def test_reminders_are_added_listed_and_cancelled(lab, broker):
    triggers = Triggers(lab, env={"TZ": "UTC"})
    year = datetime.now().year + 2
    for repeat in ("once", "daily", "weekdays", "weekly", "monthly", "yearly"):
        triggers.ask("add-reminder", text=repeat, at=f"{year}-01-31T07:30", repeat=repeat)
    [tea] = triggers.ask("add-reminder", text="Tea", seconds=3600, public=True)["reminders"]
    assert (tea["public"], tea["repeats"], tea["repeats_label"]) == (True, "once", "")
    assert triggers.ask("list-reminders", limit=1) == {
        "reminders": [tea],
        "pending": 7,
        "enabled": True,
    }
    assert triggers.ask("cancel-reminders", ids=[tea["id"]])["pending"] == 6

    triggers.kill()  # loses nothing, as the service saves each change before it answers
    day = datetime(year, 1, 31)
    monday = day + timedelta(7 - day.weekday())
    assert {each["text"]: (each["repeats"], each["due"]) for each in triggers.remind("--list")} == {
        text: (repeats, f"{first:%F}T07:30:00+00:00")
        for text, repeats, first in [
            ("once", "once", day),
            ("daily", "every day", day),
            ("weekdays", "every weekday", day if day.weekday() < 5 else monday),
            ("weekly", f"{day:%a}".lower(), day),
            ("monthly", "every month", day),
            ("yearly", "every year", day),
        ]
    }


def test_a_reminder_is_edited_skipped_paused_and_resumed(lab, broker):
    triggers = Triggers(lab, env={"TZ": "UTC"})
    year = datetime.now().year + 2

    def changed(command, **fields):
        [reminder] = triggers.ask(command, **fields)["reminders"]
        return reminder

    def next_time():
        return triggers.ask("next-reminder")["due"]

    assert next_time() is None
    first, second = f"{year}-01-01T07:30", f"{year}-01-01T15:30:00+00:00"
    added = changed("add-reminder", text="Pills", at=first, repeat="hourly", interval=8)
    assert (added["repeat"], added["interval"], added["repeats"]) == ("hourly", 8, "every 8 hours")
    edited = changed("edit-reminder", id=1, text="Drops", public=True)
    assert edited == added | {"text": "Drops", "public": True}
    assert changed("skip-reminders", ids=[1])["due"] == next_time() == second
    assert changed("pause-reminders", ids=[1])["paused"] and next_time() is None
    assert not changed("resume-reminders", ids=[1])["paused"] and next_time() == second
    assert changed("edit-reminder", id=1, repeat="daily")["repeats"] == "every day"


def test_one_that_is_added_rings_and_the_answer_says_if_it_would_not(lab, broker):
    triggers = Triggers(lab)
    triggers.ask("add-reminder", text="Tea", seconds=0.1)
    broker.await_event("Tea")
    triggers.run("disable", "reminder")
    assert not triggers.ask("add-reminder", text="Bed", at="23:00")["enabled"]


def test_a_bad_command_is_refused_with_the_reason_and_changes_nothing(lab):
    triggers = Triggers(lab)
    before = triggers.ask("add-reminder", text="Tea", seconds=3600)
    for fields, reason in [
        ({}, "either seconds or at"),
        ({"seconds": 0}, "more than zero"),
        ({"seconds": "10"}, "must be a number"),
        ({"seconds": 10, "repeat": "daily"}, "only at can repeat"),
        ({"at": "7"}, "local time"),
        ({"at": "07:00+01:00"}, "local time"),
        ({"at": "9999-12-31T23:59"}, "local time"),
        ({"at": "2020-01-01T07:00"}, "already passed"),
        ({"at": "07:00", "repeat": "often"}, "must be one of"),
        ({"at": "07:00", "repeat": "daily", "interval": 0}, "from 1 to 999"),
        ({"at": "07:00", "interval": 2}, "an interval needs"),
        ({"at": "07:00", "text": " "}, "say what"),
        ({"at": "07:00", "text": "é" * 251}, "500 bytes"),
    ]:
        with pytest.raises(Failure, match=reason):
            triggers.ask("add-reminder", **{"text": "Bed"} | fields)
    with pytest.raises(Failure, match="no reminder 9"):
        triggers.ask("cancel-reminders", ids=[1, 9])
    assert triggers.ask("list-reminders") == before
