"""Commands by which the owner deals with notifications. Each suits a key binding."""

from __future__ import annotations

from ..base.program import Failure
from ..wire import operations
from .command import add_id, printing, program, seconds_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace

    from ..base.program import Run


@program.command("dismiss", "move a notification to Earlier")
def dismiss(parser: ArgumentParser) -> Run:
    _add_choice(parser)
    return printing(
        parser, lambda given: operations.DISMISS({"id": _id(given), "latest": given.latest})
    )


@program.command("dismiss-all", "dismiss every notification that is not ongoing")
def dismiss_all(parser: ArgumentParser) -> Run:
    return printing(parser, lambda _: operations.DISMISS_ALL({}))


@program.command("restore", "bring back the last one dismissed; again for the one before")
def restore(parser: ArgumentParser) -> Run:
    parser.add_argument("id", type=int, nargs="?", metavar="ID", help="any entry of `earlier`")
    return printing(parser, lambda given: operations.RESTORE({"id": given.id}))


@program.command("action", "tap a notification: focus its window, or tell its sender")
def action(parser: ArgumentParser) -> Run:
    _add_choice(parser)
    return printing(
        parser, lambda given: operations.ACTION({"id": _id(given), "latest": given.latest})
    )


@program.command("invoke", "press one of a notification's buttons")
def invoke(parser: ArgumentParser) -> Run:
    add_id(parser)
    parser.add_argument("--index", type=int, required=True, metavar="N", help="the button, from 0")
    return printing(parser, lambda given: operations.INVOKE({"id": given.id, "index": given.index}))


@program.command("reply", "answer a notification that takes a typed reply")
def reply(parser: ArgumentParser) -> Run:
    add_id(parser)
    parser.add_argument("text", nargs="+", metavar="TEXT", help="the reply")
    return printing(
        parser, lambda given: operations.REPLY({"id": given.id, "text": " ".join(given.text)})
    )


@program.command("snooze", "put a notification out of sight, to alert again later")
def snooze(parser: ArgumentParser) -> Run:
    add_id(parser)
    parser.add_argument("duration", nargs="+", metavar="DURATION", help="as in 10m")
    return printing(
        parser,
        lambda given: operations.SNOOZE(
            {"id": given.id, "seconds": seconds_in(" ".join(given.duration))}
        ),
    )


@program.command("unsnooze", "bring a snoozed notification back now")
def unsnooze(parser: ArgumentParser) -> Run:
    add_id(parser)
    return printing(parser, lambda given: operations.UNSNOOZE({"id": given.id}))


@program.command("silence", "stop whatever is ringing")
def silence(parser: ArgumentParser) -> Run:
    return printing(parser, lambda _: operations.SILENCE({}))


def _add_choice(parser: ArgumentParser) -> None:
    parser.add_argument("id", type=int, nargs="?", metavar="ID", help="the notification")
    parser.add_argument("--latest", action="store_true", help="the newest, in place of ID")


def _id(arguments: Namespace) -> int | None:
    event_id: int | None = arguments.id
    if (event_id is None) != arguments.latest:
        raise Failure("give either an ID or --latest")
    return event_id
