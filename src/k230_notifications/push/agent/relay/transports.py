"""Transports: the ways in which the relay's hints (encrypted "there is news" messages) arrive.

A transport gives `RelayLink` an endpoint (the address to register with the relay), and then each
message sent there. This module has the direct and ntfy transports. The third, through a UnifiedPush
distributor, is in `unifiedpush/connector.py`.
"""

from collections.abc import AsyncGenerator, Callable
from typing import NoReturn, Protocol

from ....base.language import _
from ... import api
from ..config import Config, NtfyAddress
from ..net import ntfy
from ..net.stream import LastingStream
from ..net.trouble import Trouble
from .client import Relay
from .replies import Capabilities


class Receiver(Protocol):
    def connected(self, endpoint: str) -> None:
        """Called once the transport can receive the messages that are sent to `endpoint`."""

    def received(self, message: bytes) -> None: ...

    def disconnected(self, trouble: Trouble) -> None: ...


class Transport(Protocol):
    async def run(self) -> NoReturn: ...

    def reconnect(self) -> None: ...


def push_service(config: Config, capabilities: Capabilities) -> NtfyAddress | None:
    """Return the ntfy server to receive hints through, or None to get them from the relay."""
    if capabilities.push_service:
        return config.push_service or NtfyAddress(capabilities.push_service)
    # With `distributor = true`, `push_service` may be set only for the apps, and the relay may be
    # unable to reach that server. So hints come directly, as they do with no `push_service`.
    if capabilities.is_direct and (config.distributor or not config.push_service):
        return None
    if config.push_service:
        return config.push_service
    text = _(
        "the relay names no push service that this device can use; "
        "set push_service in push.toml, or give --distributor"
    )
    raise Trouble(text, needs_owner=True)


def direct(relay: Relay, installation_id: str, receiver: Receiver, silence: float) -> Transport:
    """Return a transport that receives hints over an HTTP response that the relay keeps open."""

    async def receive(message: bytes | None) -> None:
        if message is None:
            receiver.connected(api.DIRECT)
        elif message:
            receiver.received(message)

    def connect() -> AsyncGenerator[bytes | None]:
        return relay.hints(installation_id, silence)

    return LastingStream(relay.url, connect, receive, receiver.disconnected)


def through_ntfy(
    service: NtfyAddress,
    secret: str,
    receiver: Receiver,
    silence: float,
    wants_replay: Callable[[], bool],
) -> Transport:
    """Return a transport that receives hints on an ntfy topic derived from `secret`."""
    topic = ntfy.secret_topic(service, secret)

    async def receive(lines: list[ntfy.Line]) -> None:
        for line in lines:
            if line.event == "open":
                receiver.connected(ntfy.endpoint_of(topic))
            elif line.event == "message":
                receiver.received(line.content)

    def connect() -> AsyncGenerator[list[ntfy.Line]]:
        since = "all" if wants_replay() else "none"
        return ntfy.follow(topic, since, peer=_("the push service"), silence=silence)

    return LastingStream(topic.url, connect, receive, receiver.disconnected)
