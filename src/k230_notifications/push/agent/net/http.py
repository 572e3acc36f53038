"""HTTP that goes only where it was told to: no redirect, proxy or cookie."""

import functools
import os
import ssl
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import Any, TypeAlias

from .... import __version__
from ....base.language import _
from .trouble import LONGEST_WAIT_SECONDS, Trouble

PATIENCE_SECONDS = 20.0


@contextmanager
def _no_root_certificates() -> Iterator[None]:
    """Through the variable that openssl-env(7) documents."""
    before = os.environ.get("SSL_CERT_FILE")
    os.environ["SSL_CERT_FILE"] = os.devnull
    yield
    del os.environ["SSL_CERT_FILE"]
    if before is not None:
        os.environ["SSL_CERT_FILE"] = before


# On import, aiohttp loads every root certificate twice, at a megabyte each. `_tls` has ours.
with _no_root_certificates():
    import aiohttp

Response: TypeAlias = aiohttp.ClientResponse

_tls = functools.cache(ssl.create_default_context)


class Http:
    def __init__(self) -> None:
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(
                # The system's resolver, which alone knows `.local` and VPN names.
                resolver=aiohttp.ThreadedResolver(),
                # A kept connection or address is the first thing that a change of network breaks.
                force_close=True,
                use_dns_cache=False,
                limit=0,
            ),
            cookie_jar=aiohttp.DummyCookieJar(),
            headers={"User-Agent": f"k230-push-agent/{__version__}", "Accept-Encoding": "identity"},
            auto_decompress=False,
            timeout=aiohttp.ClientTimeout(total=PATIENCE_SECONDS),
        )

    async def aclose(self) -> None:
        await self._session.close()

    @asynccontextmanager
    async def request(
        self,
        method: str,
        url: str,
        *,
        peer: str,
        token: str | None,
        silence: float | None = None,
        **options: Any,
    ) -> AsyncIterator[Response]:
        """With `silence`, the reply may last for as long as it never pauses for that long."""
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        if silence:
            options["timeout"] = aiohttp.ClientTimeout(connect=PATIENCE_SECONDS, sock_read=silence)
        if url.lower().startswith("https:"):
            options["ssl"] = _tls()
        try:
            async with self._session.request(
                method, url, headers=headers, allow_redirects=False, **options
            ) as response:
                yield response
        except (aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError) as error:
            raise Trouble(_explained(error, peer)) from None


def retry_after(response: Response) -> float:
    seconds = response.headers.get("Retry-After", "")
    return min(float(seconds), LONGEST_WAIT_SECONDS) if seconds.isdecimal() else 0


def _explained(error: Exception, peer: str) -> str:
    """aiohttp's own messages would give the URL away."""
    cause = None
    match error:
        case aiohttp.ClientConnectorCertificateError():
            text = _("{peer} has a bad certificate ({cause}); check the clock too")
            cause = getattr(error.certificate_error, "verify_message", "invalid")
        case aiohttp.ClientSSLError():
            text = _("{peer} does not speak TLS at that address")
        case aiohttp.ClientConnectorError():
            text = _("cannot reach {peer} ({cause})")
            code = error.errno or 0  # the resolver's codes are negative
            cause = os.strerror(code) if code > 0 else error.strerror or _("no address answered")
        case TimeoutError():
            text = _("{peer} has gone silent")
        case _:
            text = _("the connection to {peer} broke")
    return text.format(peer=peer, cause=cause)
