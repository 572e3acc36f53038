"""One Web Push request (RFC 8030), signed with VAPID (RFC 8292)."""

import asyncio
import contextlib
import enum
import functools
import socket
import time
from dataclasses import dataclass
from email.utils import parsedate_to_datetime

import aiohttp
import py_vapid.jwt
from aiohttp.abc import AbstractResolver, ResolveResult
from yarl import URL

from .... import __version__
from ... import webpush
from .. import limits
from ..errors import Refusal
from ..origin import Origin
from .endpoints import Policy

HOUR_SECONDS = 3600
# A VAPID token's lifetime: well under the 24-hour limit, as the push service's clock may differ.
VAPID_HOURS = 12
LONGEST_RETRY_AFTER_SECONDS = HOUR_SECONDS


class Verdict(enum.Enum):
    """How a send ended. The values are the `cause` labels in the metrics."""

    ACCEPTED = "accepted"
    REFUSED = "refused"  # the endpoint is gone or wrong, or a proxy in front of it says so
    ENDPOINT_FAILING = "failing"
    RATE_LIMITED = "rate-limited"  # a 429, which ntfy sends for one endpoint or the whole relay
    HOST_UNREACHABLE = "unreachable"
    HOST_OVERLOADED = "overloaded"


@dataclass(frozen=True)
class Result:
    verdict: Verdict
    reason: str  # for the log
    retry_after: float = 0


@dataclass(frozen=True, repr=False)
class Push:
    endpoint: str
    message: bytes
    ttl: int
    urgency: str
    vapid_key: bytes


def judge(status: int, retry_after: str | None) -> Result:
    if 200 <= status < 300:
        verdict = Verdict.ACCEPTED
    elif status == 429:
        verdict = Verdict.RATE_LIMITED
    elif status == 503 and retry_after:
        verdict = Verdict.HOST_OVERLOADED
    elif 400 <= status < 500 and status != 408:
        verdict = Verdict.REFUSED
    else:  # includes ntfy's 507, for a topic whose device has yet to reconnect
        verdict = Verdict.ENDPOINT_FAILING
    return Result(verdict, f"status {status}", _seconds(retry_after or ""))


@functools.lru_cache(1)
def public_key(vapid_key: bytes) -> str:
    return webpush.to_base64url(webpush.public_key(vapid_key))


class WebPushClient:
    def __init__(self, policy: Policy, contact: str | None) -> None:
        self._policy = policy
        self._claims = {"sub": contact} if contact else {}
        self._authorization = functools.lru_cache(limits.SENDS)(self._sign)
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(
                resolver=_CheckingResolver(policy), use_dns_cache=False, limit=0
            ),
            timeout=aiohttp.ClientTimeout(total=None, connect=limits.SEND_SECONDS),
            cookie_jar=aiohttp.DummyCookieJar(),
            headers={"User-Agent": f"k230-push-relay/{__version__}"},
            auto_decompress=False,
            max_line_size=limits.REPLY_HEADER_BYTES,
            max_field_size=limits.REPLY_HEADER_BYTES,
        )

    async def close(self) -> None:
        await self._session.close()

    async def send(self, push: Push) -> Result:
        try:
            origin = await self.check(push.endpoint)
        except Refusal as refusal:
            return Result(Verdict.REFUSED, str(refusal))
        except OSError:
            return Result(Verdict.HOST_UNREACHABLE, "its name does not resolve")
        try:
            # Allow longer than the connect timeout, to tell a dead host from a stuck endpoint.
            async with asyncio.timeout(2 * limits.SEND_SECONDS):
                return await self._post(origin, push)
        except Refusal as refusal:
            return Result(Verdict.REFUSED, str(refusal))
        except aiohttp.ClientSSLError:
            return Result(Verdict.HOST_UNREACHABLE, "its TLS or its certificate is not valid")
        except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError):
            return Result(Verdict.HOST_UNREACHABLE, "no connection")
        except (aiohttp.ClientError, OSError):
            return Result(Verdict.ENDPOINT_FAILING, "no valid reply in time")

    async def check(self, endpoint: str) -> Origin:
        """Raise Refusal if the policy forbids the endpoint, or OSError if it does not resolve."""
        origin = self._policy.origin(endpoint)
        async with asyncio.timeout(limits.SEND_SECONDS):
            await self._policy.addresses(origin.host, origin.port)
        return origin

    async def _post(self, origin: Origin, push: Push) -> Result:
        hour = int(time.time()) // HOUR_SECONDS
        headers = {
            "Authorization": self._authorization(push.vapid_key, origin, hour),
            "Content-Encoding": "aes128gcm",
            "Content-Type": "application/octet-stream",
            "TTL": str(push.ttl),
            "Urgency": push.urgency,
        }
        url = URL(str(origin) + URL(push.endpoint, encoded=True).raw_path_qs, encoded=True)
        post = self._session.post(url, data=push.message, headers=headers, allow_redirects=False)
        async with post as reply:
            return judge(reply.status, reply.headers.get("Retry-After"))

    def _sign(self, key: bytes, origin: Origin, hour: int) -> str:
        # Build the header here: py_vapid's version refuses an IPv6 audience, and needs a contact.
        claims = {"aud": str(origin), "exp": (hour + VAPID_HOURS) * HOUR_SECONDS, **self._claims}
        token = py_vapid.jwt.sign(claims, webpush.load_private_key(key))
        return f"vapid t={token},k={public_key(key)}"


class _CheckingResolver(AbstractResolver):
    """Gives aiohttp only allowed addresses. Its own DNS lookup could return an unchecked one."""

    def __init__(self, policy: Policy) -> None:
        self._policy = policy

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_UNSPEC
    ) -> list[ResolveResult]:
        return [
            ResolveResult(
                hostname=host,
                host=str(address),
                port=port,
                family=socket.AF_INET if address.version == 4 else socket.AF_INET6,
                proto=socket.IPPROTO_TCP,
                flags=socket.AI_NUMERICHOST | socket.AI_NUMERICSERV,
            )
            for address in await self._policy.addresses(host, port)
        ]

    async def close(self) -> None:
        pass


def _seconds(retry_after: str) -> float:
    seconds = 0.0
    with contextlib.suppress(ValueError, OverflowError):
        if retry_after.isdigit():
            seconds = float(retry_after)
        else:
            seconds = parsedate_to_datetime(retry_after).timestamp() - time.time()
    return min(max(seconds, 0), LONGEST_RETRY_AFTER_SECONDS)
