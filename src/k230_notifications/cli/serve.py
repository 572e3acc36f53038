"""Commands that run the broker and check how it is set up."""

from __future__ import annotations

import os

from ..base.program import Failure, add_config_option, add_socket_option
from ..wire import operations
from ..wire.address import socket_path
from .command import print_text, printing, program

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace

    from ..base.program import Run


@program.command("serve", "run the broker")
def serve(parser: ArgumentParser) -> Run:
    add_socket_option(parser)
    _add_file_options(parser)
    parser.add_argument("--dbus", action="store_true", help="own org.freedesktop.Notifications too")

    def run(arguments: Namespace) -> None:
        import signal
        from pathlib import Path

        from ..base.listening import listen_at

        signal.signal(signal.SIGHUP, signal.SIG_IGN)  # an early reload must not kill the broker
        path = Path(os.path.abspath(socket_path(arguments.socket)))
        # Listen first: the imports below take seconds on a slow core, and a sender that connects
        # meanwhile then waits instead of being refused.
        with listen_at(path) as listener:
            from ..base.memory import forgo_openssl, return_large_blocks

            forgo_openssl()
            return_large_blocks()

            from ..base.service import start_logging
            from ..broker import daemon

            start_logging(program.name)
            options = daemon.Options(path, arguments.config, arguments.trusted, arguments.dbus)
            daemon.run(options, listener)

    return run


@program.command("reload", "have the broker and the shade read their configuration again")
def reload(parser: ArgumentParser) -> Run:
    return printing(parser, lambda _: operations.RELOAD({}))


@program.command("check-config", "check the configuration and the trust file")
def check_config(parser: ArgumentParser) -> Run:
    _add_file_options(parser)
    parser.add_argument("--strict", action="store_true", help="also fail if a pin cannot match")

    def run(arguments: Namespace) -> None:
        from ..broker.config import load_settings
        from ..broker.identity.pins import load_pins, why_unmatchable
        from ..broker.model.controls import week_view
        from ..broker.rule_config import missing_programs
        from .switches import quiet_hours_words
        from .terminal import PREVIEW_WORDS

        config, pins = load_settings(arguments.config).config, load_pins(arguments.trusted)
        for key, source in pins.items():
            problem = why_unmatchable(key)
            if problem and arguments.strict:
                raise Failure(f"the pin {key!r} cannot match: {problem}")
            remark = f" cannot match: {problem}" if problem else ""
            print_text(f"pin {source.id} ({source.name}): {key}{remark}")
        for rule, path in missing_programs(config.rules):
            problem = f"{rule.label} cannot match: there is no file {path}"
            # A missing file is an error. But if its folder is missing too, this may be a build
            # machine and not the device, so only warn.
            if arguments.strict or os.path.isdir(os.path.dirname(path)):
                raise Failure(problem)
            print_text(problem)
        for rule in config.rules:
            for name in (each.written for each in rule.names if {*each.written} & {*",|"}):
                print_text(f'{rule.label}: {name} is one name; for several, write ["one", "two"]')
        print_text(f"quiet hours: {quiet_hours_words(week_view(config.quiet_hours))}")
        print_text(f"previews: {PREVIEW_WORDS[config.show_previews or 'hidden']}")
        print_text(f"rules: {len(config.rules)}")

    return run


@program.command("pin-key", "print the trust file's key for a program, as it really runs")
def pin_key(parser: ArgumentParser) -> Run:
    parser.add_argument("program", metavar="PROGRAM", help="a command or a path")
    meaning = "a script that is run as `PROGRAM SCRIPT`"
    parser.add_argument("script", nargs="?", metavar="SCRIPT", help=meaning)

    def run(arguments: Namespace) -> None:
        from ..broker.identity.pins import resolve_key, why_unmatchable
        from ..broker.identity.programs import find_on_path

        paths = filter(None, (find_on_path(arguments.program), arguments.script))
        key = resolve_key(" ".join(map(os.path.abspath, paths)))
        if problem := why_unmatchable(key):
            raise Failure(problem)
        print(key)

    return run


def _add_file_options(parser: ArgumentParser) -> None:
    add_config_option(parser)
    parser.add_argument("--trusted", metavar="FILE", help="the JSON map of pinned senders")
