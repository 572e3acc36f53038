"""Changing reminders, for both `k230-triggers remind` and requests to the service's socket.

A function that rejects a change raises Failure, with a reason for the owner, and changes nothing.
"""

import math
from collections.abc import Callable, Iterable
from datetime import date, datetime, time
from typing import Any

from ...base.fields import Fields
from ...base.language import _
from ...base.program import Failure
from ...base.times import LONGEST_SECONDS
from ...wire import reminders as wire
from ..clock import Moment, local
from .book import REPEATS, Book, Pending, Reminder, in_order
from .schedule import Repetition, Schedule, once_at

FURTHEST_YEARS = 100


def add(book: Book, text: str, schedule: Schedule, now: Moment, *, public: bool) -> Pending:
    reminder = Reminder.new(_checked_text(text), schedule, now, public=public)
    due = _checked_due(reminder, now)
    if (pending := count(book, now)) >= wire.MOST_PENDING:
        raise Failure(_("{count} reminders are pending; cancel one first").format(count=pending))
    return Pending(due, book.add(reminder), reminder)


def edit(
    book: Book,
    number: int,
    now: Moment,
    *,
    text: str | None = None,
    public: bool | None = None,
    schedule: Schedule | None = None,
) -> Pending:
    """Change a reminder's text, privacy or schedule. An argument of None changes nothing."""
    due, _number, reminder = find(book, number, now)
    if schedule:
        fresh = Reminder.new(reminder.text, schedule, now, public=reminder.public)
        reminder = fresh._replace(card=reminder.card, paused=reminder.paused)
        due = _checked_due(reminder, now)
    if text is not None:
        reminder = reminder._replace(text=_checked_text(text))
    if public is not None:
        reminder = reminder._replace(public=public)
    book.put(number, reminder)
    return Pending(due, number, reminder)


def change(book: Book, verb: str, numbers: Iterable[int], now: Moment) -> list[Pending]:
    """Cancel, pause, resume or skip all of these reminders, or else none of them."""
    found = [find(book, number, now) for number in sorted(set(numbers))]
    if verb == "cancel":
        for each in found:
            book.cancel(each.number)
        return in_order(found)
    for due, number, reminder in found:
        if verb == "skip" and local(due).year > now.local().year + FURTHEST_YEARS:
            raise Failure(_("{text!r} is over a century away").format(text=reminder.text))
        if verb == "skip" and not (reminder.schedule and reminder.schedule.every):
            problem = _("reminder {number} rings only once; cancel it, or change its time")
            raise Failure(problem.format(number=number))
    changes: dict[str, Callable[[Reminder], Reminder]] = {
        "pause": lambda reminder: reminder._replace(paused=True),
        "resume": lambda reminder: reminder.resumed(now),
        "skip": lambda reminder: reminder.with_next_skipped(now),
    }
    for each in found:
        book.put(each.number, changes[verb](each.reminder))
    return in_order(find(book, each.number, now) for each in found)


def find(book: Book, number: int, now: Moment) -> Pending:
    if not (found := book.find(number, now)):
        problem = _("there is no reminder {number}; it may have rung or been cancelled")
        raise Failure(problem.format(number=number))
    return found


def count(book: Book, now: Moment) -> int:
    return sum(1 for _each in book.pending(now))


def moved(old: Pending, to: Schedule, now: Moment) -> Schedule:
    """The schedule of a reminder that is given a new time, and keeps the way that it repeats."""
    before = old.reminder.schedule
    if not before or not before.time or to.every or not to.time:
        return to
    # Without a new date, only the time of day changes. A monthly reminder for the 31st may be next
    # due on 28 February: a request that gives that same date must not move it to the 28th.
    is_same_date = before.every in ("month", "year") and to.day == f"{local(old.due):%F}"
    if before.every not in ("minute", "hour") and (not to.day or is_same_date):
        return before._replace(time=to.time)
    return to.repeating(before.repetition(), datetime.fromtimestamp(now.wall))


def repeated(old: Pending, repetition: Repetition | None, now: Moment) -> Schedule:
    """The schedule of a reminder that keeps its next time, and repeats in a new way."""
    if old.reminder.schedule and old.reminder.schedule.repetition() == repetition:
        return old.reminder.schedule
    first = once_at(datetime.fromtimestamp(math.ceil(old.due)))
    return first.repeating(repetition, datetime.fromtimestamp(now.wall))


def carry_out(request: dict[str, Any], book: Book, now: Moment) -> list[Pending]:
    """Serve a `Command` of `wire.reminders`, and return the reminders that it concerned."""
    fields = Fields(request, Failure)
    match request["command"]:
        case "list-reminders":
            return in_order(book.pending(now))[: fields.number("limit", int, 0, wire.MOST_PENDING)]
        case "add-reminder":
            new = fields.shaped(wire.AddReminder)
            schedule = _asked_schedule(new, now)
            return [add(book, new["text"], schedule, now, public=new.get("public", False))]
        case "edit-reminder":
            asked = fields.shaped(wire.EditReminder)
            edited = _edited_schedule(asked, find(book, asked["id"], now), now)
            text, public = asked.get("text"), asked.get("public")
            return [edit(book, asked["id"], now, text=text, public=public, schedule=edited)]
    return change(book, request["command"].partition("-")[0], fields.each("ids", int), now)


def _checked_text(text: str) -> str:
    try:
        size = len(text.strip().encode())
    except UnicodeEncodeError:
        raise Failure(_("the text is not UTF-8; convert it first")) from None
    if not 0 < size <= wire.TEXT_BYTES:
        problem = _("say what to be reminded of, in at most {bytes} bytes")
        raise Failure(problem.format(bytes=wire.TEXT_BYTES))
    return text.strip()


def _checked_due(reminder: Reminder, now: Moment) -> float:
    due = reminder.due(now) or 0
    if due <= now.wall and reminder.schedule and reminder.schedule.time:
        raise Failure(_("{time} has already passed").format(time=f"{local(due):%F %R}"))
    return due


def _edited_schedule(asked: wire.Timing, old: Pending, now: Moment) -> Schedule | None:
    """Return the schedule that an edit asks for, or None if the schedule is unchanged."""
    before = (old.reminder.schedule or Schedule()).repetition()
    repetition = before
    if "repeat" in asked or "interval" in asked:
        asked.setdefault("repeat", old.described()["repeat"] or "once")
        repetition = _asked_repetition(asked)
    if "at" not in asked and "seconds" not in asked:
        return None if repetition == before else repeated(old, repetition, now)
    if repetition == before and "seconds" not in asked:
        return moved(old, _asked_time(asked["at"], now), now)
    return _asked_schedule(asked, now)


def _asked_schedule(asked: wire.Timing, now: Moment) -> Schedule:
    repetition = _asked_repetition(asked)
    if ("seconds" in asked) == ("at" in asked):
        raise Failure("give either seconds or at")
    if "at" in asked:
        return _asked_time(asked["at"], now).repeating(repetition, datetime.fromtimestamp(now.wall))
    if repetition:
        raise Failure("only at can repeat")
    if not (math.isfinite(asked["seconds"]) and 0 < asked["seconds"] <= LONGEST_SECONDS):
        raise Failure("seconds must be more than zero and at most ten years")
    return Schedule(seconds=asked["seconds"])


def _asked_repetition(asked: wire.Timing) -> Repetition | None:
    repetition, interval = REPEATS[asked.get("repeat", "once")], asked.get("interval", 1)
    if not 1 <= interval <= wire.LONGEST_INTERVAL:
        raise Failure(f"interval must be from 1 to {wire.LONGEST_INTERVAL}")
    if interval > 1 and (not repetition or repetition.weekdays):
        raise Failure("an interval needs repeat to be hourly, daily, weekly, monthly or yearly")
    return repetition and repetition._replace(interval=interval)


def _asked_time(text: str, now: Moment) -> Schedule:
    problem = Failure("at must be a local time, as in 07:30 or 2027-01-31T07:30")
    day, _t, clock = text.rpartition("T")
    try:
        at, on = time.fromisoformat(clock), date.fromisoformat(day) if day else None
    except ValueError:
        raise problem from None
    if at.tzinfo or ":" not in clock or (on and abs(on.year - now.local().year) > FURTHEST_YEARS):
        raise problem
    return Schedule(time=at.isoformat(), day=on.isoformat() if on else None)
