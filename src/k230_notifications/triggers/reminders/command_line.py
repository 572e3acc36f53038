"""`k230-triggers remind`. It changes the stored state itself, so it works with no manager."""

import re
import shlex
import sys
from argparse import Namespace
from datetime import datetime
from typing import NamedTuple

from ...base import control
from ...base.language import _
from ...base.paths import state_folder
from ...base.program import Failure
from ...wire.reminders import CONTROL_SOCKET
from .. import clock
from ..storage.store import Store
from . import commands, parsing, splitting, words
from .book import TYPE_ID, Book, Pending
from .listing import show


class Typed(NamedTuple):
    """The command's words, sorted into the values of `--at`, `--in` and `--every`, and the text."""

    at: str | None
    after: str | None
    every: str | None
    text: str | None


def run(arguments: Namespace, verb: str | None) -> None:
    """`verb` is cancel, pause, resume or skip. Without one, the command adds or edits."""
    now = clock.now()
    _review()  # so that the manager first saves whatever a full disk had kept it from saving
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
    try:
        at, after, every, text = _sort_words(arguments)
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
        return commands.add(book, text or "", schedule, now, public=bool(arguments.public))
    old = commands.find(book, arguments.edit, now)
    if every is None:
        schedule = schedule and commands.moved(old, schedule, now)
    elif not schedule:
        schedule = commands.repeated(old, repetition, now)
    if (schedule, text, arguments.public) == (None, None, None):
        raise Failure(_("say what to change: the text, --at, --in, --every, --public or --private"))
    return commands.edit(
        book, old.number, now, text=text, public=arguments.public, schedule=schedule
    )


def _sort_words(arguments: Namespace) -> Typed:
    """Each option was given all the words that follow it. Those after its time are the text."""
    options = {  # the words, whether some words read as its value, and whether they would suffice
        "--at": (arguments.at, words.is_all_time, words.has_time_of_day),
        "--in": (arguments.after, parsing.is_duration, parsing.is_duration),
        "--every": (arguments.every, parsing.is_repetition, parsing.is_repetition),
    }
    values, texts, text_follows = {}, [arguments.text] if arguments.text else [], None
    for option, (typed, is_time, _is_whole) in options.items():
        if typed:
            length = splitting.time_length(typed, is_time)
            values[option] = typed[:length]
            if typed[length:]:
                texts, text_follows = [*texts, typed[length:]], option
    if len(texts) > 1:
        raise ValueError(_("the text is in pieces; put it in one place, after the time"))
    text = texts[0] if texts else []
    try:
        if text_follows and " " not in text[0]:
            splitting.check_end_of_time(values[text_follows], options[text_follows][2])
        if values:
            splitting.check_text(text)
        could_be_minutes = text_follows == "--in" and text[1:] and re.fullmatch(r"\d\d", text[0])
        if could_be_minutes and parsing.is_duration(" ".join([*values["--in"], "1m"])):
            raise splitting.Unclear(text[0])  # as in `--in 1h 30 Oven`
    except splitting.Unclear as unclear:
        if text_follows and unclear.given_back:
            time = values[text_follows]
            values[text_follows] = time[: -unclear.given_back]
            text = [*time[-unclear.given_back :], *text]
        quoted = [word for name, time in values.items() for word in (name, " ".join(time))]
        problem = _(
            "is {words!r} part of the time or of the text? If it is text, write {command}; "
            "if not, put the whole time in quotes"
        )
        command = shlex.join([*quoted, " ".join(text)])
        raise ValueError(problem.format(words=unclear.doubtful, command=command)) from None
    at, after, every = (" ".join(values[each]) if each in values else None for each in options)
    return Typed(at, after, every, " ".join(text) if text else None)


def _review() -> control.Fields | None:
    return control.ask(state_folder() / CONTROL_SOCKET, {"command": "review"})
