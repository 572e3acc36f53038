"""Which of the broker's previews are on the screen, and when one counts as read."""

from collections.abc import Hashable, Iterable

from ...base.language import _, ngettext
from ...wire.messages import Preview

Alert = tuple[int, int]

MEANWHILE_ID = 0  # no event has it
REACTION_SECONDS = 0.4  # a tap this soon after a banner came was aimed at what lay beneath
READ_EARLY_SECONDS = 0.5  # so that the report reaches the broker before a timeout closes the event


def alert_of(preview: Preview) -> Alert:
    return preview["id"], preview["alert"]


class BannerQueue:
    """The latest alert comes first, so that an ongoing one does not hide what follows it.

    One that rings stays ahead, since it must be answered.
    """

    def __init__(self) -> None:
        self._live: dict[Alert, Preview] = {}  # in order of arrival
        self._hidden: set[Alert] = set()

    def update(self, previews: list[Preview], meanwhile: int = 0) -> None:
        """Take all that the broker offers, the most urgent first."""
        offered = {alert_of(preview): preview for preview in reversed(previews)}
        if meanwhile:
            offered[MEANWHILE_ID, 0] = _meanwhile(meanwhile)
        self._live = {alert: offered[alert] for alert in self._live if alert in offered} | offered
        self._hidden &= offered.keys()

    def hide(self, preview: Preview) -> None:
        self._hidden.add(alert_of(preview))

    def hide_passing(self) -> None:
        """All that would go by themselves."""
        self._hidden.update(
            alert for alert, each in self._live.items() if not (each["ongoing"] or each["ringing"])
        )

    @property
    def shown(self) -> list[Preview]:
        visible = [self._live[alert] for alert in reversed(self._live) if alert not in self._hidden]
        # The touch that silences an alarm is also a return, whose count must not cover Snooze.
        if any(preview["actions"] for preview in visible):
            visible.sort(key=lambda preview: preview["id"] == MEANWHILE_ID)
        return sorted(visible, key=lambda preview: not preview["ringing"])

    @property
    def ringing(self) -> bool:
        return any(preview["ringing"] for preview in self._live.values())

    @property
    def ongoing(self) -> bool:
        return any(preview["ongoing"] for preview in self._live.values())


class TapGuard:
    """Refuses a tap on what has only just appeared or moved."""

    def __init__(self) -> None:
        self._since: dict[Hashable, float] = {}

    def place(self, things: Iterable[Hashable], now: float) -> None:
        self._since = {thing: self._since.get(thing, now) for thing in things}

    def allows(self, thing: Hashable, now: float) -> bool:
        return now - self._since.get(thing, now) >= REACTION_SECONDS


class BannerReading:
    """A public banner is read if frames show that it was seen both early and late in its time."""

    def __init__(self) -> None:
        self._due: dict[Alert, tuple[float, float]] = {}  # its middle, and just before its end
        self._seen: set[Alert] = set()
        self._done: set[Alert] = set()

    def place(self, previews: list[Preview], now: float) -> None:
        """These, and no others, are on the screen from now on."""
        due = {}
        for preview in previews:
            if (seconds := preview["seconds"]) and not preview["private"]:
                end = now + seconds - min(READ_EARLY_SECONDS, seconds / 4)
                due[alert_of(preview)] = self._due.get(alert_of(preview), (now + seconds / 2, end))
        self._due = due
        self._seen &= due.keys()
        self._done &= due.keys()

    def frame_shown(self, now: float) -> list[int]:
        """Returns the events that this frame has made read."""
        self._seen.update(alert for alert, (middle, _end) in self._due.items() if now <= middle)
        read = [alert for alert in self._seen - self._done if now >= self._due[alert][1]]
        self._done.update(read)
        return [event_id for event_id, _number in read]

    @property
    def next_check(self) -> float | None:
        return min((self._due[alert][1] for alert in self._seen - self._done), default=None)


def _meanwhile(count: int) -> Preview:
    summary = ngettext("{count} new notification", "{count} new notifications", count)
    return {
        "id": MEANWHILE_ID,
        "alert": 0,
        "source": _("While you were away"),
        "name": _("While you were away"),
        "verified": True,
        "summary": summary.format(count=count),
        "body": "",
        "icon": None,
        "icon_file": None,
        "priority": "ordinary",
        "private": True,
        "progress": None,
        "actions": [],
        "action_available": False,
        "seconds": None,
        "ongoing": False,
        "ringing": False,
        "focus": False,
        "breakthrough": False,
    }
