"""Finding and validating every notification type: built in, configured, or from a plugin."""

import importlib
import importlib.metadata
import importlib.util
import inspect
import math
import pkgutil
import re
import sys
import threading
from collections.abc import Callable, Iterator
from datetime import timedelta
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from ..base.program import Failure
from ..base.settings import Table
from . import builtin
from .api import Channel, Device, NotificationType, Poll, Scheduled
from .config import PRIORITIES, Config
from .engine.run import describe
from .engine.state import BUILT_IN, CHECK, ConfiguredType
from .reminders.ringing import ReminderType

ENTRY_POINTS = "k230_notifications.triggers"
IMPORT_SECONDS = 30.0

_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,63}")
Types = list[type[NotificationType]]


class Catalogue(NamedTuple):
    types: dict[str, ConfiguredType]
    problems: list[str]

    def find(self, type_id: str) -> ConfiguredType:
        if type_id not in self.types:
            raise Failure(f"there is no type {type_id!r}; use one of {', '.join(self.types)}")
        return self.types[type_id]

    def has_plugins(self) -> bool:
        return any(each.is_plugin for each in self.types.values())

    def classes(self) -> dict[str, type[NotificationType]]:
        return {type_id: each.type for type_id, each in self.types.items()}


def discover(config: Config) -> Catalogue:
    """Load every `NotificationType` class, and list the problems of those that cannot be used.

    If two classes have the same id, the first in this order wins: built in, defined in the
    configuration, installed as an entry point, in the plugins folder.
    """
    types, problems = catalogue = Catalogue({}, [])
    for origin, load in _sources(config):
        try:
            found = load()
        except Failure as failure:
            problems.append(f"{origin} is broken: {failure}")
            continue
        for each in found:
            if fault := _fault_in(each):
                problems.append(f"{origin}: {each.__name__} {fault}")
            elif each.id in types:
                problems.append(f"{origin}: the id {each.id} is taken by {types[each.id].origin}")
            else:
                types[each.id] = _configured(each, origin, config.types.table(each.id))
    unknown = [name for name in config.types if name not in types]
    problems += [f"the configuration has [type.{name}], but no such type" for name in unknown]
    return catalogue


def _sources(config: Config) -> Iterator[tuple[str, Callable[[], Types]]]:
    for module in pkgutil.iter_modules(builtin.__path__, f"{builtin.__name__}."):
        yield BUILT_IN, partial(_types_in, importlib.import_module(module.name))
    yield BUILT_IN, lambda: [ReminderType]
    yield CHECK, lambda: config.checks
    for entry in importlib.metadata.entry_points(group=ENTRY_POINTS):
        yield f"the entry point {entry.name}", partial(_load, entry.load)
    for path in sorted(config.plugins.glob("[!._]*.py")):
        yield str(path), partial(_load, partial(_import_file, path))


def _load(plugin: Callable[[], object]) -> Types:
    """Import a plugin and return its alert classes. A thread lets an import that hangs time out."""
    outcome: list[Types | BaseException] = []

    def load() -> None:
        try:
            outcome.append(_types_in(plugin()))
        except BaseException as error:
            outcome.append(error)

    thread = threading.Thread(target=load, daemon=True)
    thread.start()
    thread.join(IMPORT_SECONDS)
    if not outcome:
        raise Failure(f"it did not load in {IMPORT_SECONDS:g} s")
    if isinstance(outcome[0], BaseException):
        where = f" (line {outcome[0].lineno})" if isinstance(outcome[0], SyntaxError) else ""
        raise Failure(describe(outcome[0]) + where)
    if not outcome[0]:
        raise Failure("it defines no NotificationType with an id")
    return outcome[0]


def _import_file(path: Path) -> ModuleType:
    specification = importlib.util.spec_from_file_location(f"k230_plugin_{path.stem}", path)
    assert specification and specification.loader
    module = sys.modules[specification.name] = importlib.util.module_from_spec(specification)
    specification.loader.exec_module(module)
    return module


def _types_in(loaded: object) -> Types:
    """Return the `NotificationType` classes that a module defines, or `loaded` if it is one.

    A class that has subclasses and no id of its own is only a base class, and is left out.
    """
    candidates = [loaded]
    if isinstance(loaded, ModuleType):
        defined = inspect.getmembers(loaded, inspect.isclass)
        candidates = [each for _, each in defined if each.__module__ == loaded.__name__]
    return [
        each
        for each in dict.fromkeys(candidates)
        if isinstance(each, type)
        and issubclass(each, NotificationType)
        and ("id" in vars(each) or not each.__subclasses__())
    ]


def _fault_in(declared: type[NotificationType]) -> str | None:
    type_id, trigger = getattr(declared, "id", None), getattr(declared, "trigger", None)
    if not isinstance(type_id, str) or not _ID.fullmatch(type_id):
        return "needs an id of at most 64 letters, digits and ._-"
    if not isinstance(trigger, Poll | Scheduled | Device):
        return "needs a trigger: Poll, Scheduled or Device"
    for method in ("next_time" if isinstance(trigger, Scheduled) else "should_fire", "content"):
        if getattr(declared, method) is getattr(NotificationType, method):
            return f"must define {method}"
        if inspect.iscoroutinefunction(getattr(declared, method)):
            return f"must define {method} without async"
    periods: dict[str, object] = {"ttl": declared.ttl, "timeout": declared.timeout or 0}
    if isinstance(trigger, Poll):
        periods["throttle"] = trigger.throttle or 0
    elif isinstance(trigger, Device):
        periods |= {"debounce": trigger.debounce or 0, "recheck": trigger.recheck}
    for name, period in periods.items():
        if period is not None and not (isinstance(period, timedelta) and period > timedelta()):
            return f"needs a timedelta above zero for {name}"
    if not isinstance(declared.channel, Channel) or declared.channel.priority not in PRIORITIES:
        return f"needs a priority among {', '.join(PRIORITIES)}"
    if declared.channel.ongoing and declared.channel.priority != "critical":
        return "must be critical to be ongoing"
    if not isinstance(declared.source_name, str | None):
        return "needs a string for source_name"
    return None


def _configured(declared: type[NotificationType], origin: str, table: Table) -> ConfiguredType:
    with table:
        enabled = table.get("enabled", bool, declared.enabled_by_default)
        settings = {
            key: table.get(key, type(usual), usual) for key, usual in declared.settings.items()
        }
    for key, value in settings.items():
        if key in declared.ranges:
            least, most = declared.ranges[key]
            if not least <= float(value) <= most:
                raise table.error(f"{key} must be from {least:g} to {most:g}")
        elif isinstance(value, float) and math.isnan(value):
            raise table.error(f"{key} must be a number")
    return ConfiguredType(declared, origin, enabled, settings)
