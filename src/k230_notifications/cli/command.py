"""The `Program` that every command registers with, and helpers for arguments and output."""

from __future__ import annotations

import json
import sys

from ..base.program import Failure, Program, add_socket_option
from ..wire.client import Client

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


def print_json(value: object) -> None:
    # The JSON is escaped to ASCII, so it suits any locale and holds no control character.
    print(json.dumps(value), flush=True)


def print_reply(reply: Reply, arguments: Namespace, describe: Callable[[Reply], str]) -> None:
    """Print a reply as text on a terminal, or as JSON when piped or given --json."""
    if arguments.json or not sys.stdout.isatty():
        print_json(reply)
    else:
        print_text(describe(reply))


def print_text(text: str) -> None:
    """Print text so that nothing a sender wrote can control the terminal."""
    from ..base import terminal  # imported late, so that JSON output loads no Unicode tables

    terminal.print_text(text)
