"""Finding every notification type, so that there is no registry to forget."""

import importlib
import importlib.metadata
import importlib.util
import inspect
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
from .attempt import describe
from .config import Config
from .contract import Channel, Device, Kind, NotificationType, Poll, Scheduled

ENTRY_POINTS = "k230_notifications.triggers"
IMPORT_SECONDS = 30.0

_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,63}")
Types = list[type[NotificationType]]


class Catalogue(NamedTuple):
    kinds: dict[str, Kind]
    problems: list[str]

    def find(self, type_id: str) -> Kind:
        if type_id not in self.kinds:
            raise Failure(f"there is no type {type_id!r}; use one of {', '.join(self.kinds)}")
        return self.kinds[type_id]


def discover(config: Config) -> Catalogue:
    """Of two with one id, the earlier wins: built in, configured, installed, then the folder."""
    kinds, problems = catalogue = Catalogue({}, [])
    for origin, load in _sources(config):
        try:
            found = load()
        except Failure as failure:
            problems.append(f"{origin} is broken: {failure}")
            continue
        for each in found:
            if fault := _fault_in(each):
                problems.append(f"{origin}: {each.__name__} {fault}")
            elif each.id in kinds:
                problems.append(f"{origin}: the id {each.id} is taken by {kinds[each.id].origin}")
            else:
                kinds[each.id] = _configured(each, origin, config.types.table(each.id))
    unknown = [name for name in config.types if name not in kinds]
    problems += [f"the configuration has [type.{name}], but no such type" for name in unknown]
    return catalogue


def _sources(config: Config) -> Iterator[tuple[str, Callable[[], Types]]]:
    for module in pkgutil.iter_modules(builtin.__path__, f"{builtin.__name__}."):
        yield "a built-in type", partial(_types_in, importlib.import_module(module.name))
    yield "a check in the configuration", lambda: config.checks
    for entry in importlib.metadata.entry_points(group=ENTRY_POINTS):
        yield f"the entry point {entry.name}", partial(_load, entry.load)
    for path in sorted(config.plugins.glob("[!._]*.py")):
        yield str(path), partial(_load, partial(_import_file, path))


def _load(plugin: Callable[[], object]) -> Types:
    """In a thread, because importing runs the plugin's code, which may never return."""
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
    """A class that declares no id, and that others derive from, is only their base."""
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


def _fault_in(kind: type[NotificationType]) -> str | None:
    type_id, trigger = getattr(kind, "id", None), getattr(kind, "trigger", None)
    if not isinstance(type_id, str) or not _ID.fullmatch(type_id):
        return "needs an id of at most 64 letters, digits and ._-"
    if not isinstance(trigger, Poll | Scheduled | Device):
        return "needs a trigger: Poll, Scheduled or Device"
    for method in ("next_time" if isinstance(trigger, Scheduled) else "should_fire", "content"):
        if getattr(kind, method) is getattr(NotificationType, method):
            return f"must define {method}"
        if inspect.iscoroutinefunction(getattr(kind, method)):
            return f"must define {method} without async"
    periods: dict[str, object] = {"ttl": kind.ttl, "timeout": kind.timeout or 0}
    if isinstance(trigger, Poll):
        periods["throttle"] = trigger.throttle or 0
    elif isinstance(trigger, Device):
        periods |= {"debounce": trigger.debounce or 0, "recheck": trigger.recheck}
    for name, period in periods.items():
        if period is not None and not (isinstance(period, timedelta) and period > timedelta()):
            return f"needs a timedelta above zero for {name}"
    priorities = ("ordinary", "important", "critical")
    if not isinstance(kind.channel, Channel) or kind.channel.priority not in priorities:
        return f"needs a priority among {', '.join(priorities)}"
    if kind.channel.ongoing and kind.channel.priority != "critical":
        return "must be critical to be ongoing"
    return None


def _configured(kind: type[NotificationType], origin: str, table: Table) -> Kind:
    with table:
        enabled = table.get("enabled", bool, kind.enabled_by_default)
        settings = {key: table.get(key, type(usual), usual) for key, usual in kind.settings.items()}
    return Kind(kind, origin, enabled, settings)
