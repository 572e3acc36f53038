"""The `k230-push-agent` command.

A command goes to the running agent over its control socket. If no agent is running, the command
locks the state file and does the work itself. Imports are late, so that `status` starts quickly.
"""

from __future__ import annotations

import argparse
import json
import os
import time
from pathlib import Path

from ...base import control
from ...base.paths import state_folder
from ...base.program import Failure, Program, add_config_option, add_socket_option
from ...base.service_user import act_as_service_user
from ...base.terminal import print_text
from . import ACTIVE, CONTROL_SOCKET, ERROR, OFF, PENDING, STATE_FILE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeAlias

    from ...base.program import Run
    from .state.vault import Vault

    Report: TypeAlias = dict[str, Any]

SETTLE_SECONDS = 30.0  # how long a command waits for its outcome before printing the status
RETRY_SECONDS = 5.0  # how long `retry` waits for an error to clear
POLL_SECONDS = 0.05
STATUS = {"command": "status"}

program = Program("k230-push-agent", "Receive encrypted push notifications, and plain ntfy topics.")
main = program.main


@program.command("enable", "enrol this device with a relay")
def enable(parser: argparse.ArgumentParser) -> Run:
    parser.add_argument("url", metavar="RELAY_URL", help="such as https://relay.example.org")
    _add_token_option(parser)
    parser.add_argument(
        "--session",
        metavar="ID",
        action="append",
        help="only this session; repeat for more (default: all that the relay allows)",
    )
    parser.add_argument("--profile", metavar="NAME", help="the relay's profile")
    parser.add_argument(
        "--distributor",
        metavar="NAME",
        default=os.environ.get("UNIFIEDPUSH_DISTRIBUTOR"),
        help="use this UnifiedPush distributor (default: $UNIFIEDPUSH_DISTRIBUTOR)",
    )
    add_config_option(parser)
    _add_report_options(parser)

    def run(arguments: argparse.Namespace) -> int:
        from . import arguments as checked

        request = {
            "command": "enable",
            "url": checked.relay_url(arguments.url),
            "sessions": checked.sessions(arguments.session),
            "profile": arguments.profile and checked.identifier("--profile", arguments.profile),
            "distributor": checked.distributor(arguments.distributor),
            "token": checked.token(arguments.token_file),
        }
        return _command(request, arguments, lambda report: report["status"] != PENDING)

    return run


@program.command("token", "replace the relay's token, and stay enrolled")
def replace_token(parser: argparse.ArgumentParser) -> Run:
    _add_token_option(parser)
    _add_report_options(parser)

    def run(arguments: argparse.Namespace) -> int:
        from .arguments import token

        request = {"command": "token", "token": token(arguments.token_file)}
        return _command(request, arguments, lambda report: report["status"] != PENDING)

    return run


@program.command("status", "say whether push is Off, Pending, Active or in Error, and why")
def status(parser: argparse.ArgumentParser) -> Run:
    parser.add_argument("--json", action="store_true", help="print JSON")

    def run(arguments: argparse.Namespace) -> int:
        act_as_service_user(CONTROL_SOCKET)
        return _show(_status(), arguments.json)

    return run


@program.command("retry", "reconnect now, read the feed, and send revocations still owed")
def retry(parser: argparse.ArgumentParser) -> Run:
    _add_report_options(parser)

    def run(arguments: argparse.Namespace) -> int:
        def is_settled(report: Report) -> bool:
            return report["status"] in (OFF, ACTIVE) and _revocations_tried(report)

        return _command({"command": "retry"}, arguments, is_settled, RETRY_SECONDS)

    return run


@program.command("disable", "turn push off, erase its keys and tell the relay")
def disable(parser: argparse.ArgumentParser) -> Run:
    parser.add_argument(
        "--forget",
        action="store_true",
        help="also give up earlier revocations, and set aside a state file that cannot be read",
    )
    add_socket_option(parser)
    _add_report_options(parser)
    return lambda arguments: _command(
        {"command": "disable", "forget": arguments.forget}, arguments, _revocations_tried
    )


@program.command("apps", "list the apps that receive push through the agent, or remove one")
def apps(parser: argparse.ArgumentParser) -> Run:
    parser.add_argument("--remove", metavar="APP", help="end this app's registrations")
    parser.add_argument("--json", action="store_true", help="print JSON")

    def run(arguments: argparse.Namespace) -> None:
        act_as_service_user(CONTROL_SOCKET)
        removal = {"command": "remove-app", "service": arguments.remove}
        listed = (_obey(removal, arguments) if arguments.remove else _status())["apps"]
        lines = "\n".join(map(_line_about, listed)) or "no app is registered"
        print_text(json.dumps(listed) if arguments.json else lines)

    return run


@program.command("run", "run the agent; SIGHUP reloads its configuration")
def run_agent(parser: argparse.ArgumentParser) -> Run:
    add_config_option(parser)
    add_socket_option(parser)

    def run(arguments: argparse.Namespace) -> None:
        from ...base.service import start_logging
        from ...base.tasks import run_until_stopped
        from .agent import serve
        from .config import load_config

        config = load_config(arguments.config)
        on_demand = control.is_activated()
        start_logging(program.name)
        vault = _lock_for_agent(owns_socket=on_demand)
        run_until_stopped(
            serve(vault, config, arguments.config, arguments.socket, on_demand=on_demand)
        )

    return run


@program.command("check-config", "check the configuration and exit")
def check_config(parser: argparse.ArgumentParser) -> Run:
    add_config_option(parser)

    def run(arguments: argparse.Namespace) -> None:
        from .config import load_config

        config = load_config(arguments.config)
        shown = ", ".join(sorted(config.shown_kinds)) or "none"
        topics = ", ".join(topic.label for topic in config.topics) or "none"
        print_text(f"ok; kinds shown: {shown}; topics: {topics}")

    return run


def _add_token_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--token-file", metavar="FILE", help="the relay's token (default: standard input)"
    )


def _add_report_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--no-wait", action="store_true", help="do not wait for the outcome")
    parser.add_argument("--json", action="store_true", help="print the status as JSON")


def _command(
    request: dict[str, Any],
    arguments: argparse.Namespace,
    is_settled: Callable[[Report], bool],
    seconds: float = SETTLE_SECONDS,
) -> int:
    act_as_service_user(CONTROL_SOCKET)
    report = _obey(request, arguments)
    deadline = time.monotonic() + (0 if arguments.no_wait else seconds)
    while report["running"] and not is_settled(report) and time.monotonic() < deadline:
        time.sleep(POLL_SECONDS)
        report = _status()
    return _show(report, arguments.json)


def _obey(request: dict[str, Any], arguments: argparse.Namespace) -> Report:
    """Have the running agent carry out a command or, if no agent runs, do it in this process."""
    if isinstance(found := _ask_or_lock(request), dict):
        return found
    import asyncio

    from .consent import obey_without_agent as obey

    options = vars(arguments)
    return asyncio.run(obey(request, found, options.get("config"), options.get("socket")))


def _ask_or_lock(request: dict[str, Any]) -> Report | Vault:
    """Return the running agent's reply or, if no agent runs, lock and return the stored state."""
    folder = state_folder()
    deadline = time.monotonic() + control.PATIENCE_SECONDS
    while (report := control.ask(folder / CONTROL_SOCKET, request)) is None:
        from .state.vault import Vault

        vault = Vault(folder)
        if vault.lock():
            vault.load()
            return vault
        _wait_for_lock(folder, deadline)
    return report


def _lock_for_agent(*, owns_socket: bool) -> Vault:
    from .state.vault import Vault

    folder = state_folder()
    vault = Vault(folder)
    deadline = time.monotonic() + control.PATIENCE_SECONDS
    while True:
        if not owns_socket and control.is_served(folder / CONTROL_SOCKET):
            raise Failure(f"an agent is already running for {folder}")
        try:
            if vault.lock():
                break
        except Failure:
            break  # the folder is read-only, so run without the lock: nobody can write there
        _wait_for_lock(folder, deadline)
    vault.load()
    return vault


def _wait_for_lock(folder: Path, deadline: float) -> None:
    if time.monotonic() > deadline:
        raise Failure(f"another k230-push-agent holds {folder} and does not answer; stop it")
    time.sleep(POLL_SECONDS)


def _status() -> Report:
    if report := control.ask(state_folder() / CONTROL_SOCKET, STATUS):
        return report
    if not os.path.lexists(state_folder() / STATE_FILE):
        # Push was never set up. This repeats what `status.describe` says of an empty state, because
        # importing that module and the cryptography would nearly triple the command's time.
        empty: Report = {"revocations": [], "topics": [], "apps": []}
        return {"status": OFF, "reason": None, "running": False} | empty
    from .state.vault import Vault
    from .status import describe

    vault = Vault(state_folder())
    vault.load()
    return describe(vault.state, fault=vault.fault)


def _revocations_tried(report: Report) -> bool:
    return all(each["problem"] for each in report["revocations"])


def _show(report: Report, as_json: bool) -> int:
    print_text(json.dumps(report) if as_json else "\n".join(_lines(report)))
    return int(report["status"] == ERROR)


def _lines(report: Report) -> list[str]:
    lines = [": ".join(filter(None, [report["status"], report["reason"]]))]
    if "relay" in report:
        profile = f", profile {report['profile']}" if report["profile"] else ""
        lines += [
            f"relay: {report['relay']}{profile}",
            f"sessions: {', '.join(report['sessions'] or ['all that the relay allows'])}",
            f"transport: {report['distributor'] or ('direct' if report['direct'] else 'ntfy')}",
            f"installation: {report['installation_id']}",
        ]
    if unsent := report.get("unsent_answers"):
        lines.append(f"answers not yet sent: {unsent}")
    for each in report["revocations"]:
        why = f" ({each['problem']})" if each["problem"] else ""
        lines.append(f"not yet revoked at {each['relay']}: {each['installation_id']}{why}")
    lines += [f"topic {each['name']}: {each['problem'] or 'ok'}" for each in report["topics"]]
    return lines + [f"app {_line_about(each)}" for each in report["apps"]]


def _line_about(app: Report) -> str:
    description = f" ({' '.join(app['description'].split())})" if app["description"] else ""
    waiting = f"; messages waiting: {app['waiting']}" if app["waiting"] else ""
    return f"{app['service']}{description}: {app['problem'] or 'ok'}{waiting}"
