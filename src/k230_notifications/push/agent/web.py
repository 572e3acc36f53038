"""HTTP that goes only where it was told to: no redirect, proxy or cookie."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import aiohttp

from ... import __version__
from .backoff import LONGEST_SECONDS, Trouble

PATIENCE_SECONDS = 20.0


def new_session() -> aiohttp.ClientSession:
    # aiohttp keeps a second copy of every root certificate for unverified TLS, which we never use.
    vars(aiohttp.connector).pop("_SSL_CONTEXT_UNVERIFIED", None)
    return aiohttp.ClientSession(
        # A kept connection or address is the first thing that a change of network breaks.
        connector=aiohttp.TCPConnector(force_close=True, use_dns_cache=False, limit=0),
        cookie_jar=aiohttp.DummyCookieJar(),
        headers={"User-Agent": f"k230-push-agent/{__version__}", "Accept-Encoding": "identity"},
        auto_decompress=False,
        timeout=aiohttp.ClientTimeout(total=PATIENCE_SECONDS),
    )


@asynccontextmanager
async def request(
    session: aiohttp.ClientSession,
    method: str,
    url: str,
    *,
    peer: str,
    token: str | None,
    **options: Any,
) -> AsyncIterator[aiohttp.ClientResponse]:
    """Failures become `Trouble` about `peer`. aiohttp's own messages would give the URL away."""
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    try:
        async with session.request(
            method, url, headers=headers, allow_redirects=False, **options
        ) as response:
            yield response
    except aiohttp.ClientConnectorCertificateError as error:
        fault = getattr(error.certificate_error, "verify_message", "invalid")
        raise Trouble(f"{peer} has a bad certificate ({fault}); check the clock too") from None
    except aiohttp.ClientSSLError:
        raise Trouble(f"{peer} does not speak TLS at that address") from None
    except aiohttp.ClientConnectorError as error:
        code = error.errno or 0  # the resolver's codes are negative
        cause = os.strerror(code) if code > 0 else error.strerror or "no address answered"
        raise Trouble(f"cannot reach {peer} ({cause})") from None
    except TimeoutError:
        raise Trouble(f"{peer} has gone silent") from None
    except (aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError):
        raise Trouble(f"the connection to {peer} broke") from None


def retry_after(response: aiohttp.ClientResponse) -> float:
    seconds = response.headers.get("Retry-After", "")
    return min(float(seconds), LONGEST_SECONDS) if seconds.isdecimal() else 0
