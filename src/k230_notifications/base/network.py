"""Noticing that connections may be dead: a resume, a clock step, a new address or route."""

import asyncio
import contextlib
import socket
from collections.abc import Callable
from pathlib import Path

from .wall_timer import WallTimer

# RTMGRP_IPV4_IFADDR, _IPV4_ROUTE, _IPV6_IFADDR and _IPV6_ROUTE, from rtnetlink(7).
_ADDRESSES_AND_ROUTES = 0x10 | 0x40 | 0x100 | 0x400
SETTLE_SECONDS = 0.2  # the wait for a burst of changes to end, as when joining a network


class NetworkWatch:
    """Calls `changed` whenever open connections may have died."""

    def __init__(self, changed: Callable[[], None]) -> None:
        self._changed = changed
        self._loop = asyncio.get_running_loop()
        self._settling: asyncio.TimerHandle | None = None
        self._kernel = socket.socket(socket.AF_NETLINK, socket.SOCK_RAW, socket.NETLINK_ROUTE)
        self._kernel.bind((0, _ADDRESSES_AND_ROUTES))
        self._kernel.setblocking(False)
        self._loop.add_reader(self._kernel, self._heard)
        self._layout = _layout()
        self._clock = WallTimer(self._clock_jumped)

    def close(self) -> None:
        self._loop.remove_reader(self._kernel)
        self._kernel.close()
        self._clock.close()

    def _clock_jumped(self) -> None:
        self._clock.set(None)
        self._changed()

    def _heard(self) -> None:
        # An overflow needs no care: the tables are read afresh below.
        with contextlib.suppress(OSError):
            self._kernel.recv(1)
        if not self._settling:
            self._settling = self._loop.call_later(SETTLE_SECONDS, self._compare)

    def _compare(self) -> None:
        self._settling = None
        # Most messages only renew a lease or a router's lifetime, and change nothing.
        before, self._layout = self._layout, _layout()
        if before != self._layout:
            self._changed()


def is_offline() -> bool:
    """Whether there is no route to anywhere but this device."""
    return not _ipv4_routes() and not _ipv6_routes()


def _layout() -> object:
    addresses = _rows("fib_trie"), [row[0] for row in _rows("if_inet6")]
    return addresses, _ipv4_routes(), _ipv6_routes()


def _ipv4_routes() -> set[tuple[str, ...]]:
    return {tuple(row[:3]) for row in _rows("route")[1:]}  # device, destination, gateway


def _ipv6_routes() -> set[tuple[str, ...]]:
    return {
        (device, destination, gateway)
        for destination, _, _, _, gateway, *_, device in _rows("ipv6_route")
        if device != "lo" and not destination.startswith(("fe80", "ff"))  # link-local, multicast
    }


def _rows(table: str) -> list[list[str]]:
    try:
        return [line.split() for line in Path("/proc/self/net", table).read_text().splitlines()]
    except FileNotFoundError:  # a kernel without IPv6
        return []
