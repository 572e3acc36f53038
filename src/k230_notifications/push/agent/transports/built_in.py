"""Hints through a secret topic on ntfy."""

import hashlib
from collections.abc import Callable
from typing import NoReturn

from ....base.language import _
from ... import webpush
from ..config import Address
from ..net.http import Http
from ..net.ntfy import NtfyStream
from ..net.ntfy_line import Line
from . import Receiver


class BuiltIn:
    def __init__(
        self,
        http: Http,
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
        self._wants_replay = wants_replay
        topic = Address(self._url, service.token_file)
        self._stream = NtfyStream(http, topic, self, peer=_("the push service"), silence=silence)

    async def run(self) -> NoReturn:
        await self._stream.run()

    def reconnect(self) -> None:
        self._stream.reconnect()

    def since(self) -> str:
        return "all" if self._wants_replay() else "none"

    async def receive(self, lines: list[Line]) -> None:
        for line in lines:
            if line.event == "open":
                self._receiver.connected(f"{self._url}?up=1")
            elif line.event == "message":
                self._receiver.received(line.content)

    def failed(self, reason: str) -> None:
        self._receiver.disconnected(reason)
