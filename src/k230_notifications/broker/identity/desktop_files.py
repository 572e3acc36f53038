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

# A login session adds these folders to XDG_DATA_DIRS, but a systemd unit does not get them.
_FLATPAK_FOLDERS = ("~/.local/share/flatpak/exports/share", "/var/lib/flatpak/exports/share")


class DesktopFile(NamedTuple):
    id: str
    entry: DesktopEntry

    @property
    def folder(self) -> str | None:
        return self.entry.folder

    def command(self) -> list[str]:
        """Return the command line that starts the app with no document, or [] if unreadable."""
        words = self.entry.command()
        if (at := _program_index(words)) >= len(words):
            return []
        # In a Nix profile, bin/ is next to share/, and may be missing from a systemd unit's PATH.
        profile = self.entry.path.rpartition("/share/applications/")[0]
        beside = os.path.join(profile, "bin", words[at])
        is_beside = beside[0] == "/" and os.path.isfile(beside)
        words[at] = beside if is_beside else find_on_path(words[at])
        return words

    def program(self) -> str | None:
        """Return the program that this desktop file starts, in the form of a pin's key.

        Return None unless only root can change the desktop file and the program. Also return None
        for a tool that anyone can send through, such as a shell.
        """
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
    """Return the program's index in a command line, skipping a leading `env NAME=VALUE`."""
    if not words or os.path.basename(words[0]) != "env":
        return 0
    return next((n for n, word in enumerate(words) if n and "=" not in word), len(words))


def _only_root_can_change(path: str) -> bool:
    """Whether only root can change the file, or replace it by writing to its folder."""
    try:
        file, folder = os.stat(path), os.stat(os.path.dirname(path))
    except OSError:
        return False
    # Nix's store is writable by its builders' group, but sticky.
    folder_is_open = folder.st_mode & 0o022 and not folder.st_mode & stat.S_ISVTX
    return not (file.st_uid or folder.st_uid or file.st_mode & 0o022 or folder_is_open)
