"""The operator's commands. They work on the data folder, whether or not the server runs."""

import contextlib
import json
import sys
import time
from argparse import Namespace
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ...base.program import Failure
from ...base.service import start_logging
from ...base.tasks import run_until_stopped
from ...base.terminal import print_table
from .. import api
from . import events, folder, parsing, registrations, users
from .endpoints import Origin
from .model import Device, Grant, now
from .store import Store


def serve(options: Namespace) -> None:
    from . import server  # aiohttp takes longer to import than the other commands take to run

    start_logging("k230-push-relay")
    chosen = server.Options(
        data=options.data,
        listen=options.listen,
        push_service=options.push_service,
        allowed=options.allow_endpoint,
        contact=options.contact,
        event_seconds=options.lifetime,
        rate=options.rate,
        most_devices=options.devices,
    )
    run_until_stopped(server.serve(chosen))


def publish(options: Namespace) -> None:
    body = options.body
    if body == "-":
        content = sys.stdin.buffer.read(api.REQUEST_BYTES + 1)
        if len(content) > api.REQUEST_BYTES:
            raise Failure(f"a body may have {api.BODY_BYTES} bytes; standard input has far more")
        body = parsing.utf8(content)
    draft = parsing.draft(
        {
            "title": options.title,
            "body": body,
            "kind": options.kind,
            "session_id": options.session,
            "turn_id": options.turn,
            "request_id": options.request,
            "key": options.key,
            "ttl": options.ttl,
        }
    )
    with _opened(options) as store:
        event, _ = events.publish(store, options.profile, None, draft, now())
    print(event.event_id)


def user_add(options: Namespace) -> None:
    with _opened(options, create=True) as store:
        print(users.add(store, options.name, options.profile, _grant(options)))


def user_set(options: Namespace) -> None:
    with _opened(options) as store:
        users.set_grant(store, options.name, options.profile, _grant(options))


def user_token(options: Namespace) -> None:
    with _opened(options) as store:
        print(users.replace_token(store, options.name))


def user_revoke(options: Namespace) -> None:
    with _opened(options) as store:
        users.revoke(store, options.name)


def user_list(options: Namespace) -> None:
    with _opened(options) as store, store.reading():
        rows = [
            {
                "user": name,
                "profile": profile,
                "reads": grant.reads,
                "publishes": grant.publishes,
                "sessions": "*" if grant.sessions is None else sorted(grant.sessions),
            }
            for name, user in store.users().items()
            for profile, grant in store.grants(user).items() or [(None, _NO_GRANT)]
        ]
    _print(rows, options, otherwise="no users")


def device_list(options: Namespace) -> None:
    with _opened(options) as store, store.reading():
        names = {user: name for name, user in store.users().items()}
        rows = [
            {
                "installation_id": each.device.installation_id,
                "user": names[each.user],
                "profile": each.device.profile,
                "status": each.status,
                "generation": each.generation,
                "push_service": str(Origin.of(each.subscription.endpoint)),
                "waiting": store.count_queued(each.device),
                "last_seen": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(each.seen_at)),
            }
            for each in sorted(store.live_registrations(), key=lambda each: each.seen_at)
            if each.subscription
        ]
    _print(rows, options, otherwise="no devices")


def device_revoke(options: Namespace) -> None:
    device = Device(options.profile, options.installation_id)
    with _opened(options) as store, store.writing():
        if not (registration := store.registration(device)):
            raise Failure(f"profile {device.profile} has no such device; see `device list`")
        store.save_registration(registrations.revoked(registration))


def pause(options: Namespace) -> None:
    _set_paused(options, True)


def resume(options: Namespace) -> None:
    _set_paused(options, False)


_NO_GRANT = Grant(frozenset(), reads=False, publishes=False)


def _set_paused(options: Namespace, paused: bool) -> None:
    with _opened(options) as store, store.writing():
        store.save_settings(replace(store.settings(), paused=paused))


@contextlib.contextmanager
def _opened(options: Namespace, *, create: bool = False) -> Iterator[Store]:
    with contextlib.closing(folder.open_store(options.data, create=create)) as store:
        yield store
        folder.ring(options.data)


def _grant(options: Namespace) -> Grant | None:
    if options.none:
        return None
    sessions = None if options.all else frozenset(options.session)
    return Grant(sessions, reads=options.only != "publish", publishes=options.only != "read")


def _print(rows: list[dict[str, Any]], options: Namespace, otherwise: str) -> None:
    if options.json or not rows:
        print(json.dumps(rows, indent=2) if options.json else otherwise)
        return
    lines = [[name.upper() for name in rows[0]], *([*map(_cell, row.values())] for row in rows)]
    print_table(lines)


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list):
        return " ".join(value) or "-"
    return "-" if value is None else str(value)
