"""Printing what the broker said, so that no sender's text can control the terminal."""

from __future__ import annotations

import json
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import Namespace
    from collections.abc import Callable

    from ..wire.operations import Reply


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
    from ..base import terminal  # imported late, so that JSON output loads no Unicode tables

    terminal.print_text(text)
