"""Reading trusted.json, whose pins say which programs and units are trusted, under what names."""

import json
import os
import re
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ...base.paths import config_file
from ...base.program import Failure
from ...base.settings import Table, read_text, syntax_problem
from ...wire.limits import LINE_BYTES
from ...wire.text import one_line
from ..model.events import UNKNOWN, Source, Trust
from ..model.names import APP_PREFIX, is_icon_name
from .programs import interpreter_of, is_shell, needs_interpreter, refuse_shared_tool, unwrapped

UNIT_PREFIX = "unit:"

PUSH = Source("push", "Push", "mail-unread", Trust.PINNED)
_COMPANIONS = {
    "k230-triggers": Source("triggers", "Device", "computer", Trust.PINNED),
    "k230-push-agent": PUSH,
}


Pins = Mapping[str, Source]  # each pin's source by its key, with symlinks and wrappers resolved


class PinProblem(NamedTuple):
    """Why no process can match a pin. It is no error, as the program may be installed later."""

    fact: str
    remedy: str


def load_pins(given: str | None) -> Pins:
    pins = {} if given else _companion_pins()
    if path := config_file(given, "trusted.json"):
        pins |= _read_pins(path)
    return pins


def resolve_key(key: str) -> str:
    """Return a pin's key in the form that /proc shows. Refuse a key that would trust anyone."""
    if key.startswith(UNIT_PREFIX):
        return UNIT_PREFIX + _unit_name(key.removeprefix(UNIT_PREFIX).strip())
    written = paths_in(key)
    if not key.startswith("/") or len(written) > 2:
        raise Failure(
            "a key is /path/to/program, /path/to/interpreter /path/to/script or unit:NAME"
        )
    resolved = resolve_program(written)
    for path in (written[-1], paths_in(resolved)[-1]):
        refuse_shared_tool(path)
    return resolved


def resolve_program(paths: list[str]) -> str:
    real = [unwrapped(path) for path in paths]
    if len(real) == 1 and (interpreter := interpreter_of(real[0])):
        real.insert(0, interpreter)
    return " ".join(real)


def pin_problem(key: str) -> PinProblem | None:
    if key.startswith(UNIT_PREFIX):
        return None
    paths = paths_in(key)
    if missing := [path for path in paths if not os.path.isfile(path)]:
        remedy = "correct the path, or install the program"
        return PinProblem(f"there is no file {missing[0]}", remedy)
    if is_shell(paths[0]):
        remedy = "pin its systemd unit instead"
        return PinProblem("a shell script sends through other programs", remedy)
    if needs_interpreter(paths[0]):
        remedy = f"give its interpreter too, as in `pin-key python3 {paths[0]}`"
        return PinProblem(f"{paths[0]} has no #! line", remedy)
    return None


def why_unmatchable(key: str) -> str | None:
    """Return a pin's problem and its remedy as one line, for a log or a terminal."""
    problem = pin_problem(key)
    return "; ".join(problem) if problem else None


def paths_in(key: str) -> list[str]:
    return re.split(r"\s+(?=/)", key.strip())


def _unit_name(name: str) -> str:
    if not re.fullmatch(r"[\w:.@\\-]+", name, re.ASCII):
        raise Failure("that is not the name of a systemd unit")
    if name.startswith(("user@", "session-")) or name.endswith((".slice", ".target")):
        raise Failure("that holds a whole session or more; pin one system service")
    return name if name.endswith((".service", ".scope")) else f"{name}.service"


def _companion_pins() -> dict[str, Source]:
    folder = Path(sys.argv[0]).resolve().parent
    interpreter = os.readlink("/proc/self/exe")
    return {
        f"{interpreter} {unwrapped(str(folder / name))}": source
        for name, source in _COMPANIONS.items()
        if (folder / name).is_file()
    }


def _read_pins(path: Path) -> dict[str, Source]:
    text = read_text(path)
    try:
        entries = json.loads(text, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        raise Failure(f"{path} is not valid JSON: {syntax_problem(error, text)}") from error
    if not isinstance(entries, dict):
        raise Failure(f"{path} must hold one JSON object, with a key for each pin")
    pins: dict[str, Source] = {}
    for written, entry in entries.items():
        where = f"{path}: {written!r}"
        try:
            key = resolve_key(written.strip())
        except (Failure, ValueError) as refusal:
            raise Failure(f"{where}: {refusal}") from refusal
        source = _source(entry, where)
        if pins.setdefault(key, source) != source:
            raise Failure(f"{where}: an earlier key names the same program; keep one")
    return pins


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    entries: dict[str, Any] = {}
    for key, value in pairs:
        if key in entries:
            raise ValueError(f"the key {key!r} appears twice")
        entries[key] = value
    return entries


def _source(entry: object, where: str) -> Source:
    if not isinstance(entry, dict):
        raise Failure(f"{where}: the value must be an object with id, name and icon")
    with Table(entry, where) as table:
        source_id, name = (_short_line(table, key) for key in ("id", "name"))
        icon = table.optional("icon", str) or None
        if source_id == UNKNOWN.id or source_id.startswith(APP_PREFIX):
            raise table.error(f"the id {source_id!r} belongs to untrusted senders; choose another")
        if icon and not is_icon_name(icon):
            raise table.error("icon must be a name from the icon theme, not a path")
        return Source(source_id, name, icon, Trust.PINNED)


def _short_line(table: Table, key: str) -> str:
    text = table.require(key, str).strip()
    if not 0 < len(text.encode()) <= LINE_BYTES or one_line(text) != text:
        raise table.error(f"{key} must be one line of 1 to {LINE_BYTES} bytes")
    return text
