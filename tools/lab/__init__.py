"""Real processes in a private session, for the tests, the demo and the benchmarks."""

from .broker import THIS_PROCESS, Broker, PinnedSender, pin
from .bus import Bus
from .session import Lab, wait_for
from .sway import Sway

__all__ = ["THIS_PROCESS", "Broker", "Bus", "Lab", "PinnedSender", "Sway", "pin", "wait_for"]
