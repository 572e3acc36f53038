"""What a notification type declares, and what it is given. The package exports these names."""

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
    ongoing: bool = False  # the card cannot be dismissed, only resolved; needs critical priority


class Ids(Enum):
    REPLACE = "replace"  # one card for each subject, updated in place
    STACK = "stack"  # a new card each time


class Poll(NamedTuple):
    """A trigger that calls `should_fire` once in each `throttle`."""

    throttle: timedelta
    stored: bool = True  # save the time of each poll; if False, the type also runs at each start


class Scheduled(NamedTuple):
    """A trigger that fires at the times that `next_time` gives."""

    wake: bool = True  # wake a suspended device at those times, if the hardware can
    keeps_track: bool = False  # the type itself makes sure that no time fires twice


class Device(NamedTuple):
    """A trigger that calls `should_fire` at start, and after each burst of udev's events."""

    subsystem: str
    debounce: timedelta = timedelta(seconds=1)
    recheck: timedelta | None = None  # for hardware that does not announce every change


class Content(NamedTuple):
    """What one card says."""

    summary: str
    body: str = ""
    subject: str = ""  # which disk, unit or reminder this is about, if a type has several
    buttons: Sequence[str] = ()
    progress: int | None = None  # a percentage; an update with progress does not alert again
    due: datetime | None = None  # when the card was due; after a minute it is marked late
    private: bool | None = None  # overrides the channel's setting


class Account(ABC):
    """A sign-in that a type needs. The type waits while there is no session."""

    @abstractmethod
    def refresh(self) -> object | None:
        """A session that is fit to use now, or None if the user is signed out."""


class Context:
    """What one run of a type is given."""

    def __init__(
        self,
        moment: Moment,
        settings: Mapping[str, Any],
        memory: dict[str, Any],
        ongoing: Iterable[str] = (),
    ) -> None:
        self.moment = moment
        self.settings = settings
        self.memory = memory  # plain values kept between runs, saved together with the run's cards
        self.ongoing = frozenset(ongoing)  # the subjects that have an ongoing card
        self.is_first = False  # this is the type's first check since the service started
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
    source_name: ClassVar[str | None] = None  # labels its cards; by default it is the id
    # the name of its on/off switch, which types may share; by default it is the id
    toggle: ClassVar[str | None] = None
    enabled_by_default: ClassVar[bool] = True
    channel: ClassVar[Channel] = Channel()
    ids: ClassVar[Ids] = Ids.REPLACE
    image: ClassVar[str | os.PathLike[str] | bytes | None] = None  # an icon, a file or a picture
    group: ClassVar[str | None] = None
    ttl: ClassVar[timedelta | None] = None  # by default, a card stays until it is dismissed
    public_buttons: ClassVar[bool] = False  # a private banner may still show the buttons
    needs_network: ClassVar[bool] = False
    account: ClassVar[Account | None] = None
    timeout: ClassVar[timedelta] = timedelta(minutes=1)
    # each setting's default, by name
    settings: ClassVar[Mapping[str, bool | int | float | str]] = {}
    ranges: ClassVar[Mapping[str, tuple[float, float]]] = {}  # each setting's (least, most)

    def should_fire(self, context: Context) -> bool:
        """Decide whether to show a card now. A Poll or a Device type defines this."""
        raise NotImplementedError

    def next_time(self, context: Context, after: datetime) -> datetime | None:
        """Give a Scheduled type's first time later than `after`. A time with no zone is local."""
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
