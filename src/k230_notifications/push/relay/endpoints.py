"""Where the relay may send. Devices choose their endpoints, so each is treated as hostile."""

import asyncio
import re
import socket
from collections.abc import Awaitable, Callable, Iterable, Sequence
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import NamedTuple, Self, TypeAlias

from .. import api
from .errors import Refusal

Address: TypeAlias = IPv4Address | IPv6Address
Resolve: TypeAlias = Callable[[str], Awaitable[Sequence[Address]]]

_DEFAULT_PORTS = {"http": 80, "https": 443}

# Narrow enough that no two URL parsers can disagree about the host.
_URL = re.compile(
    r"(?P<scheme>https?)://(?:(?P<name>[a-z0-9_.-]+)|\[(?P<ipv6>[0-9a-f:.]+)\])"
    r'(?::(?P<port>[0-9]{1,5}))?(?:[/?][!"$-\[\]-~]*)?',
    re.IGNORECASE | re.ASCII,
)
_NAME = re.compile(r"([a-z0-9_-]{1,63}\.)*(?![0-9]+$|0x)[a-z0-9_-]{1,63}")

_GLOBAL_IPV6 = ip_network("2000::/3")
# Some releases of Python take these for global.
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


class Origin(NamedTuple):
    scheme: str
    host: str
    port: int

    @classmethod
    def of(cls, url: str) -> Self:
        """ValueError unless the URL is plain and unambiguous."""
        match = _URL.fullmatch(url) if len(url) <= api.ENDPOINT_CHARACTERS else None
        if not match:
            raise ValueError(
                f"must be an https URL of at most {api.ENDPOINT_CHARACTERS} ASCII characters,"
                " with no login, fragment or backslash"
            )
        scheme, host = match["scheme"].lower(), (match["name"] or match["ipv6"]).lower()
        port = int(match["port"] or _DEFAULT_PORTS[scheme])
        try:
            if match["ipv6"]:
                host = str(IPv6Address(host))
            elif not _NAME.fullmatch(host):
                IPv4Address(host)  # which takes no octal, hexadecimal or short form
        except ValueError:
            raise ValueError("must have a host name or an IP address in its usual form") from None
        if not 0 < port < 65536:
            raise ValueError("must have a port from 1 to 65535")
        return cls(scheme, host, port)

    def __str__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        port = "" if self.port == _DEFAULT_PORTS[self.scheme] else f":{self.port}"
        return f"{self.scheme}://{host}{port}"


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
    """Public HTTPS, and the origins that the operator allows by name."""

    def __init__(self, allowed: Iterable[Origin], resolve: Resolve = resolve_with_system) -> None:
        self._allowed = frozenset(allowed)
        self._resolve = resolve
        self._lookups: dict[str, asyncio.Future[Sequence[Address]]] = {}

    def origin(self, endpoint: str) -> Origin:
        """Judges all that needs no lookup."""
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
        """The addresses to connect to, looked up afresh. OSError if the lookup fails."""
        try:
            addresses: Sequence[Address] = [ip_address(host)]
        except ValueError:
            addresses = await self._look_up(host)
        excepted = any((origin.host, origin.port) == (host, port) for origin in self._allowed)
        if not excepted and not (addresses and all(map(is_public, addresses))):
            raise _needs_exception("is not at a public address")
        return addresses

    async def _look_up(self, host: str) -> Sequence[Address]:
        """Callers share a lookup that is under way, so a dead name server ties up one thread."""

        def finished(lookup: asyncio.Future[Sequence[Address]]) -> None:
            del self._lookups[host]
            if not lookup.cancelled():
                lookup.exception()  # or asyncio logs it when every caller has given up

        if host not in self._lookups:
            self._lookups[host] = asyncio.ensure_future(self._resolve(host))
            self._lookups[host].add_done_callback(finished)
        return await asyncio.shield(self._lookups[host])


def _needs_exception(problem: str) -> Refusal:
    advice = "the relay's operator can permit it with --allow-endpoint"
    return Refusal("unsafe-endpoint", f"the push service {problem}; {advice}")
