from datetime import datetime

import pytest

from k230_notifications.triggers.clock import Moment, local
from k230_notifications.triggers.when import parse_at, parse_days


@pytest.fixture
def now(zone):
    return Moment(datetime(2027, 1, 4, 12).timestamp(), 0, "boot")  # a Monday


@pytest.mark.parametrize(
    ("text", "due"),
    [
        ("07:00", "01-05 07:00"),
        ("7:30 PM", "01-04 19:30"),
        ("tomorrow at 7am", "01-05 07:00"),
        ("7pm on Friday", "01-08 19:00"),
        ("Mon, 09:00", "01-11 09:00"),
        ("today 13h", "01-04 13:00"),
        ("2027-01-31T09:00", "01-31 09:00"),
        ("2027-2-1 noon", "02-01 12:00"),
    ],
)
def test_times_as_people_type_them(now, text, due):
    assert local(parse_at(text, None, now).due(now, now)).strftime("%m-%d %H:%M") == due


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("7", "morning or evening"),
        ("03/04 09:00", "day or the month first"),
        ("tomorrow", "needs a time of day"),
        ("today 09:00", "already passed"),
        ("2027-02-30 09:00", "no date"),
        ("9999-12-31 23:59", "century"),
        ("mon tue 09:00", "one day"),
        ("next friday 9am", "not a time of day"),
        ("", "needs a time of day"),
    ],
)
def test_an_unclear_time_is_refused_with_the_reason(now, text, reason):
    with pytest.raises(ValueError, match=reason):
        parse_at(text, None, now)


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("weekdays", (0, 1, 2, 3, 4)),
        ("Mon, Weds and thurs", (0, 2, 3)),
        ("fri - mon", (0, 4, 5, 6)),
        ("Sundays", (6,)),
    ],
)
def test_days_as_people_type_them(text, days):
    assert parse_days(text) == days


@pytest.mark.parametrize("text", ["t", "s", "", "mon-", "month"])
def test_unclear_days_are_refused(text):
    with pytest.raises(ValueError):
        parse_days(text)
