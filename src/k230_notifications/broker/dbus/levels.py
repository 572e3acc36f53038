"""Telling a volume or brightness display from the progress of some work.

The specification has one hint, `value`, for both, so this goes by how each is usually sent.
"""

import re

from ..model.events import Message, Urgency

LEVEL_TAG = "level"  # for one that has no tag, so that the next takes its place

BRIEF_SECONDS = 10.0
BRIEF_UPDATE_SECONDS = 3.0  # work that updates one card often has a timeout of some seconds

_LEVEL = re.compile(r"\b(?:volume|audio|mic(?:rophone)?\b|brightness|backlight|brilho)")
_WORK = re.compile(
    r"\b(?:download|upload|transfer|cop[iy]|install|backup|progress|batt?er|descarreg|baixand)"
)


def is_level(message: Message, names: str, *, replaces: bool) -> bool:
    """`names` are those of its app and its icons."""
    if message.buttons or message.resident or message.urgency is Urgency.CRITICAL:
        return False
    labels = f"{names} {message.tag} {message.category}".lower().replace("_", " ")
    if message.progress is None:  # "Muted" takes the place of a bar, and is as brief
        brief = message.transient or (message.ttl or BRIEF_SECONDS) <= BRIEF_UPDATE_SECONDS
        return brief and _LEVEL.search(labels) is not None
    words = f"{labels} {message.summary.lower()}"
    if _WORK.search(words):
        return False
    if message.transient or message.tag or _LEVEL.search(words):
        return True
    longest = BRIEF_UPDATE_SECONDS if replaces else BRIEF_SECONDS
    return message.ttl is not None and message.ttl <= longest
