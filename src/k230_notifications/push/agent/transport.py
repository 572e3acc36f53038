"""How encrypted hints arrive, and the built-in way: a secret topic on ntfy."""

import hashlib
from collections.abc import Callable
from typing import NoReturn, Protocol

import aiohttp

from .. import webpush
from .config import Address
from .ntfy import Line, Stream


class Receiver(Protocol):
    def connected(self, endpoint: str) -> None:
        """Messages sent to the endpoint from now on will arrive."""

    def received(self, message: bytes) -> None: ...

    def disconnected(self, reason: str) -> None: ...


class Transport(Protocol):
    async def run(self) -> NoReturn: ...

    def reconnect(self) -> None: ...


def built_in(
    session: aiohttp.ClientSession,
    service: Address,
    token: str,
    receiver: Receiver,
    *,
    silence: float,
    wants_replay: Callable[[], bool],
) -> Transport:
    # ntfy counts only `up` and 12 characters as a UnifiedPush topic.
    digest = hashlib.sha256(f"{token} {service.url}".encode()).digest()
    topic = Address(f"{service.url}/up{webpush.to_base64url(digest)[:12]}", service.token_file)

    async def receive(line: Line) -> None:
        if line.event == "open":
            receiver.connected(f"{topic.url}?up=1")
        elif line.event == "message":
            receiver.received(line.content)

    def report(problem: str | None) -> None:
        if problem:
            receiver.disconnected(problem)

    return Stream(
        session,
        topic,
        peer="the push service",
        silence=silence,
        since=lambda: "all" if wants_replay() else "none",
        receive=receive,
        report=report,
    )
