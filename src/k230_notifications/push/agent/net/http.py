"""An HTTP client that contacts only the given URL: it uses no redirects, proxies or cookies.

Each request opens a new connection and resolves the host name again, because a change of network
breaks kept connections and cached addresses. The system's resolver is used, since only it knows
`.local` and VPN names. Every failure raises `Trouble`, whose message never includes the URL.
"""

import asyncio
import functools
import json
import os
import ssl
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from typing import NamedTuple
from urllib.parse import quote, urlencode, urlsplit

import h11

from .... import __version__
from ....base.language import _
from .trouble import LONGEST_WAIT_SECONDS, Trouble

PATIENCE_SECONDS = 20.0  # the default timeout for connecting, and for a reply
NEXT_ADDRESS_SECONDS = 0.25  # the delay before also trying the host's next address (RFC 8305)
CHUNK_BYTES = 64 * 1024

# The TLS context takes a megabyte, so it is made only when an https URL needs it.
_tls = functools.cache(ssl.create_default_context)


class Request(NamedTuple):
    url: str
    peer: str  # what to call the server in a message, such as "the relay"
    token: str | None = None
    query: Mapping[str, str | int] = {}
    method: str = "GET"
    body: object = None  # sent as JSON

    @property
    def host(self) -> str:
        parts = urlsplit(self.url)
        name = (parts.hostname or "").encode("idna").decode()
        return (f"[{name}]" if ":" in name else name) + (f":{parts.port}" if parts.port else "")

    @property
    def target(self) -> str:
        path = quote(urlsplit(self.url).path, safe="/%:@!$&'()*+,;=")
        return f"{path}?{urlencode(self.query)}" if self.query else path

    @property
    def headers(self) -> list[tuple[bytes, bytes]]:
        headers = {"User-Agent": f"k230-push-agent/{__version__}", "Accept-Encoding": "identity"}
        if self.token:
            headers["Authorization"] = f"Bearer {self.token}"
        return [(name.encode(), value.encode()) for name, value in headers.items()]


class Head(NamedTuple):
    status: int
    headers: Mapping[bytes, bytes]  # header values by lower-case name

    def header(self, name: str) -> str:
        return self.headers.get(name.encode(), b"").decode("latin-1")

    @property
    def retry_after(self) -> float:
        seconds = self.header("retry-after")
        return min(float(seconds), LONGEST_WAIT_SECONDS) if seconds.isdecimal() else 0


class Silent(Trouble):
    """The server accepted the connection, and then took too long."""


class TooLarge(Trouble):
    """The reply is longer than its limit."""


class Socket(NamedTuple):
    """An open connection, with TLS if the URL asks for it."""

    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter
    peer: str

    async def receive(self, seconds: float) -> bytes:
        try:
            async with asyncio.timeout(seconds):
                return await self.reader.read(CHUNK_BYTES)
        except TimeoutError:
            raise _silent(self.peer) from None


class HttpResponse:
    """An HTTP reply that is read piece by piece. Cancelling a read loses no data."""

    head: Head

    def __init__(self, socket: Socket, silence: float) -> None:
        self._socket = socket
        self._silence = silence
        self._protocol = h11.Connection(h11.CLIENT)

    async def start(self, request: Request) -> None:
        body = b"" if request.body is None else json.dumps(request.body).encode()
        headers = [(b"Host", request.host.encode()), *request.headers, (b"Connection", b"close")]
        if body:
            headers += [(b"Content-Type", b"application/json")]
            headers += [(b"Content-Length", b"%d" % len(body))]
        head = h11.Request(method=request.method, target=request.target, headers=headers)
        events = head, h11.Data(body), h11.EndOfMessage()
        self._socket.writer.write(b"".join(self._protocol.send(each) or b"" for each in events))
        while not isinstance(event := await self._next_event(PATIENCE_SECONDS), h11.Response):
            pass  # skip interim replies, such as 100 Continue
        self.head = Head(event.status_code, dict(event.headers))

    async def read(self) -> bytes:
        """Return the next piece of the body, or empty bytes at its end."""
        event = await self._next_event(self._silence)
        return bytes(event.data) if isinstance(event, h11.Data) else b""

    async def read_all(self, limit: int) -> bytes:
        content = bytearray()
        while chunk := await self.read():
            content += chunk
            if len(content) > limit:
                text = _("{peer} sent more than {limit} bytes")
                raise TooLarge(text.format(peer=self._socket.peer, limit=limit))
        return bytes(content)

    async def _next_event(self, seconds: float) -> object:
        while (event := self._protocol.next_event()) is h11.NEED_DATA:
            self._protocol.receive_data(await self._socket.receive(seconds))
        return event


async def fetch(
    request: Request, limit: int, seconds: float = PATIENCE_SECONDS
) -> tuple[Head, bytes]:
    """Send a request and read its whole reply, of at most `limit` bytes, within `seconds`."""
    try:
        async with asyncio.timeout(seconds), stream(request, PATIENCE_SECONDS) as response:
            return response.head, await response.read_all(limit)
    except TimeoutError:
        raise _silent(request.peer) from None


@asynccontextmanager
async def stream(request: Request, silence: float) -> AsyncIterator[HttpResponse]:
    """Send a request and yield its streamed reply. A pause of `silence` seconds is an error."""
    async with connected(request) as socket:
        response = HttpResponse(socket, silence)
        await response.start(request)
        yield response


def broken(peer: str) -> Trouble:
    return Trouble(_("the connection to {peer} broke").format(peer=peer))


def closed(peer: str) -> Trouble:
    return Trouble(_("{peer} closed the connection").format(peer=peer))


def _silent(peer: str) -> Trouble:
    return Silent(_("{peer} has gone silent").format(peer=peer))


@asynccontextmanager
async def connected(request: Request) -> AsyncIterator[Socket]:
    parts = urlsplit(request.url)
    is_secure = parts.scheme == "https"
    try:
        async with asyncio.timeout(PATIENCE_SECONDS):
            reader, writer = await asyncio.open_connection(
                parts.hostname,
                parts.port or (443 if is_secure else 80),
                ssl=_tls() if is_secure else None,
                happy_eyeballs_delay=NEXT_ADDRESS_SECONDS,
            )
    except OSError as error:
        raise Trouble(_why_unreachable(error, request.peer)) from None
    try:
        yield Socket(reader, writer, request.peer)
    except (OSError, h11.ProtocolError):
        raise broken(request.peer) from None
    finally:
        writer.transport.abort()  # a clean TLS shutdown would wait for a server that may be gone


def _why_unreachable(error: OSError, peer: str) -> str:
    if isinstance(error, ssl.SSLCertVerificationError):
        text = _("{peer} has a bad certificate ({cause}); check the clock too")
        return text.format(peer=peer, cause=error.verify_message)
    if isinstance(error, ssl.SSLError):
        return _("{peer} does not speak TLS at that address").format(peer=peer)
    code = error.errno or 0  # the resolver's codes are negative
    cause = os.strerror(code) if code > 0 else error.strerror or _("no address answered")
    return _("cannot reach {peer} ({cause})").format(peer=peer, cause=cause)
