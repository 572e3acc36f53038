"""The operator's commands. They work on the store, whether or not a server runs."""

import contextlib
import json
import sys
import time
from argparse import Namespace
from collections.abc import AsyncIterator
from typing import Any

from ...base.paths import state_folder
from ...base.program import Failure
from ...base.service import start_logging
from ...base.tasks import run_until_stopped
from ...base.terminal import print_table, print_text
from . import asking, backups, limits, sweeping
from .formats import native, values
from .model import ANSWERED, OPERATOR, Caller, Device, Draft, Grant, ServerOptions
from .rules import publishing, registrations, users
from .store import Transaction, notices
from .store.places import Database, Folder

_NO_GRANT = Grant(frozenset(), reads=False, publishes=False)


def serve(options: Namespace) -> None:
    from . import server  # aiohttp takes longer to import than the other commands take to run

    start_logging("k230-push-relay")
    chosen = ServerOptions(
        listen=options.listen,
        push_service=options.push_service,
        allowed=options.allow_endpoint,
        contact=options.contact,
        event_seconds=options.lifetime,
        session_events=options.events,
        keepalive=options.keepalive,
        rate=options.rate,
        most_devices=options.devices,
    )
    run_until_stopped(server.serve(_place(options), chosen))


async def publish(options: Namespace) -> None:
    draft = _draft(options, kind=options.kind, turn_id=options.turn, key=options.key)
    async with _writing(options) as tx:
        event, _ = await publishing.publish(
            tx, Caller.operator(options.profile), draft, time.time()
        )
    print(event.event_id)


async def ask(options: Namespace) -> None:
    takes_text = options.text or not options.choice
    draft = _draft(
        options, choices=options.choice, text=takes_text, placeholder=options.placeholder
    )
    if not (draft.content.title or draft.content.body):
        raise Failure("the question is empty")
    async with backups.opened(_place(options)) as store:
        outcome = await asking.ask(store, Caller.operator(options.profile), draft)
    if outcome["status"] != ANSWERED:
        raise Failure(f"no answer: {outcome['status']}")
    answer = outcome.get("choice", outcome.get("text", ""))
    (print_text if sys.stdout.isatty() else print)(answer)


async def user_add(options: Namespace) -> None:
    async with _writing(options, create=True) as tx:
        token = await users.add(tx, options.name, options.profile, _grant(options))
    print(token)


async def user_set(options: Namespace) -> None:
    async with _writing(options) as tx:
        await users.set_grant(tx, options.name, options.profile, _grant(options), time.time())


async def user_token(options: Namespace) -> None:
    async with _writing(options) as tx:
        token = await users.replace_token(tx, options.name)
    print(token)


async def user_revoke(options: Namespace) -> None:
    async with _writing(options) as tx:
        await users.revoke(tx, options.name)


async def user_list(options: Namespace) -> None:
    async with backups.opened(_place(options)) as store, store.reading(bulk=True) as tx:
        rows = [
            {
                "user": name,
                "profile": profile,
                "reads": grant.reads,
                "publishes": grant.publishes,
                "events": await tx.expiry.unswept(user),
                "sessions": "*" if grant.sessions is None else sorted(grant.sessions),
            }
            for user, name in (await tx.users.names()).items()
            for profile, grant in (await tx.users.grants(user)).items() or [(None, _NO_GRANT)]
        ]
    _print(rows, options, otherwise="no users")


async def device_list(options: Namespace) -> None:
    async with backups.opened(_place(options)) as store, store.reading(bulk=True) as tx:
        names = await tx.users.names()
        rows = [
            {
                "installation_id": each.device.installation_id,
                "user": names.get(each.user),
                "profile": each.device.profile,
                "status": each.status,
                "generation": each.generation,
                "push_service": entry.origin,
                "endpoint": entry.endpoint_status,
                "waiting": int(entry.cursor > entry.hinted and entry.expires_at > time.time()),
                "last_seen": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(entry.seen_at)),
            }
            for each in await tx.devices.live()
            if (entry := await tx.outbox.entry(each.device))
        ]
    _print(sorted(rows, key=lambda row: str(row["last_seen"])), options, otherwise="no devices")


async def device_revoke(options: Namespace) -> None:
    device = Device(options.profile, options.installation_id)
    async with _writing(options) as tx:
        if not (registration := await tx.devices.find(device)):
            raise Failure(f"profile {device.profile} has no such device; see `device list`")
        await tx.devices.save(registrations.revoked(registration))


async def relieve(options: Namespace) -> None:
    async with backups.opened(_place(options)) as store:
        async with store.writing(bulk=True) as tx:
            user = await users.find(tx, options.user) if options.user else OPERATOR
            count = await tx.expiry.expire_now(
                user, options.profile, options.session, options.keep, int(time.time())
            )
        await sweeping.sweep(store, int(time.time()))
    print(f"expired {count} of them early")


async def pause(options: Namespace) -> None:
    async with _writing(options) as tx:
        await tx.change_settings(paused=True)


async def resume(options: Namespace) -> None:
    async with _writing(options) as tx:
        await tx.change_settings(paused=False, restored=False)
        tx.notices.add(notices.OUTBOX)


async def backup(options: Namespace) -> None:
    async with backups.opened(_place(options)) as store:
        await backups.back_up(store, options.file)


async def restore(options: Namespace) -> None:
    start_logging("k230-push-relay")
    await backups.restore(_place(options), options.file)
    print(backups.AFTER_A_RESTORE)


async def migrate(options: Namespace) -> None:
    start_logging("k230-push-relay")
    if not isinstance(database := _place(options), Database):
        raise Failure("give --database, to say where the relay is to go")
    old = await backups.migrate(_folder(options), database)
    print(f"moved; serve with --database from now on, and delete {old} once that works")


def _place(options: Namespace) -> Folder | Database:
    if not options.database:
        return _folder(options)
    if not (path := options.database_password_file):
        return Database(options.database)
    try:
        return Database(options.database, path.read_text("utf-8-sig").rstrip("\r\n"))
    except (OSError, UnicodeDecodeError) as error:
        raise Failure(f"cannot read {path}: {getattr(error, 'strerror', 'not UTF-8')}") from None


def _folder(options: Namespace) -> Folder:
    return Folder(options.data or state_folder() / "relay")


@contextlib.asynccontextmanager
async def _writing(options: Namespace, *, create: bool = False) -> AsyncIterator[Transaction]:
    async with backups.opened(_place(options), create=create) as store, store.writing() as tx:
        yield tx


def _draft(options: Namespace, **more: object) -> Draft:
    body = options.body
    if body == "-":
        content = sys.stdin.buffer.read(limits.PUBLISHED_BYTES + 1)
        if len(content) > limits.PUBLISHED_BYTES:
            raise Failure(f"standard input may have {limits.PUBLISHED_BYTES} bytes")
        body = values.utf8(content)
    given = {name: getattr(options, name) for name in ("title", "ttl", "priority", "link")}
    given |= {"body": body, "session_id": options.session, "request_id": options.request}
    return native.draft(given | more)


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
