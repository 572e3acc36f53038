from datetime import time

import pytest

from k230_notifications.base.times import parse_duration, parse_time_of_day


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        ("90s", 90),
        (" 10 M ", 600),
        ("1h30m", 5400),
        ("1h30", 5400),
        ("1 hour and 30 minutes", 5400),
        ("1.5 hours", 5400),
        ("1,5h", 5400),
        ("an hour", 3600),
        ("2 days, 1 h", 176400),
    ],
)
def test_durations_as_people_type_them(text, seconds):
    assert parse_duration(text) == seconds


@pytest.mark.parametrize(
    "text", ["", "10", "1:30", "-5m", "0s", "3 months", "1,000s", "9" * 400 + "d"]
)
def test_a_duration_that_is_unclear_or_absurd_is_refused(text):
    with pytest.raises(ValueError):
        parse_duration(text)


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("07:00", time(7)),
        ("19.30", time(19, 30)),
        ("19h30", time(19, 30)),
        ("7 PM", time(19)),
        ("7:30a.m.", time(7, 30)),
        ("12am", time(0)),
        ("12:15 pm", time(12, 15)),
        ("noon", time(12)),
    ],
)
def test_times_as_people_type_them(text, meant):
    assert parse_time_of_day(text) == meant


@pytest.mark.parametrize("text", ["", "7", "25:00", "07:60", "13pm", "soon"])
def test_a_time_that_is_unclear_or_absurd_is_refused(text):
    with pytest.raises(ValueError):
        parse_time_of_day(text)
