"""k230-push-relay's command line. What each command does is in `commands`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from ...base.program import Program
from .. import api, hint
from . import arguments, limits
from .model import DEFAULT_PROFILE

if TYPE_CHECKING:
    from argparse import _SubParsersAction

    from ...base.program import Run

program = Program("k230-push-relay", "Send encrypted push notifications to enrolled devices.")
main = program.main


@program.command("serve", "run the relay")
def _serve(parser: ArgumentParser) -> Run:
    _calls("serve", parser)
    parser.add_argument(
        "--listen",
        type=arguments.listen_address,
        default="127.0.0.1:8230",
        metavar="HOST:PORT",
        help="where to serve plain HTTP (default: %(default)s)",
    )
    parser.add_argument(
        "--push-service",
        type=arguments.base_url,
        metavar="URL",
        help="an ntfy server for devices to use (default: they connect to the relay itself)",
    )
    parser.add_argument(
        "--allow-endpoint",
        type=arguments.origin,
        action="append",
        default=[],
        metavar="ORIGIN",
        help="also send to this origin, though it is not public HTTPS; may be repeated",
    )
    parser.add_argument(
        "--contact",
        type=arguments.contact,
        metavar="URL",
        help="a mailto: or https: address at which push services can reach you",
    )
    parser.add_argument(
        "--lifetime",
        type=arguments.lifetime,
        default=f"{limits.EVENT_SECONDS // limits.DAY_SECONDS}d",
        metavar="DURATION",
        help="how long an event waits for its devices (default: %(default)s)",
    )
    parser.add_argument(
        "--keepalive",
        type=arguments.keepalive,
        default=f"{api.KEEPALIVE_SECONDS}s",
        metavar="DURATION",
        help="the longest silence on an open response; lower it to suit a proxy"
        " (default: %(default)s)",
    )
    for option, default, meaning in (
        ("--rate", limits.REQUESTS_PER_SECOND, "requests a second for each user"),
        ("--devices", limits.DEVICES_PER_USER, "devices for each user"),
        ("--events", limits.SESSION_EVENTS, "unexpired events for each user in each session"),
    ):
        summary = f"{meaning} (default: %(default)s)"
        parser.add_argument(
            option, type=arguments.count, default=default, metavar="N", help=summary
        )
    parser.add_argument(
        "--pictures",
        type=arguments.picture_megabytes,
        default=limits.PICTURE_MEGABYTES,
        metavar="MIB",
        help="room for each user's pictures; past it their oldest go (default: %(default)s)",
    )
    return _run


@program.command("publish", "raise an event, and print its id")
def _publish(parser: ArgumentParser) -> Run:
    _calls("publish", parser)
    add = parser.add_argument
    add("title", nargs="?", default="", metavar="TITLE", help="one line")
    _add_event(parser)
    add("--kind", choices=hint.EVENT_KINDS, help=f"(default: {hint.MESSAGE})")
    add("--key", help="a retry with this key in the session raises nothing")
    add("--turn", metavar="ID", help="the end of a turn cancels its inputs")
    return _run


@program.command("ask", "put a question to the devices, and print the first answer")
def _ask(parser: ArgumentParser) -> Run:
    _calls("ask", parser)
    add = parser.add_argument
    add("title", metavar="QUESTION", help="one line")
    _add_event(parser)
    add("--choice", action="append", default=[], metavar="LABEL", help="a button; may be repeated")
    add("--text", action="store_true", help="take a typed answer too (default with no --choice)")
    add("--placeholder", metavar="TEXT", help="what the empty field says")
    return _run


@program.command("user", "add, list, change and revoke users")
def _user(parser: ArgumentParser) -> Run:
    actions = parser.add_subparsers(required=True, metavar="ACTION", title="actions")
    _add_grant(
        _about_user(
            actions, "add", "add a user, by default with a private inbox, and print their token"
        )
    )
    _add_json(_action(actions, "user", "list", "list users and what they may do"))
    _add_grant(_about_user(actions, "set", "replace what a user may do in a profile"))
    _about_user(actions, "token", "replace a user's token, and print the new one")
    _about_user(actions, "revoke", "remove a user, and revoke their devices")
    return _run


@program.command("device", "list and revoke devices")
def _device(parser: ArgumentParser) -> Run:
    actions = parser.add_subparsers(required=True, metavar="ACTION", title="actions")
    _add_json(_action(actions, "device", "list", "list pending and active devices"))
    revoke = _action(actions, "device", "revoke", "revoke a device for good")
    revoke.add_argument("installation_id", type=arguments.name, metavar="ID", help="as listed")
    _add_profile(revoke)
    return _run


@program.command("relieve", "expire a user's older events early, to make room")
def _relieve(parser: ArgumentParser) -> Run:
    _calls("relieve", parser)
    add = parser.add_argument
    add("--user", type=arguments.name, metavar="NAME", help="(default: these commands' own events)")
    _add_owner(parser, "in this user's private inbox (default: where --user publishes)")
    add("--session", type=arguments.name, metavar="ID", help="(default: every session)")
    add(
        "--keep",
        type=arguments.count,
        default=100,
        metavar="N",
        help="how many of the newest stay (default: %(default)s)",
    )
    _add_profile(parser)
    return _run


@program.command("pause", "stop delivering; events are still taken, and wait")
def _pause(parser: ArgumentParser) -> Run:
    _calls("pause", parser)
    return _run


@program.command("resume", "deliver again")
def _resume(parser: ArgumentParser) -> Run:
    _calls("resume", parser)
    return _run


@program.command("backup", "copy the relay into a new file, while it runs")
def _backup(parser: ArgumentParser) -> Run:
    _calls("backup", parser)
    parser.add_argument("file", type=Path, metavar="FILE", help="where to write it")
    return _run


@program.command("restore", "replace the relay with a backup, and pause it")
def _restore(parser: ArgumentParser) -> Run:
    _calls("restore", parser)
    parser.add_argument("file", type=Path, metavar="FILE", help="what `backup` wrote")
    return _run


@program.command("migrate", "move the relay from its --data folder to a --database")
def _migrate(parser: ArgumentParser) -> Run:
    _calls("migrate", parser)
    return _run


def _run(options: Namespace) -> None:
    import asyncio

    from . import commands  # imported late, so that --help works without the `relay` extra

    if work := getattr(commands, options.function)(options):
        asyncio.run(work)


def _calls(function: str, parser: ArgumentParser) -> None:
    parser.set_defaults(function=function)
    parser.add_argument("--data", type=Path, metavar="DIR", help="the relay's data folder")
    parser.add_argument(
        "--database",
        type=arguments.database,
        metavar="URL",
        help="a postgresql:// database, in place of the folder",
    )
    parser.add_argument(
        "--database-password-file", type=Path, metavar="FILE", help="where its password is"
    )


def _add_event(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("body", nargs="?", default="", metavar="BODY", help="more text; - reads standard input")
    add(
        "--session", metavar="ID", help=f"its source on the device (default: {api.DEFAULT_SESSION})"
    )
    add("--ttl", type=arguments.lifetime, metavar="DURATION", help="in place of --lifetime")
    add("--priority", metavar="LEVEL", help="1 to 5, or min, low, default, high or max")
    add("--link", metavar="URL", help="an address that the card offers to open")
    add("--picture", type=Path, metavar="FILE", help="a PNG, JPEG, GIF or WebP for the card")
    add("--markdown", action="store_true", help="the body is Markdown")
    add("--private", action="store_true", help="never show the text on a banner")
    _add_owner(parser, "publish to this user's private inbox (default: the shared inbox)")
    add("--request", metavar="ID", help="input_resolved cancels the input of its request")
    _add_profile(parser)


def _action(
    actions: _SubParsersAction[ArgumentParser], noun: str, verb: str, summary: str
) -> ArgumentParser:
    parser = actions.add_parser(verb, help=summary, description=summary)
    _calls(f"{noun}_{verb}", parser)
    return parser


def _about_user(
    actions: _SubParsersAction[ArgumentParser], verb: str, summary: str
) -> ArgumentParser:
    parser = _action(actions, "user", verb, summary)
    parser.add_argument("name", type=arguments.name, metavar="NAME", help="the user's name")
    return parser


def _add_grant(parser: ArgumentParser) -> None:
    _add_owner(parser, "publish to this user's private inbox")
    sessions = parser.add_mutually_exclusive_group()
    sessions.add_argument("--private", action="store_true", help="an inbox of their own")
    sessions.add_argument("--all", action="store_true", help="every session of the shared inbox")
    sessions.add_argument(
        "--session",
        type=arguments.name,
        nargs="+",
        action="extend",
        metavar="ID",
        help="only these sessions of the shared inbox, or of the --for user's",
    )
    sessions.add_argument("--none", action="store_true", help="no session")
    parser.add_argument(
        "--only", choices=("read", "publish"), help="(default: both; with --for, publish)"
    )
    _add_profile(parser)


def _add_owner(parser: ArgumentParser, summary: str) -> None:
    parser.add_argument("--for", dest="owner", type=arguments.name, metavar="NAME", help=summary)


def _add_profile(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--profile",
        type=arguments.name,
        default=DEFAULT_PROFILE,
        metavar="NAME",
        help="a separate set of grants, devices and events (default: %(default)s)",
    )


def _add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")
