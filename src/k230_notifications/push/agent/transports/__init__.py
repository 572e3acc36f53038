"""The ways in which encrypted hints reach the device."""

from typing import NoReturn, Protocol


class Receiver(Protocol):
    def connected(self, endpoint: str) -> None:
        """Messages sent to the endpoint from now on will arrive."""

    def received(self, message: bytes) -> None: ...

    def disconnected(self, reason: str) -> None: ...


class Transport(Protocol):
    async def run(self) -> NoReturn: ...

    def reconnect(self) -> None: ...
