"""`k230-triggers remind`. It changes the state file itself, so it works with no manager."""

import json
import sys
from argparse import Namespace

from ..base import control
from ..base.paths import state_folder
from ..base.program import Failure
from ..base.terminal import print_table
from ..base.times import parse_duration
from ..wire.text import one_line
from . import CONTROL_SOCKET, system_clock
from .clock import Moment, local
from .reminders import MOST, TEXT_BYTES, TYPE_ID, Reminders
from .store import Store
from .when import When, parse_at


def run(arguments: Namespace) -> None:
    store, now = Store(state_folder()), system_clock.now()
    if arguments.list:
        _show(Reminders(store.read().record(TYPE_ID).recall()), now, None, arguments.json)
        return
    with store.edit() as state:
        reminders = Reminders(memory := state.record(TYPE_ID).recall())
        added = None if arguments.cancel else _add(reminders, arguments, now)
        for number in dict.fromkeys(arguments.cancel or []):
            if not reminders.get(number):
                raise Failure(f"there is no reminder {number}; see `k230-triggers remind --list`")
            reminders.cancel(number)
        state.record(TYPE_ID).remember(memory)
    if added:
        _show(reminders, now, added, arguments.json)
    status = control.ask(state_folder() / CONTROL_SOCKET, {"command": "review"})
    if added and not status:
        print("It will ring only while `k230-triggers run` is running.", file=sys.stderr)
    elif added and status and _is_disabled(status):
        print(f"It will ring only after `k230-triggers enable {TYPE_ID}`.", file=sys.stderr)


def _is_disabled(status: control.Fields) -> bool:
    return any((row["id"], row["state"]) == (TYPE_ID, "disabled") for row in status["types"])


def _add(reminders: Reminders, arguments: Namespace, now: Moment) -> int:
    text = " ".join(arguments.text).strip()
    try:
        when, size = _when(arguments, now), len(text.encode())
    except UnicodeEncodeError:
        raise Failure("the text is not UTF-8; convert it first") from None
    except ValueError as error:
        raise Failure(str(error)) from None
    if not 0 < size <= TEXT_BYTES:
        raise Failure(f"say what to be reminded of, in at most {TEXT_BYTES} bytes")
    if len(reminders.pending(now)) >= MOST:
        raise Failure(f"{MOST} reminders are pending; cancel one first")
    return reminders.add(text, when, now)


def _when(arguments: Namespace, now: Moment) -> When:
    first_word = " ".join(arguments.text).lower().partition(" ")[0]
    if arguments.at is not None:
        # `--at 7:30 pm Call Ana` would otherwise ring twelve hours out, and say "pm Call Ana".
        if len(arguments.text) > 1 and first_word.replace(".", "") in ("am", "pm", "tomorrow"):
            raise ValueError(f"put the time in quotes, as in --at '{arguments.at} {first_word}'")
        return parse_at(arguments.at, arguments.every, now)
    if arguments.after is None:
        raise ValueError("give --in 10m, --at 07:00, --list or --cancel N")
    if arguments.every:
        raise ValueError("only --at can repeat")
    if len(arguments.text) > 1 and _is_duration(first_word):
        raise ValueError(f"put the duration in quotes, as in --in '{arguments.after} {first_word}'")
    return When(seconds=parse_duration(arguments.after))


def _is_duration(word: str) -> bool:
    try:
        return bool(parse_duration(word))
    except ValueError:
        return False


def _show(reminders: Reminders, now: Moment, only: int | None, as_json: bool) -> None:
    rows = [
        (number, local(round(due)), reminder.when.repetition(), reminder.text)
        for due, number, reminder in reminders.pending(now)
        if only in (None, number) and reminder.when
    ]
    if as_json:
        fields = [
            {"id": number, "due": due.isoformat(), "repeats": repeats, "text": text}
            for number, due, repeats, text in rows
        ]
        print(json.dumps(fields))
    elif rows:
        cells = [
            [str(number), f"{due:%a %Y-%m-%d %H:%M:%S}", repeats, one_line(text)]
            for number, due, repeats, text in rows
        ]
        print_table([["N", "DUE", "REPEATS", "TEXT"], *cells])
    else:
        print("No reminders.")
