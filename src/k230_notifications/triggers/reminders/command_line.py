"""`k230-triggers remind`. It edits the database itself, so it works with the service stopped."""

import sys
from argparse import Namespace
from datetime import datetime

from ...base import control
from ...base.language import _
from ...base.paths import state_folder
from ...base.program import Failure
from ...wire.reminders import CONTROL_SOCKET
from .. import clock
from ..storage.store import Store
from . import commands, parsing, splitting
from .book import TYPE_ID, Book, Pending
from .listing import show


def run(arguments: Namespace, verb: str | None) -> None:
    """Change reminders. `verb` is cancel, pause, resume or skip, or None to add or edit."""
    now = clock.now()
    # Have the service save any changes that a full disk held back, or this edit would lose them.
    _review()
    with Store(state_folder()).edit() as state, state.reminders() as book:
        if verb:
            changed = commands.change(book, verb, getattr(arguments, verb), now)
        else:
            changed = [add_or_edit(book, arguments, now)]
    if verb != "cancel":
        show(changed, as_json=arguments.json)
    status = _review()
    if verb in ("cancel", "pause"):
        return
    if not status:
        print(_("It will ring only while `k230-triggers run` is running."), file=sys.stderr)
    elif any((row["id"], row["state"]) == (TYPE_ID, "disabled") for row in status["types"]):
        print(_("It will ring only after `k230-triggers enable reminder`."), file=sys.stderr)


def add_or_edit(book: Book, arguments: Namespace, now: clock.Moment) -> Pending:
    local = datetime.fromtimestamp(now.wall)
    options = {"--at": arguments.at, "--in": arguments.after, "--every": arguments.every}
    try:
        values, text = splitting.split({k: v for k, v in options.items() if v}, arguments.text)
        at, after, every = map(values.get, options)
        repetition = parsing.parse_every(every) if every is not None else None
        if after is not None and repetition:
            raise ValueError(_("only --at can repeat"))
        schedule = parsing.parse_in(after, local) if after is not None else None
        if at is not None:
            schedule = parsing.parse_at(at, every if repetition else None, local)
    except ValueError as error:
        raise Failure(str(error)) from None
    if arguments.edit is None:
        schedule = schedule or parsing.from_now(repetition, local)
        if not schedule:
            raise Failure(_("say when, as in --in 10m or --at 07:00"))
        return commands.add(book, text, schedule, now, public=bool(arguments.public))
    old = commands.find(book, arguments.edit, now)
    if every is None:
        schedule = schedule and commands.moved(old, schedule, now)
    elif not schedule:
        schedule = commands.repeated(old, repetition, now)
    if not schedule and not text and arguments.public is None:
        raise Failure(_("say what to change: the text, --at, --in, --every, --public or --private"))
    return commands.edit(
        book, old.number, now, text=text or None, public=arguments.public, schedule=schedule
    )


def _review() -> control.Fields | None:
    return control.ask(state_folder() / CONTROL_SOCKET, {"command": "review"})
