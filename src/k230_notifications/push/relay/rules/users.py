"""Adding and revoking users, and their tokens and permissions. Changes need no restart."""

import secrets

from ....base.program import Failure
from ..errors import Refusal
from ..model import Caller, Grant, digest
from ..store import Transaction
from .registrations import revoked

# The prefix lets a secret scanner find a token, and stops a token from starting with a dash.
TOKEN_PREFIX = "k230_"


async def authenticate(tx: Transaction, token: str, profile: str) -> Caller:
    if not (caller := await tx.users.with_token(digest(token), profile)):
        raise unauthenticated()
    return caller


def unauthenticated() -> Refusal:
    return Refusal("unauthenticated", "send a current token as `Authorization: Bearer TOKEN`")


async def add(tx: Transaction, name: str, profile: str, grant: Grant | None) -> str:
    """Add a user. Returns their new token; the store keeps only its hash."""
    if await tx.users.named(name):
        raise Failure(f"{name} exists; `user set` changes a user, `user token` their token")
    user = (await tx.settings()).last_user + 1
    await tx.change_settings(last_user=user)
    await tx.users.save_grant(user, profile, grant)
    return await _issue_token(tx, user, name)


async def replace_token(tx: Transaction, name: str) -> str:
    return await _issue_token(tx, await find(tx, name), name)


async def set_grant(
    tx: Transaction, name: str, profile: str, grant: Grant | None, now: float
) -> None:
    user = await find(tx, name)
    await tx.users.save_grant(user, profile, grant)
    for registration in await tx.devices.live_of(user):
        await tx.refresh(registration, now)


async def revoke(tx: Transaction, name: str) -> None:
    """Remove a user and revoke their devices. A later user of the same name inherits nothing."""
    user = await find(tx, name)
    for registration in await tx.devices.live_of(user):
        await tx.devices.save(revoked(registration))
    await tx.users.delete(user)


async def find(tx: Transaction, name: str) -> int:
    if (user := await tx.users.named(name)) is None:
        raise Failure(f"there is no user {name}; see `user list`")
    return user


async def inbox_owner(tx: Transaction, name: str, profile: str) -> int:
    """Return the named user's id. Fails unless they have a private inbox in the profile."""
    user = await find(tx, name)
    grant = (await tx.users.grants(user)).get(profile)
    if not grant or grant.inbox_owner != user:
        raise Failure(f"{name} has no private inbox in profile {profile}; see `user list`")
    return user


async def _issue_token(tx: Transaction, user: int, name: str) -> str:
    token = TOKEN_PREFIX + secrets.token_urlsafe(32)
    await tx.users.save(user, name, digest(token))
    return token
