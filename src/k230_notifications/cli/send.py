"""Commands for a program that notifies."""

from __future__ import annotations

import os
import sys

from ..base.program import Failure
from ..wire import operations
from .command import (
    add_json_option,
    print_json,
    print_reply,
    printing,
    program,
    seconds_in,
    with_broker,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace
    from typing import Any

    from ..base.program import Run
    from ..wire.client import Client

# The options that are passed to `emit` as fields of the same name.
_PASSED_ON = (
    "tag category priority urgency private transient link silent quiet ongoing resident target "
    "group progress actions tap reply placeholder sound key on_behalf_of durable context update "
    "resolved"
)
_FLAG: dict[str, Any] = {"action": "store_true", "default": None}
_OPTION_NAMES = {"private": "--public", "actions": "--action"}


@program.command("emit", "send a notification, and print the reply with its id")
def emit(parser: ArgumentParser) -> Run:
    add = parser.add_argument
    add("words", nargs="*", metavar="SUMMARY [BODY]", help="the text")
    add("--summary", metavar="TEXT", help="the first line")
    add("--body", metavar="TEXT", help="the rest, as plain text")
    add("--tag", metavar="NAME", help="update the earlier notification with this tag")
    add("--category", metavar="NAME", help="its kind, for the owner's rules")
    add("--urgency", choices=("low", "normal", "critical"), help="low has no banner and no sound")
    add("--private", **_FLAG, help="always keep it off the banner, and off the disk")
    add("--transient", **_FLAG, help="close it with its banner")
    add("--link", metavar="URL", help="a web address to offer")
    add("--silent", **_FLAG, help="make no sound")
    add("--quiet", **_FLAG, help="show no banner and make no sound")
    add = parser.add_argument_group("for root and pinned senders").add_argument
    add("--priority", choices=("ordinary", "important", "critical"), help="default: ordinary")
    add("--public", dest="private", action="store_false", help="show the text on the banner")
    add("--ongoing", **_FLAG, help="if critical, keep it until its tag is updated")
    add("--target", type=int, metavar="ID", help="the Sway container that a tap focuses")
    add("--group", metavar="NAME", help="a heading to gather cards under")
    add("--ttl", metavar="DURATION", help="how long to keep it, as in 90 or 10m")
    add("--progress", type=int, metavar="PERCENT", help="0 to 100")
    add("--image", metavar="NAME|FILE", help="an icon's name, or a picture")
    add("--sound", metavar="NAME|FILE", help="a sound of the theme, or a sound file")
    add("--action", dest="actions", action="append", metavar="LABEL", help="add a button")
    add("--resident", **_FLAG, help="keep it after a button is pressed")
    add("--tap", **_FLAG, help="report a tap on the card to `listen`")
    add("--reply", **_FLAG, help="offer a reply field, and report its text to `listen`")
    add("--placeholder", metavar="TEXT", help="what the empty reply field says")
    add("--key", metavar="NAME", help="a repeat with this key changes nothing")
    add("--durable", **_FLAG, help="keep it whole across a reboot, and its responses for `listen`")
    add("--context", metavar="TEXT", help="if durable, give this back with each response")
    add("--update", **_FLAG, help="change the one with this tag, and alert only if priority rose")
    add("--resolved", **_FLAG, help="end the one with this tag, with these words, in Earlier")
    add("--on-behalf-of", metavar="NAME", help="show it as this unverified app's")

    def run(broker: Client, arguments: Namespace) -> None:
        words = list(arguments.words)
        summary, body = (
            words.pop(0) if given is None and words else given
            for given in (arguments.summary, arguments.body)
        )
        if words or not (summary or body):
            raise Failure("give a summary and at most a body; put quotes around each")
        fields: Any = {name: getattr(arguments, name) for name in _PASSED_ON.split()}
        fields |= {"summary": summary, "body": body, "ttl": _ttl(arguments.ttl)}
        fields |= {"image": _name_or_path(arguments.image), "sound": _name_or_path(arguments.sound)}
        reply = broker.call(operations.EMIT(fields))
        if "detail" in reply:
            print(f"{program.name}: {reply['detail']}", file=sys.stderr)
        if "ignored" in reply:
            print(f"{program.name}: {_why_ignored(broker, reply['ignored'])}", file=sys.stderr)
        print_json(reply)

    return with_broker(parser, run)


@program.command("withdraw", "erase this sender's own notification, even if ongoing")
def withdraw(parser: ArgumentParser) -> Run:
    parser.add_argument("id", type=int, nargs="?", metavar="ID", help="the notification")
    parser.add_argument("--tag", metavar="NAME", help="its tag, in place of ID")
    parser.add_argument("--all", **_FLAG, help="every one of them, in place of ID")
    return printing(
        parser,
        lambda given: operations.WITHDRAW({"id": given.id, "tag": given.tag, "all": given.all}),
    )


@program.command("listen", "print responses to this sender's notifications as lines of JSON")
def listen(parser: ArgumentParser) -> Run:
    parser.add_argument("--reads", action="store_true", help="also say when one has been read")

    def run(broker: Client, arguments: Namespace) -> None:
        for notice in broker.listen(reads=arguments.reads):
            print_json(notice)
            if "receipt" in notice:
                broker.ack(notice["receipt"])

    return with_broker(parser, run)


@program.command("whoami", "say who the broker takes this sender for, and why")
def whoami(parser: ArgumentParser) -> Run:
    add_json_option(parser)

    def run(broker: Client, arguments: Namespace) -> None:
        reply = broker.call(operations.WHOAMI({}))
        print_reply(reply, arguments, "{source} ({trust}): {reason}".format_map)

    return with_broker(parser, run)


def _ttl(text: str | None) -> float | None:
    if text is None:
        return None
    return seconds_in(f"{text}s" if text.replace(".", "").isdigit() else text)


def _name_or_path(text: str | None) -> str | None:
    return os.path.abspath(text) if text and ("/" in text or os.path.isfile(text)) else text


def _why_ignored(broker: Client, fields: list[str]) -> str:
    options = ", ".join(_OPTION_NAMES.get(each, "--" + each.replace("_", "-")) for each in fields)
    if broker.call(operations.WHOAMI({}))["trust"] == "unknown":
        advice = "run it from a pinned systemd unit or as root, or use notify-send; see `whoami`"
        return f"ignored {options}, because this sender is not pinned; {advice}"
    reasons = "--ongoing needs --priority critical, and --on-behalf-of gives up this sender's trust"
    return f"ignored {options}: {reasons}"
