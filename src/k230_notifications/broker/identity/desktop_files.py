"""Installed apps, as the Desktop Entry Specification describes them."""

import contextlib
import os
import re
import shlex
import stat
from collections.abc import Iterator
from typing import NamedTuple

from ...base.paths import data_folders
from ..model.names import spellings
from .pins import paths_in, resolve_program
from .programs import find_on_path, is_interpreter, runs_for_anyone

FILE_BYTES = 256 * 1024  # room for a hundred translations of each line
VALUE_CHARACTERS = 1024

# A login adds these to XDG_DATA_DIRS, but a unit has no login.
_FLATPAK_FOLDERS = ("~/.local/share/flatpak/exports/share", "/var/lib/flatpak/exports/share")
_MAIN_GROUP = re.compile(r"^\[Desktop Entry\]\s*$(.*?)(?:^\[|\Z)", re.MULTILINE | re.DOTALL)
_ESCAPES = {"s": " ", "n": "\n", "t": "\t", "r": "\r", "\\": "\\"}
_LOCALE_VARIABLES = ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")


class DesktopFile(NamedTuple):
    id: str
    path: str
    name: str  # in the owner's language
    plain_name: str
    icon: str | None  # a name, or an absolute path
    wm_class: str | None
    exec_line: str
    folder: str | None  # to start it in
    in_terminal: bool

    def command(self) -> list[str]:
        """What starts the app with no document. Empty if the line cannot be read."""
        try:
            # Unlike a shell, shlex would keep the backslash before these two.
            words = shlex.split(re.sub(r"(\\\\)|\\([$`])", r"\1\2", self.exec_line))
        except ValueError:
            return []
        words = [_without_field_codes(word) for word in words if not re.fullmatch(r"%\w", word)]
        if (at := _program_index(words)) >= len(words):
            return []
        # A profile's programs lie beside its data, and need not be on a unit's PATH.
        beside = os.path.join(self.path.rpartition("/share/applications/")[0], "bin", words[at])
        words[at] = (
            beside if beside[0] == "/" and os.path.isfile(beside) else find_on_path(words[at])
        )
        return words

    def program(self) -> str | None:
        """What then runs, as a pin's key. None unless root alone decides what that is."""
        words = self.command() if _only_root_can_change(self.path) else []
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
    """Those that an app may mean by this id, the likeliest first."""
    ids = dict.fromkeys(spellings(app_id) + spellings(app_id.lower()))
    roots = [*data_folders(), *map(os.path.expanduser, _FLATPAK_FOLDERS)]
    folders = list(filter(os.path.isdir, (f"{root}/applications" for root in roots)))
    for each in ids:
        # The id of a file in a subfolder has a dash for the slash.
        for name in dict.fromkeys((each, each.replace("-", "/", 1).lstrip("./"))):
            for folder in folders:
                with contextlib.suppress(OSError, ValueError):
                    if found := _read(each, f"{folder}/{name}.desktop"):
                        yield found


def _read(app_id: str, path: str) -> DesktopFile | None:
    if not stat.S_ISREG(os.stat(path).st_mode):  # opening a pipe would block
        return None
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        group = _MAIN_GROUP.search(file.read(FILE_BYTES))

    def value(key: str) -> str | None:
        line = group and re.search(rf"\n{re.escape(key)} *=(.*)", group[1])
        text = line[1].strip() if line else ""
        if "\0" in text or len(text) > VALUE_CHARACTERS:
            return None
        return re.sub(r"\\([sntr\\])", lambda found: _ESCAPES[found[1]], text) or None

    if not (plain_name := value("Name")) or value("Hidden") == "true":
        return None
    names = (value(f"Name[{locale}]") for locale in _locales())
    return DesktopFile(
        app_id,
        path,
        next(filter(None, names), plain_name),
        plain_name,
        value("Icon"),
        value("StartupWMClass"),
        value("Exec") or "",
        value("Path"),
        value("Terminal") == "true",
    )


def _locales() -> list[str]:
    chosen = next(filter(None, map(os.environ.get, _LOCALE_VARIABLES)), "")
    whole = re.sub(r"\.[^@]*", "", chosen.partition(":")[0])  # without its encoding
    return [whole, whole.partition("@")[0], re.split("[_@]", whole)[0]]


def _without_field_codes(word: str) -> str:
    return re.sub(r"%(.)", lambda code: "%" if code[1] == "%" else "", word)


def _program_index(words: list[str]) -> int:
    """It may follow `env` and some variables."""
    if not words or os.path.basename(words[0]) != "env":
        return 0
    return next((n for n, word in enumerate(words) if n and "=" not in word), len(words))


def _only_root_can_change(path: str) -> bool:
    """The file, and the folder that holds its name, which may be a link's."""
    try:
        file, folder = os.stat(path), os.stat(os.path.dirname(path))
    except OSError:
        return False
    # Nix's store is writable by its builders' group, but sticky.
    folder_is_open = folder.st_mode & 0o022 and not folder.st_mode & stat.S_ISVTX
    return not (file.st_uid or folder.st_uid or file.st_mode & 0o022 or folder_is_open)
