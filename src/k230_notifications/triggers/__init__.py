"""The device speaks up by itself. docs/triggers.md shows how to write a notification type.

A type declares what and when (`api`). `engine` decides when each is due and runs its code, and
`delivery` takes its cards to the broker. `manager` joins those to the clock and udev.
"""

from .api.clock import next_of
from .api.types import (
    Account,
    Channel,
    Content,
    Context,
    Device,
    Ids,
    NotificationType,
    Poll,
    Scheduled,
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
