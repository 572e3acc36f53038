"""The program that the commands join, and the shape that most of them share."""

from __future__ import annotations

from ..base.program import Failure, Program, add_socket_option
from ..wire.client import Client

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace
    from collections.abc import Callable

    from ..base.program import Run

program = Program("k230-notifications", "Run the notification broker, or talk to it.")


def with_broker(parser: ArgumentParser, run: Callable[[Client, Namespace], int | None]) -> Run:
    add_socket_option(parser)
    return lambda arguments: run(Client(arguments.socket), arguments)


def add_json_option(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON, as when piped")


def seconds_in(text: str) -> float:
    from ..base.times import parse_duration

    try:
        return parse_duration(text)
    except ValueError as error:
        raise Failure(str(error)) from error
