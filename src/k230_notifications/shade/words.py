"""The phrases that are put together from data."""

import time
from typing import Any

from ..base.language import _, ngettext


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


def time_of_day(moment: float) -> str:
    # Translators: a strftime format, as is the date's.
    return time.strftime(_("%H:%M"), time.localtime(moment))


def date(moment: float) -> str:
    return time.strftime(_("%A %-d %B"), time.localtime(moment))


def quiet(dnd: dict[str, Any]) -> str:
    """Why banners are held back, or nothing if they are not."""
    if not dnd["active"]:
        return ""
    if dnd["until"]:
        return _("Quiet until {time}").format(time=time_of_day(dnd["until"]))
    return _("Quiet hours") if dnd["quiet_hours"] else _("Banners are paused")


def source(event: dict[str, Any]) -> str:
    name: str = event["name"]
    return name if event["verified"] else _("{name} (unverified)").format(name=name)


def spoken(event: dict[str, Any]) -> str:
    """What a screen reader says for a card or a banner."""
    return f"{source(event)}: {event['summary']}"


def trouble(code: str) -> str:
    return {
        "target-unavailable": _("Its window did not open"),
        "app-unavailable": _("The app is not running"),
        "critical-retained": _("This stays until it is resolved"),
        "event-gone": _("That notification has gone"),
        "no-such-action": _("That button has gone"),
        "not-saved": _("Set for now, but could not be saved"),
        "broker-away": _("The notification service did not answer"),
    }.get(code, code)
