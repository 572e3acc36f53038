"""`k230-triggers`, the service for device alerts, reminders and the owner's own checks.

Each kind of alert, such as low battery, is a "notification type": a subclass of
`api.NotificationType` that says what to show and when. `engine` decides when each one is due and
runs its code. `delivery` sends the resulting cards to the broker. `manager` is the service's main
program, which connects those parts to the clock and to udev. While idle, it replaces itself with
the much smaller program in `standby`. See docs/triggers.md.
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
