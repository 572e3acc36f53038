"""The owner's switches, and the status that a bar shows."""

from __future__ import annotations

from ..base.program import Failure
from .frame import add_json_option, program, seconds_in, with_broker
from .output import print_json, print_reply

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace

    from ..base.program import Run
    from ..wire.client import Client
    from .output import Reply


@program.command("dnd", "set or show Do Not Disturb")
def dnd(parser: ArgumentParser) -> Run:
    modes = ("on", "off", "toggle", "for")
    parser.add_argument("mode", nargs="?", choices=modes, help="leave it out to ask")
    parser.add_argument("duration", nargs="*", metavar="DURATION", help="after `for`, as in 1h")
    add_json_option(parser)

    def describe(reply: Reply) -> str:
        from .terminal import dnd_sentence

        return dnd_sentence(reply["dnd"])

    def run(broker: Client, arguments: Namespace) -> None:
        if (arguments.mode == "for") != bool(arguments.duration):
            raise Failure("write `dnd on`, `dnd off`, `dnd toggle`, or `dnd for 1h`")
        if arguments.duration:
            reply = broker.request(
                "dnd", mode="on", seconds=seconds_in(" ".join(arguments.duration))
            )
        elif arguments.mode:
            reply = broker.request("dnd", mode=arguments.mode)
        else:
            reply = {"dnd": broker.history(full=True)["dnd"]}
        print_reply(reply, arguments, describe)

    return with_broker(parser, run)


@program.command("mute", "show no banners from a source; its history still fills")
def mute(parser: ArgumentParser) -> Run:
    return _switch(parser, "mute")


@program.command("unmute", "show a muted source's banners again")
def unmute(parser: ArgumentParser) -> Run:
    return _switch(parser, "unmute")


@program.command("status", "print the count and Do Not Disturb as waybar's JSON")
def status(parser: ArgumentParser) -> Run:
    parser.add_argument("--follow", action="store_true", help="print a line for each change")

    def run(broker: Client, arguments: Namespace) -> None:
        from .waybar import follow, module

        if arguments.follow:
            for line in follow(broker):
                print_json(line)
        print_json(module(broker.history(full=True)))

    return with_broker(parser, run)


def _switch(parser: ArgumentParser, operation: str) -> Run:
    parser.add_argument("source", metavar="SOURCE", help="system, unknown, a pin's id or app:NAME")

    def run(broker: Client, arguments: Namespace) -> None:
        source: str = arguments.source
        source_id = source.casefold() if source.startswith("app:") else source
        print_json(broker.request(operation, source_id=source_id))

    return with_broker(parser, run)
