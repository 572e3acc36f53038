"""The `[[rule]]` tables of broker.toml, as described in docs/configuration.md."""

from ..base.program import Failure
from ..base.settings import Table
from .identity.pins import resolve_key, resolve_program
from .model.events import PRIORITIES, PreviewLevel
from .model.names import APP_PREFIX, is_sound
from .model.rules import NO_EFFECTS, Effects, Rule

LONGEST_BANNER_SECONDS = 600


def read_rules(table: Table) -> tuple[Rule, ...]:
    rules = map(_rule, table.tables("rule"))
    return tuple(rule._replace(label=f"rule {n}") for n, rule in enumerate(rules, 1))


def read_preview_level(table: Table) -> PreviewLevel | None:
    value = table.unchecked("show_previews")
    if value is None or isinstance(value, bool):
        return None if value is None else PreviewLevel.TEXT if value else PreviewLevel.HIDDEN
    if value not in list(PreviewLevel):
        raise table.error('show_previews must be true or false, without quotes, or "source"')
    return PreviewLevel(value)


def read_banner_seconds(table: Table, key: str) -> float | None:
    seconds = table.duration(key)
    if seconds and seconds > LONGEST_BANNER_SECONDS:
        raise table.error(f"{key} must be at most {LONGEST_BANNER_SECONDS // 60}m")
    return seconds


def _rule(table: Table) -> Rule:
    with table:
        matchers = [_matcher(table, key) for key in ("source", "app", "program", "category")]
        effects = _effects(table)
    source, app, program, category = matchers
    if not any(matchers):
        raise table.error("say what it applies to, with source, app, program or category")
    if effects == NO_EFFECTS:
        raise table.error(f"say what it does, with one of {', '.join(Effects._fields)}")
    if source and source.startswith(APP_PREFIX):
        raise table.error(f'for an app, write app = "{source.removeprefix(APP_PREFIX)}"')
    if effects.breakthrough and app and not (program or source):
        raise table.error(
            "any program can claim an app's name, so breakthrough also needs "
            'program = "/path/to/the/app"'
        )
    return Rule(effects, source, app, program and _program(table, program, effects), category)


def _matcher(table: Table, key: str) -> str | None:
    text = table.optional(key, str)
    if text is not None and not (text.strip() and text.isprintable()):
        raise table.error(f"{key} must be one line, and not empty")
    return text and text.strip()


def _effects(table: Table) -> Effects:
    priority = table.optional("priority", str)
    if priority is not None and priority not in PRIORITIES:
        raise table.error(f"priority must be one of {', '.join(PRIORITIES)}")
    return Effects(
        mute=table.optional("mute", bool),
        block=table.optional("block", bool),
        show_previews=read_preview_level(table),
        priority=PRIORITIES[priority] if priority else None,
        breakthrough=table.optional("breakthrough", bool),
        keep=table.optional("keep", bool),
        persist=table.optional("persist", bool),
        sound=_sound(table),
        wake=table.optional("wake", bool),
        duration=read_banner_seconds(table, "duration"),
    )


def _sound(table: Table) -> str | bool | None:
    sound = table.unchecked("sound")
    if sound is None or isinstance(sound, bool) or (isinstance(sound, str) and is_sound(sound)):
        return sound
    raise table.error("sound must be true, false, a name in the sound theme or an absolute path")


def _program(table: Table, path: str, effects: Effects) -> str:
    if not path.startswith("/"):
        raise table.error("program must be an absolute path")
    try:
        return resolve_key(path) if effects.breakthrough else resolve_program([path])
    except Failure as refusal:
        raise table.error(f"program: {refusal}") from refusal
