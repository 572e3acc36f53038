"""When reminders ring, on an injected clock."""

import pytest

from k230_notifications.triggers.engine.run import run_type
from k230_notifications.triggers.reminders.book import Reminder
from k230_notifications.triggers.reminders.ringing import ReminderType
from k230_notifications.triggers.reminders.schedule import Schedule
from tests.triggers.world import DAY, HOUR, MINUTE, World

pytestmark = pytest.mark.usefixtures("zone")
SNOOZE, STOP = 0, 1


def with_reminder(start, at, every=None):
    world = World(start, ReminderType)
    world.remind("Wake up", at=at, every=every)
    return world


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
    world.remind("A day later", after="1d 30m")
    world.run(DAY + HOUR)
    assert world.times() == ["03-27 06:00", "03-28 06:00", "03-28 06:30"]


def test_a_timers_due_time_holds_when_the_two_clocks_are_read_a_moment_apart():
    world = World("2027-01-04 12:00:00.5", ReminderType)
    number = world.remind("Tea", after="1h")
    with world.state.reminders() as book:
        readings = [world.now._replace(boot=world.now.boot + lag) for lag in (-0.002, 0, 0.002)]
        assert len({book.find(number, now).due for now in readings}) == 1


def test_weekdays_skip_the_weekend():
    world = with_reminder("2027-01-01 08:00", "07:00", "weekday")
    world.run(8 * DAY)
    assert world.times("%a") == ["Mon", "Tue", "Wed", "Thu", "Fri"]


def test_one_that_fell_due_in_suspend_rings_on_resume():
    world = World("2027-01-04 12:00", ReminderType)
    world.remind("Tea", after="2m")
    world.run()
    world.sleep(HOUR)
    world.run()
    assert world.field("body") == ["Late: this was due at 12:02."]


@pytest.mark.parametrize(
    "jump", ["2027-01-04 09:00", "2027-01-04 15:00", "1970-01-02", "2098-01-01"]
)
def test_an_interval_ignores_the_clock(jump):
    world = World("2027-01-04 12:00", ReminderType)
    world.remind("Tea", after="10m")
    world.run(MINUTE)
    world.set_clock(jump)
    world.run(9 * MINUTE - 1)
    assert world.cards == []
    world.run(2)
    assert world.field("body") == [""]


def test_an_interval_set_on_a_wrong_clock_survives_its_correction_and_a_reboot():
    world = World("1970-01-02", ReminderType)
    world.remind("Tea", after="1h")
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
    world.remind("Again", at="07:00")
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


def test_a_time_of_day_follows_the_zone(zone):
    world = with_reminder("2027-01-04 01:00", "07:00")
    world.run(HOUR)
    zone("America/New_York")
    world.replan()
    world.run(DAY)
    assert world.times("%d %H:%M %z") == ["04 07:00 -0500"]


def test_snooze_rings_again_and_leaves_a_repetition_alone():
    world = with_reminder("2027-01-04 06:00", "07:00", "day")
    world.run(HOUR + MINUTE)
    world.press(SNOOZE)
    world.run(DAY)
    assert world.times() == ["01-04 07:00", "01-04 07:11", "01-05 07:00"]


def test_a_reminder_added_during_a_check_is_not_lost():
    world = World("2027-01-04 12:00", ReminderType)
    world.remind("First", after="1s")
    world.sleep(2)
    job = world.jobs["reminder"]
    given = job.begin(world.state, world.now)
    world.remind("Second", after="5s")
    job.finish(world.state, given, run_type(job.configured, given))
    world.run(MINUTE)
    assert world.field("summary") == ["First", "Second"]


def test_a_thousand_missed_reminders_share_cards_and_all_are_named():
    world = World("2027-01-04 12:00", ReminderType)
    with world.state.reminders() as book:
        for n in range(1000):
            book.add(Reminder.new(f"Task {n}", Schedule(seconds=1 + n), world.now, public=False))
    world.reboot(off_for=DAY)
    world.run()
    assert len(world.cards) <= 16
    lines = [line for body in world.field("body") for line in body.splitlines()[1:]]
    assert lines == [f"Task {number}" for number in range(1000)]


def test_three_days_off_give_one_card_marked_late():
    world = with_reminder("2027-01-04 12:00", "7am", "day")
    world.run()
    world.reboot(off_for=3 * DAY)
    world.run(MINUTE)
    world.reboot(off_for=MINUTE)
    world.run(DAY)
    assert world.times() == ["01-07 12:00", "01-08 07:00"]
    assert world.field("body") == ["Late: this was due at 2027-01-05 07:00.", ""]


@pytest.mark.parametrize("moved_to", ["Europe/Paris", "Atlantic/Azores", "Asia/Tokyo"])
def test_after_a_ring_a_change_of_zone_neither_stalls_skips_nor_repeats(zone, moved_to):
    world = with_reminder("2027-01-04 06:00", "07:00", "day")
    world.run(HOUR + MINUTE)
    zone(moved_to)
    world.replan()
    world.remind("Tea", after="10m")
    world.run(2 * DAY + 2 * HOUR)
    assert world.field("summary") == ["Wake up", "Tea", "Wake up", "Wake up"]
    assert world.times()[2:] == ["01-05 07:00", "01-06 07:00"]


def test_a_time_that_a_move_east_passes_over_rings_late(zone):
    world = with_reminder("2027-01-04 06:30", "07:00")
    world.run()
    zone("Europe/Paris")
    world.replan()
    world.run(2 * DAY)
    assert world.field("body") == ["Late: this was due at 07:00."]


def test_one_set_in_the_second_pass_of_a_repeated_hour_waits_for_its_time(zone):
    zone("Europe/Lisbon")
    world = World("2027-10-31 01:10+00:00", ReminderType)
    world.remind("Bed", at="01:30")
    world.run(DAY)
    assert world.times("%d %H:%M %z") == ["31 01:30 +0000"]


@pytest.mark.parametrize("reboots", [False, True])
def test_a_clock_on_the_wrong_date_uses_up_nothing(reboots):
    world = with_reminder("2027-01-04 12:00", "07:00", "day")
    world.remind("Dentist", at="wed 9am")
    world.set_clock("2027-01-08 12:00")
    world.run(MINUTE)
    world.cards.clear()
    world.set_clock("2027-01-04 12:01")
    world.run()
    if reboots:
        world.reboot(off_for=MINUTE)
    world.run(2 * DAY)
    assert world.times() == ["01-05 07:00", "01-06 07:00", "01-06 09:00"]


def test_a_correction_gives_back_what_a_late_card_had_stood_for():
    world = with_reminder("2027-01-04 12:00", "07:00", "day")
    world.reboot(off_for=None, clock="2027-01-06 08:00")
    world.run(MINUTE)
    world.set_clock("2027-01-06 06:00")
    world.run(2 * HOUR)
    assert world.field("body") == ["Late: this was due at 2027-01-05 07:00.", ""]


def test_one_that_was_set_and_rang_on_a_wrong_date_does_not_return():
    world = with_reminder("2027-01-08 06:00", "07:00")
    world.run(2 * HOUR)
    world.set_clock("2027-01-04 08:00")
    world.run(7 * DAY)
    assert len(world.cards) == 1


@pytest.mark.parametrize("wrong", ["1970-01-02 06:00", "2026-09-01 06:00", "2098-01-01 06:00"])
def test_a_time_of_day_set_on_a_lost_clock_waits_for_that_time_on_the_true_one(wrong):
    world = with_reminder(wrong, "07:00")
    world.run(MINUTE)
    world.set_clock("2027-01-04 22:00")
    world.run(2 * DAY)
    assert world.times("%Y-%m-%d %H:%M") == ["2027-01-05 07:00"]


def test_a_timer_rings_while_the_others_wait_for_a_believable_clock():
    world = with_reminder("2027-01-04 22:00", "07:00")
    world.reboot(off_for=None, clock="2098-01-01")
    world.remind("Tea", after="5m")
    world.run(10 * MINUTE)
    assert world.field("summary") == ["Tea"]


def test_a_timer_rings_even_if_the_clock_is_never_set_after_a_reboot():
    world = World("2027-01-04 22:00", ReminderType)
    world.remind("Tea", after="5m")
    world.reboot(off_for=None, clock="1970-01-01 00:01")
    world.run(5 * MINUTE)
    assert world.field("summary") == ["Tea"]


def test_monthly_and_yearly_ones_keep_their_date():
    world = with_reminder("2027-01-04 12:00", "Jan 31 9am", "month")
    world.remind("Birthday", at="Feb 14 8am", every="year")
    world.run(100 * DAY)
    assert world.times() == ["01-31 09:00", "02-14 08:00", "02-28 09:00", "03-31 09:00"]


def test_none_is_dropped_however_many_are_overdue_or_long_the_broker_is_away():
    world = World("2027-01-04 12:00", ReminderType)
    world.broker_is_up = False
    texts = [f"Task {number} " + '"é' * 160 for number in range(200)]
    for text in texts:
        world.remind(text, after="1m")
    world.run(40 * DAY)
    world.broker_is_up = True
    world.run()
    assert [line for body in world.field("body") for line in body.splitlines()] == texts


def test_a_snooze_outlasts_a_kill_and_a_repeated_notice_adds_nothing():
    world = with_reminder("2027-01-04 06:00", "07:00")
    world.run(HOUR + MINUTE)
    world.press(SNOOZE)
    world.press(SNOOZE)
    world.restart()
    world.run(DAY)
    assert world.times() == ["01-04 07:00", "01-04 07:11"]


def test_stop_ends_a_card_but_not_a_repetition():
    world = with_reminder("2027-01-04 06:00", "07:00", "day")
    world.run(HOUR + MINUTE)
    world.press(STOP)
    world.reboot(off_for=MINUTE)
    world.run(DAY)
    assert (world.times(), world.repeated) == (["01-04 07:00", "01-05 07:00"], [])


def test_snooze_works_on_a_shared_card_and_after_a_cancellation_and_weeks_later():
    world = World("2027-01-04 06:00", ReminderType)
    numbers = [world.remind(f"Task {n}", at="07:00", every="day", public=True) for n in range(9)]
    world.run(2 * HOUR)
    world.change("cancel", *numbers)
    world.run(20 * DAY)
    world.replan()
    world.run()
    world.press(SNOOZE)
    world.run(DAY)
    assert world.field("summary") == ["9 reminders"] * 2
    assert world.field("private") == [False] * 2


def test_the_device_is_woken_only_while_one_is_pending():
    world = World("2027-01-04 06:00", ReminderType)
    wake_times = []
    for step in (world.run, lambda: world.remind("Tea", after="1m"), lambda: world.run(HOUR)):
        step()
        world.run()
        wake_times.append(world.jobs["reminder"].wakes_at(world.now))
    assert wake_times == [None, 160, None]


def test_the_text_of_a_finished_one_is_forgotten_after_a_week():
    world = with_reminder("2027-01-04 06:00", "07:00")
    world.run(2 * HOUR)
    world.press(STOP)
    world.run()
    world.reboot(off_for=8 * DAY)
    world.run()
    assert "Wake up" not in repr(world.state)


def test_an_interval_of_hours_keeps_its_local_times_across_dst_and_a_reboot(zone):
    zone("Europe/Lisbon")
    world = with_reminder("2027-03-27 15:02", "16:00", "8h")
    world.run(DAY)
    world.reboot(off_for=DAY)
    world.run(9 * HOUR)
    assert world.times("%d %H:%M") == [
        *("27 16:00", "28 00:00", "28 08:00", "28 16:00"),
        *("29 16:02", "30 00:00"),  # one late card for the three rings missed while off
    ]


def test_an_interval_with_no_first_time_starts_now():
    world = World("2027-01-04 12:00", ReminderType)
    world.type("--every 90m Stretch")
    world.run(4 * HOUR)
    assert world.times("%H:%M") == ["13:30", "15:00"]


def test_a_press_that_is_heard_after_the_next_ring_leaves_the_new_cards_snooze_working():
    world = with_reminder("2027-01-04 06:00", "07:00", "day")
    world.run(DAY + HOUR + MINUTE)
    world.state.press(world.field("tag")[0], STOP, receipt=1)
    world.run()
    world.press(SNOOZE)
    world.run(HOUR)
    assert world.times() == ["01-04 07:00", "01-05 07:00", "01-05 07:11"]
