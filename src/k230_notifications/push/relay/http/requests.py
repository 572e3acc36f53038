"""What every route reads from a request: who it claims to be from, its query and its body."""

import asyncio
import base64
import contextlib
from typing import NamedTuple

from aiohttp import web

from ... import api
from .. import limits
from ..errors import Malformed, Refusal
from ..formats import values
from ..formats.posts import Post
from ..model import DEFAULT_PROFILE, Caller
from ..rules import users
from ..store import Transaction

_ABOUT_THE_CALLER = ("token", "auth", "profile")


class Credentials(NamedTuple):
    token: str
    profile: str

    async def caller(self, tx: Transaction) -> Caller:
        return await users.authenticate(tx, self.token, self.profile)


def credentials(request: web.Request) -> Credentials:
    """Bearer or Basic, Gotify's header or `?token=`, or ntfy's `?auth=`."""
    query = request.query
    values.without_repeats([pair for pair in query.items() if pair[0] in _ABOUT_THE_CALLER])
    token = (
        request.headers.get("X-Gotify-Key")
        or query.get("token")
        or _token_in(_from_base64(query.get("auth", "")))
        or _token_in(request.headers.get("Authorization", ""))
    )
    return Credentials(token, values.identifier("profile", query.get("profile", DEFAULT_PROFILE)))


def query_number(
    request: web.Request, name: str, default: int, least: int, most: int = api.LARGEST_NUMBER
) -> int:
    match request.query.getall(name, []):
        case []:
            return default
        case [given]:
            return values.number(name, values.as_number(given), least, most)
    raise Malformed(f"{name} is given twice")


async def content(request: web.Request, most_bytes: int = api.REQUEST_BYTES) -> bytes:
    too_large = Refusal("too-large", f"a request may have {most_bytes} bytes")
    if (request.content_length or 0) > most_bytes:
        raise too_large
    received = bytearray()
    try:
        async with asyncio.timeout(limits.REQUEST_SECONDS):
            async for chunk in request.content.iter_any():
                received += chunk
                if len(received) > most_bytes:
                    raise too_large
    except TimeoutError:
        raise Refusal("too-slow", "the body did not arrive in time") from None
    except (web.RequestPayloadError, ConnectionError):
        raise Malformed("the body is cut short or badly encoded") from None
    return bytes(received)


async def post(request: web.Request) -> Post:
    return Post(
        await content(request, limits.PUBLISHED_BYTES),
        request.headers.get("Content-Type", ""),
        [pair for pair in request.query.items() if pair[0] not in _ABOUT_THE_CALLER],
        {name.lower(): value for name, value in request.headers.items()},
    )


def _token_in(authorization: str) -> str:
    scheme, _, value = authorization.partition(" ")
    if scheme.lower() == "basic":
        name, _, password = _from_base64(value.strip()).partition(":")
        return password or name
    return value.strip() if scheme.lower() == "bearer" else ""


def _from_base64(text: str) -> str:
    """Of either alphabet, padded or not."""
    with contextlib.suppress(ValueError):
        return base64.urlsafe_b64decode(text + "==").decode()
    return ""
