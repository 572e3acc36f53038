"""Parsing the arguments of `k230-triggers remind`, as if typed on Wednesday 2026-12-30 at 15:00."""

import shlex
from datetime import datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from k230_notifications.base.program import Failure
from k230_notifications.triggers.reminders import words
from tests.triggers.world import World

NOW = datetime(2026, 12, 30, 15)


def typed(line, now=NOW):
    reminder = World(now.isoformat()).type(line).reminder
    return reminder.schedule, reminder.text


def first_time(schedule):
    if schedule.seconds:
        return NOW + timedelta(seconds=schedule.seconds)
    return schedule.first_after(NOW)


TIMES = {
    "07:00": "2026-12-31 07:00",
    "7:30 PM": "2026-12-30 19:30",
    "7 p.m.": "2026-12-30 19:00",
    "19": "2026-12-30 19:00",
    "18h30": "2026-12-30 18:30",
    "9am friday": "2027-01-01 09:00",
    "7pm on Friday": "2027-01-01 19:00",
    "Mon, 09:00": "2027-01-04 09:00",
    "wed 16:00": "2026-12-30 16:00",
    "wed 14:00": "2027-01-06 14:00",
    "next wed 16:00": "2027-01-06 16:00",
    "next friday 9am": "2027-01-01 09:00",
    "tomorrow 9am": "2026-12-31 09:00",
    "tomorrow at noon": "2026-12-31 12:00",
    "9am the day after tomorrow": "2027-01-01 09:00",
    "9am in 3 days": "2027-01-02 09:00",
    "09:00 2027-01-15": "2027-01-15 09:00",
    "2027-01-31T09:00": "2027-01-31 09:00",
    "2027-2-1 noon": "2027-02-01 12:00",
    "Fri 2027-01-01 19:00:00": "2027-01-01 19:00",
    "Jan 5 9am": "2027-01-05 09:00",
    "9am Jan 5": "2027-01-05 09:00",
    "5 Jan 9 am": "2027-01-05 09:00",
    "January 5th, 2028 at 9am": "2028-01-05 09:00",
    "9am on the 5th of March": "2027-03-05 09:00",
    "9am on the 15th": "2027-01-15 09:00",
    "Feb 29 9am": "2028-02-29 09:00",
    "8:00 tonight": "2026-12-30 20:00",
    "tonight 8pm": "2026-12-30 20:00",
    "tonight at 8": "2026-12-30 20:00",
    "tonight 1:30": "2026-12-31 01:30",
    "12:00 tonight": "2026-12-31 00:00",
    "5 this afternoon": "2026-12-30 17:00",
    "7 o'clock tomorrow morning": "2026-12-31 07:00",
    "friday night 1am": "2027-01-02 01:00",
    "fri 24:00": "2027-01-02 00:00",
    "friday midnight": "2027-01-02 00:00",
    "fri 00:00": "2027-01-01 00:00",
    "Jan 1, 12:00 noon": "2027-01-01 12:00",
    "fri 12 midnight": "2027-01-02 00:00",
    "9am in 2 months": "2027-02-28 09:00",
    "midnight": "2026-12-31 00:00",
    "sexta 19h": "2027-01-01 19:00",
    "Terça-feira às 9h30": "2027-01-05 09:30",
    "próximo sábado ao meio-dia": "2027-01-02 12:00",
    "amanhã às 8 da noite": "2026-12-31 20:00",
    "5 de março às 10h": "2027-03-05 10:00",
    "ｆｒｉ\u00a07pm": "2027-01-01 19:00",
}
DURATIONS = {
    "10m": "15:10",
    "10 minutes": "15:10",
    "1h 30 min": "16:30",
    "1h30": "16:30",
    "1 hour and 30 minutes": "16:30",
    "1.5 hours": "16:30",
    "an hour": "16:00",
    "half an hour": "15:30",
    "an hour and a half": "16:30",
    "two and a half hours": "17:30",
    "a quarter of an hour": "15:15",
    "twenty minutes": "15:20",
    "meia hora": "15:30",
    "duas horas e 10 minutos": "17:10",
}
# Unquoted, the last words of these times could be the start of the reminder's text.
NEED_QUOTES = {"9am on the 15th", "7 o'clock tomorrow morning", "1h 30 min"}


@pytest.mark.parametrize("quoted", [True, False])
@pytest.mark.parametrize(
    ("option", "text", "due"),
    [("--at", text, due) for text, due in TIMES.items()]
    + [("--in", text, f"2026-12-30 {due}") for text, due in DURATIONS.items()],
)
def test_times_as_people_type_them(option, text, due, quoted):
    time = shlex.join([text] if quoted else text.split(" "))
    if not quoted and text in NEED_QUOTES:
        with pytest.raises(Failure, match="part of the time"):
            typed(f"{option} {time} Call Ana")
        return
    schedule, rest = typed(f"{option} {time} Call Ana")
    assert (f"{first_time(schedule):%F %R}", schedule.every) == (due, None)
    assert rest == "Call Ana"


@pytest.mark.parametrize(
    ("now", "line", "due"),
    [
        ("12-30 15:02", "--in '2 months'", "2027-02-28 15:02"),
        ("12-30 15:02", "--in a year", "2027-12-30 15:02"),
        ("12-30 15:02", "--in '1y 2mo 3d'", "2028-03-03 15:02"),
        ("12-30 15:02", "--in 'a year and a half'", "2028-06-30 15:02"),
        ("12-30 15:02", "--in 3 meses", "2027-03-30 15:02"),
        ("12-30 00:20", "--at '1am tonight'", "2026-12-30 01:00"),
        ("12-30 00:20", "--at 'tuesday night 1am'", "2026-12-30 01:00"),
        ("12-30 00:20", "--at '11pm tonight'", "2026-12-30 23:00"),
        ("12-30 02:00", "--at '1am tonight'", "2026-12-31 01:00"),
    ],
)
def test_times_that_depend_on_the_calendar_or_the_hour(now, line, due):
    now = datetime.fromisoformat(f"2026-{now}")
    assert f"{typed(f'{line} Tea', now)[0].first_after(now):%F %R}" == due


@pytest.mark.parametrize(
    ("line", "repeats", "dates"),
    [
        ("--at 07:00 every day", "every day", "12-31 01-01 01-02"),
        ("--at '07:00 daily'", "every day", "12-31 01-01 01-02"),
        ("--at 07:00 --every daily", "every day", "12-31 01-01 01-02"),
        ("--at 7h todos os dias", "every day", "12-31 01-01 01-02"),
        ("--at 9 every evening", "every day", "12-30 12-31 01-01"),
        ("--at 'Jan 5 7am' --daily", "every day", "01-05 01-06 01-07"),
        ("--at 7am --weekdays", "every weekday", "12-31 01-01 01-04"),
        ("--at 7am on weekdays", "every weekday", "12-31 01-01 01-04"),
        ("--at 7am --every Mon-Fri", "every weekday", "12-31 01-01 01-04"),
        ("--at 7am --every 'every weekend'", "every weekend", "01-02 01-03 01-09"),
        ("--at 7am --every mon,thu", "mon,thu", "12-31 01-04 01-07"),
        ("--at 7am --every mon thu", "mon,thu", "12-31 01-04 01-07"),
        ("--at 7am --every 'Mon, Weds and thurs'", "mon,wed,thu", "12-31 01-04 01-06"),
        ("--at 7am --every 'fri - mon'", "mon,fri,sat,sun", "01-01 01-02 01-03"),
        ("--at 7am --every 'segunda e quinta'", "mon,thu", "12-31 01-04 01-07"),
        ("--at 7am mon-fri", "every weekday", "12-31 01-01 01-04"),
        ("--at 7am Sundays", "sun", "01-03 01-10 01-17"),
        ("--at 24:00 every friday", "sat", "01-02 01-09 01-16"),
        ("--at 'fri 7am' --every week", "fri", "01-01 01-08 01-15"),
        ("--at 7am --every month", "every month", "12-31 01-31 02-28 03-31"),
        ("--at 7am on the 30th of every month", "every month", "01-30 02-28 03-30"),
        ("--at 'Feb 29 7am' --every year", "every year", "02-28 02-29 02-28"),
        ("--at '1990-05-01 7am' --every yearly", "every year", "05-01 05-01"),
        ("--at 9am --every mon-wed-fri", "mon,wed,fri", "01-01 01-04 01-06"),
        ("--at 'monday 14:00' --every 2w", "every 2 weeks", "01-04 01-18 02-01"),
        ("--at 9am --every 2 weeks", "every 2 weeks", "12-31 01-14"),
        ("--at 16:00 --every 8h", "every 8 hours", "12-30 12-31 12-31 12-31 01-01"),
        ("--at 9am every other day", "every 2 days", "12-31 01-02 01-04"),
        ("--at 9am --every other week", "every 2 weeks", "12-31 01-14"),
        ("--at 9h --every 'cada 3 dias'", "every 3 days", "12-31 01-03"),
        ("--at 'Dec 31 9am' --every '2 months'", "every 2 months", "12-31 02-28 04-30"),
        ("--at 9am --every 1d", "every day", "12-31 01-01"),
        ("--every hour", "every hour", "12-30 12-30"),
    ],
)
def test_repeats(line, repeats, dates):
    schedule, text = typed(f"{line} Pills")
    time, found = NOW, []
    for _ in dates.split():
        found.append(f"{(time := schedule.first_after(time)):%m-%d}")
    assert (schedule.repeats(), " ".join(found), text) == (repeats, dates, "Pills")


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("--at 7 Tea", "morning or evening"),
        ("--at '03/04 09:00' Tea", "day or the month first"),
        ("--at 09:00 03/04 Tea", "'03/04' part of"),
        ("--at tomorrow Tea", "needs a time of day"),
        ("--at '' Tea", "needs a time of day"),
        ("--at today 09:00 Tea", "already passed"),
        ("--at Dec 30 9am Tea", "already passed"),
        ("--at 2027-02-30 09:00 Tea", "no date"),
        ("--at 9999-12-31 23:59 Tea", "century"),
        ("--at mon tue 09:00 Tea", "one day"),
        ("--at 9am tomorrow friday Tea", "is not a 'friday'"),
        ("--at 'Mon 2027-01-01 19:00' Tea", "is not a 'mon'"),
        ("--at 'fri 9am' --daily Tea", "one day"),
        ("--at 19 30 Tea", "disagree"),
        ("--at tonight 8am Tea", "part of the day"),
        ("--at 9am UTC Tea", "'utc'"),
        ("--at 9am next week Tea", "'next week'"),
        ("--at 9am every other friday Tea", "'every other friday'"),
        ("--at 9am --every 0h Tea", "from 1 to 999"),
        ("--at 9am --every 30s Tea", "from 1 to 999"),
        ("--every 2w Tea", "say when"),
        ("--in '1.5 months' Tea", "not a duration"),
        ("--in '11 years' Tea", "at most ten years"),
        ("--in 0m Tea", "'0m' is not a duration"),
        ("--in 1h 30m Tea", "write --in 1h '30m Tea'; if not, write --in '1h 30m' Tea"),
        ("--at 'today at 3:15' Tea", "already passed.*write 3:15pm"),
        ("--at 9am 3d print", "write --at 9am '3d print';"),
        ("--at 9am 2nd floor meeting", "write --at 9am '2nd floor meeting';"),
        ("--at 9am on the 3d printer", "write --at 9am 'on the 3d printer';"),
        ("--at 9am 2 days left", "write --at 9am '2 days left';"),
        ("--at 9am 5 March forms", "write --at 9am '5 March forms';"),
        ("--in 1w 3d print", "write --in 1w '3d print';"),
        ("--at fri 9am --every week sun cream", "write --at 'fri 9am' --every week 'sun cream';"),
        ("--in 10m Book the 7:30 train", "'7:30' part of"),
        ("--at 9am --every t Tea", "is not day"),
        ("--at 9am --every mon- Tea", "is not day"),
        ("--at 'fri 9am' --every month Tea", "give a date"),
        ("--at 9am and 9pm Pills", "'and' part of"),
        ("--at 9am firday Dentist", "'firday' part of"),
        ("--at 9am in March Tax", "'march' part of"),
        ("--at 9am this weekend Clean", "'this weekend'"),
        ("--at 9am mon and wed Gym", "'mon and wed'"),
        ("--at 9am friday after next Gym", "'after' part of"),
        ("--at 8h e meia Jantar", "'e' part of"),
        ("--in 1 hour and a quarter Oven", "'and' part of"),
        ("--at 9am every day except sunday Pills", "'except' part of"),
        ("--at 9am Dentist on friday", "'friday' part of"),
        ("--at 9am Call Ana tomorrow about rent", "'tomorrow' part of"),
        ("--at 9am Pills every day", "'every day' part of"),
        ("--at 9am Sun cream", "'Sun' part of"),
        ("--at 9am Daily standup", "'Daily' part of"),
        ("--at 9am --public sat Dentist", "'sat' part of"),
        ("--at=7:30 pm Call Ana", "'pm' part of"),
        ("Call Ana --at 9am about rent", "in pieces"),
        ("--in 10 Tea", "needs a unit"),
        ("--in 1h 30 Oven", "'30' part of"),
        ("--in 2 days at 9am Tea", "'9am' part of"),
        ("--in 1h 2 days left", "'2 days' part of"),
        ("--in 1h 10 minute walk", "'10 minute' part of"),
        ("--in 1h every day Tea", "'every day' part of"),
        ("--in 1h --daily Tea", "only --at can repeat"),
    ],
)
def test_an_unclear_time_is_refused_with_the_reason(line, reason):
    with pytest.raises(Failure, match=reason):
        typed(line)


@pytest.mark.parametrize(
    ("line", "due", "text"),
    [
        ("--in 10 minutes tea", "30 15:10", "tea"),
        ("--in 10m 2 eggs", "30 15:10", "2 eggs"),
        ("--in 10m 12 eggs", "30 15:10", "12 eggs"),
        ("--in 10m to call Ana", "30 15:10", "to call Ana"),
        ("--in 10m Half marathon", "30 15:10", "Half marathon"),
        ("--at 9am --daily We go running", "31 09:00", "We go running"),
        ("--in 1h 3", "30 16:00", "3"),
        ("--in 1h 30m 'Turn the roast'", "30 16:30", "Turn the roast"),
        ("--at 9am 2 pills", "31 09:00", "2 pills"),
        ("--at 9am '3d print'", "31 09:00", "3d print"),
        ("--at 9am '3 days'", "31 09:00", "3 days"),
        ("--at 9am at the bank", "31 09:00", "at the bank"),
        ("--at 9am May I come in", "31 09:00", "May I come in"),
        ("--at 9am Buy sun cream", "31 09:00", "Buy sun cream"),
        ("--at 9am I am late", "31 09:00", "I am late"),
        ("--at 9am friday call mum", "01 09:00", "call mum"),
        ("Call Ana --at tomorrow 9am", "31 09:00", "Call Ana"),
        ("--at 9am 'Sun cream'", "31 09:00", "Sun cream"),
        ("--at 9am 'Friday prayers'", "31 09:00", "Friday prayers"),
        ("--at 9am -- Friday", "31 09:00", "Friday"),
    ],
)
def test_the_text_keeps_its_own_words(line, due, text):
    schedule, rest = typed(line)
    assert (f"{first_time(schedule):%d %R}", rest) == (due, text)


VOCABULARY = sorted(
    {word for text in [*TIMES, *DURATIONS] for word in text.split()}
    | {*words.DAY_SETS, *words.PERIODS, *words.MONTHS, "every", "0", "99", "31st", "Tea", "²", "٣"}
)


@settings(max_examples=1000, deadline=None)
@given(
    st.sampled_from(["--at", "--in"]), st.lists(st.sampled_from(VOCABULARY), min_size=1, max_size=5)
)
def test_any_jumble_is_refused_or_lies_ahead(option, jumble):
    try:
        schedule = typed(shlex.join([option, *jumble, "Tea"]))[0]
    except Failure:
        return
    assert first_time(schedule) > NOW
