"""The `Program` that every command registers with, and helpers for declaring commands."""

from __future__ import annotations

from ..base.program import Failure, Program, add_socket_option
from ..wire.client import Client
from .output import print_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace
    from collections.abc import Callable

    from ..base.program import Run
    from ..wire.operations import Call, Reply

program = Program("k230-notifications", "Run the notification broker, or talk to it.")


def with_broker(parser: ArgumentParser, run: Callable[[Client, Namespace], int | None]) -> Run:
    add_socket_option(parser)
    return lambda arguments: run(Client(arguments.socket), arguments)


def printing(parser: ArgumentParser, request: Callable[[Namespace], Call[Reply]]) -> Run:
    """A command that makes one request, and prints the reply."""
    return with_broker(parser, lambda broker, given: print_json(broker.call(request(given))))


def add_id(parser: ArgumentParser) -> None:
    parser.add_argument("id", type=int, metavar="ID", help="the notification")


def add_json_option(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON, as when piped")


def seconds_in(text: str) -> float:
    from ..base.times import parse_duration

    try:
        return parse_duration(text)
    except ValueError as error:
        raise Failure(str(error)) from error
