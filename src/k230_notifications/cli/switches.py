"""The owner's switches: Do Not Disturb, mutes and previews."""

from __future__ import annotations

from ..base.program import Failure
from ..wire import operations
from .command import add_json_option, printing, program, seconds_in, with_broker
from .output import print_reply

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace
    from typing import Any

    from ..base.program import Run
    from ..wire.client import Client


@program.command("dnd", "set or show Do Not Disturb")
def dnd(parser: ArgumentParser) -> Run:
    modes = ("on", "off", "toggle", "morning", "for")
    parser.add_argument("mode", nargs="?", choices=modes, help="leave it out to ask")
    parser.add_argument("duration", nargs="*", metavar="DURATION", help="after `for`, as in 1h")
    add_json_option(parser)

    def run(broker: Client, arguments: Namespace) -> None:
        from .terminal import dnd_sentence

        if (arguments.mode == "for") != bool(arguments.duration):
            raise Failure("write `dnd on`, `dnd off`, `dnd toggle`, `dnd morning` or `dnd for 1h`")
        if not arguments.mode:
            state = broker.state()["dnd"]
            print_reply({"dnd": state}, arguments, lambda _: dnd_sentence(state))
            return
        seconds = seconds_in(" ".join(arguments.duration)) if arguments.duration else None
        mode: Any = "on" if seconds else arguments.mode
        reply = broker.call(operations.DND({"mode": mode, "seconds": seconds}))
        print_reply(reply, arguments, lambda _: dnd_sentence(reply["dnd"]))

    return with_broker(parser, run)


@program.command("mute", "show no banners from a source; its history still fills")
def mute(parser: ArgumentParser) -> Run:
    _add_source(parser)
    parser.add_argument("--for", dest="seconds", metavar="DURATION", help="as in 1h")
    return printing(
        parser,
        lambda given: operations.MUTE(
            {"source_id": given.source, "seconds": given.seconds and seconds_in(given.seconds)}
        ),
    )


@program.command("unmute", "show a muted source's banners again")
def unmute(parser: ArgumentParser) -> Run:
    _add_source(parser)
    return printing(parser, lambda given: operations.UNMUTE({"source_id": given.source}))


@program.command("previews", "choose how much one source's banners say")
def previews(parser: ArgumentParser) -> Run:
    _add_source(parser)
    levels = ("text", "source", "hidden", "default")
    parser.add_argument("level", choices=levels, help="default leaves it to the configuration")
    return printing(
        parser,
        lambda given: operations.PREVIEWS(
            {"source_id": given.source, "level": None if given.level == "default" else given.level}
        ),
    )


def _add_source(parser: ArgumentParser) -> None:
    meaning = "system, unknown, a pin's id or app:NAME"
    parser.add_argument("source", type=_source_id, metavar="SOURCE", help=meaning)


def _source_id(typed: str) -> str:
    return typed.casefold() if typed.startswith("app:") else typed
