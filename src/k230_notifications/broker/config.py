"""broker.toml, as described in docs/configuration.md."""

from ..base.paths import config_file
from ..base.program import Failure
from ..base.settings import Table, read_toml
from .identity.pins import resolve_key, resolve_program
from .model.events import PRIORITIES
from .model.names import APP_PREFIX
from .model.rules import NO_EFFECTS, Config, Effects, QuietHours, Rule


def load_config(given: str | None) -> Config:
    with read_toml(config_file(given, "broker.toml")) as table:
        return Config(
            show_previews=table.get("show_previews", bool, False),
            quiet_hours=_quiet_hours(table.table("quiet_hours")),
            rules=tuple(map(_rule, table.tables("rule"))),
        )


def _quiet_hours(table: Table) -> QuietHours | None:
    with table:
        start, end = table.time_of_day("from"), table.time_of_day("until")
    if start is None and end is None:
        return None
    if start is None or end is None or start == end:
        raise table.error("give both from and until, as two different times")
    return QuietHours(start, end)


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
        show_previews=table.optional("show_previews", bool),
        priority=PRIORITIES[priority] if priority else None,
        breakthrough=table.optional("breakthrough", bool),
        keep=table.optional("keep", bool),
    )


def _program(table: Table, path: str, effects: Effects) -> str:
    if not path.startswith("/"):
        raise table.error("program must be an absolute path")
    try:
        return resolve_key(path) if effects.breakthrough else resolve_program([path])
    except Failure as refusal:
        raise table.error(f"program: {refusal}") from refusal
