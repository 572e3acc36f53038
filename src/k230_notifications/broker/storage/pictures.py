"""The broker's copies of senders' pictures. It never decodes one."""

import contextlib
import os
import re
import stat
from collections import Counter
from collections.abc import Iterable
from operator import attrgetter
from pathlib import Path

from ...base.files import open_private
from ...wire.limits import ALL_PICTURES_BYTES, PICTURE_BYTES
from ..model.events import Event
from ..model.history import History, Stored
from .png import Pixels, encode_png, shrunk

KEPT_SIDE_PIXELS = 512  # of raw pixels; about the width of the handheld's screen

_AGE = attrgetter("alert")
_BLOCK_BYTES = 64 * 1024
_SUFFIX = re.compile(r"\.[a-z]{3,4}$")


class Unusable(Exception):
    """The picture is left out. The message says why, and names no file."""


class Pictures:
    def __init__(self, folder: Path, history: History) -> None:
        folder.mkdir(mode=0o700, exist_ok=True)
        self._folder = folder
        self._history = history
        self._sizes = {str(path): path.stat().st_size for path in folder.iterdir()}

    def keep(self, picture: str | Pixels) -> str:
        """Copy a file, or save raw pixels. Returns the copy's path."""
        try:
            if isinstance(picture, Pixels):
                width, height, _, channels, _ = pixels = shrunk(picture, KEPT_SIDE_PIXELS)
                return self._save(encode_png(pixels), width * height * channels, ".png")
            return self._copy(picture)
        except OSError as error:
            raise Unusable(error.strerror) from error

    def sweep(self, *, sparing: Iterable[str] = ()) -> None:
        """Delete the copies that no event uses."""
        if self._sizes:
            messages = [event.message for event in self._history.events.values()]
            used = {path for message in messages for path in (message.image, message.icon_file)}
            for path in self._sizes.keys() - used - set(sparing):
                self._delete(path)

    def _copy(self, path: str) -> str:
        # Merely opening a device or a pipe can block, or set it off.
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode) or not 0 < status.st_size <= PICTURE_BYTES:
            raise Unusable(f"it is not a file of at most {PICTURE_BYTES // 2**20} MiB")
        descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
        try:
            offsets = range(0, status.st_size, _BLOCK_BYTES)
            blocks = (os.pread(descriptor, _BLOCK_BYTES, offset) for offset in offsets)
            suffix = _SUFFIX.search(path)
            return self._save(blocks, status.st_size, suffix[0] if suffix else "")
        finally:
            os.close(descriptor)

    def _save(self, blocks: Iterable[bytes], size: int, suffix: str) -> str:
        self._make_room(size)
        path = f"{self._folder}/{os.urandom(8).hex()}{suffix}"
        self._sizes[path] = size
        try:
            with open(path, "xb", opener=open_private) as file:
                file.writelines(blocks)
        except OSError:
            self._delete(path)
            raise
        return path

    def _make_room(self, size: int) -> None:
        """Older cards give up their pictures, and keep their text."""
        newest = list(self._sizes)[-1:]  # it may be the icon of the card that is arriving
        while sum(self._sizes.values()) + size > ALL_PICTURES_BYTES:
            before = len(self._sizes)
            self.sweep(sparing=newest)
            if len(self._sizes) < before:
                continue
            if not (event := self._oldest_of_greediest()):
                raise Unusable("history has no room for more pictures")
            bare = event.message._replace(image=None, icon_file=None)
            self._history.apply(Stored(event._replace(message=bare)))

    def _oldest_of_greediest(self) -> Event | None:
        """By program first, since one program can give itself many names."""
        events = sorted(filter(self._held_by, self._history.events.values()), key=_AGE)
        for group_of in (attrgetter("sender.program"), attrgetter("sender.source.id")):
            held: Counter[str] = Counter()
            for event in events:
                held[group_of(event)] += self._held_by(event)
            events = [each for each in events if held[group_of(each)] == max(held.values())]
        return events[0] if events else None

    def _held_by(self, event: Event) -> int:
        paths = (event.message.image, event.message.icon_file)
        return sum(self._sizes.get(path or "", 0) for path in paths)

    def _delete(self, path: str) -> None:
        del self._sizes[path]
        with contextlib.suppress(FileNotFoundError):
            os.unlink(path)
