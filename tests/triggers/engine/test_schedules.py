"""When an alert with a Scheduled trigger fires, on a clock that the test moves."""

from datetime import datetime, time
from zoneinfo import ZoneInfo

import pytest

from k230_notifications.triggers import Content, NotificationType, Scheduled, next_of
from tests.triggers.world import DAY, HOUR, MINUTE, World

pytestmark = pytest.mark.usefixtures("zone")


def scheduled(next_time):
    members = {"id": "timed", "trigger": Scheduled(), "content": lambda *_: Content("Now")}
    return type(
        "Timed", (NotificationType,), members | {"next_time": lambda _, __, a: next_time(a)}
    )


def daily(*times):
    return scheduled(lambda after: next_of(times, after))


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


def test_three_days_off_give_one_card_marked_late():
    world = World("2027-01-04 12:00", daily(time(7)))
    world.run()
    world.reboot(off_for=3 * DAY)
    world.run(MINUTE)
    world.reboot(off_for=MINUTE)
    world.run(DAY)
    assert world.times() == ["01-07 12:00", "01-08 07:00"]
    assert world.field("body") == ["Late: this was due at 2027-01-05 07:00.", ""]


def test_a_schedule_that_began_in_2098_is_not_left_decades_away():
    world = World("2098-01-01 06:00", daily(time(7)))
    world.run(2 * HOUR)
    world.set_clock("2027-01-04 12:00")
    world.run(DAY)
    assert world.times("%Y %H:%M") == ["2098 07:00", "2027 07:00"]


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


def test_a_clock_set_back_by_days_does_not_stall_it_at_the_time_that_last_fired():
    world = World("2027-01-04 06:00", scheduled(lambda after: next_of([time(7)], after, [0])))
    world.run(2 * HOUR)
    world.set_clock("2027-01-01 12:00")
    world.run(10 * DAY)
    assert world.times() == ["01-04 07:00", "01-11 07:00"]
