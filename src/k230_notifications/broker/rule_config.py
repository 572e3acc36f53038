"""The `[[rule]]` tables of broker.toml, as described in docs/configuration.md."""

import contextlib
import functools
import os
from collections.abc import Callable, Iterable

from ..base.program import Failure
from ..base.settings import Table
from ..wire.limits import LINE_BYTES
from ..wire.text import cut
from .identity.pins import paths_in, resolve_key, resolve_program
from .identity.programs import is_shell
from .model.events import PRIORITIES, URGENCIES, PreviewLevel
from .model.names import APP_PREFIX, is_sound
from .model.rules import NO_EFFECTS, Command, Effects, Rule

LONGEST_BANNER_SECONDS = 600

_NAMES = ("source", "app", "category")
_MATCHERS = (*_NAMES, "program", "summary", "body", "urgency")
_KNOWN_PROGRAMS = 32


def read_rules(table: Table) -> tuple[Rule, ...]:
    return tuple(_rule(each, number) for number, each in enumerate(table.tables("rule"), 1))


def read_preview_level(table: Table) -> PreviewLevel | None:
    value = table.unchecked("show_previews")
    if value is None or isinstance(value, bool):
        return None if value is None else PreviewLevel.TEXT if value else PreviewLevel.HIDDEN
    if str(value).casefold() not in list(PreviewLevel):
        raise table.error('show_previews must be true or false, without quotes, or "source"')
    return PreviewLevel(value.casefold())


def read_banner_seconds(table: Table, key: str) -> float | None:
    seconds = table.duration(key)
    if seconds and seconds > LONGEST_BANNER_SECONDS:
        raise table.error(f"{key} must be at most {LONGEST_BANNER_SECONDS // 60}m")
    return seconds


def missing_programs(rules: Iterable[Rule]) -> list[tuple[Rule, str]]:
    """Return each rule's `program` paths that do not exist. They may yet be installed."""
    return [
        (rule, path)
        for rule in rules
        if isinstance(rule.program, _Programs)
        for key in rule.program.written
        for path in paths_in(key)
        if not os.path.isfile(path)
    ]


class _Programs:
    """A rule's `program` matcher.

    Its paths are resolved again for each new sender, since an upgrade moves where symlinks lead.
    """

    def __init__(self, written: list[str], resolve: Callable[[str], str]) -> None:
        self.written = written
        self._resolve = resolve
        self._at_first = [resolve(key) for key in written]
        self._matches = functools.lru_cache(_KNOWN_PROGRAMS)(self._look)

    def __call__(self, program: str) -> bool:
        return self._matches(program)

    def _look(self, program: str) -> bool:
        keys = list(self._at_first)
        with contextlib.suppress(Failure, OSError):
            keys += map(self._resolve, self.written)
        # A key that names only an interpreter matches every script that the interpreter runs.
        return any(program == key or program.startswith(f"{key} /") for key in keys)


def _rule(table: Table, number: int) -> Rule:
    with table:
        given = {key: texts for key in _MATCHERS if (texts := _matcher(table, key))}
        effects, run = _effects(table), _command(table)
    if not given:
        raise table.error(f"say what it applies to, with one of {', '.join(_MATCHERS)}")
    if effects == NO_EFFECTS and not run:
        raise table.error(f"say what it does, with one of {', '.join(Effects._fields)}, run")
    _check_names(table, given)
    if effects.breakthrough and "program" not in given:
        _check_breakthrough(table, given)
    urgencies = given.get("urgency", ())
    about = ", ".join(f"{key} {' or '.join(texts)}" for key, texts in given.items())
    try:
        return Rule(
            effects,
            source=given.get("source", ()),
            app=given.get("app", ()),
            category=given.get("category", ()),
            summary=given.get("summary", ()),
            body=given.get("body", ()),
            urgency=[URGENCIES[table.chosen("urgency", text, URGENCIES)] for text in urgencies],
            program=_programs(table, given["program"], effects) if "program" in given else None,
            run=run,
            label=cut(f"rule {number}: {about}", LINE_BYTES),
        )
    except ValueError as error:
        raise table.error(str(error)) from error


def _matcher(table: Table, key: str) -> list[str]:
    value = table.unchecked(key)
    if value is None:
        return []
    texts = table.strings(key) if isinstance(value, list) else [table.require(key, str)]
    if not texts or not all(text.strip() and text.splitlines() == [text] for text in texts):
        raise table.error(f"{key} must be one line, and not empty")
    if not all(char.isspace() or char >= " " for text in texts for char in text):
        raise table.error(f"{key} holds a control character; put a \\ in single quotes")
    return [text.strip() for text in texts]


def _check_names(table: Table, given: dict[str, list[str]]) -> None:
    for key in _NAMES:
        for text in given.get(key, ()):
            if text.startswith(("/", "~/", "unit:")):
                raise table.error(f"{key} takes a name or a pin's id; for a path, use program")
            if key == "category" and ("," in text or "|" in text):
                raise table.error(f'for several, write {key} = ["one", "two"]')


def _check_breakthrough(table: Table, given: dict[str, list[str]]) -> None:
    claim = "any program can claim an app's name, so"
    needed = 'program = "/path/to/the/app"'
    for source in given.get("source", ()):
        if source.casefold().startswith(APP_PREFIX):
            raise table.error(f'{claim} write app = "{source[len(APP_PREFIX) :]}", {needed}')
    if "app" in given and "source" not in given:
        raise table.error(f"{claim} breakthrough also needs {needed}")


def _programs(table: Table, written: list[str], effects: Effects) -> _Programs:
    if not all(key.startswith("/") for key in written):
        raise table.error("program must be an absolute path")
    if any(sign in key for key in written for sign in "*?"):
        raise table.error("program takes no wildcards; give a list of paths")
    try:
        return _Programs(written, resolve_key if effects.breakthrough else _resolve_sender)
    except Failure as refusal:
        raise table.error(f"program: {refusal}") from refusal


def _resolve_sender(key: str) -> str:
    resolved = resolve_program(paths_in(key))
    if is_shell(paths_in(resolved)[0]):
        raise Failure(
            "a shell script sends through other programs; name the one that it starts, "
            "or use app, with the name that it gives"
        )
    return resolved


def _effects(table: Table) -> Effects:
    priority = table.choice("priority", PRIORITIES)
    return Effects(
        mute=table.optional("mute", bool),
        block=table.optional("block", bool),
        show_previews=read_preview_level(table),
        priority=PRIORITIES[priority] if priority else None,
        breakthrough=table.optional("breakthrough", bool),
        keep=table.optional("keep", bool),
        persist=table.optional("persist", bool),
        sound=_sound(table),
        ring=table.optional("ring", bool),
        wake=table.optional("wake", bool),
        duration=read_banner_seconds(table, "duration"),
    )


def _sound(table: Table) -> str | bool | None:
    sound = table.unchecked("sound")
    if sound is None or isinstance(sound, bool) or (isinstance(sound, str) and is_sound(sound)):
        return sound
    raise table.error("sound must be true, false, a name in the sound theme or an absolute path")


def _command(table: Table) -> Command:
    value = table.unchecked("run")
    if value is None:
        return ()
    words = table.strings("run") if isinstance(value, list) else [table.require("run", str)]
    if not words or not words[0].strip() or any("\0" in word for word in words):
        raise table.error("run must be a line for the shell, or a list of a program and arguments")
    if isinstance(value, str):
        return "/bin/sh", "-c", value
    return os.path.expanduser(words[0]), *words[1:]
