"""Commands for the owner's run-time settings ("switches"), which override the configuration."""

from __future__ import annotations

import sys

from ..base.program import Failure
from ..wire import operations, switches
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
    from collections.abc import Callable
    from typing import Any

    from ..base.program import Run
    from ..wire.client import Client
    from ..wire.operations import Call, Operation
    from ..wire.switch_messages import Day, Hours, SetQuietHours, SetSwitch, Switches

_SETTINGS = {"on": True, "off": False, "default": None}
_DEFAULT_HELP = "default leaves it to the configuration"


@program.command("dnd", "set or show Do Not Disturb")
def dnd(parser: ArgumentParser) -> Run:
    modes = ("on", "off", "toggle", "morning", "for")
    parser.add_argument(
        "mode", nargs="?", type=str.lower, choices=modes, help="leave it out to ask"
    )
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

    def run(broker: Client, given: Namespace) -> None:
        seconds = given.seconds and seconds_in(given.seconds)
        reply = broker.call(operations.MUTE({"source_id": given.source, "seconds": seconds}))
        print_json(reply)
        if "detail" in reply:
            print(f"{program.name}: muted, but {reply['detail']}", file=sys.stderr)

    return with_broker(parser, run)


@program.command("unmute", "show a muted source's banners again")
def unmute(parser: ArgumentParser) -> Run:
    _add_source(parser)
    return printing(parser, lambda given: operations.UNMUTE({"source_id": given.source}))


@program.command("previews", "choose how much banners say, for one source or for all apps")
def previews(parser: ArgumentParser) -> Run:
    meaning = "a source as for `mute`; leave it out, or write all, for all apps"
    parser.add_argument("source", nargs="?", type=_source_id, metavar="SOURCE", help=meaning)
    levels = ("text", "source", "hidden", "default")
    parser.add_argument("level", type=str.lower, choices=levels, help=_DEFAULT_HELP)

    def run(broker: Client, given: Namespace) -> None:
        level = None if given.level == "default" else given.level
        if given.source in (None, "all"):
            print_json({"state": broker.call(switches.ALL_PREVIEWS({"level": level}))["state"]})
        else:
            print_json(
                broker.call(operations.PREVIEWS({"source_id": given.source, "level": level}))
            )

    return with_broker(parser, run)


@program.command("sound", "choose whether a source makes a sound")
def sound(parser: ArgumentParser) -> Run:
    return _source_switch(parser, switches.SOUND)


@program.command("breakthrough", "choose whether a source passes Do Not Disturb")
def breakthrough(parser: ArgumentParser) -> Run:
    return _source_switch(parser, switches.BREAKTHROUGH)


@program.command("dnd-allow", "choose whether alarms and second calls ring through Do Not Disturb")
def dnd_allow(parser: ArgumentParser) -> Run:
    meaning = "a second call comes from the same caller within 15 minutes"
    parser.add_argument("what", type=str.lower, choices=("alarms", "second-calls"), help=meaning)
    parser.add_argument("setting", type=str.lower, choices=("on", "off"), help="on at first")
    return _listing(
        parser,
        lambda given: switches.DND_EXCEPTIONS(
            {"alarms": _on(given)} if given.what == "alarms" else {"second_calls": _on(given)}
        ),
    )


@program.command("quiet-hours", "set the hours at which Do Not Disturb comes on by itself")
def quiet_hours(parser: ArgumentParser) -> Run:
    meaning = "two times, as in 22:00 07:00; or off; or default, for the configuration's"
    parser.add_argument("hours", nargs="+", metavar="HOURS", help=meaning)
    meaning = "the days on which they start, as in fri,sat or mon-thu; default: every day"
    parser.add_argument("--days", metavar="DAYS", help=meaning)

    def request(given: Namespace) -> Call[Switches]:
        fields: SetQuietHours
        words = " ".join(given.hours).lower().replace(" am", "am").replace(" pm", "pm")
        match words.replace("-", " ").split():
            case ["off"]:
                fields = {"mode": "off"}
            case ["default"]:
                fields = {"mode": "default"}
            case [start, end] | [start, "to" | "until", end]:
                fields = {"mode": "on", "from": start, "until": end}
            case _:
                raise Failure("write `quiet-hours 22:00 07:00`, or off, or default")
        fields["days"] = None if given.days is None else _days_in(given.days)
        return switches.QUIET_HOURS(fields)

    return _listing(parser, request)


@program.command("switches", "list the sources seen lately, and every switch as it is now")
def list_switches(parser: ArgumentParser) -> Run:
    return _listing(parser, lambda _: switches.SWITCHES({}))


def quiet_hours_words(week: dict[str, Hours | None]) -> str:
    days_by_hours: dict[str, list[str]] = {}
    for day, hours in week.items():
        if hours:
            days_by_hours.setdefault(f"{hours['from']} to {hours['until']}", []).append(day)
    parts = [
        hours if len(days) == len(week) else f"{hours} on {', '.join(days)}"
        for hours, days in days_by_hours.items()
    ]
    return "; ".join(parts) or "none"


def _listing(parser: ArgumentParser, request: Callable[[Namespace], Call[Switches]]) -> Run:
    """Make a command that sends one request, and prints the settings that the broker returns."""
    add_json_option(parser)
    return with_broker(
        parser, lambda broker, given: print_reply(broker.call(request(given)), given, _in_words)
    )


def _in_words(reply: Switches) -> str:
    from ..base.terminal import columns
    from .terminal import PREVIEW_WORDS

    word = {True: "on", False: "off"}
    sources = [
        (
            each["source_id"],
            word[each["banner"]],
            word[each["sound"]],
            PREVIEW_WORDS[each["previews"]],
            word[each["breakthrough"]],
        )
        for each in reply["sources"]
    ]
    heading = ("SOURCE", "BANNER", "SOUND", "PREVIEWS", "BREAKTHROUGH")
    general = [
        ("Previews for all apps:", PREVIEW_WORDS[reply["previews"]]),
        ("Quiet hours:", quiet_hours_words(reply["quiet_hours"])),
        ("Alarms through Do Not Disturb:", word[reply["alarms"]]),
        ("Second calls through Do Not Disturb:", word[reply["second_calls"]]),
    ]
    table = columns([heading, *sources]) if sources else ["No source has been seen lately."]
    return "\n".join([*table, "", *columns(general)])


def _days_in(text: str) -> list[Day]:
    days: list[Day] = []
    for part in text.replace(",", " ").split() or [""]:
        ends = [switches.day_named(name) for name in part.split("-", 1)]
        if None in ends:
            raise Failure(f"{text!r} is not a list of days such as fri,sat or mon-thu")
        first, last = (switches.DAYS.index(ends[n]) for n in (0, -1))
        days += [switches.DAYS[(first + n) % 7] for n in range((last - first) % 7 + 1)]
    return days


def _add_source(parser: ArgumentParser) -> None:
    meaning = "system, unknown, a pin's id, PIN/PART or app:NAME; `switches` lists them"
    parser.add_argument("source", type=_source_id, metavar="SOURCE", help=meaning)


def _source_switch(parser: ArgumentParser, operation: Operation[SetSwitch, Switches]) -> Run:
    _add_source(parser)
    parser.add_argument("setting", type=str.lower, choices=list(_SETTINGS), help=_DEFAULT_HELP)
    return _listing(parser, lambda given: operation({"source_id": given.source, "on": _on(given)}))


def _on(given: Namespace) -> bool | None:
    return _SETTINGS[given.setting]


def _source_id(typed: str) -> str:
    """Lower-case an app's id or a built-in id. Ids from the trust file are case-sensitive."""
    lower = typed.casefold()
    return lower if lower.startswith("app:") or lower in ("system", "unknown", "all") else typed
