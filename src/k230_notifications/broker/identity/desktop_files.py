"""Finding an installed app's desktop file, and the program that it starts."""

import os
import stat
from collections.abc import Iterator
from typing import NamedTuple

from ...base.desktop_entry import DesktopEntry, read_entry
from ...base.paths import data_folders
from ..model.names import spellings
from .pins import paths_in, resolve_program
from .programs import find_on_path, is_interpreter, runs_for_anyone

# A login adds these to XDG_DATA_DIRS, but a unit has no login.
_FLATPAK_FOLDERS = ("~/.local/share/flatpak/exports/share", "/var/lib/flatpak/exports/share")


class DesktopFile(NamedTuple):
    id: str
    entry: DesktopEntry

    @property
    def folder(self) -> str | None:
        return self.entry.folder

    def command(self) -> list[str]:
        """Return the words that start the app with no document. Empty if they cannot be read."""
        words = self.entry.command()
        if (at := _program_index(words)) >= len(words):
            return []
        # A Nix profile's programs lie beside its data, and need not be on a unit's PATH.
        profile = self.entry.path.rpartition("/share/applications/")[0]
        beside = os.path.join(profile, "bin", words[at])
        is_beside = beside[0] == "/" and os.path.isfile(beside)
        words[at] = beside if is_beside else find_on_path(words[at])
        return words

    def program(self) -> str | None:
        """Return what the command runs, as a pin's key. None unless root alone decides that."""
        words = self.command() if _only_root_can_change(self.entry.path) else []
        started = words[_program_index(words) :]
        if not started or not started[0].startswith("/"):
            return None
        script = [word for word in started[1:] if not word.startswith("-")][:1]
        paths = [started[0], *script] if is_interpreter(started[0]) else started[:1]
        key = resolve_program(paths)
        real = paths_in(key)
        by_root = all(map(_only_root_can_change, (*paths, *real)))
        return key if by_root and not runs_for_anyone(real[-1]) else None


def desktop_files(app_id: str) -> Iterator[DesktopFile]:
    """Yield the desktop files that an app may mean by this id, the likeliest first."""
    ids = dict.fromkeys(spellings(app_id) + spellings(app_id.lower()))
    roots = [*data_folders(), *map(os.path.expanduser, _FLATPAK_FOLDERS)]
    folders = list(filter(os.path.isdir, (f"{root}/applications" for root in roots)))
    for each in ids:
        # The id of a file in a subfolder has a dash for the slash.
        for name in dict.fromkeys((each, each.replace("-", "/", 1).lstrip("./"))):
            for folder in folders:
                if entry := read_entry(f"{folder}/{name}.desktop"):
                    yield DesktopFile(each, entry)


def _program_index(words: list[str]) -> int:
    """Return the place of the program, which may follow `env` and some variables."""
    if not words or os.path.basename(words[0]) != "env":
        return 0
    return next((n for n, word in enumerate(words) if n and "=" not in word), len(words))


def _only_root_can_change(path: str) -> bool:
    """Check both the file and its folder, in which a user could otherwise replace it."""
    try:
        file, folder = os.stat(path), os.stat(os.path.dirname(path))
    except OSError:
        return False
    # Nix's store is writable by its builders' group, but sticky.
    folder_is_open = folder.st_mode & 0o022 and not folder.st_mode & stat.S_ISVTX
    return not (file.st_uid or folder.st_uid or file.st_mode & 0o022 or folder_is_open)
