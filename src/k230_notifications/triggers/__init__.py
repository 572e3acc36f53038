"""The device speaks up by itself. docs/triggers.md shows how to write a notification type.

A type declares what and when (`contract`). `job` decides when each is due, `attempt` calls its
code, and `courier` takes what it made to the broker. `manager` joins those to the clock and udev.
"""

from .clock import next_of
from .contract import (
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

CONTROL_SOCKET = "triggers.sock"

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
