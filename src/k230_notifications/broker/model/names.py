"""Making a source from the name that an app claims, so that it cannot pass for a trusted one."""

import re
import unicodedata
from collections.abc import Iterable

from ...wire.limits import LINE_BYTES
from ...wire.text import cut, one_line
from .events import SYSTEM, UNKNOWN, Source, Trust

APP_PREFIX = "app:"
UNVERIFIED_MARK = " (unverified)"
PRIVATE_SOURCE = "Notification"
NAMELESS = "Unknown app"

# In a name, these could reverse the "(unverified)" that follows it, or move it out of sight.
_DIRECTION_CONTROLS = re.compile("[\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]")
_SOUND = re.compile(r"/.+|\w[\w.-]*")
_PATH_CHARACTERS = 1024
_ICON_NAME = re.compile(r"[^/\\\s]+")


def reserved_names(pinned: Iterable[Source]) -> frozenset[str]:
    sources = (SYSTEM, UNKNOWN, *pinned)
    names = [PRIVATE_SOURCE, *(name for source in sources for name in (source.name, source.id))]
    return frozenset(map(_skeleton, names))


def claimed_source(claim: str, icon: str | None, reserved: frozenset[str]) -> Source:
    name = cut(claim, LINE_BYTES - len(UNVERIFIED_MARK))
    name = _DIRECTION_CONTROLS.sub("", one_line(name)).strip()
    if not name or _skeleton(name) in reserved:
        name, icon = NAMELESS, None
    return Source(APP_PREFIX + name.casefold(), name, icon, Trust.UNVERIFIED)


def subsource(parent: Source, part: Source, reserved: frozenset[str]) -> Source:
    """Make a source within a pinned sender, such as a topic. It cannot take a pin's name."""
    name = _DIRECTION_CONTROLS.sub("", one_line(part.name)).strip()
    if not name or _skeleton(name) in reserved:
        name = parent.name
    return Source(f"{parent.id}/{part.id}", name, part.icon or parent.icon, parent.trust, parent)


def spellings(app_id: str | None) -> list[str]:
    """Return an app id with and without `.desktop`.

    Some apps send their desktop file's name as their id, and some real ids end in `.desktop`.
    """
    if not app_id:
        return []
    return list(dict.fromkeys((app_id, app_id.removesuffix(".desktop"), f"{app_id}.desktop")))


def is_icon_name(text: str) -> bool:
    fits = len(text) <= LINE_BYTES and text.isprintable() and len(text.encode()) <= LINE_BYTES
    return fits and _ICON_NAME.fullmatch(text) is not None


def is_sound(text: str) -> bool:
    """Whether this could be a name in the sound theme, or an absolute path."""
    return text.isprintable() and len(text) <= _PATH_CHARACTERS and bool(_SOUND.fullmatch(text))


def _skeleton(name: str) -> str:
    """Reduce a name so that case, width, accents, spacing and punctuation do not count."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name).casefold())) or name
