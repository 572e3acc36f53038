"""Hints through a secret topic on ntfy."""

import hashlib
from collections.abc import AsyncGenerator, Callable
from typing import NoReturn

from ....base.language import _
from ... import webpush
from ..config import Address
from ..net import ntfy
from ..net.ntfy import Line
from ..net.stream import Stream
from . import Receiver


class BuiltIn:
    def __init__(
        self,
        service: Address,
        token: str,
        receiver: Receiver,
        *,
        silence: float,
        wants_replay: Callable[[], bool],
    ) -> None:
        # ntfy counts only `up` and 12 characters as a UnifiedPush topic.
        digest = hashlib.sha256(f"{token} {service.url}".encode()).digest()
        self._url = f"{service.url}/up{webpush.to_base64url(digest)[:12]}"
        self._receiver = receiver
        topic = Address(self._url, service.token_file)

        def connect() -> AsyncGenerator[list[Line]]:
            since = "all" if wants_replay() else "none"
            return ntfy.follow(topic, since, peer=_("the push service"), silence=silence)

        self._stream = Stream(
            self._url, connect, self._receive, lambda t: receiver.disconnected(str(t))
        )

    async def run(self) -> NoReturn:
        await self._stream.run()

    def reconnect(self) -> None:
        self._stream.reconnect()

    async def _receive(self, lines: list[Line]) -> None:
        for line in lines:
            if line.event == "open":
                self._receiver.connected(f"{self._url}?up=1")
            elif line.event == "message":
                self._receiver.received(line.content)
