"""Times, dates and failures, in words for the owner."""

from __future__ import annotations

import calendar
import datetime
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ...base.language import _, ngettext
from ...wire.errors import BrokerError, Refused

if TYPE_CHECKING:
    from ...wire.messages import Card, Dnd, EarlierEntry, Preview


def age(seconds: float) -> str:
    minutes = int(seconds // 60)
    if minutes < 1:
        return _("now")
    if minutes < 60:
        return _("{minutes} min").format(minutes=minutes)
    if minutes < 24 * 60:
        return _("{hours} h").format(hours=minutes // 60)
    days = minutes // (24 * 60)
    return ngettext("{days} day", "{days} days", days).format(days=days)


def clock(time: datetime.time) -> str:
    # Translators: a strftime format, as are the dates'.
    return time.strftime(_("%H:%M"))


def time_of_day(moment: float) -> str:
    return clock(datetime.datetime.fromtimestamp(moment).time())


def date(moment: float) -> str:
    return full_date(datetime.date.fromtimestamp(moment))


def full_date(when: datetime.date) -> str:
    return when.strftime(_("%A %-d %B"))


def day(when: datetime.date, today: datetime.date) -> str:
    near = {-1: _("Yesterday"), 0: _("Today"), 1: _("Tomorrow")}
    return near.get((when - today).days) or when.strftime(_("%a %-d %b"))


def day_and_time(when: datetime.datetime, today: datetime.date) -> str:
    return f"{day(when.date(), today)} {clock(when.time())}"


def until(moment: float, today: datetime.date) -> str:
    end = datetime.datetime.fromtimestamp(moment)
    when = clock(end.time()) if end.date() == today else day_and_time(end, today)
    return _("Until {time}").format(time=when)


def weekdays(days: Sequence[int]) -> str:
    """The short names of some days of the week, where Monday is 0."""
    return _("Every day") if len(days) == 7 else ", ".join(calendar.day_abbr[n] for n in days)


def copied(summary: str, *bodies: str) -> str:
    """What "Copy text" puts on the clipboard."""
    return "\n".join(filter(None, (summary, *bodies)))


def quiet(dnd: Dnd) -> str:
    """Return the status line for Do Not Disturb, or "" while it is off."""
    if not dnd["active"]:
        return ""
    if dnd["until"]:
        return _("Quiet until {time}").format(time=time_of_day(dnd["until"]))
    return _("Quiet hours") if dnd["quiet_hours"] else _("Banners are paused")


def spoken(event: Card | Preview | EarlierEntry) -> str:
    """What a screen reader says for a card or a banner."""
    return f"{event['source']}: {event['summary']}"


def trouble(error: BrokerError) -> str:
    code = error.code if isinstance(error, Refused) else "broker-away"
    return {
        "target-unavailable": _("Its window did not open"),
        "app-unavailable": _("The app is not running"),
        "critical-retained": _("This stays until it is resolved"),
        "event-gone": _("That notification has gone"),
        "no-such-action": _("That button has gone"),
        "not-saved": _("Set for now, but could not be saved"),
        "invalid-request": _("That could not be sent"),
        "broker-away": _("The notification service did not answer"),
    }.get(code, _("That did not work"))
