"""The API for writing an alert, built in or as a plugin: subclass `NotificationType`."""

import os
from abc import ABC, abstractmethod
from collections.abc import Container, Iterable, Mapping, Sequence
from datetime import datetime, time, timedelta
from enum import Enum
from typing import Any, ClassVar, Literal, NamedTuple

from .clock import Moment, local, unix_time


class Channel(NamedTuple):
    priority: Literal["ordinary", "important", "critical"] = "ordinary"
    private: bool = True  # keeps the text off the banner
    ongoing: bool = False  # the owner cannot dismiss the card; needs critical priority


class Ids(Enum):
    REPLACE = "replace"  # one card for each subject, updated in place
    STACK = "stack"  # a new card each time


class Poll(NamedTuple):
    """A trigger that calls `should_fire` once in each `throttle`."""

    throttle: timedelta
    stored: bool = True  # keep to `throttle` across restarts; if False, also poll at each start


class Scheduled(NamedTuple):
    """A trigger that fires at the times that `next_time` gives."""

    wake: bool = True  # wake a suspended device at those times, if the hardware can
    keeps_track: bool = False  # True if `next_time` itself never gives a time that already fired


class Device(NamedTuple):
    """A trigger that calls `should_fire` at start, and after each burst of udev's events."""

    subsystem: str
    debounce: timedelta = timedelta(seconds=1)
    recheck: timedelta | None = None  # also check this often, for changes that have no event


class Content(NamedTuple):
    """What one card says."""

    summary: str
    body: str = ""
    subject: str = ""  # tells one alert's cards apart, such as by the name of a disk
    buttons: Sequence[str] = ()
    progress: int | None = None  # a percentage; an update with progress does not alert again
    due: datetime | None = None  # a card made over a minute after this time says that it is late
    private: bool | None = None  # overrides the channel's setting


class Account(ABC):
    """A sign-in that an alert needs. The alert does not run until `refresh` gives a session."""

    @abstractmethod
    def refresh(self) -> object | None:
        """A session that is fit to use now, or None if the user is signed out."""


class Context:
    """What a notification type's methods are given: the time, settings and saved values."""

    def __init__(
        self,
        moment: Moment,
        settings: Mapping[str, Any],
        memory: dict[str, Any],
        ongoing: Iterable[str] = (),
    ) -> None:
        self.moment = moment
        self.settings = settings
        self.memory = memory  # a dict of plain values, saved from one run to the next
        self.ongoing = frozenset(ongoing)  # the subjects that have an ongoing card
        self.is_first = False  # True in the first check since the service started
        self.devices: Sequence[Any] = ()  # a pyudev device for each event since the last check
        self.session: Any = None  # what `Account.refresh` returned
        self.resolved: list[str] = []

    @property
    def now(self) -> datetime:
        return self.moment.local()

    def resolve(self, subject: str = "") -> None:
        """Withdraw the card about this subject."""
        self.resolved.append(subject)


class NotificationType(ABC):
    """A kind of card, and when to show it. Each check gets a new instance, in its own thread."""

    id: ClassVar[str]
    trigger: ClassVar[Poll | Scheduled | Device]
    source_name: ClassVar[str | None] = None  # the sender's name on the cards; by default, `id`
    # Alerts with the same `toggle` are enabled and disabled together. By default it is `id`.
    toggle: ClassVar[str | None] = None
    enabled_by_default: ClassVar[bool] = True
    channel: ClassVar[Channel] = Channel()
    ids: ClassVar[Ids] = Ids.REPLACE
    image: ClassVar[str | os.PathLike[str] | bytes | None] = None  # an icon, a file or a picture
    group: ClassVar[str | None] = None
    ttl: ClassVar[timedelta | None] = None  # by default, a card stays until it is dismissed
    public_buttons: ClassVar[bool] = False  # show the buttons even on a banner that hides its text
    needs_network: ClassVar[bool] = False
    account: ClassVar[Account | None] = None
    timeout: ClassVar[timedelta] = timedelta(minutes=1)
    # each setting's default, by name
    settings: ClassVar[Mapping[str, bool | int | float | str]] = {}
    ranges: ClassVar[Mapping[str, tuple[float, float]]] = {}  # each setting's (least, most)

    def should_fire(self, context: Context) -> bool:
        """Decide whether to show a card now. Required if `trigger` is a Poll or a Device."""
        raise NotImplementedError

    def next_time(self, context: Context, after: datetime) -> datetime | None:
        """Return the first time to fire after `after`, or None. Required if `trigger` is Scheduled.

        A result with no time zone is taken as local time.
        """
        raise NotImplementedError

    @abstractmethod
    def content(self, context: Context) -> Content | Sequence[Content]: ...

    def pressed(self, context: Context, subject: str, button: int) -> None:
        """Act on a press of a card's button, which is given by its index."""
        raise NotImplementedError


def next_of(
    times: Iterable[time], after: datetime, weekdays: Container[int] = range(7)
) -> datetime:
    """The first of these local times of day that is later than `after`. Monday is 0."""
    start, in_order = after.timestamp(), sorted(times)
    today = local(start).date()
    days = (today + timedelta(days=count) for count in range(8))
    moments = (
        unix_time(datetime.combine(day, each))
        for day in days
        if day.weekday() in weekdays
        for each in in_order
    )
    return local(next(moment for moment in moments if moment > start))
