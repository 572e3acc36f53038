"""Device alerts, reminders and checks that the owner configures. See docs/triggers.md.

A notification type is a class that declares what to say and when (`api`). `engine` decides when
each type is due and runs its code, `delivery` takes the cards to the broker, and `manager` joins
those to the clock and to udev. While idle, the manager replaces itself with the much smaller
`standby`.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .api import (
        Account,
        Channel,
        Content,
        Context,
        Device,
        Ids,
        NotificationType,
        Poll,
        Scheduled,
        next_of,
    )

__all__ = [
    "Account",
    "Channel",
    "Content",
    "Context",
    "Device",
    "Ids",
    "NotificationType",
    "Poll",
    "Scheduled",
    "next_of",
]


def __getattr__(name: str) -> object:
    """Load the API on first use, so that a command that only lists reminders starts sooner."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from . import api

    return getattr(api, name)
