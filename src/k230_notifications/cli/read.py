"""Commands that show notifications and the broker's state."""

from __future__ import annotations

import os
import sys

from ..wire import operations
from .command import (
    add_id,
    add_json_option,
    print_json,
    print_reply,
    print_text,
    program,
    with_broker,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace

    from ..base.program import Run
    from ..wire.client import Client
    from ..wire.messages import EarlierPage


@program.command("history", "list the notifications")
def history(parser: ArgumentParser) -> Run:
    add_json_option(parser)
    parser.add_argument("--full", action="store_true", help="give whole text and every field")

    def run(broker: Client, arguments: Namespace) -> None:
        if arguments.json or not sys.stdout.isatty():
            print_json(broker.history(full=arguments.full))
        else:
            from .terminal import history_table

            print_text(history_table(broker.state(), _width(), whole_text=arguments.full))

    return with_broker(parser, run)


@program.command("missed", "list what left history unread")
def missed(parser: ArgumentParser) -> Run:
    add_json_option(parser)
    parser.add_argument("--clear", action="store_true", help="then clear what was listed")

    def run(broker: Client, arguments: Namespace) -> None:
        whole = broker.missed()
        _print_entries(whole, arguments, "Nothing missed.")
        if arguments.clear:
            broker.call(operations.CLEAR_MISSED({"through": whole["newest"]}))

    return with_broker(parser, run)


@program.command("earlier", "list or search what has left history")
def earlier(parser: ArgumentParser) -> Run:
    parser.add_argument("words", nargs="*", metavar="WORDS", help="list only what has them all")
    parser.add_argument("--source", metavar="ID", help="list only this source's, as in app:chat")
    add_json_option(parser)
    parser.add_argument("--clear", action="store_true", help="then erase what was listed")

    def run(broker: Client, arguments: Namespace) -> None:
        words, source_id = " ".join(arguments.words), arguments.source
        found = broker.earlier(words, source_id=source_id)
        _print_entries(
            found, arguments, "Nothing found." if words or source_id else "Nothing earlier."
        )
        if arguments.clear:
            broker.call(
                operations.CLEAR_EARLIER(
                    {
                        "all": True,
                        "words": words,
                        "source_id": source_id,
                        "through": found["newest"],
                    }
                )
            )

    return with_broker(parser, run)


@program.command("explain", "say which rules matched a notification, and what came of it")
def explain(parser: ArgumentParser) -> Run:
    add_id(parser)
    add_json_option(parser)

    def run(broker: Client, arguments: Namespace) -> None:
        from .terminal import explanation

        print_reply(broker.call(operations.EXPLAIN({"id": arguments.id})), arguments, explanation)

    return with_broker(parser, run)


@program.command("watch", "print the state as a line of JSON, now and after each change")
def watch(parser: ArgumentParser) -> Run:
    parser.add_argument("--no-events", action="store_true", help="leave out the list of events")

    def run(broker: Client, arguments: Namespace) -> None:
        for state in broker.watch(events=not arguments.no_events):
            print_json(state)

    return with_broker(parser, run)


@program.command("status", "print the counts and Do Not Disturb as waybar's JSON")
def status(parser: ArgumentParser) -> Run:
    parser.add_argument("--follow", action="store_true", help="print a line for each change")
    parser.add_argument(
        "--count", action="store_true", help="print only how many are unread, for a lock screen"
    )

    def run(broker: Client, arguments: Namespace) -> None:
        if arguments.count:
            state = broker.state()
            print(state["unread"] + state["missed"])
            return
        from .waybar import follow, module

        if arguments.follow:
            for line in follow(broker):
                print_json(line)
        print_json(module(broker.state()))

    return with_broker(parser, run)


def _print_entries(page: EarlierPage, arguments: Namespace, if_none: str) -> None:
    if arguments.json or not sys.stdout.isatty():
        events = page["events"]
        print_json({"count": len(events), "dropped": page["dropped"], "events": events})
    else:
        from .terminal import earlier_table

        print_text(earlier_table(page, if_none))


def _width() -> int:
    return os.get_terminal_size().columns or 80
