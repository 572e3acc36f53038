"""Which push URLs (endpoints) the relay may send to. Devices choose them, so none is trusted."""

import asyncio
import socket
from collections.abc import Awaitable, Callable, Iterable, Sequence
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import TypeAlias

from ..errors import Refusal
from ..origin import Origin

Address: TypeAlias = IPv4Address | IPv6Address
Resolve: TypeAlias = Callable[[str], Awaitable[Sequence[Address]]]

_GLOBAL_IPV6 = ip_network("2000::/3")
# Special-purpose networks that some releases of Python wrongly report as global.
_SPECIAL = [
    ip_network(network)
    for network in (
        "192.0.0.0/24",  # protocol assignments
        "192.88.99.0/24",  # 6to4 relays
        "2001::/23",  # protocol assignments, Teredo among them
        "2002::/16",  # 6to4
        "3fff::/20",  # documentation
    )
]


def is_public(address: Address) -> bool:
    return (
        address.is_global
        and not address.is_multicast
        and (address.version == 4 or address in _GLOBAL_IPV6)
        and not any(address in network for network in _SPECIAL)
    )


async def resolve_with_system(host: str) -> list[Address]:
    answers = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return [ip_address(answer[4][0]) for answer in answers]


class Policy:
    """Allows public HTTPS endpoints, and any origin that the operator has named."""

    def __init__(self, allowed: Iterable[Origin], resolve: Resolve = resolve_with_system) -> None:
        self._allowed = frozenset(allowed)
        self._resolve = resolve
        self._lookups: dict[str, asyncio.Future[Sequence[Address]]] = {}

    def origin(self, endpoint: str) -> Origin:
        """Check an endpoint as far as is possible without looking up its name."""
        try:
            origin = Origin.of(endpoint)
        except ValueError as error:
            raise Refusal("unsafe-endpoint", f"the endpoint {error}") from None
        if origin not in self._allowed:
            if origin.scheme != "https":
                raise _needs_exception("does not use https")
            if origin._replace(scheme="http") in self._allowed:
                raise _needs_exception("is allowed with http only")
        return origin

    async def addresses(self, host: str, port: int) -> Sequence[Address]:
        """Resolve a host afresh, and refuse forbidden addresses. OSError if the lookup fails."""
        try:
            addresses: Sequence[Address] = [ip_address(host)]
        except ValueError:
            addresses = await self._look_up(host)
        excepted = any((origin.host, origin.port) == (host, port) for origin in self._allowed)
        if not excepted and not (addresses and all(map(is_public, addresses))):
            raise _needs_exception("is not at a public address")
        return addresses

    async def _look_up(self, host: str) -> Sequence[Address]:
        """Resolve a name. Callers share a lookup, so a dead name server ties up only one thread."""

        def finished(lookup: asyncio.Future[Sequence[Address]]) -> None:
            del self._lookups[host]
            if not lookup.cancelled():
                # Retrieve any error, or asyncio would log it when every caller has given up.
                lookup.exception()

        if host not in self._lookups:
            self._lookups[host] = asyncio.ensure_future(self._resolve(host))
            self._lookups[host].add_done_callback(finished)
        return await asyncio.shield(self._lookups[host])


def _needs_exception(problem: str) -> Refusal:
    advice = "the relay's operator can permit it with --allow-endpoint"
    return Refusal("unsafe-endpoint", f"the push service {problem}; {advice}")
