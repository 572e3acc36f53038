"""Who may use the relay, and for what. Every change applies to the next request and send."""

import secrets

from ...base.program import Failure
from .errors import Refusal
from .model import Caller, Grant, digest
from .registrations import revoked
from .store import Store

# Lets a secret scanner find a token, and keeps one from starting with a dash.
TOKEN_PREFIX = "k230_"


def authenticate(store: Store, token: str, profile: str) -> Caller:
    with store.reading():
        user = store.user_with_token(digest(token))
    if user is None:
        raise Refusal("unauthenticated", "send a current token as `Authorization: Bearer TOKEN`")
    return Caller(user, profile)


def add(store: Store, name: str, profile: str, grant: Grant | None) -> str:
    """Returns the token, of which only a hash is kept."""
    with store.writing():
        if name in store.users():
            raise Failure(f"{name} exists; `user set` changes a user, `user token` their token")
        token = _issue_token(store, name)
        store.save_grant(_find(store, name), profile, grant)
    return token


def replace_token(store: Store, name: str) -> str:
    with store.writing():
        _find(store, name)
        return _issue_token(store, name)


def set_grant(store: Store, name: str, profile: str, grant: Grant | None) -> None:
    with store.writing():
        store.save_grant(_find(store, name), profile, grant)


def revoke(store: Store, name: str) -> None:
    """Ends their devices too. A later user of the same name inherits nothing."""
    with store.writing():
        user = _find(store, name)
        for registration in store.live_registrations():
            if registration.user == user:
                store.save_registration(revoked(registration))
        store.delete_user(user)


def _issue_token(store: Store, name: str) -> str:
    token = TOKEN_PREFIX + secrets.token_urlsafe(32)
    store.save_user(name, digest(token))
    return token


def _find(store: Store, name: str) -> int:
    if (user := store.users().get(name)) is None:
        raise Failure(f"there is no user {name}; see `user list`")
    return user
