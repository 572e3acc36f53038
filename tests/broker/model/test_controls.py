import datetime
import time

import pytest

from k230_notifications.broker.model.controls import Controls
from k230_notifications.broker.model.rules import QuietHours

NIGHT = QuietHours(datetime.time(22), datetime.time(7))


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
    siesta = QuietHours(datetime.time(13), datetime.time(15))
    found = [Controls().dnd(siesta, at(f"2027-01-10 {hour}:00")).active for hour in (12, 14, 16)]
    assert found == [False, True, False]


def test_off_ends_only_this_nights_quiet_hours():
    controls = Controls().unsilenced(NIGHT, at("2027-01-10 23:00"))
    assert not controls.dnd(NIGHT, at("2027-01-11 03:00")).active
    assert controls.dnd(NIGHT, at("2027-01-11 23:00")).active


def test_a_period_ends_by_itself():
    start = at("2027-01-10 12:00")
    controls = Controls().silenced(3600, start)
    assert controls.dnd(None, start + 3599).until == start + 3600
    assert not controls.dnd(None, start + 3600).active


def test_a_period_set_on_a_wrong_clock_does_not_last_for_decades():
    controls = Controls().silenced(3600, at("2098-01-01 12:00"))
    assert not controls.dnd(None, at("2027-01-10 12:00")).active
