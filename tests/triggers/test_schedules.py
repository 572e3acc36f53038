"""Exact times, on an injected clock."""

from datetime import datetime, time
from zoneinfo import ZoneInfo

import pytest

from k230_notifications.triggers import Content, NotificationType, Scheduled, next_of
from k230_notifications.triggers.attempt import Press, attempt
from k230_notifications.triggers.builtin.reminder import Reminder
from k230_notifications.triggers.when import When, parse_at

from .world import DAY, HOUR, MINUTE, World

pytestmark = pytest.mark.usefixtures("zone")


def scheduled(next_time):
    members = {"id": "timed", "trigger": Scheduled(), "content": lambda *_: Content("Now")}
    return type(
        "Timed", (NotificationType,), members | {"next_time": lambda _, __, a: next_time(a)}
    )


def daily(*times):
    return scheduled(lambda after: next_of(times, after))


def with_reminder(start, at, every=None):
    world = World(start, Reminder)
    world.remind("Wake up", parse_at(at, every, world.now))
    return world


def test_a_time_that_dst_skips_fires_at_the_next_valid_moment(zone):
    zone("Australia/Sydney")
    world = World("2019-10-06 00:00", daily(*(time(hour, 30) for hour in range(2, 24, 4))))
    world.run(11 * HOUR)
    assert world.times("%H:%M") == ["03:00", "06:30", "10:30"]
    assert world.field("body") == [""] * 3


def test_a_skipped_time_in_a_named_zone_does_too():
    world = World(
        "2027-03-28 00:00",
        scheduled(lambda _: datetime(2027, 3, 28, 2, 30, tzinfo=ZoneInfo("Europe/Paris"))),
    )
    world.run(DAY)
    assert world.times("%H:%M") == ["01:00"]


@pytest.mark.parametrize("restarts", [False, True])
def test_a_time_that_dst_repeats_fires_once(zone, restarts):
    zone("Europe/Lisbon")
    world = with_reminder("2027-10-30 12:00", "01:30", "day")
    for _ in range(2 * 24 * 4):
        world.run(15 * MINUTE)
        if restarts:
            world.restart()
    assert world.times("%d %H:%M %z") == ["31 01:30 +0100", "01 01:30 +0000"]


def test_an_alarm_keeps_its_hour_across_dst_and_an_interval_its_length(zone):
    zone("Europe/Lisbon")
    world = with_reminder("2027-03-27 05:00", "06:00", "day")
    world.remind("A day later", When(seconds=DAY + 30 * MINUTE))
    world.run(DAY + HOUR)
    assert world.times() == ["03-27 06:00", "03-28 06:00", "03-28 06:30"]


def test_weekdays_skip_the_weekend():
    world = with_reminder("2027-01-01 08:00", "07:00", "weekday")
    world.run(8 * DAY)
    assert world.times("%a") == ["Mon", "Tue", "Wed", "Thu", "Fri"]


@pytest.mark.parametrize("kind", ["reminder", "plugin"])
def test_three_days_off_give_one_card_marked_late(kind):
    start = "2027-01-04 12:00"
    world = (
        with_reminder(start, "7am", "day") if kind == "reminder" else World(start, daily(time(7)))
    )
    world.run()
    world.reboot(off_for=3 * DAY)
    world.run(MINUTE)
    world.reboot(off_for=MINUTE)
    world.run(DAY)
    assert world.times() == ["01-07 12:00", "01-08 07:00"]
    assert world.field("body") == ["Late: this was due at 2027-01-05 07:00.", ""]


def test_one_that_fell_due_in_suspend_rings_on_resume():
    world = World("2027-01-04 12:00", Reminder)
    world.remind("Tea", When(seconds=2 * MINUTE))
    world.run()
    world.sleep(HOUR)
    world.run()
    assert world.field("body") == ["Late: this was due at 12:02."]


@pytest.mark.parametrize(
    "jump", ["2027-01-04 09:00", "2027-01-04 15:00", "1970-01-02", "2098-01-01"]
)
def test_an_interval_ignores_the_clock(jump):
    world = World("2027-01-04 12:00", Reminder)
    world.remind("Tea", When(seconds=10 * MINUTE))
    world.run(MINUTE)
    world.set_clock(jump)
    world.run(9 * MINUTE - 1)
    assert world.cards == []
    world.run(2)
    assert world.field("body") == [""]


def test_an_interval_set_on_a_wrong_clock_survives_its_correction_and_a_reboot():
    world = World("1970-01-02", Reminder)
    world.remind("Tea", When(seconds=HOUR))
    world.run()
    world.set_clock("2027-01-04 12:00")
    world.run()
    world.reboot(off_for=MINUTE)
    world.run(DAY)
    assert world.times() == ["01-04 13:00"]


def test_a_clock_set_back_does_not_ring_twice_and_one_set_forward_rings_late():
    world = with_reminder("2027-01-04 06:00", "07:00", "day")
    world.run(90 * MINUTE)
    world.set_clock("2027-01-04 06:00")
    world.run(3 * HOUR)
    world.set_clock("2027-01-05 09:00")
    world.run()
    assert world.times() == ["01-04 07:00", "01-05 09:00"]


def test_a_new_reminder_for_a_time_that_has_just_rung_still_rings():
    world = with_reminder("2027-01-04 06:59", "07:00")
    world.run(2 * MINUTE)
    world.set_clock("2027-01-04 06:58")
    world.remind("Again", parse_at("07:00", None, world.now))
    world.run(HOUR)
    assert world.field("summary") == ["Wake up", "Again"]


@pytest.mark.parametrize("wrong", ["2098-01-01", "1970-01-01 00:01"])
def test_a_boot_with_a_wrong_clock_uses_up_no_reminder(wrong):
    world = with_reminder("2027-01-04 22:00", "07:00")
    world.run()
    world.reboot(off_for=MINUTE)
    world.set_clock(wrong)
    world.run(10 * MINUTE)
    world.set_clock("2027-01-04 22:11")
    world.run(2 * DAY)
    assert world.times("%Y-%m-%d %H:%M") == ["2027-01-05 07:00"]


def test_a_schedule_that_began_in_2098_is_not_left_decades_away():
    world = World("2098-01-01 06:00", daily(time(7)))
    world.run(2 * HOUR)
    world.set_clock("2027-01-04 12:00")
    world.run(DAY)
    assert world.times("%Y %H:%M") == ["2098 07:00", "2027 07:00"]


def test_a_time_of_day_follows_the_zone(zone):
    world = with_reminder("2027-01-04 01:00", "07:00")
    world.run(HOUR)
    zone("America/New_York")
    world.replan()
    world.run(DAY)
    assert world.times("%d %H:%M %z") == ["04 07:00 -0500"]


def test_a_fixed_time_fires_once_and_none_cancels():
    plan = [datetime(2027, 1, 4, 13)]
    world = World("2027-01-04 12:00", scheduled(lambda _: plan[0]))
    world.run(2 * HOUR)
    world.reboot(off_for=HOUR)
    plan[0] = datetime(2027, 1, 4, 13)
    world.run(HOUR)
    plan[0] = datetime(2027, 1, 5)
    world.replan()
    world.run(HOUR)
    plan[0] = None
    world.run(2 * DAY)
    assert world.times() == ["01-04 13:00"]


def test_disabling_cancels_and_nothing_counts_as_missed():
    world = World("2027-01-04 12:00", daily(time(7)))
    world.run()
    world.state.toggles["timed"] = False
    world.run(3 * DAY)
    world.state.toggles["timed"] = True
    world.run(DAY)
    assert world.times() == ["01-08 07:00"]


def test_snooze_rings_again_and_leaves_a_repetition_alone():
    world = with_reminder("2027-01-04 06:00", "07:00", "day")
    world.run(HOUR + MINUTE)
    world.jobs["reminder"].press(Press("1", 0))
    world.run(DAY)
    assert world.times() == ["01-04 07:00", "01-04 07:11", "01-05 07:00"]


def test_a_reminder_added_during_a_check_is_not_lost():
    world = World("2027-01-04 12:00", Reminder)
    world.remind("First", When(seconds=1))
    world.sleep(2)
    job = world.jobs["reminder"]
    occasion = job.begin(world.state, world.now)
    world.remind("Second", When(seconds=5))
    job.finish(world.state, occasion, attempt(job.kind, occasion))
    world.run(MINUTE)
    assert world.field("summary") == ["First", "Second"]


def test_a_thousand_missed_reminders_share_cards_and_all_are_named():
    world = World("2027-01-04 12:00", Reminder)
    for number in range(1000):
        world.remind(f"Task {number}", When(seconds=1 + number))
    world.reboot(off_for=DAY)
    world.run()
    assert len(world.cards) <= 16
    lines = [line for body in world.field("body") for line in body.splitlines()[1:]]
    assert lines == [f"Task {number}" for number in range(1000)]
