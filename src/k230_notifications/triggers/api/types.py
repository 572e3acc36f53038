"""What a notification type declares, and what it is given."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from enum import Enum
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple

from .clock import Moment


class Channel(NamedTuple):
    priority: Literal["ordinary", "important", "critical"] = "ordinary"
    private: bool = True  # keeps the text off the banner
    ongoing: bool = False  # if critical: it stays until `Context.resolve`


class Ids(Enum):
    REPLACE = "replace"  # one card for each subject, updated in place
    STACK = "stack"  # a new card each time


class Poll(NamedTuple):
    """Asks `should_fire`, at most once in each `throttle`."""

    throttle: timedelta
    stored: bool = True  # False spares the disk, for a check that is harmless to repeat at start


class Scheduled(NamedTuple):
    """Fires at `next_time`."""

    wake: bool = True  # wakes a suspended device, if its clock can
    keeps_track: bool = False  # the type remembers what has fired, so any time that it gives is new


class Device(NamedTuple):
    """Asks `should_fire` at start, and once udev's events from a subsystem have settled."""

    subsystem: str
    debounce: timedelta = timedelta(seconds=1)
    recheck: timedelta | None = None  # for hardware that does not announce every change


class Content(NamedTuple):
    summary: str
    body: str = ""
    subject: str = ""  # which disk, unit or reminder this is about, if a type has several
    buttons: Sequence[str] = ()
    progress: int | None = None  # an update that has one does not alert again
    due: datetime | None = None  # if this has passed, the card says that it is late
    private: bool | None = None  # in place of the channel's


class Account(ABC):
    @abstractmethod
    def refresh(self) -> object | None:
        """A session that is fit to use now, or None if the user is signed out."""


@dataclass
class Context:
    moment: Moment
    settings: Mapping[str, Any]
    memory: dict[str, Any]  # plain values, saved together with whatever the check fires
    ongoing: frozenset[str] = frozenset()  # the subjects that have an ongoing card
    devices: Sequence[Any] = ()  # pyudev's, one for each event since the last check
    session: Any = None  # what `Account.refresh` returned
    resolved: list[str] = field(default_factory=list)
    showing: frozenset[str] = frozenset()  # the subjects whose cards would return after a reboot

    @property
    def now(self) -> datetime:
        return self.moment.local()

    def resolve(self, subject: str = "") -> None:
        """Take back the card about this subject."""
        self.resolved.append(subject)


class NotificationType(ABC):
    """Each check gets a new instance, in a thread of its own, so it may block."""

    id: ClassVar[str]
    trigger: ClassVar[Poll | Scheduled | Device]
    source_name: ClassVar[str | None] = None  # labels its cards; by default it is the id
    toggle: ClassVar[str | None] = None  # types may share a switch; by default it is the id
    enabled_by_default: ClassVar[bool] = True
    channel: ClassVar[Channel] = Channel()
    ids: ClassVar[Ids] = Ids.REPLACE
    image: ClassVar[str | Path | bytes | None] = None  # an icon's name, a file or a picture
    group: ClassVar[str | None] = None
    ttl: ClassVar[timedelta | None] = None  # by default, a card stays until it is dismissed
    standing: ClassVar[bool] = False  # its cards outlast a reboot even once read, until resolved
    public_buttons: ClassVar[bool] = False  # a banner may show their labels, if not the text
    needs_network: ClassVar[bool] = False
    account: ClassVar[Account | None] = None
    timeout: ClassVar[timedelta] = timedelta(minutes=1)
    settings: ClassVar[Mapping[str, bool | int | float | str]] = {}  # with their defaults
    ranges: ClassVar[Mapping[str, tuple[float, float]]] = {}  # of settings: the least and the most

    def should_fire(self, context: Context) -> bool:
        """For Poll and Device."""
        raise NotImplementedError

    def next_time(self, context: Context, after: datetime) -> datetime | None:
        """For Scheduled: the first time later than `after`. One with no zone is local."""
        raise NotImplementedError

    @abstractmethod
    def content(self, context: Context) -> Content | Sequence[Content]: ...

    def pressed(self, context: Context, subject: str, button: int) -> None:
        """For a type whose content has buttons."""
        raise NotImplementedError
