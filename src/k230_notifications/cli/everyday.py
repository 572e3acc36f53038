"""Commands that send notifications, read them and act on them."""

from __future__ import annotations

import os
import sys

from ..base.program import Failure
from .frame import add_json_option, program, seconds_in, with_broker
from .output import print_json, print_reply, print_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace

    from ..base.program import Run
    from ..wire.client import Client

_PASSED_ON = (
    "tag category priority private ongoing target group progress actions tap key on_behalf_of"
)


@program.command("emit", "send a notification, and print the reply with its id")
def emit(parser: ArgumentParser) -> Run:
    add = parser.add_argument
    add("words", nargs="*", metavar="SUMMARY [BODY]", help="the text")
    add("--summary", metavar="TEXT", help="the first line")
    add("--body", metavar="TEXT", help="the rest, as plain text")
    add("--tag", metavar="NAME", help="update the earlier notification with this tag")
    add("--category", metavar="NAME", help="its kind, for the owner's rules")
    add("--private", action="store_true", default=None, help="always keep it off the banner")
    add = parser.add_argument_group("for root and pinned senders").add_argument
    add("--priority", choices=("ordinary", "important", "critical"), help="default: ordinary")
    add("--public", dest="private", action="store_false", help="show the text on the banner")
    add("--ongoing", action="store_true", help="if critical, keep it until its tag is updated")
    add("--target", type=int, metavar="ID", help="the Sway container that a tap focuses")
    add("--group", metavar="NAME", help="a heading to gather cards under")
    add("--ttl", metavar="DURATION", help="how long to keep it, as in 90 or 10m; default: 1h")
    add("--progress", type=int, metavar="PERCENT", help="0 to 100")
    add("--image", metavar="NAME|FILE", help="an icon's name, or a picture")
    add("--action", dest="actions", action="append", metavar="LABEL", help="add a button")
    add("--tap", action="store_true", help="report a tap on the card to `listen`")
    add("--key", metavar="NAME", help="a repeat with this key changes nothing")
    add("--on-behalf-of", metavar="NAME", help="show it as this unverified app's")

    def run(broker: Client, arguments: Namespace) -> None:
        words = list(arguments.words)
        summary, body = (
            words.pop(0) if given is None and words else given
            for given in (arguments.summary, arguments.body)
        )
        if words or not (summary or body):
            raise Failure("give a summary and at most a body; put quotes around each")
        image = arguments.image
        if image and ("/" in image or os.path.isfile(image)):
            image = os.path.abspath(image)
        fields = {name: getattr(arguments, name) for name in _PASSED_ON.split()}
        ttl = _ttl(arguments.ttl)
        reply = broker.request("emit", summary=summary, body=body, image=image, ttl=ttl, **fields)
        if "detail" in reply:
            print(f"{program.name}: {reply['detail']}", file=sys.stderr)
        print_json(reply)

    return with_broker(parser, run)


@program.command("history", "list the notifications")
def history(parser: ArgumentParser) -> Run:
    add_json_option(parser)
    parser.add_argument("--full", action="store_true", help="give whole text and every field")

    def run(broker: Client, arguments: Namespace) -> None:
        if arguments.json or not sys.stdout.isatty():
            print_json(broker.history(full=arguments.full))
        else:
            from .terminal import history_table

            state, width = broker.history(full=True), os.get_terminal_size().columns or 80
            print_text(history_table(state, width, whole_text=arguments.full))

    return with_broker(parser, run)


@program.command("watch", "print the state as a line of JSON, now and after each change")
def watch(parser: ArgumentParser) -> Run:
    parser.add_argument("--no-events", action="store_true", help="leave out the list of events")

    def run(broker: Client, arguments: Namespace) -> None:
        for state in broker.watch(events=not arguments.no_events):
            print_json(state)

    return with_broker(parser, run)


@program.command("dismiss", "remove a notification")
def dismiss(parser: ArgumentParser) -> Run:
    _add_id(parser)
    return _request(parser, "dismiss", "id")


@program.command("dismiss-all", "remove every notification that is not ongoing")
def dismiss_all(parser: ArgumentParser) -> Run:
    return _request(parser, "dismiss-all")


@program.command("action", "tap a notification: focus its window, or tell its sender")
def action(parser: ArgumentParser) -> Run:
    _add_id(parser)
    return _request(parser, "action", "id")


@program.command("invoke", "press one of a notification's buttons")
def invoke(parser: ArgumentParser) -> Run:
    _add_id(parser)
    parser.add_argument("--index", type=int, required=True, metavar="N", help="the button, from 0")
    return _request(parser, "invoke", "id", "index")


@program.command("withdraw", "remove one of this sender's own notifications, even if ongoing")
def withdraw(parser: ArgumentParser) -> Run:
    parser.add_argument("id", type=int, nargs="?", metavar="ID", help="the notification")
    parser.add_argument("--tag", metavar="NAME", help="its tag, in place of ID")
    return _request(parser, "withdraw", "id", "tag")


@program.command("listen", "print taps on this sender's notifications as lines of JSON")
def listen(parser: ArgumentParser) -> Run:
    def run(broker: Client, arguments: Namespace) -> None:
        for notice in broker.listen():
            print_json(notice)

    return with_broker(parser, run)


@program.command("whoami", "say who the broker takes this sender for, and why")
def whoami(parser: ArgumentParser) -> Run:
    add_json_option(parser)

    def run(broker: Client, arguments: Namespace) -> None:
        print_reply(broker.request("whoami"), arguments, "{source} ({trust}): {reason}".format_map)

    return with_broker(parser, run)


def _ttl(text: str | None) -> float | None:
    if text is None:
        return None
    return seconds_in(f"{text}s" if text.replace(".", "").isdigit() else text)


def _add_id(parser: ArgumentParser) -> None:
    parser.add_argument("id", type=int, metavar="ID", help="the notification")


def _request(parser: ArgumentParser, operation: str, *fields: str) -> Run:
    def run(broker: Client, arguments: Namespace) -> None:
        print_json(broker.request(operation, **{name: getattr(arguments, name) for name in fields}))

    return with_broker(parser, run)
