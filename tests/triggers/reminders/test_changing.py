"""Editing, pausing and skipping reminders, on a fake clock that starts on Monday 2027-01-04."""

import pytest

from k230_notifications.base.program import Failure
from k230_notifications.triggers.reminders import commands
from k230_notifications.triggers.reminders.ringing import ReminderType
from tests.triggers.world import DAY, HOUR, MINUTE, World

pytestmark = pytest.mark.usefixtures("zone")


def with_reminder(line):
    world = World("2027-01-04 12:00", ReminderType)
    world.type(f"{line} Pills")
    world.run()
    return world


@pytest.mark.parametrize(
    ("before", "edit", "due", "repeats"),
    [
        ("--at 7am --weekdays", "--at 8am", "01-05 08:00", "every weekday"),
        ("--at 7am --every mon,thu", "--at 8pm", "01-04 20:00", "mon,thu"),
        ("--at 'fri 7am' --every 2w", "--at 8am", "01-08 08:00", "every 2 weeks"),
        ("--at 'fri 7am' --every week", "--at 'sat 9am'", "01-09 09:00", "sat"),
        ("--at 'Jan 31 7am' --every month", "--at 9am", "01-31 09:00", "every month"),
        ("--at 4pm --every 8h", "--at 1pm", "01-04 13:00", "every 8 hours"),
        ("--at 'fri 7am'", "--every week", "01-08 07:00", "fri"),
        ("--at 'fri 7am'", "--at 8am", "01-08 08:00", "once"),
        ("--at 7am --daily", "--once", "01-05 07:00", "once"),
        ("--at 7am --daily", "--at 9am --once", "01-05 09:00", "once"),
        ("--at 7am", "--at 3pm", "01-04 15:00", "once"),
        ("--at 7am", "--in 10m", "01-04 12:10", "once"),
        ("--in 1h", "--daily", "01-04 13:00", "every day"),
    ],
)
def test_an_edit_changes_what_is_given_and_keeps_the_rest(before, edit, due, repeats):
    world = with_reminder(f"--public {before}")
    edited = world.type(f"--edit 1 {edit}").described()
    assert (edited["id"], edited["text"], edited["public"]) == (1, "Pills", True)
    assert (edited["due"][5:16].replace("T", " "), edited["repeats"]) == (due, repeats)
    world.restart()
    world.run(30 * DAY)
    assert world.times()[0] == due


def test_new_words_do_not_restart_a_timer():
    world = with_reminder("--in 10m")
    world.run(5 * MINUTE)
    world.type("--edit 1 --public Tea on friday")
    world.run(HOUR)
    assert (world.times(), world.field("summary")) == (["01-04 12:10"], ["Tea on friday"])
    assert world.field("private") == [False]


@pytest.mark.parametrize(
    "fields",
    [
        {"text": "Rent"},
        {"at": "2027-02-28T09:00"},
        {"repeat": "monthly"},
        {"at": "2027-02-28T09:00", "repeat": "monthly"},
    ],
)
def test_the_shades_edit_keeps_the_31st_while_it_is_due_on_the_28th(fields):
    world = with_reminder("--at 'Jan 31 7am' --every month")
    world.run(30 * DAY)
    with world.state.reminders() as book:
        commands.carry_out({"command": "edit-reminder", "id": 1, **fields}, book, world.now)
    world.run(60 * DAY)
    assert world.times("%m-%d") == ["01-31", "02-28", "03-31"]


def test_skipping_passes_over_only_the_next_times_even_across_a_reboot():
    world = with_reminder("--at 7am --daily")
    assert [world.change("skip", 1)[0]["due"][5:10] for _ in range(2)] == ["01-06", "01-07"]
    world.reboot(off_for=DAY)
    world.run(3 * DAY)
    assert (world.times(), world.field("body")) == (["01-07 07:00", "01-08 07:00"], ["", ""])


def test_a_paused_reminder_is_silent_wakes_nothing_and_is_not_late_once_resumed():
    world = with_reminder("--at 7am --daily")
    world.change("pause", 1)
    world.reboot(off_for=MINUTE)
    world.run(40 * DAY)
    assert (world.cards, world.jobs["reminder"].wakes_at(world.now)) == ([], None)
    assert world.type("--edit 1 --at 8am").described()["paused"]
    assert world.change("resume", 1)[0]["due"][5:16] == "02-14T08:00"
    world.run(DAY)
    assert (world.times(), world.field("body")) == (["02-14 08:00"], [""])


def test_a_single_reminder_whose_time_passed_in_the_pause_is_not_lost():
    world = with_reminder("--at 7am")
    world.change("pause", 1)
    world.run(40 * DAY)
    world.change("resume", 1)
    world.run()
    assert world.field("body") == ["Late: this was due at 2027-01-05 07:00."]


def test_a_change_that_is_refused_changes_nothing():
    world = with_reminder("--at 7am --daily")
    world.type("--in 1h Tea")
    before = world.state.copy()
    for attempt, reason in [
        (lambda: world.change("skip", 1, 2), "2 rings only once"),
        (lambda: world.change("pause", 1, 9), "no reminder 9"),
        (lambda: world.type("--edit 1"), "say what to change"),
        (lambda: world.type("--edit 1 ' '"), "say what to be reminded of"),
        (lambda: world.type("--edit 2 --at 'today 9am' Coffee"), "already passed"),
    ]:
        with pytest.raises(Failure, match=reason):
            attempt()
    assert world.state.copy() == before
