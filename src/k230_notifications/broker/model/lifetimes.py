"""How long an event stays on the banner, and in history."""

import math

from ...wire.limits import HISTORY_SECONDS, LONGEST_PREVIEW_SECONDS
from .events import Message, Urgency
from .rules import Config, Effects


def banner_seconds(message: Message, effects: Effects, config: Config) -> float:
    asked = message.banner_seconds and min(message.banner_seconds, LONGEST_PREVIEW_SECONDS)
    seconds = effects.duration or asked or config.banner_seconds
    return min(seconds, message.ttl or math.inf)


def senders_seconds(message: Message, on_banner: float) -> float:
    """These pass whether or not the owner is there."""
    return on_banner if message.transient else message.ttl or math.inf


def default_seconds(message: Message) -> float:
    """These pass only while the owner is present."""
    lasts = message.ttl or message.ongoing or message.urgency is Urgency.CRITICAL
    return math.inf if lasts else HISTORY_SECONDS
