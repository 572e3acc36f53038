"""Listing, adding and cancelling, for the command line and the control socket alike."""

import heapq
import math
from collections.abc import Iterable
from datetime import date, datetime, time
from typing import Any

from ...base.fields import Fields
from ...base.language import _
from ...base.program import Failure
from ...base.times import LONGEST_SECONDS
from ...wire import reminders as wire
from ..api.clock import Moment, local
from ..engine.state import State
from .book import TYPE_ID, Book, Pending
from .schedule import EVERY_DAY, WORKING_DAYS, Period, Schedule

FURTHEST_YEARS = 100

_PERIODS: dict[str, Period] = {"monthly": "month", "yearly": "year"}


def carry_out(
    request: dict[str, Any], state: State, now: Moment
) -> tuple[list[wire.Reminder], int]:
    """A command of `wire.reminders`: the reminders that it concerned, and how many are pending."""
    fields = Fields(request, Failure)
    if request["command"] == "add-reminder":
        asked = fields.shaped(wire.AddReminder)
        schedule = _schedule_of(asked, now)
        concerned = [add(state, asked["text"], schedule, now, public=asked.get("public", False))]
    elif request["command"] == "cancel-reminders":
        concerned = cancel(state, fields.each("ids", int), now)
    else:
        concerned = pending(state, now, fields.number("limit", int, 0, wire.MOST_PENDING))
    return [described(each) for each in concerned], _count(state, now)


def pending(state: State, now: Moment, limit: int | None = None) -> list[Pending]:
    """The soonest first."""
    found = Book(state.of(TYPE_ID).recall()).pending(now)
    return sorted(found) if limit is None else heapq.nsmallest(limit, found)


def add(state: State, text: str, schedule: Schedule, now: Moment, *, public: bool) -> Pending:
    book, text = Book(memory := state.of(TYPE_ID).recall()), text.strip()
    try:
        size = len(text.encode())
    except UnicodeEncodeError:
        raise Failure(_("the text is not UTF-8; convert it first")) from None
    if not 0 < size <= wire.TEXT_BYTES:
        problem = _("say what to be reminded of, in at most {bytes} bytes")
        raise Failure(problem.format(bytes=wire.TEXT_BYTES))
    if (count := _count(state, now)) >= wire.MOST_PENDING:
        raise Failure(_("{count} reminders are pending; cancel one first").format(count=count))
    added = book.add(text, schedule, now, public=public)
    if added.due <= now.wall and schedule.time:
        raise Failure(_("{time} has already passed").format(time=f"{local(added.due):%F %R}"))
    state.of(TYPE_ID).remember(memory)
    return added


def cancel(state: State, numbers: Iterable[int], now: Moment) -> list[Pending]:
    book, wanted = Book(memory := state.of(TYPE_ID).recall()), set(numbers)
    found = sorted(each for each in book.pending(now) if each.number in wanted)
    if missing := wanted - {each.number for each in found}:
        problem = _("there is no reminder {number}; it may have rung or been cancelled")
        raise Failure(problem.format(number=min(missing)))
    for each in found:
        book.cancel(each.number)
    state.of(TYPE_ID).remember(memory)
    return found


def described(each: Pending) -> wire.Reminder:
    schedule = each.reminder.schedule or Schedule()
    return {
        "id": each.number,
        "due": local(round(each.due)).isoformat(),
        "repeats": schedule.repeats(),
        "repeats_label": schedule.repeats(translated=True) if schedule.every else "",
        "text": each.reminder.text,
        "public": each.reminder.public,
    }


def _count(state: State, now: Moment) -> int:
    return sum(1 for _each in Book(state.of(TYPE_ID).recall()).pending(now))


def _schedule_of(asked: wire.AddReminder, now: Moment) -> Schedule:
    repeat = asked.get("repeat", "once")
    if ("seconds" in asked) == ("at" in asked):
        raise Failure("give either seconds or at")
    if "seconds" in asked:
        if repeat != "once":
            raise Failure("only at can repeat")
        if not (math.isfinite(asked["seconds"]) and 0 < asked["seconds"] <= LONGEST_SECONDS):
            raise Failure("seconds must be more than zero and at most ten years")
        return Schedule(seconds=asked["seconds"])
    once = _once_at(asked["at"], now)
    first = once.first_after(datetime.fromtimestamp(now.wall))
    if repeat in _PERIODS:
        return once._replace(day=first.date().isoformat(), every=_PERIODS[repeat])
    days = {"daily": EVERY_DAY, "weekdays": WORKING_DAYS, "weekly": (first.weekday(),)}
    return once._replace(weekdays=days[repeat], every="week") if repeat in days else once


def _once_at(text: str, now: Moment) -> Schedule:
    day, _t, clock = text.rpartition("T")
    try:
        at, on = time.fromisoformat(clock), date.fromisoformat(day) if day else None
        if (
            at.tzinfo
            or ":" not in clock
            or (on and abs(on.year - now.local().year) > FURTHEST_YEARS)
        ):
            raise ValueError
    except ValueError:
        raise Failure("at must be a local time, as in 07:30 or 2027-01-31T07:30") from None
    return Schedule(time=at.isoformat(), day=on.isoformat() if on else None)
