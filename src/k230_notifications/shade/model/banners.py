"""Decides which banners are on the screen, and when a banner's notification counts as read."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import TYPE_CHECKING, NamedTuple

from ...base.language import _, ngettext
from ...wire.limits import READ_EARLY_SECONDS

if TYPE_CHECKING:
    from ...wire.messages import Preview

# Identifies one banner: the event's id, and a number that changes each time the event alerts again.
Alert = tuple[int, int]

MEANWHILE_ID = 0  # the id of the "While you were away" banner; no event has this id
REACTION_SECONDS = 0.4  # a tap this soon after a banner appears was meant for the app beneath


def alert_of(preview: Preview) -> Alert:
    return preview["id"], preview["alert"]


def must_be_answered(preview: Preview) -> bool:
    """Whether a banner needs the owner to act: it rings, or is for a call or a critical event."""
    has_rung = preview["kind"] in ("alarm", "reminder")
    is_timeless = preview["seconds"] is None and preview["id"] != MEANWHILE_ID
    return preview["ringing"] or (is_timeless and not has_rung and not preview["ongoing"])


class Banner(NamedTuple):
    preview: Preview
    expanded: bool = False  # the owner asked to see the banner's full text


class BannerQueue:
    """The banners to show, in order.

    The newest banner comes first, so that an ongoing or critical banner does not hide later ones. A
    ringing banner stays ahead of all others, since the owner must answer it.
    """

    def __init__(self) -> None:
        self._live: dict[Alert, Preview] = {}  # in order of arrival
        self._hidden: set[Alert] = set()
        # For each expanded banner, the version with its full text, as fetched from the broker.
        self._expanded: dict[Alert, Preview] = {}

    def update(self, previews: list[Preview], meanwhile: int = 0) -> None:
        """Replace the banners with the broker's current previews, given most urgent first.

        `meanwhile` is the count for the "While you were away" banner, or 0 for no such banner.
        """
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
        """Show a banner's full text, `revealed`, until the banner ends or its text changes."""
        if alert_of(revealed) in self._live:
            self._expanded[alert_of(revealed)] = revealed

    def shows_expanded(self, preview: Preview) -> bool:
        return any(each.expanded and each.preview["id"] == preview["id"] for each in self.shown)

    def collapse_all(self) -> bool:
        """Collapse every expanded banner. Returns whether any banner was expanded."""
        had_any, self._expanded = bool(self._expanded), {}
        return had_any

    def hide(self, preview: Preview) -> None:
        self._hidden.add(alert_of(preview))

    def hide_passing(self) -> None:
        """Hide every banner except those that are ongoing or must be answered."""
        self._hidden.update(
            alert
            for alert, each in self._live.items()
            if not (each["ongoing"] or must_be_answered(each))
        )

    @property
    def shown(self) -> list[Banner]:
        visible = [self._live[alert] for alert in reversed(self._live) if alert not in self._hidden]
        # Put the "While you were away" banner last. The touch that silences an alarm also brings
        # that banner up, and it must not cover the alarm's Snooze button.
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
    """Tracks when things appeared or moved, so that a tap right afterwards can be ignored."""

    def __init__(self) -> None:
        self._since: dict[Hashable, float] = {}

    def place(self, things: Iterable[Hashable], now: float) -> None:
        self._since = {thing: self._since.get(thing, now) for thing in things}

    def allows(self, thing: Hashable, now: float) -> bool:
        return now - self._since.get(thing, now) >= REACTION_SECONDS


class BannerReading:
    """Decides when a banner's notification counts as read.

    A banner is read if the compositor showed a frame of it both in the first half of its duration
    and near its end. A banner that hides its text, or never expires, does not count.
    """

    def __init__(self) -> None:
        # For each banner: the time of its midpoint, and a time just before it ends.
        self._due: dict[Alert, tuple[float, float]] = {}
        self._seen: set[Alert] = set()
        self._done: set[Alert] = set()

    def place(self, previews: list[Preview], now: float) -> None:
        """Record which banners are on the screen, and start timing the new ones."""
        due = {}
        for preview in previews:
            if (seconds := preview["seconds"]) and not preview["private"]:
                end = now + seconds - min(READ_EARLY_SECONDS, seconds / 4)
                due[alert_of(preview)] = self._due.get(alert_of(preview), (now + seconds / 2, end))
        self._due = due
        self._seen &= due.keys()
        self._done &= due.keys()

    def frame_shown(self, now: float) -> list[int]:
        """Record that a frame was shown. Returns the ids of the events that now count as read."""
        self._seen.update(alert for alert, (middle, _end) in self._due.items() if now <= middle)
        read = [alert for alert in self._seen - self._done if now >= self._due[alert][1]]
        self._done.update(read)
        return [event_id for event_id, _number in read]

    @property
    def next_check(self) -> float | None:
        """The next time that a shown frame would make a banner count as read, or None."""
        return min((self._due[alert][1] for alert in self._seen - self._done), default=None)


def wording(preview: Preview) -> object:
    """Return a banner's text, buttons and privacy, to compare with a later version."""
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
