"""The table of operations. docs/protocol.md is the contract."""

from collections.abc import Callable, Coroutine, Mapping
from typing import TYPE_CHECKING, Any, TypeVar

from ...wire.errors import Refused
from .peer import Peer
from .requests import read_request

if TYPE_CHECKING:
    from ...wire.operations import Operation

Asked = TypeVar("Asked", bound=Mapping[str, object])
Answer = TypeVar("Answer", bound=Mapping[str, object])

# Fields to encode, a line that is ready, or None if the connection needs no more from the server.
Reply = Mapping[str, object] | bytes | None


class Operations:
    def __init__(self) -> None:
        self._table: dict[str, tuple[Any, Callable[[Any, Peer], Any]]] = {}

    def add(
        self,
        operation: "Operation[Asked, Answer]",
        shape: type[Asked],
        handler: Callable[[Asked, Peer], Answer | bytes | Coroutine[None, None, Answer] | None],
    ) -> None:
        """A handler is a coroutine only if it waits for another program."""
        self._table[operation] = shape, handler

    def answer(self, line: bytes, peer: Peer) -> Reply | Coroutine[None, None, Reply]:
        request = read_request(line)
        if (operation := request.require("operation", str)) not in self._table:
            raise Refused("unknown-operation")
        shape, handler = self._table[operation]
        reply: Reply | Coroutine[None, None, Reply] = handler(request.shaped(shape), peer)
        return reply
