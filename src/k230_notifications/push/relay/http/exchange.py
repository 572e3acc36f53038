"""What every route shares: reading a request's token, query and body, and writing the reply."""

import asyncio
import base64
import contextlib
import logging
from collections.abc import Mapping
from typing import NamedTuple

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

from ....wire.framing import to_json
from ... import api
from .. import limits
from ..errors import HTTP_STATUS, Malformed, Refusal
from ..formats import values
from ..formats.posts import Post
from ..metrics import Metrics
from ..model import DEFAULT_PROFILE, Caller
from ..rules import users
from ..store import Transaction

log = logging.getLogger(__name__)

NO_STORE = {"Cache-Control": "no-store"}
_ABOUT_THE_CALLER = ("token", "auth", "profile")


class Credentials(NamedTuple):
    token: str
    profile: str

    async def caller(self, tx: Transaction) -> Caller:
        return await users.authenticate(tx, self.token, self.profile)


def credentials(request: web.Request) -> Credentials:
    """The token from Bearer or Basic, Gotify's header or `?token=`, or ntfy's `?auth=`."""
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


async def content_in(request: web.Request) -> bytes:
    """The body of a device's request."""
    is_too_large = (request.content_length or 0) > api.REQUEST_BYTES
    if is_too_large or len(content := await _read(request, api.REQUEST_BYTES)) > api.REQUEST_BYTES:
        raise Refusal("too-large", f"a request may have {api.REQUEST_BYTES} bytes")
    return content


async def post_in(request: web.Request) -> Post:
    """Read a request to publish.

    An oversized body is marked `is_cut`, not refused, since the text may be in the headers.
    """
    content = await _read(request, limits.PUBLISHED_BYTES)
    return Post(
        content,
        request.headers.get("Content-Type", ""),
        [pair for pair in request.query.items() if pair[0] not in _ABOUT_THE_CALLER],
        {n.decode().lower(): value.decode(errors="replace") for n, value in request.raw_headers},
        is_cut=len(content) > limits.PUBLISHED_BYTES,
    )


async def _read(request: web.Request, most_bytes: int) -> bytes:
    """Read the body, stopping early once more than `most_bytes` have arrived."""
    received = bytearray()
    try:
        async with asyncio.timeout(limits.REQUEST_SECONDS):
            while len(received) <= most_bytes and (chunk := await request.content.readany()):
                received += chunk
    except TimeoutError:
        raise Refusal("too-slow", "the body did not arrive in time") from None
    except (web.RequestPayloadError, ConnectionError):
        raise Malformed("the body is cut short or badly encoded") from None
    return bytes(received)


def _token_in(authorization: str) -> str:
    scheme, _, value = authorization.partition(" ")
    if scheme.lower() == "basic":
        name, _, password = _from_base64(value.strip()).partition(":")
        return password or name
    return value.strip() if scheme.lower() == "bearer" else ""


def _from_base64(text: str) -> str:
    """Decode standard or URL-safe base64, padded or not. Bad input gives an empty string."""
    with contextlib.suppress(ValueError):
        return base64.urlsafe_b64decode(text + "==").decode()
    return ""


def json_line(fields: Mapping[str, object]) -> bytes:
    return f"{to_json(fields)}\n".encode()


def reply(fields: Mapping[str, object]) -> web.Response:
    return web.Response(
        body=json_line(fields), content_type="application/json", charset="utf-8", headers=NO_STORE
    )


async def start_stream(request: web.Request, content_type: str) -> web.StreamResponse:
    """Begin a streamed response, and tell nginx not to buffer it."""
    headers = {**NO_STORE, "Content-Type": content_type, "X-Accel-Buffering": "no"}
    response = web.StreamResponse(headers=headers)
    with contextlib.suppress(ConnectionError):  # the caller's first write will raise it again
        await response.prepare(request)
    return response


def refusing(metrics: Metrics) -> Middleware:
    @web.middleware
    async def answer_refusals(request: web.Request, handler: Handler) -> web.StreamResponse:
        headers = {}
        try:
            return await handler(request)
        except Refusal as raised:
            refusal = raised
        except web.HTTPNotFound:
            refusal = Refusal("no-route", f"no such route; the API is under {api.BASE}")
        except web.HTTPMethodNotAllowed as error:
            headers["Allow"] = error.headers["Allow"]
            refusal = Refusal("wrong-method", f"this route takes {headers['Allow']}")
        except Exception:
            log.exception("a request failed")
            refusal = Refusal("internal", "the relay failed; its log says why")
        metrics.refused.labels(refusal.code).inc()
        response = reply(refusal.as_json())
        response.set_status(HTTP_STATUS[refusal.code])
        if refusal.retry_after:
            headers["Retry-After"] = str(refusal.retry_after)
        if response.status == 401:
            headers["WWW-Authenticate"] = 'Bearer, Basic realm="k230-push-relay"'
        response.headers.update(headers)
        return response

    return answer_refusals
