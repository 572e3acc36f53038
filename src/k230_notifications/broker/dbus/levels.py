"""Telling a volume or brightness display from the progress of some work.

The specification has one hint, `value`, for both, so this goes by how each is usually sent.
"""

import re
import zlib
from enum import Enum, auto

from ..model.events import Message, Urgency

IMPLIED_TAG = "level:"  # for one that has no tag, so that its next step takes its place

BRIEF_SECONDS = 10.0
BRIEF_UPDATE_SECONDS = 3.0  # work that updates one card often has a timeout of some seconds

_LEVEL = re.compile(r"\b(?:volume|audio|mic(?:rophone)?\b|brightness|backlight|brilho)")
_WORK = re.compile(
    r"\b(?:download|upload|transfer|cop[iy]|install|backup|progress|batt?er|descarreg|baixand)"
)
_TROUBLE = re.compile(r"\b(?:fail|erro|warning|full\b|falh|chei[ao])")


class Bar(Enum):
    PROGRESS = auto()  # alerts once, and is kept to read
    LEVEL = auto()  # alerts at each step, and is never worth reading later
    DOUBTFUL = auto()  # alerts at each step, and its last step is kept to read


def kind_of_bar(message: Message, names: str, *, synchronous: bool, replaces: bool) -> Bar:
    """`names` are those of its app and its icons."""
    if message.buttons or message.resident or message.urgency is Urgency.CRITICAL:
        return Bar.PROGRESS
    labels = f"{names} {message.tag} {message.category}".lower().replace("_", " ")
    words = f"{labels} {message.summary.lower()}"
    if _TROUBLE.search(words):
        return Bar.PROGRESS if message.progress is None else Bar.DOUBTFUL
    if message.progress is None:  # "Muted" takes the place of a bar, and is as brief
        brief = message.transient or (message.ttl or BRIEF_SECONDS) <= BRIEF_UPDATE_SECONDS
        return Bar.LEVEL if brief and _LEVEL.search(labels) else Bar.PROGRESS
    if _WORK.search(words):
        return Bar.PROGRESS
    if message.transient or synchronous or _LEVEL.search(words):
        return Bar.LEVEL
    longest = BRIEF_UPDATE_SECONDS if replaces else BRIEF_SECONDS
    brief = message.ttl is not None and message.ttl <= longest
    return Bar.DOUBTFUL if brief or message.tag else Bar.PROGRESS


def implied_tag(message: Message, bar: Bar) -> str:
    """One that may be an alert replaces only what has the same words."""
    if bar is Bar.LEVEL:
        return IMPLIED_TAG
    reading = rf"\d[\d.,]* ?%|\b{message.progress}\b|\W"
    words = re.sub(reading, "", message.summary + " " + message.body)
    return f"{IMPLIED_TAG}{zlib.crc32(words.encode())}"
