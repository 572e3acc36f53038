"""Tracks the state of media players, and chooses which player the media card shows."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import unquote

from ...wire.limits import LINE_BYTES
from ...wire.text import cut, one_line
from .rows import Track

PLAYER_PREFIX = "org.mpris.MediaPlayer2."


class Players:
    """The MPRIS properties of each player. Any app can send them, so their types are validated."""

    def __init__(self) -> None:
        self._properties: dict[str, dict[str, Any]] = {}
        self._current: str | None = None

    def update(self, name: str, properties: Mapping[str, Any]) -> None:
        self._properties.setdefault(name, {}).update(properties)

    def remove(self, name: str) -> None:
        self._properties.pop(name, None)

    def current(self) -> str | None:
        """Return the player to show. Playing beats paused, and the current player wins a tie."""
        ranks = {
            name: (status == "Playing", name == self._current)
            for name, properties in self._properties.items()
            if (status := properties.get("PlaybackStatus")) in ("Playing", "Paused")
        }
        self._current = max(ranks, key=ranks.__getitem__, default=None)
        return self._current

    def track(self) -> Track | None:
        if not (name := self.current()):
            return None
        properties = self._properties[name]
        metadata = found if isinstance(found := properties.get("Metadata"), dict) else {}
        player = _text(properties.get("Identity")) or name.removeprefix(PLAYER_PREFIX).split(".")[0]
        return Track(
            player=player,
            title=_text(metadata.get("xesam:title")) or player,
            artist=_text(metadata.get("xesam:artist")),
            art=_local_path(metadata.get("mpris:artUrl")),
            playing=properties["PlaybackStatus"] == "Playing",
            has_previous=properties.get("CanGoPrevious") is True,
            has_next=properties.get("CanGoNext") is True,
        )


def _text(value: object) -> str:
    parts = value if isinstance(value, list) else [value]
    return one_line(cut(", ".join(part for part in parts if isinstance(part, str)), LINE_BYTES))


def _local_path(url: object) -> str | None:
    """Return a `file:` URL's path, or None for other URLs: the shade never uses the network."""
    is_local = isinstance(url, str) and url.startswith("file:///") and len(url) < 4096
    path = unquote(str(url).removeprefix("file://"))
    return path if is_local and "\0" not in path else None
