"""Which of the broker's previews are on the screen, and when one counts as read."""

from collections.abc import Hashable, Iterable
from typing import NamedTuple

from ...base.language import _, ngettext
from ...wire.messages import Preview

Alert = tuple[int, int]  # an event's id, and a number that changes when it should show anew

MEANWHILE_ID = 0  # of our own banner that counts what came during an absence; no event has it
REACTION_SECONDS = 0.4  # a tap this soon after a banner came was aimed at what lay beneath
READ_EARLY_SECONDS = 0.5  # so that the report reaches the broker before a timeout closes the event


def alert_of(preview: Preview) -> Alert:
    return preview["id"], preview["alert"]


def must_be_answered(preview: Preview) -> bool:
    """Whether it stays until the owner deals with it: it rings, or is a call, or is critical."""
    has_rung = preview["kind"] in ("alarm", "reminder")
    is_timeless = preview["seconds"] is None and preview["id"] != MEANWHILE_ID
    return preview["ringing"] or (is_timeless and not has_rung and not preview["ongoing"])


class Banner(NamedTuple):
    preview: Preview
    expanded: bool = False  # the owner asked for all of its text


class BannerQueue:
    """The banners to show, in order.

    The latest alert comes first, so that an ongoing or critical one does not hide what follows it.
    One that rings stays ahead of all, since it must be answered.
    """

    def __init__(self) -> None:
        self._live: dict[Alert, Preview] = {}  # in order of arrival
        self._hidden: set[Alert] = set()
        self._expanded: dict[Alert, Preview] = {}  # with the text that the broker revealed

    def update(self, previews: list[Preview], meanwhile: int = 0) -> None:
        """Take all that the broker offers, the most urgent first."""
        offered = {alert_of(preview): preview for preview in reversed(previews)}
        if meanwhile:
            offered[MEANWHILE_ID, 0] = _meanwhile(meanwhile)
        self._expanded = {
            alert: revealed
            for alert, revealed in self._expanded.items()
            if alert in offered and wording(offered[alert]) == wording(self._live[alert])
        }
        self._live = {alert: offered[alert] for alert in self._live if alert in offered} | offered
        self._hidden &= offered.keys()

    def expand(self, revealed: Preview) -> None:
        """Show this in place of its banner, until that ends or the broker words it anew."""
        if alert_of(revealed) in self._live:
            self._expanded[alert_of(revealed)] = revealed

    def collapse_all(self) -> bool:
        """Undo every `expand`. Returns whether there was any."""
        had_any, self._expanded = bool(self._expanded), {}
        return had_any

    def hide(self, preview: Preview) -> None:
        self._hidden.add(alert_of(preview))

    def hide_passing(self) -> None:
        """Hide every banner that would go by itself."""
        self._hidden.update(
            alert
            for alert, each in self._live.items()
            if not (each["ongoing"] or must_be_answered(each))
        )

    @property
    def shown(self) -> list[Banner]:
        visible = [self._live[alert] for alert in reversed(self._live) if alert not in self._hidden]
        # The touch that silences an alarm also ends an absence, which brings up "While you were
        # away". That banner must not cover the alarm's Snooze.
        if any(preview["actions"] for preview in visible):
            visible.sort(key=lambda preview: preview["id"] == MEANWHILE_ID)
        visible.sort(key=lambda preview: not preview["ringing"])
        return [self._banner(preview) for preview in visible]

    @property
    def ringing(self) -> bool:
        return any(preview["ringing"] for preview in self._live.values())

    @property
    def ongoing(self) -> bool:
        return any(preview["ongoing"] for preview in self._live.values())

    @property
    def awaits_answer(self) -> bool:
        return any(map(must_be_answered, self._live.values()))

    def _banner(self, preview: Preview) -> Banner:
        if revealed := self._expanded.get(alert_of(preview)):
            return Banner({**revealed, "progress": preview["progress"]}, expanded=True)
        return Banner(preview)


class TapGuard:
    """Refuses a tap on what has only just appeared or moved."""

    def __init__(self) -> None:
        self._since: dict[Hashable, float] = {}

    def place(self, things: Iterable[Hashable], now: float) -> None:
        self._since = {thing: self._since.get(thing, now) for thing in things}

    def allows(self, thing: Hashable, now: float) -> bool:
        return now - self._since.get(thing, now) >= REACTION_SECONDS


class BannerReading:
    """A banner's text is read if frames show that it was seen both early and late in its time."""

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
        """When to ask for another frame, if any banner may yet be read."""
        return min((self._due[alert][1] for alert in self._seen - self._done), default=None)


def wording(preview: Preview) -> object:
    """All that the owner reads on a banner, for telling whether it has changed."""
    text = preview["name"], preview["summary"], preview["body"]
    return preview["private"], text, preview["actions"]


def _meanwhile(count: int) -> Preview:
    words = ngettext("{count} new notification", "{count} new notifications", count)
    summary = words.format(count=count)
    return {
        "id": MEANWHILE_ID,
        "alert": 0,
        "kind": "notification",
        "kind_label": summary,
        "source": _("While you were away"),
        "name": _("While you were away"),
        "verified": True,
        "summary": summary,
        "body": "",
        "body_cut": False,
        "icon": None,
        "icon_file": None,
        "image": None,
        "priority": "ordinary",
        "private": True,
        "public": False,
        "progress": None,
        "actions": [],
        "ring_actions": [],
        "reply": None,
        "action_available": False,
        "seconds": None,
        "ongoing": False,
        "ringing": False,
        "focus": False,
        "breakthrough": False,
    }
