"""k230-triggers. Each command imports what it needs only when it runs."""

from __future__ import annotations

import json
from argparse import ArgumentParser, Namespace
from functools import partial
from typing import TYPE_CHECKING, Any

from ..base import control
from ..base.paths import state_folder
from ..base.program import Failure, Program, add_config_option, add_socket_option
from ..base.terminal import print_table
from . import CONTROL_SOCKET

if TYPE_CHECKING:
    from ..base.program import Run
    from .discovery import Catalogue

program = Program("k230-triggers", "Raise device alerts, reminders and the owner's checks.")
main = program.main


@program.command("run", "run the manager")
def _run(parser: ArgumentParser) -> Run:
    add_config_option(parser)
    add_socket_option(parser)

    def run(arguments: Namespace) -> None:
        from ..base.files import lock
        from ..base.service import start_logging
        from ..base.tasks import run_until_stopped
        from .manager import serve
        from .store import Store

        start_logging(program.name)
        catalogue, folder = _discover(arguments), state_folder()
        if lock(folder / "triggers.lock") is None:
            raise Failure(f"a manager is already running for {folder}")
        run_until_stopped(serve(catalogue, Store(folder), arguments.socket))

    return run


@program.command("list", "show each type's state, last result and next run")
def _list(parser: ArgumentParser) -> Run:
    add_config_option(parser)
    parser.add_argument("--json", action="store_true", help="print JSON")

    def run(arguments: Namespace) -> None:
        from .report import cells

        status = _status(arguments)
        if arguments.json:
            print(json.dumps(status))
            return
        notes = list(status["problems"])
        if not status["running"]:
            notes.append("The manager is not running, so nothing fires.")
        elif not status["can_wake"]:
            notes.append("No wake alarm here: what falls due in suspend arrives on resume.")
        headings = ["ID", "STATE", "NEXT RUN", "LAST RESULT"]
        print_table([headings, *map(cells, status["types"])], notes)

    return run


def _switch(enabled: bool, parser: ArgumentParser) -> Run:
    _add_id(parser)
    add_config_option(parser)

    def run(arguments: Namespace) -> None:
        from .store import Store

        toggles = {row["id"]: row["toggle"] for row in _status(arguments)["types"]}
        if arguments.id not in toggles:
            raise Failure(f"there is no type {arguments.id!r}; use one of {', '.join(toggles)}")
        with Store(state_folder()).edit() as state:
            state.toggles[toggles[arguments.id]] = enabled
        _ask({"command": "review"})

    return run


program.command("enable", "switch a type on")(partial(_switch, True))
program.command("disable", "switch a type off")(partial(_switch, False))


@program.command("test", "run a type's check, and show its card whatever the result")
def _test(parser: ArgumentParser) -> Run:
    _add_id(parser)
    add_config_option(parser)
    add_socket_option(parser)

    def run(arguments: Namespace) -> None:
        # Only the manager is in the pinned unit, so it sends the card if it can.
        answer = _ask({"command": "test", "id": arguments.id})
        if answer is None:
            import asyncio

            from . import trial
            from .courier import Courier

            kind = _discover(arguments).find(arguments.id)
            answer = asyncio.run(trial.show(kind, Courier(arguments.socket)))
        verdict = "would" if answer["would_fire"] else "would not"
        print(f"Sent a test card. By itself, {arguments.id} {verdict} fire now.")

    return run


@program.command("remind", "add, list or cancel reminders")
def _remind(parser: ArgumentParser) -> Run:
    parser.add_argument("text", nargs="*", metavar="TEXT", help="what to be reminded of")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--in", dest="after", metavar="DURATION", help="as in 10m or 1h30m")
    add("--at", metavar="TIME", help="as in 07:00, 'fri 7pm' or '2027-01-31 09:00'")
    add("--list", action="store_true", help="list the pending reminders")
    add("--cancel", type=int, nargs="+", metavar="N", help="cancel these, by their listed numbers")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--every", metavar="DAYS", help="with --at: repeat on these days, as in mon,thu")
    add("--daily", dest="every", action="store_const", const="day", help="repeat every day")
    add("--weekdays", dest="every", action="store_const", const="weekday", help="Monday to Friday")
    parser.add_argument("--json", action="store_true", help="print JSON")

    def run(arguments: Namespace) -> None:
        from . import remind_command

        remind_command.run(arguments)

    return run


@program.command("check-config", "check the configuration and load every plugin")
def _check_config(parser: ArgumentParser) -> Run:
    add_config_option(parser)

    def run(arguments: Namespace) -> None:
        catalogue = _discover(arguments)
        if catalogue.problems:
            raise Failure("; ".join(catalogue.problems))
        print(f"ok; types: {', '.join(catalogue.kinds)}")

    return run


def _add_id(parser: ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help="a type, as `list` shows it")


def _ask(request: dict[str, Any]) -> dict[str, Any] | None:
    return control.ask(state_folder() / CONTROL_SOCKET, request)


def _discover(arguments: Namespace) -> Catalogue:
    from .config import load_config
    from .discovery import discover

    return discover(load_config(arguments.config))


def _status(arguments: Namespace) -> dict[str, Any]:
    if status := _ask({"command": "review"}):
        return status
    from .report import stored_row
    from .store import Store

    catalogue, state = _discover(arguments), Store(state_folder()).read()
    rows = [stored_row(kind, state) for kind in catalogue.kinds.values()]
    return {"running": False, "can_wake": None, "types": rows, "problems": catalogue.problems}
