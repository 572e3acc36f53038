"""The `k230-triggers` commands. Each imports what it needs only when it runs, to start fast."""

from __future__ import annotations

import json
from argparse import ArgumentParser, Namespace
from functools import partial

from ..base.language import _
from ..base.program import Failure, Program, add_config_option, add_socket_option

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path
    from typing import Any

    from ..base.program import Run
    from .discovery import Catalogue
    from .standby import Handover

program = Program("k230-triggers", "Raise device alerts, reminders and the owner's checks.")
main = program.main


@program.command("run", "run the manager")
def _run(parser: ArgumentParser) -> Run:
    add_config_option(parser)
    add_socket_option(parser)

    def run(arguments: Namespace) -> None:
        from . import standby

        handover = standby.take_over()
        if handover and handover["to_standby"]:
            standby.Standby(handover, arguments.socket).run()
        _run_manager(arguments, handover)

    return run


def _run_manager(arguments: Namespace, handover: Handover | None) -> None:
    from ..base.memory import forgo_openssl
    from ..base.paths import state_folder
    from ..base.service import start_logging
    from .config import ConfigFile
    from .discovery import discover

    start_logging(program.name)
    config = ConfigFile(*handover["config"]) if handover else ConfigFile.read(arguments.config)
    catalogue = discover(config.parsed())
    if not catalogue.has_plugins():  # a plugin may need OpenSSL for TLS
        forgo_openssl()

    from ..base.tasks import run_until_stopped
    from .manager import Manager
    from .storage.store import Store

    lock = handover["descriptors"].get("lock") if handover else _lock_out_others()

    async def serve() -> None:
        store = Store(state_folder())
        await Manager(config, catalogue, store, arguments.socket, lock).run(handover)

    run_until_stopped(serve())


def _lock_out_others() -> int | None:
    from ..base.files import lock
    from ..base.paths import state_folder

    try:
        descriptor = lock(state_folder() / "triggers.lock")
    except Failure:  # run unlocked in a read-only folder, so that battery alerts still work
        return None
    if descriptor is None:
        raise Failure(f"a manager is already running for {state_folder()}")
    return descriptor


@program.command("list", "show each type's state, last result and next run")
def _list(parser: ArgumentParser) -> Run:
    add_config_option(parser)
    parser.add_argument("--json", action="store_true", help="print JSON")

    def run(arguments: Namespace) -> None:
        from ..base.terminal import print_table
        from .engine.report import cells

        status = _status(arguments, wait_for_checks=True)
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

        toggles = {row["id"]: row["toggle"] for row in _status(arguments)["types"]}
        if arguments.id not in toggles:
            raise Failure(f"there is no type {arguments.id!r}; use one of {', '.join(toggles)}")
        with Store(_service_folder()).edit() as state:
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
        folder = _service_folder()
        # Have the running service send the card: the broker trusts its unit, and not this command.
        answer = _ask({"command": "test", "id": arguments.id})
        if answer is None:
            import asyncio

            from .delivery import Courier
            from .storage.store import Store

            catalogue = _discover(arguments)
            courier = Courier(arguments.socket, catalogue.classes(), Store(folder), lambda: None)
            answer = {"would_fire": asyncio.run(courier.send_test(catalogue.find(arguments.id)))}
        if answer["would_fire"]:
            verdict = _("Sent a test card. By itself, {id} would fire now.")
        else:
            verdict = _("Sent a test card. By itself, {id} would not fire now.")
        print(verdict.format(id=arguments.id))

    return run


@program.command("remind", "add, list, change or cancel reminders")
def _remind(parser: ArgumentParser) -> Run:
    parser.add_argument("text", nargs="*", metavar="TEXT", help="what to be reminded of")
    # --in, --at and --every each take all the words that follow. `reminders.splitting` later moves
    # the words that are not about time into the reminder's text.
    add = parser.add_mutually_exclusive_group().add_argument
    add("--in", dest="after", nargs="+", metavar="DURATION", help="as in 10m or '2 months'")
    add("--at", nargs="+", metavar="TIME", help="as in 07:00, 'fri 7pm' or 'Jan 31 9am'")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--every", nargs="+", metavar="WHEN", help="as in day, mon,thu, month, 8h or 2w")
    add("--daily", dest="every", action="store_const", const=["day"], help="repeat every day")
    add(
        "--weekdays", dest="every", action="store_const", const=["weekday"], help="Monday to Friday"
    )
    add("--once", dest="every", action="store_const", const=["once"], help="do not repeat")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--public", action="store_const", const=True, help="show the text on the banner")
    add("--private", dest="public", action="store_const", const=False, help="keep it off")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--list", action="store_true", help="list the pending reminders, with their numbers")
    add("--edit", type=int, metavar="N", help="change what is given of this one, and keep the rest")
    add("--pause", type=int, nargs="+", metavar="N", help="keep these from ringing")
    add("--resume", type=int, nargs="+", metavar="N", help="let these ring again")
    add("--skip", type=int, nargs="+", metavar="N", help="pass over the next time of these")
    add("--cancel", type=int, nargs="+", metavar="N", help="cancel these")
    parser.add_argument("--json", action="store_true", help="print JSON")

    def run(arguments: Namespace) -> None:
        verbs = ("list", "pause", "resume", "skip", "cancel")
        verb = next((each for each in verbs if getattr(arguments, each)), None)
        details = arguments.text, arguments.at, arguments.after, arguments.every
        if verb and (any(details) or arguments.public is not None):
            parser.error(f"--{verb} takes no text, time or other change")
        folder = _service_folder()
        if verb == "list":
            from .reminders.listing import show_all

            show_all(folder, as_json=arguments.json)
        else:
            from .reminders import command_line

            command_line.run(arguments, verb)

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


def _service_folder() -> Path:
    """Return the service's state folder. If run as root, first switch to the service's user."""
    from ..base.paths import state_folder
    from ..base.service_user import act_as_service_user
    from ..wire.reminders import CONTROL_SOCKET

    act_as_service_user(CONTROL_SOCKET)
    return state_folder()


def _ask(request: dict[str, Any]) -> dict[str, Any] | None:
    from ..base import control
    from ..wire.reminders import CONTROL_SOCKET

    return control.ask(_service_folder() / CONTROL_SOCKET, request)


def _discover(arguments: Namespace) -> Catalogue:
    from .config import ConfigFile
    from .discovery import discover

    return discover(ConfigFile.read(arguments.config).parsed())


def _status(arguments: Namespace, *, wait_for_checks: bool = False) -> dict[str, Any]:
    if status := _ask({"command": "review", "wait": wait_for_checks}):
        return status
    from .engine.report import stored_row
    from .storage.store import Store

    catalogue, state = _discover(arguments), Store(_service_folder()).read()
    rows = [stored_row(each, state) for each in catalogue.types.values()]
    return {"running": False, "can_wake": None, "types": rows, "problems": catalogue.problems}
