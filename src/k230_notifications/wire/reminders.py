"""The requests and answers for managing reminders, through the socket of `k230-triggers run`.

The socket is CONTROL_SOCKET in the state folder. A connection carries one JSON line each way: a
command, then its answer or `{"failure": REASON}`, where the reason is written for the owner.
"""

from typing import Literal, NotRequired, TypeAlias, TypedDict

CONTROL_SOCKET = "triggers.sock"
SOURCE_ID = "triggers/reminder"  # the source of reminders' cards

TEXT_BYTES = 500
MOST_PENDING = 5000
LONGEST_INTERVAL = 999

# Weekly, monthly and yearly repeat on the weekday, day of the month or date of the first ring.
Repeat: TypeAlias = Literal["once", "hourly", "daily", "weekdays", "weekly", "monthly", "yearly"]


class Reminder(TypedDict):
    id: int
    text: str
    due: str  # its next time, in ISO 8601 with the local offset; if paused, as if it were not
    repeats: str  # for programs: "once", "every day", "mon,thu", "every 8 hours"...
    repeats_label: str  # for the owner, in their language; empty if it rings once
    # the choice to show in a form; None if no `Repeat` fits, as for "mon,thu"
    repeat: Repeat | None
    interval: int  # 2 with "weekly" is every other week
    public: bool
    paused: bool


class ListReminders(TypedDict):
    command: Literal["list-reminders"]
    limit: NotRequired[int]  # only this many of the soonest


class Timing(TypedDict, total=False):
    """When a reminder rings: after `seconds`, or `at` a time. Only `at` can repeat."""

    seconds: float
    at: str  # local: "07:30" for the next such time, or "2027-01-31T07:30"
    repeat: Repeat
    interval: int  # every so many hours, days, weeks, months or years; 1 by default


class AddReminder(Timing):
    """Needs either `seconds` or `at`."""

    command: Literal["add-reminder"]
    text: str
    public: NotRequired[bool]  # the banner may show the text


class EditReminder(Timing):
    """Changes only the fields given. For example, a new `at` alone keeps the reminder's repeat."""

    command: Literal["edit-reminder"]
    id: int
    text: NotRequired[str]
    public: NotRequired[bool]


class ChangeReminders(TypedDict):
    """Cancels, pauses, resumes or skips reminders. If that fails for any of them, none changes.

    A paused reminder stays listed and does not ring. Once resumed, it goes on from its next time.
    Skipping passes over the next time of a reminder that repeats.
    """

    command: Literal["cancel-reminders", "pause-reminders", "resume-reminders", "skip-reminders"]
    ids: list[int]


Command: TypeAlias = ListReminders | AddReminder | EditReminder | ChangeReminders


class Answer(TypedDict):
    """The answer to a `Command`, sent once its change is saved."""

    reminders: list[Reminder]  # those listed or changed; the soonest first, and paused ones last
    pending: int  # how many there are in all, paused ones included
    enabled: bool  # False while the owner has switched reminders off


class AskNextReminder(TypedDict):
    """Asks when the next reminder rings. The answer is a `NextReminder`."""

    command: Literal["next-reminder"]


class NextReminder(TypedDict):
    due: str | None  # in ISO 8601 with the local offset; None if no reminder will ring
