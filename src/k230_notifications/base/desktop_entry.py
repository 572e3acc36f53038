"""Reading a `.desktop` file and its `Exec` line, as the Desktop Entry Specification says."""

import os
import re
import shlex
import stat
from typing import NamedTuple

FILE_BYTES = 256 * 1024  # room for a hundred translations of each line
VALUE_CHARACTERS = 1024

_MAIN_GROUP = re.compile(r"^\[Desktop Entry\]\s*$(.*?)(?:^\[|\Z)", re.MULTILINE | re.DOTALL)
_ESCAPES = {"s": " ", "n": "\n", "t": "\t", "r": "\r", "\\": "\\"}
_LOCALE_VARIABLES = ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")
_FIELD_CODE = re.compile(r"%(.)")
_DOCUMENT_CODES = "uUfF"


class DesktopEntry(NamedTuple):
    path: str
    name: str  # in the owner's language
    plain_name: str
    icon: str | None  # a name, or an absolute path
    wm_class: str | None
    exec_line: str
    folder: str | None  # the program's working directory
    in_terminal: bool

    def command(self, url: str | None = None) -> list[str]:
        return exec_words(self.exec_line, url, name=self.name, icon=self.icon, path=self.path)


def read_entry(path: str) -> DesktopEntry | None:
    """Parse a `.desktop` file. None if it cannot be read, has no name, or is hidden."""
    try:
        if not stat.S_ISREG(os.stat(path).st_mode):  # opening a pipe would block
            return None
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            group = _MAIN_GROUP.search(file.read(FILE_BYTES))
    except (OSError, ValueError):
        return None

    def value(key: str) -> str | None:
        line = group and re.search(rf"\n{re.escape(key)} *=(.*)", group[1])
        text = line[1].strip() if line else ""
        if "\0" in text or len(text) > VALUE_CHARACTERS:
            return None
        return re.sub(r"\\([sntr\\])", lambda found: _ESCAPES[found[1]], text) or None

    if not (plain_name := value("Name")) or value("Hidden") == "true":
        return None
    names = (value(f"Name[{locale}]") for locale in _locales())
    return DesktopEntry(
        path,
        next(filter(None, names), plain_name),
        plain_name,
        value("Icon"),
        value("StartupWMClass"),
        value("Exec") or "",
        value("Path"),
        value("Terminal") == "true",
    )


def exec_words(
    exec_line: str,
    url: str | None = None,
    *,
    name: str = "",
    icon: str | None = None,
    path: str = "",
) -> list[str]:
    """Split an `Exec` line into words and expand its field codes. Empty if it cannot be read.

    A `url` for which the line has no field code becomes the last word.
    """
    try:
        # Unescape $ and ` first: unlike a shell, shlex would keep the backslash before them.
        written = shlex.split(re.sub(r"(\\\\)|\\([$`])", r"\1\2", exec_line))
    except ValueError:
        return []
    codes = {code for word in written for code in _FIELD_CODE.findall(word)}
    if written and url and codes.isdisjoint(_DOCUMENT_CODES):
        written.append("%u")
    values = {"%": "%", "c": name, "k": path} | dict.fromkeys(_DOCUMENT_CODES, url or "")
    words = []
    for word in written:
        expanded = _FIELD_CODE.sub(lambda code: values.get(code[1], ""), word)
        if word == "%i" and icon:
            words += ["--icon", icon]
        elif expanded or not word:  # a field code that expands to nothing leaves no word
            words.append(expanded)
    return words


def _locales() -> list[str]:
    chosen = next(filter(None, map(os.environ.get, _LOCALE_VARIABLES)), "")
    whole = re.sub(r"\.[^@]*", "", chosen.partition(":")[0])  # without its encoding
    return [whole, whole.partition("@")[0], re.split("[_@]", whole)[0]]
