"""Finding what a path really runs, and recognising shared tools such as shells and notify-send."""

import functools
import os
import re

from ...base.program import Failure

_SHELLS = r"(?:a|ba|da|z|k|mk|c|tc|fi|el|xon)?sh|nu|busybox|toybox"
_INTERPRETERS = (
    r"(?:python|pypy|perl|ruby|php|lua|luajit|tclsh|wish|guile)[-\d.]*(?:[dt]|-.*)?"
    r"|node|nodejs|deno|bun|gjs|gjs-console|java|electron|[gmn]?awk"
)
_BUS_TOOLS = r"notify-send|dunstify|gdbus|dbus-send|busctl|qdbus\d?"
_RELAYS = (
    r"k230-notifications|socat\d?|nc(?:\..*)?|ncat|netcat|curl|env|coreutils"
    r"|xdg-desktop-portal.*|xdg-dbus-proxy|ld-.*\.so.*"
)

_HEAD_BYTES = 256 * 1024  # a wrapper is smaller than this
_DEEPEST_WRAPPING = 8
# Nix makes two kinds of wrapper. A compiled one holds the `makeCWrapper` command that built it, and
# a shell script ends in `exec`. Either names the real program.
_COMPILED_WRAPPER = re.compile(rb"\nmakeCWrapper '?(/[^'\s]+)")
_SCRIPT_WRAPPER = re.compile(rb'\nexec (?:-a \S+ +)?"(/[^"$]+)"[^\n]*\s*\Z')


@functools.lru_cache(64)
def plain_name(path: str) -> str:
    """A program's name without Nix's `.NAME-wrapped`."""
    return re.sub(r"^\.+|(-wrapped_*)+$", "", os.path.basename(path))


@functools.lru_cache(64)
def is_shell(path: str) -> bool:
    return re.fullmatch(_SHELLS, plain_name(path)) is not None


@functools.lru_cache(64)
def is_interpreter(path: str) -> bool:
    return re.fullmatch(f"{_SHELLS}|{_INTERPRETERS}", plain_name(path)) is not None


@functools.lru_cache(64)
def is_bus_tool(path: str) -> bool:
    return re.fullmatch(_BUS_TOOLS, plain_name(path)) is not None


@functools.lru_cache(64)
def speaks_for_others(path: str) -> bool:
    return re.fullmatch(f"{_BUS_TOOLS}|{_RELAYS}", plain_name(path)) is not None


def runs_for_anyone(path: str) -> bool:
    return is_interpreter(path) or speaks_for_others(path)


def refuse_shared_tool(path: str) -> None:
    """Raise Failure for a shell, interpreter or sending tool: pinning one trusts all its users."""
    name = plain_name(path)
    if is_shell(path):
        raise Failure(f"{name} is a shell, which runs anything; pin the script's systemd unit")
    if is_interpreter(path):
        raise Failure(f"{name} is an interpreter, which runs anything; add the script's path")
    if speaks_for_others(path):
        raise Failure(f"{name} sends for anyone who runs it; pin the caller's systemd unit")


def unwrapped(path: str) -> str:
    """The file that a path leads to, through symlinks and Nix's wrappers."""
    for _ in range(_DEEPEST_WRAPPING):
        path = os.path.realpath(path)
        head = _head(path)
        wrapper = _SCRIPT_WRAPPER if head.startswith(b"#!") else _COMPILED_WRAPPER
        if not (match := wrapper.search(head)):
            break
        path = os.fsdecode(match[1])
    return path


def interpreter_of(path: str) -> str | None:
    """Return the program that a script's `#!` line names, or None if it has no such line."""
    head = _head(path)
    words = head[2:].partition(b"\n")[0].split() if head.startswith(b"#!") else []
    if not words:
        return None
    interpreter, *arguments = map(os.fsdecode, words)
    if os.path.basename(interpreter) == "env":
        interpreter = find_on_path(next((word for word in arguments if word[0] != "-"), "env"))
    return unwrapped(interpreter)


def needs_interpreter(path: str) -> bool:
    """Whether a file is a script with no `#!` line, which the kernel cannot run by itself."""
    head = _head(path)
    return bool(head) and not head.startswith((b"\x7fELF", b"#!"))


def find_on_path(command: str) -> str:
    if "/" in command:
        return command
    candidates = (os.path.join(folder, command) for folder in os.get_exec_path())
    return next(filter(os.path.isfile, candidates), command)


def _head(path: str) -> bytes:
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return b""
    with open(path, "rb") as file:
        return file.read(_HEAD_BYTES)
