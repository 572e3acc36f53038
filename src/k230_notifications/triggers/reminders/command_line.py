"""`k230-triggers remind`. It changes the state file itself, so it works with no manager."""

import json
import sys
from argparse import Namespace
from datetime import datetime
from typing import NamedTuple

from ...base import control
from ...base.language import _
from ...base.paths import state_folder
from ...base.program import Failure
from ...base.terminal import print_table
from ...wire.reminders import CONTROL_SOCKET, Reminder
from ...wire.text import one_line
from ..storage.store import Store
from ..system import clock
from . import commands, parsing, splitting
from .book import TYPE_ID
from .schedule import Schedule


class Typed(NamedTuple):
    schedule: Schedule
    text: str
    stray_time: str | None


def run(arguments: Namespace) -> None:
    store = Store(state_folder())
    if arguments.list:
        pending = commands.pending(store.read(), clock.now())
        _show([commands.described(each) for each in pending], arguments.json)
        if store.damage:
            print(store.damage.summary, file=sys.stderr)
        return
    _review()  # so that the manager first saves whatever a full disk had kept it from saving
    if arguments.cancel:
        with store.edit() as state:
            commands.cancel(state, arguments.cancel, clock.now())
        _review()
    else:
        _add(store, arguments)


def understand(arguments: Namespace, now: datetime) -> Typed:
    """ValueError gives the reason to refuse it."""
    every, text = splitting.split_every(arguments.every) if arguments.every else (None, [])
    if arguments.at:
        time, rest = splitting.split_at(arguments.at)
        schedule = parsing.parse_at(time, every, now)
    elif not arguments.after:
        raise ValueError(_("give --in 10m, --at 07:00, --list or --cancel N"))
    elif every:
        raise ValueError(_("only --at can repeat"))
    else:
        time, rest = splitting.split_in(arguments.after)
        schedule = parsing.parse_in(time)
    pieces = [each for each in (rest, text, arguments.text) if each]
    if len(pieces) > 1:
        raise ValueError(_("the text is in pieces; put it in one place, after the time"))
    text = pieces[0] if pieces else []
    return Typed(schedule, " ".join(text), splitting.stray_time(time, schedule, text))


def _add(store: Store, arguments: Namespace) -> None:
    now = clock.now()
    try:
        typed = understand(arguments, datetime.fromtimestamp(now.wall))
    except ValueError as error:
        raise Failure(str(error)) from None
    with store.edit() as state:
        added = commands.add(state, typed.text, typed.schedule, now, public=arguments.public)
    _show([commands.described(added)], arguments.json)
    if typed.stray_time:
        _note(_("{text!r} is in the text, and has no effect on the time."), text=typed.stray_time)
    if not (status := _review()):
        _note(_("It will ring only while `k230-triggers run` is running."))
    elif any((row["id"], row["state"]) == (TYPE_ID, "disabled") for row in status["types"]):
        _note(_("It will ring only after `k230-triggers enable reminder`."))


def _review() -> control.Fields | None:
    return control.ask(state_folder() / CONTROL_SOCKET, {"command": "review"})


def _note(note: str, **values: str) -> None:
    print(note.format(**values), file=sys.stderr)


def _show(reminders: list[Reminder], as_json: bool) -> None:
    if as_json:
        print(json.dumps(reminders))
    elif reminders:
        print_table([["N", _("DUE"), _("REPEATS"), _("TEXT")], *map(_cells, reminders)])
    else:
        print(_("No reminders."))


def _cells(reminder: Reminder) -> list[str]:
    due = datetime.fromisoformat(reminder["due"])
    repeats = reminder["repeats_label"] or _("once")
    return [str(reminder["id"]), f"{due:%a %F %T}", repeats, one_line(reminder["text"])]
