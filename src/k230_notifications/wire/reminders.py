"""Managing reminders through the trigger manager's control socket.

The socket is CONTROL_SOCKET in the state folder. A connection carries one JSON line each way: a
command, then its answer or `{"failure": REASON}`, where the reason is written for the owner.
"""

from typing import Literal, NotRequired, TypeAlias, TypedDict

CONTROL_SOCKET = "triggers.sock"
SOURCE_ID = "triggers/reminder"  # of the cards that reminders ring with

TEXT_BYTES = 500
MOST_PENDING = 5000

# The last three keep the weekday, the day of the month or the date of the first time.
Repeat: TypeAlias = Literal["once", "daily", "weekdays", "weekly", "monthly", "yearly"]


class Reminder(TypedDict):
    id: int
    text: str
    due: str  # its next time, in ISO 8601 with the local offset
    repeats: str  # for programs: "once", "every day", "mon,thu", "every month"...
    repeats_label: str  # for the owner, in their language; empty if it rings once
    public: bool


class ListReminders(TypedDict):
    command: Literal["list-reminders"]
    limit: NotRequired[int]  # only this many of the soonest


class AddReminder(TypedDict):
    """With either `seconds` or `at`. Only `at` can repeat."""

    command: Literal["add-reminder"]
    text: str
    seconds: NotRequired[float]
    at: NotRequired[str]  # local: "07:30" for the next such time, or "2027-01-31T07:30"
    repeat: NotRequired[Repeat]
    public: NotRequired[bool]  # the banner may show the text


class CancelReminders(TypedDict):
    """If one of them is not pending, it fails and cancels none."""

    command: Literal["cancel-reminders"]
    ids: list[int]


Command: TypeAlias = ListReminders | AddReminder | CancelReminders


class Answer(TypedDict):
    """To each command, once its change is saved."""

    reminders: list[Reminder]  # those listed, added or cancelled; the soonest first
    pending: int  # how many there are in all
    enabled: bool  # False while the owner has switched reminders off
