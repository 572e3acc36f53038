"""k230-triggers. Each command imports what it needs only when it runs."""

from __future__ import annotations

import json
from argparse import ArgumentParser, Namespace
from functools import partial
from typing import TYPE_CHECKING, Any

from ..base import control
from ..base.language import _
from ..base.paths import state_folder
from ..base.program import Failure, Program, add_config_option, add_socket_option
from ..base.service_user import act_as_service_user
from ..base.terminal import print_table
from ..wire.reminders import CONTROL_SOCKET

if TYPE_CHECKING:
    from ..base.program import Run
    from .loading.discovery import Catalogue

program = Program("k230-triggers", "Raise device alerts, reminders and the owner's checks.")
main = program.main


@program.command("run", "run the manager")
def _run(parser: ArgumentParser) -> Run:
    add_config_option(parser)
    add_socket_option(parser)

    def run(arguments: Namespace) -> None:
        from ..base.files import lock
        from ..base.memory import forgo_openssl
        from ..base.service import start_logging

        start_logging(program.name)
        catalogue, folder = _discover(arguments), state_folder()
        if not catalogue.has_plugins():  # which may want TLS
            forgo_openssl()

        from ..base.tasks import run_until_stopped
        from .manager import serve
        from .storage.store import Store

        try:
            is_second = lock(folder / "triggers.lock") is None
        except Failure:  # a read-only folder is no reason to give up the battery's alerts
            is_second = False
        if is_second:
            raise Failure(f"a manager is already running for {folder}")
        run_until_stopped(serve(catalogue, Store(folder), arguments.socket))

    return run


@program.command("list", "show each type's state, last result and next run")
def _list(parser: ArgumentParser) -> Run:
    add_config_option(parser)
    parser.add_argument("--json", action="store_true", help="print JSON")

    def run(arguments: Namespace) -> None:
        from .engine.report import cells

        act_as_service_user(CONTROL_SOCKET)
        status = _status(arguments)
        if arguments.json:
            print(json.dumps(status))
            return
        notes = list(status["problems"])
        if not status["running"]:
            notes.append(_("The manager is not running, so nothing fires."))
        elif not status["can_wake"]:
            notes.append(_("No wake alarm here: what falls due in suspend arrives on resume."))
        headings = ["ID", _("STATE"), _("NEXT RUN"), _("LAST RESULT")]
        print_table([headings, *map(cells, status["types"])], notes)

    return run


def _switch(enabled: bool, parser: ArgumentParser) -> Run:
    _add_id(parser)
    add_config_option(parser)

    def run(arguments: Namespace) -> None:
        from .storage.store import Store

        act_as_service_user(CONTROL_SOCKET)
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
        act_as_service_user(CONTROL_SOCKET)
        # Only the manager is in the pinned unit, so it sends the card if it can.
        answer = _ask({"command": "test", "id": arguments.id})
        if answer is None:
            import asyncio

            from .delivery.sample import send_sample
            from .delivery.sender import Sender
            from .storage.store import Store

            catalogue = _discover(arguments)
            sender = Sender(arguments.socket, catalogue.classes(), Store(state_folder()))
            answer = asyncio.run(send_sample(catalogue.find(arguments.id), sender))
        if answer["would_fire"]:
            verdict = _("Sent a test card. By itself, {id} would fire now.")
        else:
            verdict = _("Sent a test card. By itself, {id} would not fire now.")
        print(verdict.format(id=arguments.id))

    return run


@program.command("remind", "add, list or cancel reminders")
def _remind(parser: ArgumentParser) -> Run:
    parser.add_argument("text", nargs="*", metavar="TEXT", help="what to be reminded of")
    add = parser.add_mutually_exclusive_group().add_argument
    # Each takes the words that follow it, and gives back those that are not about time.
    add("--in", dest="after", nargs="+", metavar="DURATION", help="as in 10m or half an hour")
    add("--at", nargs="+", metavar="TIME", help="as in 07:00, fri 7pm or Jan 31 9am")
    add("--list", action="store_true", help="list the pending reminders")
    add("--cancel", type=int, nargs="+", metavar="N", help="cancel these, by their listed numbers")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--every", nargs="+", metavar="WHEN", help="with --at: day, mon,thu, week, month or year")
    add("--daily", dest="every", action="store_const", const=["day"], help="repeat every day")
    add(
        "--weekdays", dest="every", action="store_const", const=["weekday"], help="Monday to Friday"
    )
    parser.add_argument("--public", action="store_true", help="show the text on the banner")
    parser.add_argument("--json", action="store_true", help="print JSON")

    def run(arguments: Namespace) -> None:
        from .reminders import command_line

        act_as_service_user(CONTROL_SOCKET)
        command_line.run(arguments)

    return run


@program.command("check-config", "check the configuration and load every plugin")
def _check_config(parser: ArgumentParser) -> Run:
    add_config_option(parser)

    def run(arguments: Namespace) -> None:
        catalogue = _discover(arguments)
        if catalogue.problems:
            raise Failure("; ".join(catalogue.problems))
        print(f"ok; types: {', '.join(catalogue.types)}")

    return run


def _add_id(parser: ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help="a type, as `list` shows it")


def _ask(request: dict[str, Any]) -> dict[str, Any] | None:
    return control.ask(state_folder() / CONTROL_SOCKET, request)


def _discover(arguments: Namespace) -> Catalogue:
    from .loading.config import load_config
    from .loading.discovery import discover

    return discover(load_config(arguments.config))


def _status(arguments: Namespace) -> dict[str, Any]:
    if status := _ask({"command": "review"}):
        return status
    from .engine.report import stored_row
    from .storage.store import Store

    catalogue, state = _discover(arguments), Store(state_folder()).read()
    rows = [stored_row(each, state) for each in catalogue.types.values()]
    return {"running": False, "can_wake": None, "types": rows, "problems": catalogue.problems}
