import datetime
import time

import pytest

from k230_notifications.broker.model.controls import Controls
from k230_notifications.broker.model.rules import QuietHours


def daily(start, end, days=range(7)):
    return dict.fromkeys(days, QuietHours(datetime.time(start), datetime.time(end)))


NIGHT = daily(22, 7)


@pytest.fixture(autouse=True)
def lisbon(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "WET0WEST,M3.5.0/1,M10.5.0")
        time.tzset()
        yield
    time.tzset()


def at(text):
    return datetime.datetime.fromisoformat(text).timestamp()


@pytest.mark.parametrize(
    ("moment", "active", "next_change"),
    [
        ("2027-01-10 21:59", False, "2027-01-10 22:00"),
        ("2027-01-10 22:00", True, "2027-01-11 07:00"),
        ("2027-01-11 06:59", True, "2027-01-11 07:00"),
        ("2027-01-11 07:00", False, "2027-01-11 22:00"),
        ("2027-03-27 23:00", True, "2027-03-28 07:00"),  # a night that is an hour short
        ("2027-10-30 23:00", True, "2027-10-31 07:00"),  # and an hour long
    ],
)
def test_quiet_hours_follow_the_local_clock(moment, active, next_change):
    dnd = Controls().dnd(NIGHT, at(moment))
    assert (dnd.active, dnd.quiet_hours, dnd.next_change) == (active, active, at(next_change))


def test_quiet_hours_can_lie_within_a_day():
    siesta = daily(13, 15)
    found = [Controls().dnd(siesta, at(f"2027-01-10 {hour}:00")).active for hour in (12, 14, 16)]
    assert found == [False, True, False]


@pytest.mark.parametrize(
    ("moment", "active", "next_change"),
    [
        ("2027-01-08 06:00", True, "2027-01-08 07:00"),  # Friday morning ends Thursday's night
        ("2027-01-08 22:30", False, "2027-01-08 23:00"),
        ("2027-01-09 09:00", True, "2027-01-09 10:00"),
        ("2027-01-09 23:30", False, "2027-01-10 22:00"),
    ],
)
def test_quiet_hours_differ_by_weekday_and_a_switch_outranks_the_file(moment, active, next_change):
    friday, saturday = 4, 5
    controls = Controls(quiet_days={**daily(23, 10, [friday]), saturday: None})
    dnd = controls.dnd(NIGHT, at(moment))
    assert (dnd.active, dnd.next_change) == (active, at(next_change))


def test_hours_that_run_into_the_next_days_end_together():
    week = daily(22, 9, [4]) | daily(8, 12, [5])
    assert Controls().dnd(week, at("2027-01-08 23:00")).until == at("2027-01-09 12:00")


@pytest.mark.parametrize(
    ("moment", "morning"),
    [("2027-01-08 20:00", "2027-01-09 10:00"), ("2027-01-09 11:00", "2027-01-10 07:00")],
)
def test_the_morning_is_when_that_nights_quiet_hours_end(moment, morning):
    assert Controls().seconds_to_morning(daily(23, 10, [4]), at(moment)) == at(morning) - at(moment)


def test_off_ends_only_this_nights_quiet_hours():
    controls = Controls().unsilenced(NIGHT, at("2027-01-10 23:00"))
    assert not controls.dnd(NIGHT, at("2027-01-11 03:00")).active
    assert controls.dnd(NIGHT, at("2027-01-11 23:00")).active


def test_a_period_ends_by_itself():
    start = at("2027-01-10 12:00")
    controls = Controls().silenced(3600, start)
    assert controls.dnd({}, start + 3599).until == start + 3600
    assert not controls.dnd({}, start + 3600).active


def test_a_period_set_on_a_wrong_clock_does_not_last_for_decades():
    controls = Controls().silenced(3600, at("2098-01-01 12:00"))
    assert not controls.dnd({}, at("2027-01-10 12:00")).active
