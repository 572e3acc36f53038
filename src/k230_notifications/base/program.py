"""What every command-line program shares: subcommands, one-line failures and exit codes."""

from __future__ import annotations

import argparse
import gc
import os
import sys

from .. import __version__
from ..wire.errors import BrokerError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any, NoReturn, TypeAlias

    Run: TypeAlias = Callable[[argparse.Namespace], int | None]
    Declare: TypeAlias = Callable[[argparse.ArgumentParser], Run]


class Failure(Exception):
    """Ends the program. The message is one line: what is wrong, and what to do."""


class _Parser(argparse.ArgumentParser):
    def __init__(self, prog: str, **options: Any) -> None:
        super().__init__(prog, allow_abbrev=False, add_help=False, **options)
        self._words = self.add_argument_group("positional arguments")
        self._flags = self.add_argument_group("options")
        self.add_argument("-h", "--help", action="help", help="show this help message and exit")

    def add_argument(self, *names: str, **options: Any) -> argparse.Action:
        # Add through a group, because `ArgumentParser.add_argument` builds a help formatter. That
        # imports shutil and, in Python 3.14, dataclasses, which nearly doubles a command's run
        # time.
        group = self._flags if names[0].startswith("-") else self._words
        return group.add_argument(*names, **options)

    def add_mutually_exclusive_group(self, **options: Any) -> Any:
        # Nest it in `_flags`, so that --help prints all the options under one heading.
        return self._flags.add_mutually_exclusive_group(**options)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}; see `{self.prog} --help`\n")


class Program:
    """A program made of subcommands.

    A subcommand is a function that adds its arguments to a parser and returns what to run. Each
    subcommand imports what it needs when it runs, so that it does not slow the others.
    """

    def __init__(self, name: str, description: str) -> None:
        self.name = name
        self.description = description
        self._commands: dict[str, tuple[str, Declare]] = {}

    def command(self, name: str, summary: str) -> Callable[[Declare], Declare]:
        def register(declare: Declare) -> Declare:
            self._commands[name] = summary, declare
            return declare

        return register

    def parser(self) -> argparse.ArgumentParser:
        """The parser of every subcommand, for help, man pages and completions."""
        parser = _Parser(self.name, description=self.description)
        parser.add_argument("--version", action="version", version=f"{self.name} {__version__}")
        commands = parser.add_subparsers(required=True, metavar="COMMAND", title="commands")
        for name, (summary, declare) in self._commands.items():
            command = commands.add_parser(name, help=summary, description=summary)
            command.set_defaults(run=declare(command))
        return parser

    def main(self, argv: Sequence[str] | None = None) -> int:
        gc.freeze()  # skips the collection at exit, which takes a tenth of a command's time
        arguments = self._parse(sys.argv[1:] if argv is None else argv)
        try:
            status: int = arguments.run(arguments) or 0
            sys.stdout.flush()
        except (Failure, BrokerError) as failure:
            print(f"{self.name}: {failure}", file=sys.stderr)
            return 1
        except ModuleNotFoundError as missing:
            advice = "install the project with its `all` extra"
            print(f"{self.name}: {missing.name} is missing; {advice}", file=sys.stderr)
            return 1
        except KeyboardInterrupt:
            return 130
        except BrokenPipeError:
            # The reader, such as `head`, has gone. This keeps the flush at exit from failing too.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 0
        return status

    def _parse(self, argv: Sequence[str]) -> argparse.Namespace:
        if not argv or argv[0] not in self._commands:
            return self.parser().parse_args(argv)
        summary, declare = self._commands[argv[0]]
        parser = _Parser(f"{self.name} {argv[0]}", description=summary)
        parser.set_defaults(run=declare(parser))
        return parser.parse_args(argv[1:])


def add_socket_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--socket", metavar="PATH", help="the broker's socket")


def add_config_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--config", metavar="FILE", help="the TOML configuration")
