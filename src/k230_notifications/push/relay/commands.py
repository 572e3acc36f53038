"""The operator's commands. They work on the store, whether or not a server runs."""

import asyncio
import contextlib
import json
import signal
import sys
import time
from argparse import Namespace
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

from ...base.paths import state_folder
from ...base.program import Failure
from ...base.service import start_logging
from ...base.tasks import run_until_stopped, wait_until_set
from ...base.terminal import print_table, print_text
from .. import api
from . import backups, limits
from .errors import Unavailable
from .formats import drafts, values
from .model import ANSWERED, OPEN, OPERATOR, WITHDRAWN, Caller, Device, Draft, Grant, ServerOptions
from .rules import answers, publishing, registrations, users
from .store import Store, Transaction, notices
from .store.places import Database, Folder

# How often `ask` polls for its answer. It must poll: with SQLite, commands hear of no changes.
POLL_SECONDS = 0.2

_NO_GRANT = Grant(frozenset(), reads=False, publishes=False)


def serve(options: Namespace) -> None:
    from . import server  # imported late, so that other commands skip aiohttp's slow import

    start_logging("k230-push-relay")
    chosen = ServerOptions(
        listen=options.listen,
        push_service=options.push_service,
        allowed=options.allow_endpoint,
        contact=options.contact,
        event_seconds=options.lifetime,
        session_events=options.events,
        picture_megabytes=options.pictures,
        keepalive=options.keepalive,
        rate=options.rate,
        most_devices=options.devices,
    )
    run_until_stopped(server.serve(_place(options), chosen))


async def publish(options: Namespace) -> None:
    draft = _draft(options, kind=options.kind, turn_id=options.turn, key=options.key)
    async with _writing(options) as tx:
        event, _ = await publishing.publish(tx, await _operator(tx, options), draft, time.time())
    print(event.event_id)


async def ask(options: Namespace) -> None:
    takes_text = options.text or not options.choice
    draft = _draft(
        options, choices=options.choice, text=takes_text, placeholder=options.placeholder
    )
    if not (draft.content.title or draft.content.body):
        raise Failure("the question is empty")
    async with backups.opened(_place(options)) as store:
        async with store.reading() as tx:
            caller = await _operator(tx, options)
        outcome = await _ask(store, caller, draft)
    if outcome["status"] != ANSWERED:
        raise Failure(f"no answer: {outcome['status']}")
    answer = outcome.get("choice", outcome.get("text", ""))
    (print_text if sys.stdout.isatty() else print)(answer)


async def _ask(store: Store, caller: Caller, draft: Draft) -> api.Outcome:
    """Publish a question and wait for its outcome. SIGINT or SIGTERM withdraws the question."""
    interrupted = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, interrupted.set)
    async with store.writing() as tx:
        question, _ = await publishing.publish(tx, caller, draft, time.time())
    while not interrupted.is_set():
        with contextlib.suppress(Unavailable):
            async with store.reading() as tx:
                outcome = await answers.outcome(tx, caller, question.event_id, time.time())
            if outcome["status"] != OPEN:
                return outcome
        await wait_until_set(interrupted, POLL_SECONDS)
    async with store.writing() as tx:
        outcome = await answers.outcome(tx, caller, question.event_id, now := time.time())
        if outcome["status"] == OPEN:
            await publishing.end(tx, [question], WITHDRAWN, now)
            await publishing.take_back(tx, [question], now)
        return await answers.outcome(tx, caller, question.event_id, now)


async def user_add(options: Namespace) -> None:
    async with _writing(options, create=True) as tx:
        token = await users.add(tx, options.name, options.profile, None)
        await _set_grant(tx, options)
    print(token)


async def user_set(options: Namespace) -> None:
    if not (options.private or options.owner or options.all or options.session or options.none):
        raise Failure("give one of --private, --for, --all, --session and --none")
    async with _writing(options) as tx:
        grant = (await tx.users.grants(await users.find(tx, options.name))).get(options.profile)
        if options.session and not options.owner and grant and grant.inbox_owner:
            raise Failure(
                f"--session alone would move {options.name} from a private inbox to the shared"
                " one; add --for NAME to stay, or set --none first to move"
            )
        await _set_grant(tx, options)


async def user_token(options: Namespace) -> None:
    async with _writing(options) as tx:
        token = await users.replace_token(tx, options.name)
    print(token)


async def user_revoke(options: Namespace) -> None:
    async with _writing(options) as tx:
        await users.revoke(tx, options.name)


async def user_list(options: Namespace) -> None:
    async with backups.opened(_place(options)) as store, store.reading(bulk=True) as tx:
        names = await tx.users.names()
        rows = [
            {
                "user": name,
                "profile": profile,
                "reads": grant.reads,
                "publishes": grant.publishes,
                "events": await tx.expiry.unswept(user),
                "sessions": "*" if grant.sessions is None else sorted(grant.sessions),
                "private_inbox": names.get(grant.inbox_owner or 0),
            }
            for user, name in names.items()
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
            grant = (await tx.users.grants(user)).get(options.profile, _NO_GRANT)
            if options.owner:
                grant = Grant(
                    None, inbox_owner=await users.inbox_owner(tx, options.owner, options.profile)
                )
            count = await tx.expiry.expire_now(
                user, grant.inbox(options.profile), options.session, options.keep, int(time.time())
            )
        await store.sweep(int(time.time()))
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
    given = {
        name: getattr(options, name)
        for name in ("title", "ttl", "priority", "link", "private", "markdown")
    }
    given |= {"body": body, "session_id": options.session, "request_id": options.request}
    draft = drafts.draft(given | more, files=[_picture(options.picture)] if options.picture else [])
    if "link" in draft.ignored:
        raise Failure("--link must be an http or https address of at most 1,000 characters")
    if options.picture and not draft.picture:
        raise Failure(
            f"--picture must be a PNG, JPEG, GIF or WebP of {api.PICTURE_BYTES >> 20} MiB or less"
        )
    return draft


def _picture(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(api.PICTURE_BYTES + 1)
    except OSError as error:
        raise Failure(f"cannot read {path}: {error.strerror}") from None


async def _operator(tx: Transaction, options: Namespace) -> Caller:
    """The operator, as a publisher in the inbox that the options name."""
    if options.owner:
        owner = await users.inbox_owner(tx, options.owner, options.profile)
        return Caller.operator(options.profile, owner)
    readers = await tx.users.readers(options.profile)
    if readers and None not in readers:
        raise Failure("every inbox here is private; say whom this is for with --for NAME")
    return Caller.operator(options.profile)


async def _set_grant(tx: Transaction, options: Namespace) -> None:
    """Set the user's permissions from the options. The default is a private inbox."""
    sessions = frozenset(options.session) if options.session else None
    only, owner = options.only, None
    if options.owner and options.private:
        raise Failure("give either --private or --for")
    if options.owner:
        owner = await users.inbox_owner(tx, options.owner, options.profile)
        only = only or "publish"
    elif not (options.all or options.session or options.none):
        if only == "publish":
            raise Failure("nobody would read this user's inbox; say whose with --for NAME")
        owner = await users.find(tx, options.name)
    grant = None if options.none else Grant(sessions, only != "publish", only != "read", owner)
    await users.set_grant(tx, options.name, options.profile, grant, time.time())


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
