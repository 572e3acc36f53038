"""`away` and `back`, with which swayidle or a lock screen reports whether the owner is present."""

from __future__ import annotations

import contextlib

from ..base.program import Failure
from ..wire import operations
from ..wire.errors import BrokerError
from .command import print_json, printing, program, seconds_in, with_broker

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace

    from ..base.program import Run
    from ..wire.client import Client

RECONNECT_SECONDS = 0.5


@program.command("away", "say that the owner is away: until `back`, or while a command runs")
def away(parser: ArgumentParser) -> Run:
    add = parser.add_argument
    add("command", nargs="*", metavar="COMMAND", help="after --, such as a lock screen")
    add("--reason", metavar="NAME", help="so that `back --reason` ends only this")
    add("--for", dest="duration", metavar="DURATION", help="end it by itself; default: 12h")

    def run(broker: Client, arguments: Namespace) -> int:
        if arguments.command and arguments.duration:
            raise Failure("give either --for or a command")
        if arguments.command:
            return _away_during(broker, arguments.command, arguments.reason)
        seconds = arguments.duration and seconds_in(arguments.duration)
        print_json(broker.call(operations.AWAY({"reason": arguments.reason, "seconds": seconds})))
        return 0

    return with_broker(parser, run)


@program.command("back", "say that the owner is back")
def back(parser: ArgumentParser) -> Run:
    parser.add_argument("--reason", metavar="NAME", help="end only the `away` with this reason")
    return printing(parser, lambda given: operations.BACK({"reason": given.reason}))


def _away_during(broker: Client, command: list[str], reason: str | None) -> int:
    """Run a command, and report the owner away while it runs.

    A thread makes the report, since a lock screen must start even if the broker is down or frozen.
    """
    import subprocess
    import threading
    import time

    def hold() -> None:
        while True:
            with contextlib.suppress(BrokerError):
                for _ in broker.stream(operations.AWAY({"reason": reason, "hold": True})):
                    pass  # the owner counts as away while this connection is open
            time.sleep(RECONNECT_SECONDS)

    threading.Thread(target=hold, daemon=True).start()
    try:
        return subprocess.run(command, check=False).returncode
    except OSError as error:
        raise Failure(f"cannot run {command[0]}: {error.strerror}") from error
